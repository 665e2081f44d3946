"""One private copy of a database, which any number of episodes take turns to use.

An episode is only its journal of row images. The connection holds the active journal's changes in a
transaction that is never committed; switching rolls that back and applies the other journal.
"""

import re
import sqlite3
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from ebench.domain import Cell, Domain, Row
from ebench.domain.clock import hide_wall_clock
from ebench.domain.keys import opaque_value
from ebench.domain.names import quoted
from ebench.domain.sql import bounded, time_limit, weight
from ebench.environment.journal import Journal, Key, Write

_CALL_SECONDS = 10
_MAX_WRITTEN_BYTES = 200_000_000  # in one episode
_KEY_TRIES = 10_000  # a small `max` leaves few keys
_CELLS_PER_CALL = 100  # SQLite limits the arguments of a function


def fold(text: object) -> str:
    """Text without differences of letter case or Unicode form."""
    return unicodedata.normalize("NFKC", "" if text is None else str(text)).casefold()


def matching(columns: tuple[str, ...]) -> str:
    return " AND ".join(f"{quoted(column)} = ?" for column in columns)


@lru_cache(maxsize=4096)
def _probe(table: str, columns: tuple[str, ...]) -> str:
    return f"SELECT 1 FROM {quoted(table)} WHERE {matching(columns)} LIMIT 1"


@lru_cache(maxsize=4096)
def _may_make_bytes(statement: str) -> bool:
    """The rows hold none, so most results need no search."""
    return bool(re.search(r"\bx'|blob|unhex|jsonb", statement, re.I))


def _refuse_bytes(rows: list[Row]) -> None:
    for name in (name for row in rows for name, cell in row.items() if isinstance(cell, bytes)):
        raise sqlite3.DataError(f"it gives {name} as bytes; write a blob as hexadecimal text, such as '00ff'")


class Database:
    def __init__(self, domain: Domain, connection: sqlite3.Connection) -> None:
        self.domain = domain
        self.connection = connection
        self.writes: list[Write] = []
        """What the running call has written so far."""
        self.links = {
            table: [link for link in domain.references if table in (link.table, link.parent)]
            for table in domain.tables
        }
        """The references from and to each table."""
        self._lock = threading.Lock()
        self._active = Journal(None)
        self._cells: list[Cell] = []
        self._replaying = False
        self._size = 0
        hide_wall_clock(connection)
        self._maker = "new"
        connection.create_function("new_key", 1, self.new_key)
        connection.create_function("fold", 1, fold, deterministic=True)
        connection.create_function("_cells", -1, lambda *cells: self._cells.extend(cells))
        connection.create_function("_written", 2, self._log)
        connection.execute("PRAGMA recursive_triggers = ON")  # so that REPLACE logs what it deletes
        for number, table in enumerate(domain.tables):
            self._watch(number, table)
        connection.execute("BEGIN")

    @contextmanager
    def reading(self, journal: Journal) -> Iterator[None]:
        """Holds the connection, in the state that `journal` describes."""
        with self._lock, time_limit(self.connection, _CALL_SECONDS):
            if journal is not self._active or not self.connection.in_transaction:
                self._switch(journal)
            self._maker = "new"
            yield

    @contextmanager
    def writing(self, journal: Journal, *, by: str | None = None) -> Iterator[None]:
        """The same, and the block's writes enter the journal: all of them or, if it raises, none.

        `by` names a writer other than the agent.
        """
        with self.reading(journal):
            generated = dict(journal.generated)
            self.writes, self._cells, self._size = [], [], journal.size
            # Each writer has keys of its own, so that an event's do not depend on who wrote before it.
            self._maker = by or "new"
            self.connection.execute("SAVEPOINT call")
            try:
                yield
            except BaseException:
                journal.generated = Counter(generated)
                if self.connection.in_transaction:  # an interrupt has ended it already
                    self.connection.execute("ROLLBACK TO call")
                    self.connection.execute("RELEASE call")
                if self._size > _MAX_WRITTEN_BYTES:  # SQLite hides what a function raised
                    limit = f"{_MAX_WRITTEN_BYTES / 1e6:,.0f} MB"
                    raise sqlite3.DataError(f"it writes more than the limit of {limit}") from None
                raise
            journal.size = self._size
            self.connection.execute("RELEASE call")
            for write in self.writes:
                (journal.record_event if by else journal.record)(self.domain, *write)

    def rows(self, statement: str, parameters: Row | Key = ()) -> list[Row]:
        written, cursor = len(self.writes), self.connection.execute(statement, parameters)
        names = [column[0] for column in cursor.description or ()]
        rows = [dict(zip(names, cells)) for cells in bounded(cursor)]  # noqa: B905 (`strict` is slow)
        if _may_make_bytes(statement):
            _refuse_bytes([*rows, *(after for _, _, after in self.writes[written:] if after)])
        return rows

    def has(self, table: str, columns: tuple[str, ...], values: Key) -> bool:
        return bool(self.connection.execute(_probe(table, columns), values).fetchall())

    def new_key(self, table: str) -> Cell:
        return self.generate(table, self.domain.tables[table].primary_key[0])

    def generate(self, table: str, column: str) -> Cell:
        """The active episode's next value for a generated column."""
        spec = self.domain.tables[table]
        distinct = column in spec.primary_key or spec.columns[column].unique
        for _ in range(_KEY_TRIES):
            self._active.generated[counter := (self._maker, table)] += 1
            value = opaque_value(spec.columns[column], *counter, self._active.generated[counter])
            if not distinct or not (
                self.has(table, (column,), (value,)) or (table, (value,)) in self._active.rows
            ):
                return value
        raise sqlite3.DataError(f"{table}.{column} has no free value left")

    def _watch(self, number: int, table: str) -> None:
        columns = list(self.domain.tables[table].columns)
        for op, images in (("insert", ["NEW"]), ("update", ["OLD", "NEW"]), ("delete", ["OLD"])):
            cells = [f"{image}.{quoted(column)}" for image in images for column in columns]
            body = "".join(
                f"SELECT _cells({', '.join(cells[start : start + _CELLS_PER_CALL])}); "
                for start in range(0, len(cells), _CELLS_PER_CALL)
            )
            name = "'" + table.replace("'", "''") + "'"
            self.connection.execute(
                f"CREATE TEMP TRIGGER log_{op}_{number} AFTER {op} ON {quoted(table)} "
                f"BEGIN {body} SELECT _written({name}, '{op}'); END"
            )

    def _log(self, table: str, op: str) -> None:
        cells, self._cells = self._cells, []
        if not self._replaying:
            self._size += weight(cells)
            if self._size > _MAX_WRITTEN_BYTES:
                raise OverflowError
            columns = self.domain.tables[table].columns
            before = None if op == "insert" else dict(zip(columns, cells, strict=False))
            after = None if op == "delete" else dict(zip(columns, cells[-len(columns) :], strict=True))
            self.writes.append((table, before, after))

    def _switch(self, journal: Journal) -> None:
        execute = self.connection.execute
        if self._active.rows and self.connection.in_transaction:
            execute("ROLLBACK")
        if not self.connection.in_transaction:
            execute("BEGIN")
        self._active, self._replaying = journal, True
        try:
            # Deletes first: only the final state is known to meet the unique constraints.
            for (table, key), (before, _) in journal.rows.items():
                if before is not None:
                    columns = self.domain.tables[table].primary_key
                    execute(f"DELETE FROM {quoted(table)} WHERE {matching(columns)}", key)
            for (table, _), (_, after) in journal.rows.items():
                if after is not None:
                    marks = ", ".join("?" * len(after))
                    execute(f"INSERT INTO {quoted(table)} VALUES ({marks})", tuple(after.values()))
        except BaseException:
            self.connection.rollback()
            raise
        finally:
            self._replaying = False
