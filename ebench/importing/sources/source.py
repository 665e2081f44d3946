"""Someone's database, described without its dialect.

Names are spelled as in the source. Every name in a key, a group or a foreign key is exactly that of a
column or table here, and a foreign key always points at a primary key or a unique group.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ebench.domain.tables import OnDelete
from ebench.domain.values import Cell, ColumnType, Row

SAMPLE_ROWS = 2000


@dataclass(frozen=True)
class SourceColumn:
    name: str
    type: ColumnType = "text"
    nullable: bool = True
    default: Cell = None
    """A literal default, as `stored` spells it (a boolean is 0 or 1)."""
    default_now: bool = False
    autoincrement: bool = False
    """The database makes the value up: a sequence, an identity, a rowid or a random UUID."""
    values: tuple[Cell, ...] = ()
    """The members of an enum type, or of a check of the form `column IN (...)`, which is then not in `checks`."""
    max_length: int | None = None
    places: int | None = None
    """Digits after the decimal point, where the type declares them."""
    declared: str = ""
    """The source's own name for the type, in lower case and without sizes: `uuid`, `inet`, `smallint`."""
    precision: int | None = None
    """Digits in all, where the type declares them."""


@dataclass(frozen=True)
class SourceForeignKey:
    columns: tuple[str, ...]
    parent: str
    to: tuple[str, ...]
    on_delete: OnDelete = "refuse"


@dataclass(frozen=True)
class SourceTable:
    name: str
    columns: tuple[SourceColumn, ...]
    primary_key: tuple[str, ...] = ()
    unique: tuple[tuple[str, ...], ...] = ()
    foreign_keys: tuple[SourceForeignKey, ...] = ()
    checks: tuple[str, ...] = ()
    """Expressions that SQLite can run."""
    inserted: tuple[Row, ...] = field(default=(), compare=False)
    """The first SAMPLE_ROWS rows that a DDL file inserts, as `stored` spells them. Only literals are given."""

    def column(self, name: str) -> SourceColumn:
        return next(column for column in self.columns if column.name == name)


@dataclass(frozen=True)
class TableSample:
    count: int
    """Of the whole table."""
    rows: tuple[Row, ...]
    """At most SAMPLE_ROWS, spread evenly, as `stored` spells them. A value that fits no spelling is None."""


@dataclass(frozen=True)
class Source:
    tables: tuple[SourceTable, ...]
    skipped: tuple[str, ...] = ()
    """What was left out, one line each."""
    sample: Callable[[str], TableSample] | None = None
    """Given a table's name. None where there are no rows, as in a DDL file."""
    rows: Callable[[str], Iterator[tuple[object, ...]]] | None = None
    """Every row of a table, in the order of its columns, not yet in `stored` spelling."""
    read_as: str | None = field(default=None, compare=False)
    """The encoding of a file that is not Unicode, if its tables would read otherwise in another."""

    def table(self, name: str) -> SourceTable:
        return next(table for table in self.tables if table.name == name)
