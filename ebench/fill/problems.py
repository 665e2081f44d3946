"""What can be found wrong with a domain's fills and invariants, without filling anything."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing

from ebench.domain import Domain, Problem
from ebench.domain.base import Location
from ebench.domain.consistency import unknown
from ebench.domain.fills import RowSource
from ebench.domain.names import quoted
from ebench.domain.sql import parameters, sql_fault
from ebench.errors import InputError
from ebench.fill.columns import spelled
from ebench.fill.database import MAX_ROWS, Database, FillError
from ebench.fill.order import fill_order, per_link
from ebench.fill.table_fill import TableFill


def fill_problems(domain: Domain, connection: sqlite3.Connection) -> Iterator[Problem]:
    """`connection` holds the domain's empty tables, and is left as it is."""
    try:
        fill_order(domain)
    except InputError as error:
        cause, _, advice = str(error).partition("\n")
        yield Problem(("tables",), f"cannot be ordered: {cause[0].lower()}{cause[1:]}", advice)
        return
    with closing(sqlite3.connect(":memory:")) as copy:  # only fills may call rand()
        connection.backup(copy)
        database = Database(domain, copy)
        for name, table in domain.tables.items():
            for index, check in enumerate(table.checks):
                query = f"SELECT ({check}\n) FROM {quoted(name)}"
                yield from _sql_problems(connection, ("tables", name, "checks", index), query)
            yield from _column_problems(database, name)
            try:
                yield from _row_problems(TableFill(database, name))
            except FillError as error:
                yield error.problem
        for name, rule in domain.invariants.items():
            yield from _sql_problems(connection, ("invariants", name, "sql"), rule.sql)
            for index, statement in enumerate(rule.repair):
                yield from _sql_problems(copy, ("invariants", name, "repair", index), statement, writes=True)


def _sql_problems(
    connection: sqlite3.Connection, at: Location, statement: str, *, writes: bool = False
) -> Iterator[Problem]:
    if fault := sql_fault(connection, statement, writes=writes):
        yield Problem(at, f"is not valid SQL: {fault}")
    for name in parameters(statement):
        if name != "now":
            yield Problem(at, f"uses :{name}", "The only parameter here is :now.")


def _column_problems(database: Database, name: str) -> Iterator[Problem]:
    linked = {column for link in database.domain.references_from(name) for column in link.columns}
    for column, spec in database.domain.tables[name].columns.items():
        if not (fill := spec.fill):
            continue
        at = ("tables", name, "columns", column, "fill")
        if fill.nulls and not spec.nullable:
            yield Problem((*at, "nulls"), "needs a column that may be empty", "Add nullable: true.")
        for key in ("where", "prefer", "skew"):
            if getattr(fill, key) and not fill.source and column not in linked:
                cause = "has no meaning, because the column refers to no table"
                yield Problem((*at, key), cause, "Remove it.")
        if fill.derive is not None:
            query = f"SELECT ({fill.derive}\n) FROM {quoted(name)} AS x"
            yield from _sql_problems(database.connection, (*at, "derive"), query)


def _row_problems(table_fill: TableFill) -> Iterator[Problem]:
    database, rows, columns = table_fill.database, table_fill.table.rows, table_fill.table.columns
    at, what = ("tables", table_fill.name, "rows"), f"a column of {table_fill.name}"
    if isinstance(rows, int) and rows > MAX_ROWS:
        yield Problem(at, f"is above the limit of {MAX_ROWS:,} rows")
    elif isinstance(rows, tuple):
        for index, row in enumerate(rows):
            yield from unknown((*at, index), row, columns, what)
            for column, value in row.items():
                try:
                    if column in columns and not columns[column].references:
                        spelled(table_fill.scopes[column], value)
                except FillError as error:
                    yield Problem((*at, index, column), error.problem.cause)
    elif isinstance(rows, RowSource) and rows.sql:
        faults = list(_sql_problems(database.connection, (*at, "sql"), f"SELECT * FROM ({rows.sql}\n)"))
        yield from faults or unknown((*at, "sql"), database.given_columns(table_fill.name), columns, what)
    elif isinstance(rows, RowSource):
        early = [parents for parents in table_fill.parents if parents not in table_fill.late]
        known = [column for parents in early for column in parents.link.columns]
        link = per_link(database.domain, table_fill.name)
        if not (chosen := [parents for parents in early if parents.link == link]):
            known = [column for column in known if column != rows.per]
            yield from unknown((*at, "per"), [rows.per], known, "a plain reference to another table")
        elif chosen[0].sees_row:
            yield Problem(
                (*chosen[0].scope.at, "where"), "cannot use this row's columns, because rows.per names it"
            )
