"""Derived columns, the repair of broken invariants, and the rows that still break them."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass

from ebench.domain import Cell, Domain, Row
from ebench.domain.names import quoted
from ebench.domain.sql import sql_fault, time_limit
from ebench.domain.values import stored
from ebench.fill.database import STATEMENT_SECONDS, Database, FillError
from ebench.fill.order import fill_order

_REPAIR_ROUNDS = 5


@dataclass(frozen=True)
class BrokenInvariant:
    name: str
    count: int
    first: list[Row]
    """The first few rows that its query gives."""


def broken_invariants(
    domain: Domain, connection: sqlite3.Connection, shown: int
) -> Iterator[BrokenInvariant]:
    database = Database(domain, connection)
    database.scale = sum(map(database.count, domain.tables)) / 30_000  # more rows earn a query more time
    for name, invariant in domain.invariants.items():
        if count := _offenders(database, name):
            with time_limit(connection, STATEMENT_SECONDS * max(1, database.scale)):
                cursor = connection.execute(invariant.sql, {"now": domain.now})
                names = [column[0] for column in cursor.description]
                first = [dict(zip(names, map(_shown, row), strict=True)) for row in cursor.fetchmany(shown)]
            yield BrokenInvariant(name, count, first)


def _shown(cell: Cell | bytes) -> Cell:
    return cell.hex() if isinstance(cell, bytes) else cell


def _offenders(database: Database, name: str) -> int:
    at, query = ("invariants", name, "sql"), database.domain.invariants[name].sql
    if fault := sql_fault(database.connection, query):
        raise FillError(at, f"is not valid SQL: {fault}")
    return len(database.run(at, query))


def settle(database: Database) -> None:
    """Computes the derived columns and runs repairs, in turn, because either can upset the other.

    What the repairs cannot mend stays, for `broken_invariants` to report.
    """
    mendable = {name: rule for name, rule in database.domain.invariants.items() if rule.repair}
    _derive(database)
    for _ in range(_REPAIR_ROUNDS):
        if not (broken := [name for name in mendable if _offenders(database, name)]):
            return
        for name in broken:
            for statement in mendable[name].repair:
                database.run(("invariants", name, "repair"), statement)
        _derive(database)


def _derive(database: Database) -> None:
    domain = database.domain
    # Children first: totals flow upwards, from lines to orders to customers.
    for name in reversed(fill_order(domain)):
        for column, spec in domain.tables[name].columns.items():
            if spec.fill and spec.fill.derive is not None:
                _derive_column(database, name, column, spec.fill.derive)


def _derive_column(database: Database, table: str, column: str, expression: str) -> None:
    at, kind = ("tables", table, "columns", column, "fill", "derive"), database.domain.type_of(table, column)
    database.reseed(table, column)
    found = database.run(at, f"SELECT ({expression}\n), x._rowid_ FROM {quoted(table)} AS x ORDER BY 2")
    try:
        cells = [(stored(kind, value), rowid) for value, rowid in found]
        database.connection.executemany(
            f"UPDATE {quoted(table)} SET {quoted(column)} = ? WHERE _rowid_ = ?", cells
        )
    except (ValueError, sqlite3.Error) as error:
        raise FillError(at, f"gives a value that the column refuses: {error}") from None
