"""A domain's tables, columns and invariants."""

from functools import cached_property
from typing import Literal

from pydantic import Field, PositiveInt

from ebench.domain.base import Many, Scalar, Section
from ebench.domain.fills import Fill, Rows
from ebench.domain.kinds import DeclaredKind
from ebench.domain.names import identifiers
from ebench.domain.values import ColumnType

OnDelete = Literal["refuse", "cascade", "set_null"]


class Column(Section):
    type: ColumnType = "text"
    """A column that refers to another takes that column's type."""
    description: str = ""
    """Shown to the agent wherever the column is an argument."""
    references: str | None = None
    """The table whose key this column holds."""
    on_delete: OnDelete = "refuse"
    """What deleting the parent does."""
    nullable: bool = False
    """It may hold no value."""
    unique: bool = False
    """No two rows share a value."""
    default: Scalar | None = None
    """Its value where an insert gives none."""
    values: tuple[Scalar, ...] = ()
    """The only values allowed."""
    min: Scalar | None = None
    """The lowest value allowed."""
    max: Scalar | None = None
    """The highest value allowed."""
    max_length: PositiveInt | None = None
    """The most characters that a text may have. A made-up text is drawn again, or cut, to fit."""
    generated: bool = False
    """The product picks the value (a key, a code, a position), so it is not graded in a new row."""
    prefix: str = ""
    """What a generated text value starts with."""
    free_text: bool = False
    """Not graded in a new row, unless the instruction states it."""
    bookkeeping: bool = False
    """The product keeps it and no user would miss its old value (when a row was saved), so it is never graded."""
    internal: bool = False
    """No user speaks of it (`updated_at`, `lock_version`), so derived parts neither pick rows by it nor set it."""
    fill: Fill | None = None


class ForeignKey(Section):
    """A reference that spans several columns, or points at unique columns other than the key."""

    columns: Many[str]
    """This table's columns."""
    references: str
    """The parent table."""
    to: Many[str] = ()
    """The parent's columns. The default is its key."""
    on_delete: OnDelete = "refuse"
    """What deleting the parent does."""


class Table(Section):
    description: str = ""
    """What the table holds."""
    noun: str | None = None
    """What one row is called in an instruction. The default comes from the table's name."""
    plural: str | None = None
    """What several rows are called."""
    label: str | None = None
    """The column by which a person names a row."""
    key: Many[str] = ()
    """The primary key. The default is the first column."""
    rows: Rows = 50
    """A count, a list of rows, or rows that follow from other tables."""
    columns: dict[str, Column] = Field(min_length=1)
    unique: tuple[Many[str], ...] = ()
    """Groups of columns that no two rows share."""
    checks: Many[str] = ()
    """SQL conditions that every row meets."""
    foreign_keys: tuple[ForeignKey, ...] = ()
    symmetric: dict[str, str] = {}
    """For a row that serves two sides: the columns that swap with them. The first pair names the sides."""
    void: dict[str, Many[Scalar]] = {}
    """The state, such as `{status: cancelled}`, in which a row that the episode made leaves no trace."""
    only_for: Many[DeclaredKind] = ()
    """Only a build with one of these kinds of task has the table."""
    product: str | None = None
    """The product that it belongs to. `include` sets this to the included domain's name."""

    @cached_property
    def primary_key(self) -> tuple[str, ...]:
        return self.key or (next(iter(self.columns)),)

    @cached_property
    def surrogate(self) -> str | None:
        """The key column, if its values are generated and so mean nothing."""
        first, *others = self.primary_key
        return first if not others and self.columns[first].generated else None

    @cached_property
    def fields(self) -> dict[str, str]:
        """Each column's name as an argument, a result field and an SQL parameter."""
        return identifiers(self.columns)

    @cached_property
    def unique_sets(self) -> tuple[tuple[str, ...], ...]:
        """Every group of columns, besides the key, that no two rows share."""
        return (*((name,) for name, column in self.columns.items() if column.unique), *self.unique)


class Invariant(Section):
    description: str = ""
    """The rule, in words."""
    sql: str
    """A query for the rows that break the rule."""
    repair: Many[str] = ()
    """Statements that mend freshly filled data."""
    only_for: Many[DeclaredKind] = ()
    """Only a build with one of these kinds of task has the invariant."""
