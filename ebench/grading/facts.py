"""A net diff as facts: constant cells, with a variable in place of each new key."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from ebench.domain import Cell
from ebench.grading.layout import Key
from ebench.grading.mentioning import mentions
from ebench.grading.netting import Tables, own_keys
from ebench.grading.verdict import Change


class Mark(Enum):
    """What stands in a shape for a cell that is not a constant."""

    NEW_KEY = "new key"
    UNGRADED = "ungraded"

    __hash__ = object.__hash__  # Enum's own is slow


@dataclass(frozen=True)
class OpenText:
    """What stands for an expected text that may have any wording, if it mentions these values."""

    values: tuple[Cell, ...]

    def left_out(self, text: object) -> tuple[Cell, ...]:
        return tuple(value for value in self.values if not (isinstance(text, str) and mentions(text, value)))


def allows(expected: object, actual: object) -> bool:
    """For two cells that are not new keys."""
    if isinstance(expected, OpenText):
        return not expected.left_out(actual)
    return expected is Mark.UNGRADED or expected == actual


class Form(NamedTuple):
    """One way to write a change. A symmetric row has two."""

    shape: int
    """Equal for forms with the same table, operation, old row and constant cells."""
    variables: tuple[int, ...]
    texts: tuple[object, ...]
    """The cells left out of the shape because some expected row leaves that column free."""
    cells: dict[str, object]

    def accepts(self, other: "Form") -> bool:
        return all(map(allows, self.texts, other.texts))


@dataclass(frozen=True, eq=False)
class Fact:
    change: Change
    forms: tuple[Form, ...]

    @property
    def variables(self) -> tuple[int, ...]:
        return self.forms[0].variables


FreeColumns = defaultdict[tuple[str, str], set[str]]
"""By table and operation."""


def free_columns(tables: Tables, changes: Sequence[Change]) -> FreeColumns:
    found: FreeColumns = defaultdict(set)
    for change in changes:
        for name in change.free:
            found[change.table, change.op] |= {name, tables[change.table].sides.get(name, name)}
    return found


class Reader:
    """Reads diffs that are to be compared: they share shapes, and never variables."""

    def __init__(self, tables: Tables, free: FreeColumns) -> None:
        self._tables = tables
        self._free = free
        self._variables = 0
        self.shapes: dict[tuple[object, ...], int] = {}

    def read(self, changes: Sequence[Change], *, expected: bool) -> list[Fact]:
        """Only an expected change can leave a column free."""
        new = {key: self._variables + n for n, key in enumerate(own_keys(self._tables, changes, "insert"))}
        self._variables += len(new)
        return [Fact(change, self._forms(change, new, expected)) for change in changes]

    def _forms(self, change: Change, new: dict[Key, int], expected: bool) -> tuple[Form, ...]:
        layout = self._tables[change.table]
        head = change.table, change.op, change.before and layout.identity(change.before)
        if not change.after:
            return (Form(self.shapes.setdefault(head, len(self.shapes)), (), (), {}),)
        free = {
            name: OpenText(change.mentions[name]) if name in change.mentions else Mark.UNGRADED
            for name in (change.free if expected else ())
        }
        loose = sorted(self._free.get((change.table, change.op), ()))
        rows = [(change.after, free)]
        if layout.sides:
            rows.append((layout.swapped(change.after), {layout.sides.get(c, c): free[c] for c in free}))
        forms = []
        for row, open_cells in rows:
            cells: dict[str, object] = {**layout.cells(row), **open_cells}
            keys = {name: new[key] for name, key in layout.keys(row).items() if key in new} if new else {}
            if change.op == "insert":
                for name in layout.generated:
                    cells[name] = Mark.UNGRADED
            constants = cells.copy()
            for name in loose:
                constants[name] = Mark.UNGRADED
            for name, variable in keys.items():
                constants[name], cells[name] = Mark.NEW_KEY, (Mark.NEW_KEY, variable)
            shape = self.shapes.setdefault((*head, *constants.values()), len(self.shapes))
            texts = tuple(cells.get(name) for name in loose if name not in keys)
            forms.append(Form(shape, tuple(keys.values()), texts, cells))
        return tuple(forms)
