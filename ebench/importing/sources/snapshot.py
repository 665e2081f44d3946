"""`--keep-data`: a source's rows, in a file of their own, without those that break the domain's rules."""

import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

from ebench.domain.names import quoted
from ebench.domain.schema import empty_database
from ebench.domain.spec import Domain, Reference
from ebench.domain.sql import insert_statement
from ebench.domain.values import Cell
from ebench.importing.sources.rows import spelled
from ebench.importing.sources.source import Source

Faults = Counter[tuple[str, str]]
"""Rows, by what was wrong and what was done."""


def snapshot(source: Source, domain: Domain, into: Path) -> list[str]:
    """Writes the rows, and returns a line for each kind of fault in them. No line holds a value."""
    faults: Faults = Counter()
    into.touch(mode=0o600)
    with closing(empty_database(domain, into)) as connection:
        for name in domain.tables:
            _copy(source, domain, name, connection, faults)
        # Leaving out a row may orphan its own children.
        while sum(_mend(domain, link, connection, faults) for link in domain.references):
            pass
        connection.commit()
        connection.execute("VACUUM")
    return [
        f"{fault}: {count:,} {'row' if count == 1 else 'rows'}, {remedy}"
        for (fault, remedy), count in faults.items()
        if count
    ]


def _copy(source: Source, domain: Domain, name: str, connection: sqlite3.Connection, faults: Faults) -> None:
    assert source.rows
    table, present = domain.tables[name], [column.name for column in source.table(name).columns]
    kept = [(at, c, domain.type_of(name, c)) for at, c in enumerate(present) if c in table.columns]
    added = table.surrogate if table.surrogate not in present else None
    insert = insert_statement(name, [column for _, column, _ in kept] + ([added] if added else []))
    for number, row in enumerate(source.rows(name), 1):
        cells: list[Cell] = []
        unfit = []
        for at, column, kind in kept:
            try:
                cells.append(spelled(kind, row[at]))
            except ValueError:
                cells.append(None)
                unfit.append(f"{name}.{column} is not a valid {kind}")
        if added:
            cells.append(spelled(domain.type_of(name, added), f"{table.columns[added].prefix}{number}"))
        try:
            connection.execute(insert, cells)
        except sqlite3.Error as error:
            if error.sqlite_errorname in ("SQLITE_FULL", "SQLITE_IOERR"):
                raise
            faults[unfit[0] if unfit else f"{name}: {error}", "left out"] += 1
        else:
            faults.update((fault, "value emptied") for fault in unfit)


def _mend(domain: Domain, link: Reference, connection: sqlite3.Connection, faults: Faults) -> int:
    """Empties the references that find no row, or where they are required, removes their rows."""
    table, columns = quoted(link.table), domain.tables[link.table].columns
    fault, emptied = f"orphans in {link}", 0
    if blanks := ", ".join(f"{quoted(c)} = NULL" for c in link.columns if columns[c].nullable):
        emptied = connection.execute(
            f"UPDATE OR IGNORE {table} AS child SET {blanks} WHERE {link.orphaned}"
        ).rowcount
    removed = connection.execute(f"DELETE FROM {table} AS child WHERE {link.orphaned}").rowcount
    faults[fault, "reference emptied"] += emptied
    faults[fault, "left out"] += removed
    return emptied + removed
