"""A drawn request as events change it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import Self

from ebench.domain import Cell, Domain, Row
from ebench.domain.live import LiveEvent, LiveRequest
from ebench.domain.sql import parameters
from ebench.environment import Environment, Event
from ebench.environment.arguments import arguments_of
from ebench.environment.journal import journal_after
from ebench.grading import Change
from ebench.tasks.composer import wording
from ebench.tasks.composer.bindings import DeadEnd
from ebench.tasks.kinds.drawing import Drawing
from ebench.tasks.kinds.templates import plant
from ebench.tasks.part_code import names_read


def fields_of(domain: Domain, request: LiveRequest) -> dict[str, str | None]:
    """The arguments of the write tools that `do` calls, each with the table whose keys it holds, if any."""
    tools = (domain.tools[name] for name in names_read(request.do) if name in domain.tools)
    return {each.name: each.keys_of for tool in tools if tool.writes for each in arguments_of(domain, tool)}


@dataclass(frozen=True)
class Situation:
    environment: Environment
    rng: Random
    name: str
    actor: Cell
    values: Row
    changes: tuple[Change, ...]
    """The setup, and then what the events wrote."""
    events: tuple[Event, ...] = ()

    @property
    def request(self) -> LiveRequest:
        return self.environment.domain.live[self.name]

    @cached_property
    def plan(self) -> list[Row]:
        """The rows that it is now right to act on, in the order in which they choose."""
        return self._drawing().rows(("live", self.name, "sql"), self.request.sql, self.values)

    def without(self, row: Row) -> Self:
        """After someone has taken what this row needs. Raises DeadEnd if no event can."""
        ways = [*enumerate(self.request.events)]
        for index, way in self.rng.sample(ways, len(ways)):
            with suppress(DeadEnd):
                return self._after(index, way, row)
        raise DeadEnd

    def _after(self, index: int, way: LiveEvent, row: Row) -> Self:
        drawing, contested = self._drawing(), self.request.contested
        known = row | drawing.state(("live", self.name, "events", index, "states"), way.states, row)
        plant(drawing, way.sql, known)
        needed = {contested, *(name for statement in way.sql for name in parameters(statement))}
        values = {name: cell for name, cell in known.items() if name in needed}
        tables = fields_of(self.environment.domain, self.request)
        event = Event(
            way.sql,
            values=values,
            keys={name: table for name in values if (table := tables.get(name))},
            takes=contested,
            words=wording.fill(way.phrase, known),
        )
        return replace(self, changes=self.changes + drawing.setup, events=(*self.events, event))

    def _drawing(self) -> Drawing:
        drawing = Drawing(self.environment, self.rng)
        drawing.journal = journal_after(self.environment.domain, self.actor, self.changes)
        return drawing
