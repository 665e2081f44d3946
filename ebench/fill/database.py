"""The database being filled, as a domain's own SQL sees it."""

import sqlite3
import time
from collections.abc import Collection, Mapping
from itertools import islice
from random import Random
from typing import Any

from ebench.domain import Cell, Domain, Problem, Row
from ebench.domain.base import Location, ProblemError
from ebench.domain.clock import hide_wall_clock
from ebench.domain.fills import RowSource
from ebench.domain.names import quoted
from ebench.domain.sql import bounded, time_limit

MAX_ROWS = 10_000_000  # in one table
MAX_CHARACTERS = 1_000_000_000  # in all tables
STATEMENT_SECONDS = 20
_FREE_SECONDS = 0.002  # of each run of a statement, so that many quick ones never add up to the limit


class Unfit(Exception):
    """This draw of a row cannot be kept. The message names the rule that it breaks."""

    def __init__(self, rule: str, *, parents_ran_out: bool = False, columns: Collection[str] = ()) -> None:
        super().__init__(rule)
        self.columns = columns
        """Those whose cells break it, where that is known."""
        self.parents_ran_out = parents_ran_out


class FillError(ProblemError):
    """A fault at a place in the domain."""

    def __init__(self, at: Location, cause: str, advice: str = "") -> None:
        super().__init__(Problem(at, cause, advice))


class BeyondLimit(FillError):
    """A fault that more rows would not mend."""


class Database:
    def __init__(
        self, domain: Domain, connection: sqlite3.Connection, seed: int = 0, scale: float = 1
    ) -> None:
        self.domain = domain
        self.connection = connection
        self.seed = seed
        self.scale = scale
        self.random = Random(seed)
        self.characters = 0
        self._spent: dict[Location, float] = {}
        self._cells: dict[tuple[str, str, Cell], Cell] = {}
        hide_wall_clock(connection)
        connection.create_function("rand", 0, self.random.random)

    def reseed(self, *step: str) -> None:
        """Gives a step its own stream, so that an edit to one table leaves the others' draws alone."""
        self.random.seed(repr((self.seed, *step)))

    def run(self, at: Location, statement: str, values: Mapping[str, Cell] | None = None) -> list[Any]:
        """The rows of a statement that has passed `sql_fault`."""
        seconds = STATEMENT_SECONDS * max(1, self.scale)
        started = time.thread_time()
        try:
            with time_limit(self.connection, seconds):
                cursor = self.connection.execute(statement, values or {"now": self.domain.now})
                rows = list(islice(bounded(cursor, min(max(1, self.scale), 5)), MAX_ROWS + 1))
        except sqlite3.Error as error:
            if str(error) == "interrupted":
                raise BeyondLimit(at, f"ran for more than {seconds:g} s") from error
            kind = BeyondLimit if isinstance(error, sqlite3.DataError) else FillError
            raise kind(at, f"failed: {error}") from error
        self._spent[at] = self._spent.get(at, 0) + max(0, time.thread_time() - started - _FREE_SECONDS)
        if self._spent[at] > 6 * seconds:
            raise BeyondLimit(at, f"ran for more than {6 * seconds:g} s over all its rows")
        if len(rows) > MAX_ROWS:
            raise BeyondLimit(at, f"gives more than the limit of {MAX_ROWS:,} rows")
        return rows

    def given_columns(self, table: str) -> list[str]:
        """The columns that the table's `rows.sql` gives, if it has one."""
        rows = self.domain.tables[table].rows
        if not (isinstance(rows, RowSource) and rows.sql):
            return []
        # With LIMIT 0 instead, SQLite may compute the whole query first.
        query = f"SELECT * FROM ({rows.sql}\n) WHERE 0"
        try:
            with time_limit(self.connection, STATEMENT_SECONDS * max(1, self.scale)):
                cursor = self.connection.execute(query, {"now": self.domain.now})
        except sqlite3.Error as error:
            raise FillError(("tables",), f"has a query for rows that failed: {error}") from None
        return [column[0] for column in cursor.description]

    def count(self, table: str) -> int:
        return int(self.connection.execute(f"SELECT count(*) FROM {quoted(table)}").fetchone()[0])

    def follow(self, row: Row, steps: list[tuple[str, str]]) -> Cell:
        """The value at the end of a path that starts in `row`."""
        value = row.get(steps[0][1])
        for table, column in steps[1:]:
            if (place := (table, column, value)) not in self._cells:
                key = quoted(self.domain.tables[table].primary_key[0])
                query = f"SELECT {quoted(column)} FROM {quoted(table)} WHERE {key} = ?"
                self._cells[place] = (self.connection.execute(query, [value]).fetchone() or [None])[0]
            value = self._cells[place]
        return value
