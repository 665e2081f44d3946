"""One comparison of net diffs gives the verdict, its explanation and its diagnosis."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from ebench.domain import Domain
from ebench.grading.explanation import explain
from ebench.grading.facts import Fact, Form, OpenText, Reader, free_columns
from ebench.grading.layout import layouts
from ebench.grading.matching import groups, refine, same
from ebench.grading.netting import Tables, identity, net_of
from ebench.grading.shortcut import plainly_same
from ebench.grading.verdict import Change, NearMiss, Verdict


def grade(
    domain: Domain,
    expected: Sequence[Change],
    actual: Sequence[Change],
    near_misses: Sequence[NearMiss] = (),
) -> Verdict:
    """Passes if the two diffs are the same, up to order and a renaming of generated keys."""
    tables = layouts(domain)
    made = net_of(tables, actual)
    if len(expected) == len(made) and plainly_same(tables, expected, made):  # a task's diff is net already
        return Verdict(passed=True)
    wanted = net_of(tables, expected)
    if _equals(tables, wanted, made, actual):
        return Verdict(passed=True)
    verdict = explain(tables, *_facts(tables, wanted, made))
    if not made:
        return replace(verdict, diagnosis="no writes")
    for miss in near_misses:
        if _equals(tables, net_of(tables, miss.changes), made, actual):
            return replace(verdict, diagnosis=miss.name)
    if not verdict.unexpected:
        return replace(verdict, diagnosis="partial")
    return replace(verdict, diagnosis="wrong values" if verdict.missing else "extra writes")


def passes(domain: Domain, expected: Sequence[Change], actual: Sequence[Change]) -> bool:
    """Whether `grade` would pass it, without the cost of explaining a failure."""
    tables = layouts(domain)
    return _equals(tables, net_of(tables, expected), net_of(tables, actual), actual)


def signature(domain: Domain, changes: Sequence[Change]) -> str:
    """A hash that is equal for diffs that grade as equal.

    Of free text it holds only what must be mentioned, so only `grade` can prove two diffs equal.
    """
    tables = layouts(domain)
    diff = net_of(tables, changes)
    free = free_columns(tables, diff)
    for table in {change.table for change in diff}:
        texts = {name for name, column in domain.tables[table].columns.items() if column.free_text}
        free[table, "insert"] |= texts | {tables[table].sides.get(c, c) for c in texts}
    reader = Reader(tables, free)
    facts = reader.read(diff, expected=True)
    shapes = {number: repr(shape) for shape, number in reader.shapes.items()}

    def outline(form: Form) -> str:
        asked = [(n, sorted(map(repr, c.values))) for n, c in form.cells.items() if isinstance(c, OpenText)]
        return f"{shapes[form.shape]}{asked}"

    # Shapes are numbered as they are met, so number them again in an order of their own.
    outlines = sorted({outline(form) for fact in facts for form in fact.forms})
    ranks = {text: rank for rank, text in enumerate(outlines)}
    facts = [
        Fact(f.change, tuple(form._replace(shape=ranks[outline(form)]) for form in f.forms)) for f in facts
    ]
    colours = refine(facts, {})
    parts = [*groups(facts, set(colours)), *([fact] for fact in facts if not fact.variables)]
    content = sorted(
        sorted(min((form.shape, [colours[v] for v in form.variables]) for form in f.forms) for f in part)
        for part in parts
    )
    return hashlib.sha256(ascii((outlines, content)).encode()).hexdigest()[:32]


def _facts(
    tables: Tables, expected: Sequence[Change], actual: Sequence[Change]
) -> tuple[list[Fact], list[Fact]]:
    reader = Reader(tables, free_columns(tables, expected))
    return reader.read(expected, expected=True), reader.read(actual, expected=False)


def _equals(
    tables: Tables, target: Sequence[Change], made: Sequence[Change], actual: Sequence[Change]
) -> bool:
    """`made` is the net of `actual`."""
    if _same(tables, target, made):
        return True
    if len(made) == len(actual):
        return False
    # Of two equal rows that were deleted, the one put back is the one that was meant to stay.
    gone = {identity(tables, change) for change in target if change.op == "delete"}
    return bool(gone) and _same(tables, target, net_of(tables, actual, gone))


def _same(tables: Tables, expected: Sequence[Change], actual: Sequence[Change]) -> bool:
    return len(expected) == len(actual) and (
        plainly_same(tables, expected, actual) or same(*_facts(tables, expected, actual))
    )
