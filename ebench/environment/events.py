"""Writes that are not the agent's."""

import sqlite3
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from ebench.domain import Cell, Row
from ebench.environment.arguments import Refusal, as_mapping, read_arguments
from ebench.environment.environment import Environment
from ebench.environment.integrity import broken_constraint, settle_references
from ebench.environment.journal import Journal
from ebench.environment.scenario import Event
from ebench.environment.toolbox import Schema, Toolbox


class FailedSql(Refusal):
    """The statement is at fault, and not a constraint on the rows that it met."""


def write_as_others(
    environment: Environment,
    journal: Journal,
    statements: Sequence[str],
    event: int | None = None,
    values: Row | None = None,
) -> None:
    """All of the statements or none, held to the same constraints as a tool. Raises Refusal.

    `event` is its place in the scenario, and None for the setup.
    """
    for statement in statements:
        environment.checker.require_valid(statement, writes=True)
    database, values = (
        environment.database,
        {"me": journal.actor, "now": environment.domain.now, **(values or {})},
    )
    try:
        with database.writing(journal, by="setup" if event is None else f"event {event}"):
            for statement in statements:
                database.rows(statement, values)
            settle_references(database)
    except sqlite3.IntegrityError as error:
        raise broken_constraint(environment.domain, error) from None
    except (sqlite3.Error, OverflowError) as error:
        raise FailedSql(f"This SQL failed: {error}.") from None


class WithEvents:
    """The public tools, in a world where others write too."""

    def __init__(self, tools: Toolbox, environment: Environment, journal: Journal, events: Sequence[Event]):
        self._tools, self._environment, self._journal = tools, environment, journal
        self.pending = dict(enumerate(events))

    def schemas(self) -> list[Schema]:
        return self._tools.schemas()

    def call(self, tool: str, arguments: object) -> Any:
        spec = self._environment.domain.tools.get(tool) if isinstance(tool, str) else None
        if self.pending and spec and spec.writes:
            self._set_off(tool, self._passed(tool, arguments))
        return self._tools.call(tool, arguments)

    def _set_off(self, tool: str, passed: Collection[Cell]) -> None:
        for place, event in [*self.pending.items()]:
            if event.waits_for(tool, passed):
                del self.pending[place]
                with suppress(Refusal):  # the agent's earlier writes stand in the other's way
                    write_as_others(self._environment, self._journal, event.sql, place, event.values)

    def _passed(self, tool: str, arguments: object) -> Collection[Cell]:
        """The values as the tool reads them, so that no spelling of one gets past an event."""
        with suppress(Refusal):
            return read_arguments(self._environment.tools[tool].arguments, as_mapping(arguments)).values()
        return ()
