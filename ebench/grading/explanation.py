"""What sets two different diffs apart. This never decides a verdict, so it may be greedy."""

from collections import defaultdict
from collections.abc import Sequence

from ebench.grading.facts import Fact, Form, Mark, OpenText, allows
from ebench.grading.netting import Tables, identity
from ebench.grading.verdict import Verdict, WrongRow


class _Renaming:
    """A growing one-to-one map from expected variables to actual ones."""

    def __init__(self) -> None:
        self._partners: dict[int, int] = {}  # both ways: the two sides share no variable

    def extend(self, ours: Sequence[int], theirs: Sequence[int]) -> bool:
        added: dict[int, int] = {}
        for a, b in zip(ours, theirs, strict=True):
            for one, other in ((a, b), (b, a)):
                if added.setdefault(one, self._partners.get(one, other)) != other:
                    return False
        self._partners |= added
        return True

    def differing(self, ours: Form, theirs: Form) -> list[str]:
        return [name for name, cell in ours.cells.items() if not self._allows(cell, theirs.cells.get(name))]

    def joins(self, ours: object, theirs: object) -> bool:
        """Whether two cells hold new keys that are already known to be the same."""
        return isinstance(ours, tuple) and (Mark.NEW_KEY, self._partners.get(ours[1])) == theirs

    def _allows(self, ours: object, theirs: object) -> bool:
        if isinstance(ours, tuple) and isinstance(theirs, tuple):
            return self.joins(ours, theirs) or not (ours[1] in self._partners or theirs[1] in self._partners)
        return allows(ours, theirs)


def explain(tables: Tables, expected: Sequence[Fact], actual: Sequence[Fact]) -> Verdict:
    """The failed verdict, without a diagnosis. Leaving nothing over would prove the diffs the same."""
    renaming = _Renaming()
    offers: defaultdict[int, list[tuple[Fact, Form]]] = defaultdict(list)
    for fact in actual:
        for form in fact.forms:
            offers[form.shape].append((fact, form))

    def doubt(fact: Fact) -> tuple[int, ...]:
        form = fact.forms[0]
        return len(offers[form.shape]), len(form.variables), form.texts.count(Mark.UNGRADED)

    matched: set[Fact] = set()
    for fact in sorted(expected, key=doubt):
        ours = fact.forms[0]
        for other, theirs in offers[ours.shape]:
            if (
                other not in matched
                and ours.accepts(theirs)
                and renaming.extend(ours.variables, theirs.variables)
            ):
                matched |= {fact, other}
                break
    missing = [fact for fact in expected if fact not in matched]
    unexpected = [fact for fact in actual if fact not in matched]
    return Verdict(
        passed=False,
        missing=tuple(fact.change for fact in missing),
        unexpected=tuple(fact.change for fact in unexpected),
        wrong=_wrong_rows(tables, missing, unexpected, renaming),
    )


def _wrong_rows(
    tables: Tables, missing: list[Fact], unexpected: list[Fact], renaming: _Renaming
) -> tuple[WrongRow, ...]:
    options = [
        (columns, ours, theirs, form)
        for ours in missing
        for theirs in unexpected
        if (ours.change.table, ours.change.op) == (theirs.change.table, theirs.change.op)
        for form in theirs.forms
        if (columns := _wrong_columns(tables, ours, theirs, form, renaming))
    ]
    used: set[Fact] = set()
    found = []
    for columns, ours, theirs, form in sorted(options, key=lambda option: len(option[0])):
        if ours not in used and theirs not in used:
            used |= {ours, theirs}
            left_out = {
                name: cell.left_out(form.cells[name])
                for name in columns
                if isinstance(cell := ours.forms[0].cells[name], OpenText)
            }
            found.append(WrongRow(ours.change, theirs.change, tuple(columns), left_out))
    return tuple(found)


def _wrong_columns(tables: Tables, ours: Fact, theirs: Fact, form: Form, renaming: _Renaming) -> list[str]:
    """Where two changes differ, if they concern the same row."""
    if ours.change.op != "insert":
        same_row = identity(tables, ours.change) == identity(tables, theirs.change)
        return renaming.differing(ours.forms[0], form) if same_row else []
    layout, cells = tables[ours.change.table], ours.forms[0].cells
    columns = renaming.differing(ours.forms[0], form)
    if layout.generated.isdisjoint(layout.key):
        return columns if set(columns).isdisjoint(layout.key) else []
    # A generated key says nothing, so it is the same row if its children say so, or half of its cells do.
    graded = [name for name in cells if name not in layout.generated and cells[name] is not Mark.UNGRADED]
    known = all(renaming.joins(cells[name], form.cells[name]) for name in layout.key)
    return columns if known or 2 * len(columns) <= len(graded) + 1 else []
