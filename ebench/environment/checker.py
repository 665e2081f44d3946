"""What can be told of a statement without running it, on an empty copy of a database."""

import sqlite3
import threading
from contextlib import closing
from functools import cached_property, lru_cache
from pathlib import Path

from ebench.domain.sql import open_read_only, sql_fault, tables_opened
from ebench.environment.arguments import Refusal
from ebench.environment.database import fold

_KEPT = 1024  # statements


def declare_functions(connection: sqlite3.Connection) -> sqlite3.Connection:
    """Lets `sql_fault` know the functions that an episode's SQL may call."""
    for name in ("new_key", "fold"):
        connection.create_function(name, 1, fold)
    return connection


def copy_schema(database: Path, into: sqlite3.Connection) -> sqlite3.Connection:
    with closing(open_read_only(database)) as source:
        for (statement,) in source.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL ORDER BY rowid"):
            into.execute(statement)
    return into


class Checker:
    """It has a connection of its own, because a check expires all of a connection's prepared statements."""

    def __init__(self, database: Path) -> None:
        self._database, self._lock = database, threading.Lock()
        self.tables_read = lru_cache(maxsize=_KEPT)(self._tables_read)
        self._known_fault = lru_cache(maxsize=_KEPT)(self._fault)

    def require_valid(self, statement: str, *, writes: bool = False) -> None:
        if fault := self._known_fault(statement, writes):
            raise Refusal(f"This SQL cannot run: {fault}.")

    @cached_property
    def _blank(self) -> sqlite3.Connection:
        blank = sqlite3.connect(":memory:", check_same_thread=False, cached_statements=0)
        return declare_functions(copy_schema(self._database, blank))

    def _fault(self, statement: str, writes: bool) -> str | None:
        with self._lock:
            return sql_fault(self._blank, statement, writes=writes)

    def _tables_read(self, statement: str) -> frozenset[str]:
        with self._lock:
            return tables_opened(self._blank, statement)
