"""From a domain and a seed to a SQLite file."""

import math
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from ebench.domain import Domain, Row
from ebench.domain.names import quoted
from ebench.domain.schema import empty_database
from ebench.domain.sql import insert_statement
from ebench.errors import InputError
from ebench.fill.database import Database, FillError, Unfit
from ebench.fill.intake import Intake, Writer, chosen_columns
from ebench.fill.invariants import settle
from ebench.fill.order import fill_order, late_links, nullable_columns, tables_read
from ebench.fill.parents import Parents
from ebench.fill.problems import fill_problems
from ebench.fill.rows import table_rows
from ebench.fill.size import limit_size
from ebench.fill.table_fill import TRIES, TableFill

_BATCH = 5_000
Rows = Callable[[TableFill], Iterator[Row]]


def fill(
    domain: Domain,
    into: Path,
    *,
    seed: int,
    scale: float = 1.0,
    writer: Writer | None = None,
    rows_of: Rows = table_rows,
) -> dict[str, int]:
    """Writes the domain's database, whole or not at all, and returns each table's number of rows."""
    if not (math.isfinite(scale) and scale > 0):
        raise InputError(f"The scale must be a number above 0, not {scale}.")
    order = fill_order(domain)
    limit_size(domain, order, scale)
    into.parent.mkdir(parents=True, exist_ok=True)
    with (
        closing(empty_database(domain)) as empty,
        TemporaryDirectory(dir=into.parent, prefix=".fill") as folder,
    ):
        for problem in fill_problems(domain, empty):
            raise FillError(problem.at, problem.cause, problem.advice)
        scratch = Path(folder) / "scratch.sqlite"
        with closing(sqlite3.connect(scratch)) as connection:
            empty.backup(connection)
            # Stand-ins are orphans for a while, so then the references are checked at the end.
            stand_ins = any(
                k.table != k.parent and not nullable_columns(domain, k) for k in late_links(domain)
            )
            connection.executescript(
                f"PRAGMA foreign_keys = {not stand_ins}; PRAGMA journal_mode = MEMORY; PRAGMA cache_size = -200000"
            )
            database = Database(domain, connection, seed, scale)
            _fill_tables(database, order, writer, rows_of)
            if stand_ins:
                _refuse_orphans(connection)
            counts = {name: database.count(name) for name in domain.tables}
        scratch.replace(into)
    return counts


def _refuse_orphans(connection: sqlite3.Connection) -> None:
    for table, _, parent, _ in connection.execute("PRAGMA foreign_key_check").fetchmany(1):
        raise FillError(
            ("tables", table),
            f"cannot be filled: its reference to {parent} finds no row that meets its constraints",
            f"Give {parent} more rows, or make the reference nullable.",
        )


def _fill_tables(database: Database, order: list[str], writer: Writer | None, rows_of: Rows) -> None:
    chosen = chosen_columns(database.domain, writer.choices if writer else ())
    engine = sa.create_engine("sqlite://", creator=lambda: database.connection, poolclass=sa.StaticPool)
    late: list[Parents] = []
    with engine.begin() as connection:
        for name in order:
            table_fill = TableFill(database, name)
            late += table_fill.late
            database.reseed(name)
            rows = rows_of(table_fill)
            # A fill that reads its own table must see every earlier row, and a listed row may name one.
            listed = isinstance(table_fill.table.rows, tuple)
            size = 1 if listed or name in tables_read(database.domain, name) else _BATCH
            insert = insert_statement(name, table_fill.table.columns)
            while batch := list(islice(rows, size)):
                try:
                    connection.exec_driver_sql(insert, [(*row.values(),) for row in batch])
                except sa.exc.IntegrityError as error:
                    raise FillError(
                        ("tables", name), f"has a filled row that is refused: {error.orig}"
                    ) from None
            if writer and name in chosen:
                writer.write(Intake(table_fill, chosen[name]))
        for parents in late:
            _link(database, parents)
        settle(database)


def _link(database: Database, parents: Parents) -> None:
    """Fills a reference that had to wait. Within one table it points backwards, so that it forms a tree."""
    link, table = parents.link, database.domain.tables[parents.link.table]
    own = link.parent == link.table
    columns = parents.nullable or [
        c for c, to in zip(link.columns, link.to, strict=True) if c != to or not own
    ]
    if not columns:
        return
    name, changes = quoted(link.table), ", ".join(f"{quoted(column)} = ?" for column in columns)
    given = database.given_columns(link.table)
    database.reseed(link.table, *link.columns)
    found = database.connection.execute(f"SELECT _rowid_, * FROM {name} ORDER BY 1").fetchall()
    for index, (rowid, *cells) in enumerate(found):
        if set(columns) & set(table.rows[index] if isinstance(table.rows, tuple) else given):
            continue
        others = {c: cell for c, cell in zip(table.columns, cells, strict=True) if c not in columns}
        for tries in range(TRIES):
            row = dict(others)
            try:
                parents.pick(row, tries, before=rowid if own else None)
                update = f"UPDATE {name} SET {changes} WHERE _rowid_ = ?"
                database.connection.execute(update, [*(row[column] for column in columns), rowid])
            except sqlite3.IntegrityError:
                continue  # the row was valid as inserted, and stays so if no parent suits it
            except Unfit:
                pass
            break
