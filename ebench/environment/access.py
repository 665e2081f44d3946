"""Which tables a statement reads and writes, as SQLite finds when it compiles it."""

import sqlite3
import threading
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from ebench.domain import Domain
from ebench.domain.caching import once_per_domain
from ebench.domain.names import quoted
from ebench.domain.sql import tables_opened
from ebench.environment.checker import declare_functions

_WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)


@dataclass(frozen=True)
class Access:
    read: frozenset[str]
    written: frozenset[str]
    deleted: frozenset[str]
    """Those of the written tables that may lose a row."""


def access(domain: Domain, statement: str) -> Access:
    """For one statement that `sql_fault` accepts. It is not run."""
    return _compiler(domain).access(statement)


def tables_read(domain: Domain, statement: str) -> frozenset[str]:
    return access(domain, statement).read


class _Compiler:
    def __init__(self, domain: Domain) -> None:
        from ebench.domain.schema import (
            empty_database,
        )  # SQLAlchemy is slow to import, and episodes need none

        self._connection = declare_functions(empty_database(domain))
        self._connection.create_function("rand", 0, float)  # a fill offers it to invariants
        self._tables = {name.lower(): name for name in domain.tables}
        # REPLACE asks no leave to delete, but it brings in the table's trigger.
        self._triggers = {f"deletion from {name}": name for name in domain.tables}
        self._connection.execute("PRAGMA recursive_triggers = ON")
        for trigger, name in self._triggers.items():
            self._connection.execute(
                f"CREATE TRIGGER {quoted(trigger)} AFTER DELETE ON {quoted(name)} BEGIN SELECT 1; END"
            )
        self._lock = threading.Lock()
        self.access = lru_cache(maxsize=4096)(self._access)

    def _access(self, statement: str) -> Access:
        asked: defaultdict[int, set[str]] = defaultdict(set)
        deleted: set[str] = set()

        def authorize(action: int, first: str | None, _: object, __: object, trigger: str | None) -> int:
            if table := self._tables.get(str(first).lower()):
                asked[action].add(table)
            if trigger in self._triggers:
                deleted.add(self._triggers[trigger])
            return sqlite3.SQLITE_OK

        with self._lock:
            self._connection.set_authorizer(authorize)
            # The authorizer is not asked about a table that only a join's USING reads.
            read = tables_opened(self._connection, statement) | asked[sqlite3.SQLITE_READ]
        written = frozenset(table for action in _WRITES for table in asked[action])
        return Access(read, written, frozenset(deleted))


_compiler = once_per_domain(_Compiler)
