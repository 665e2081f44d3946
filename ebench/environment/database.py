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
from ebench.domain.sql import bounded, insert_statement, time_limit, weight
from ebench.environment.journal import Journal, Key, Place, Write
from ebench.environment.memo import Memo

_CALL_SECONDS = 10
_MAX_WRITTEN_BYTES = 200_000_000  # in one episode
_KEY_TRIES = 10_000  # a small `max` leaves few keys
_CELLS_PER_CALL = 100  # SQLite limits the arguments of a function
_Images = list[tuple[Place, tuple[Row | None, Row | None]]]  # the items of a journal's rows


def fold(text: object) -> str:
    """Text without differences of letter case or Unicode form."""
    return unicodedata.normalize("NFKC", "" if text is None else str(text)).casefold()


def matching(columns: tuple[str, ...]) -> str:
    return " AND ".join(f"{quoted(column)} = ?" for column in columns)


@lru_cache(maxsize=4096)
def _probe(table: str, columns: tuple[str, ...]) -> str:
    return f"SELECT 1 FROM {quoted(table)} WHERE {matching(columns)} LIMIT 1"


@lru_cache(maxsize=4096)
def _deletion(table: str, key: tuple[str, ...]) -> str:
    return f"DELETE FROM {quoted(table)} WHERE {matching(key)}"


insertion = lru_cache(maxsize=4096)(insert_statement)


@lru_cache(maxsize=1024)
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
        self.links_to = {t: [link for link in domain.references if link.parent == t] for t in domain.tables}
        self.links_from = {t: [link for link in domain.references if link.table == t] for t in domain.tables}
        self._lock = threading.Lock()
        self._active = Journal(None)
        self._cells: list[Cell] = []
        self._replayed: _Images = []
        """The rows of the journal that was last applied."""
        self._has_written = False
        self._memo = Memo()
        self._replaying = False
        self._size = 0
        hide_wall_clock(connection)
        self._maker = "new"
        connection.create_function("new_key", 1, self.new_key)
        connection.create_function("fold", 1, fold, deterministic=True)
        connection.create_function("_cells", -1, lambda *cells: self._cells.extend(cells))
        connection.create_function("_written", -1, self._log)
        connection.create_function("_logging", 0, lambda: not self._replaying)
        connection.execute("PRAGMA recursive_triggers = ON")  # so that REPLACE logs what it deletes
        for number, table in enumerate(domain.tables):
            self._watch(number, table)
            self._index_names(number, table)
        self._replay([])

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
            self._maker, self._has_written = by or "new", True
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

    def recalled(self, statement: str, parameters: Row) -> list[Row]:
        """`rows`, for a query that the runs of one scenario are likely to repeat before they write."""
        if self._has_written:
            return self.rows(statement, parameters)
        return self._memo.rows(statement, parameters, lambda: self.rows(statement, parameters))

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

    def _index_names(self, number: int, table: str) -> None:
        """For finding a row by its name. No other query can use a partial index, and so change its order."""
        if label := self.domain.tables[table].label:
            name = f"trim({quoted(label)})"
            self.connection.execute(
                f"CREATE INDEX `names {number}` ON {quoted(table)} ({name} COLLATE NOCASE) WHERE {name} NOT NULL"
            )

    def _watch(self, number: int, table: str) -> None:
        columns = list(self.domain.tables[table].columns)
        for op, images in (("insert", ["NEW"]), ("update", ["OLD", "NEW"]), ("delete", ["OLD"])):
            cells = [f"{image}.{quoted(column)}" for image in images for column in columns]
            *earlier, last = (
                ", ".join(cells[start : start + _CELLS_PER_CALL])
                for start in range(0, len(cells), _CELLS_PER_CALL)
            )
            body = "".join(f"SELECT _cells({each}); " for each in earlier)
            name = "'" + table.replace("'", "''") + "'"
            self.connection.execute(
                f"CREATE TEMP TRIGGER log_{op}_{number} AFTER {op} ON {quoted(table)} WHEN _logging() "
                f"BEGIN {body} SELECT _written({name}, '{op}', {last}); END"
            )

    def _log(self, table: str, op: str, *last: Cell) -> None:
        cells, self._cells = [*self._cells, *last], []
        self._size += weight(cells)
        if self._size > _MAX_WRITTEN_BYTES:
            raise OverflowError
        columns = self.domain.tables[table].columns
        before = None if op == "insert" else dict(zip(columns, cells, strict=False))
        after = None if op == "delete" else dict(zip(columns, cells[-len(columns) :], strict=True))
        self.writes.append((table, before, after))

    def _switch(self, journal: Journal) -> None:
        rows, self._active = [*journal.rows.items()], journal
        # Without rows, one savepoint would last for ever, and copy back every page that any episode wrote.
        outworn = self._has_written and not rows
        if outworn or not self.connection.in_transaction or rows != self._replayed:
            self._replay(rows)
        elif self._has_written:  # each run of a scenario starts from the same rows
            self.connection.execute("ROLLBACK TO replayed")
        self._has_written = False

    def _replay(self, rows: _Images) -> None:
        execute = self.connection.execute
        self.connection.rollback()
        execute("BEGIN")
        self._replayed, self._replaying, self._memo = rows, True, Memo()
        try:
            # Deletes first: only the final state is known to meet the unique constraints.
            for (table, key), (before, _) in rows:
                if before is not None:
                    execute(_deletion(table, self.domain.tables[table].primary_key), key)
            for (table, _), (_, after) in rows:
                if after is not None:
                    execute(insertion(table, tuple(after)), tuple(after.values()))
            execute("SAVEPOINT replayed")
        except BaseException:
            self.connection.rollback()
            raise
        finally:
            self._replaying = False
