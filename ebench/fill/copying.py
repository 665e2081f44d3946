"""A domain's database from its file of real rows, in place of a fill."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ebench.domain import Cell, Domain
from ebench.domain.names import quoted
from ebench.domain.schema import empty_database
from ebench.domain.sql import insert_statement, open_read_only, time_limit
from ebench.domain.values import stored
from ebench.errors import InputError
from ebench.fill.database import MAX_ROWS, STATEMENT_SECONDS

_ADVICE = "Make the domain agree with its data, or run `ebench init --keep-data` again."


def copy_rows(domain: Domain, data: Path, into: Path) -> dict[str, int]:
    """Writes the domain's database and returns each table's number of rows. Orphans are left to the checks."""
    counts = {}
    with closing(open_read_only(data)) as kept, closing(empty_database(domain, into)) as connection:
        for name in domain.tables:
            try:
                counts[name] = _copy(domain, name, kept, connection)
            except (sqlite3.Error, ValueError) as error:
                raise InputError(f"{data}: {name} cannot be copied: {error}.\n{_ADVICE}") from None
        connection.commit()
    return counts


def _copy(domain: Domain, name: str, kept: sqlite3.Connection, connection: sqlite3.Connection) -> int:
    # Only plain tables are read: a view or a virtual table in a stranger's file could run forever.
    plain = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name = ? COLLATE NOCASE"
    if not kept.execute(plain, [name]).fetchone():
        raise ValueError("the file has no such table")
    present = {row[0].casefold() for row in kept.execute("SELECT name FROM pragma_table_info(?)", [name])}
    if not (columns := [column for column in domain.tables[name].columns if column.casefold() in present]):
        raise ValueError("the file has none of its columns")
    (count,) = kept.execute(f"SELECT count(*) FROM {quoted(name)}").fetchone()
    if count > MAX_ROWS:
        raise ValueError(f"it has more than the limit of {MAX_ROWS:,} rows")
    names, kinds = ", ".join(map(quoted, columns)), [domain.type_of(name, column) for column in columns]

    def rows() -> Iterator[list[Cell]]:
        for row in kept.execute(f"SELECT {names} FROM {quoted(name)}"):
            cells = []
            for column, kind, value in zip(columns, kinds, row, strict=True):
                try:
                    cells.append(stored(kind, value))
                except ValueError:
                    raise ValueError(f"{column} holds a value that is not a valid {kind}") from None
            yield cells

    with time_limit(connection, STATEMENT_SECONDS * max(1, count / 30_000)):
        connection.executemany(insert_statement(name, columns), rows())
    return int(count)
