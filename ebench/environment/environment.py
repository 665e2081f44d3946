"""A filled database behind its tools."""

import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from ebench.domain import Cell, Domain, Row
from ebench.domain.names import quoted
from ebench.domain.sql import open_read_only
from ebench.environment.arguments import NoSuchTool, Refusal, as_mapping
from ebench.environment.checker import Checker
from ebench.environment.code_mode import exec_code_schema
from ebench.environment.database import Database
from ebench.environment.faces import FacedTool
from ebench.environment.interface import Interface, interface_of
from ebench.environment.journal import Journal
from ebench.environment.memo import Memo
from ebench.environment.tools import BoundTool
from ebench.errors import suggest

P = ParamSpec("P")
T = TypeVar("T")
_PREPARED = 512  # statements: those of the largest task. Each plan brings new ones, of tens of kB


def memory_connection() -> sqlite3.Connection:
    return sqlite3.connect(
        ":memory:", isolation_level=None, check_same_thread=False, cached_statements=_PREPARED
    )


class Environment:
    """The file is read once, on first use, and never written."""

    twin = False

    def __init__(self, domain: Domain, database: Path, interface: Interface | None = None) -> None:
        self.domain = domain
        self.path = database
        self.checker = Checker(database)
        self._database: Database | None = None
        self._lock = threading.Lock()
        self._memo = Memo()
        self._interface = interface
        self._derived: dict[object, Any] = {}

    @cached_property
    def interface(self) -> Interface:
        schemas = (tool.schema() for tool in self.tools.values() if not tool.spec.only_for)
        return self._interface or interface_of(self.domain, schemas, exec_code_schema(self.domain))

    @cached_property
    def tools(self) -> dict[str, BoundTool]:
        return {name: BoundTool(self.domain, name, self.twin) for name in self.domain.tools}

    @cached_property
    def faces(self) -> dict[str, FacedTool]:
        """By declared name."""
        return {name: FacedTool(tool, tool.spec.face) for name, tool in self.tools.items() if tool.spec.face}

    def declared(self, calls: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
        """An agent's calls as the log holds them, without those that a face refuses."""
        faces = {face.name: face for face in self.faces.values()}
        for tool, arguments in calls:
            with suppress(Refusal):
                face = faces.get(tool)
                yield (face.tool.name, face.inward(arguments)) if face else (tool, arguments)

    def schemas_only_for(self, kind: str) -> tuple[dict[str, Any], ...]:
        """The domain's tools that the scenario of such a task adds."""
        return tuple(tool.schema() for tool in self.tools.values() if kind in tool.spec.only_for)

    @property
    def database(self) -> Database:
        with self._lock:
            if self._database is None:
                self._database = Database(self.domain, connection := self._load())
                # The collector cannot see that the connection's functions refer back to it.
                weakref.finalize(self, connection.close).atexit = False
            return self._database

    def open_file(self) -> closing[sqlite3.Connection]:
        return closing(open_read_only(self.path))

    def _load(self) -> sqlite3.Connection:
        connection = memory_connection()
        with self.open_file() as source:
            source.backup(connection)
        return connection

    def call(self, journal: Journal, tool: str, arguments: object) -> Any:
        """A public tool's result. Raises Refusal."""
        if not isinstance(tool, str) or tool not in self.tools:
            raise NoSuchTool(f"There is no tool {tool!a}. {suggest(tool, self.tools)}")
        return self.tools[tool].call(self.database, journal, as_mapping(arguments))

    def query(self, journal: Journal, statement: str, parameters: Row | None = None) -> list[Row]:
        """Privileged, read-only SQL, with :me and :now bound. Never offered to a solver. Raises Refusal."""
        self.checker.require_valid(statement)
        values = {"me": journal.actor, "now": self.domain.now, **(parameters or {})}
        if "new_key" in statement.lower():
            return self._run(Database.rows, journal, statement, values)
        if journal.tables and not journal.tables.isdisjoint(self.checker.tables_read(statement)):
            return self._run(Database.recalled, journal, statement, values)
        return self._memo.rows(
            statement, values, lambda: self._run(Database.rows, journal, statement, values)
        )

    def _run(
        self, read: Callable[..., list[Row]], journal: Journal, statement: str, values: Row
    ) -> list[Row]:
        database = self.database
        try:
            with database.reading(journal):
                return read(database, statement, values)
        except (sqlite3.Error, OverflowError) as error:
            raise Refusal(f"This SQL failed: {error}.") from None

    def label(self, table: str, key: Cell) -> Cell:
        """The name of a row in the untouched database, if its table has a label."""
        spec = self.domain.tables[table]
        if spec.label is None:
            return None
        statement = f"SELECT {quoted(spec.label)} AS label FROM {quoted(table)} WHERE {quoted(spec.primary_key[0])} = :key"
        rows = self.query(Journal(None), statement, {"key": key})
        return rows[0]["label"] if rows else None

    def context(self, actor: Cell) -> str:
        """The product, the time and the acting user."""
        name = self.label(self.domain.actor, actor) if self.domain.actor and actor is not None else None
        return self.interface.introduction(actor, name)


def once_per_environment(
    function: Callable[Concatenate[Environment, P], T],
) -> Callable[Concatenate[Environment, P], T]:
    """Keeps each result for as long as the environment lives, however many others are in use."""

    def kept(environment: Environment, /, *positional: P.args, **named: P.kwargs) -> T:
        if (key := (function, positional, *named.items())) not in environment._derived:
            environment._derived[key] = function(environment, *positional, **named)
        result: T = environment._derived[key]
        return result

    return kept
