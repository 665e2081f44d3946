"""Words for a list tool's `where`, when another tool lists the rows that it leaves out."""

from ebench.domain import Domain
from ebench.domain.names import words
from ebench.domain.sql import parameters
from ebench.tasks.derived import phrases
from ebench.tasks.derived.views import View


def restrictions(domain: Domain, view: View) -> dict[str, str]:
    """By their words, the tests that a solver could overlook. Rows that no tool lists do not exist for one."""
    spec = view.tool.spec
    if not spec.where:
        return {}
    # SQLGlot is slow to import, and playing a task has no use for it.
    from ebench.tasks.conjuncts import terms

    listings = [t for t in domain.tools.values() if t.table == spec.table and t.kind in ("list", "search")]
    # An argument that is required is stated anyway, and one that is left empty restricts nothing.
    unfixed = {a.name for a in view.tool.arguments if a.required or a.default is None}
    found: dict[str, list[str]] = {}
    for term in terms(spec.where):
        everywhere = all(term in terms(tool.where or "1") for tool in listings) and not (
            set(parameters(term)) - {"me", "now"}
        )
        if not everywhere and not unfixed & set(parameters(term)):
            test = view.with_arguments(term)
            found.setdefault(_worded(domain, view, test), []).append(f"({test})")
    return {said: " AND ".join(tests) for said, tests in found.items()}


def aside(domain: Domain, view: View, opening: str = "only") -> str:
    """As in ` (only tickets whose status is "open")`, or nothing."""
    said = " and ".join(restrictions(domain, view))
    return f" ({opening} {domain.plural(view.tool.spec.table or '')} {said})" if said else ""


def _worded(domain: Domain, view: View, sql: str) -> str:
    from ebench.tasks.conjuncts import column_test

    table, test = view.tool.spec.table or "", column_test(sql)
    if test is None or test.column not in domain.tables[table].columns or "{" in str(test.value):
        return f'in the list "{words(view.tool.name).removeprefix("list ")}"'
    what = phrases.column_words(domain, table, test.column)
    if test.value is None:
        subject = phrases.whose(phrases.noun_phrase(phrases.date_noun(what)))
        return f"{subject} {'filled in' if test.negated else 'empty'}"
    if domain.type_of(table, test.column) == "boolean":
        return str(
            phrases.flag_phrases(domain, what)["opposite" if bool(test.value) == test.negated else "phrase"]
        )
    if test.value is True:
        return f"{phrases.whose(what)} {'not ' * (not test.negated)}0"
    value = f'"{test.value}"' if isinstance(test.value, str) else test.value
    return f"{phrases.whose(what)} {'not ' * test.negated}{value}"
