"""A drawn request as events change it."""

from dataclasses import dataclass
from random import Random

from ebench.domain import Cell, Domain, Problem, Row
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
class Opening:
    """A drawn request, before any event."""

    environment: Environment
    name: str
    actor: Cell
    values: Row
    setup: tuple[Change, ...]

    @property
    def request(self) -> LiveRequest:
        return self.environment.domain.live[self.name]


class Situation:
    """One course that things can take from an opening."""

    def __init__(self, opening: Opening, rng: Random) -> None:
        self._opening, self._request, self._at = opening, opening.request, ("live", opening.name)
        self._drawing = Drawing(opening.environment, rng)
        self._drawing.journal = journal_after(opening.environment.domain, opening.actor, opening.setup)

    def plan(self) -> list[Row]:
        """The rows that it is now right to act on, in the order in which they choose."""
        return self._drawing.rows((*self._at, "sql"), self._request.sql, self._opening.values)

    def take(self, row: Row) -> Event:
        """Has someone take what this row needs. Raises DeadEnd if no event can."""
        ways, last = [*enumerate(self._request.events)], DeadEnd()
        for index, way in self._drawing.rng.sample(ways, len(ways)):
            try:
                known = row | self._drawing.state((*self._at, "events", index, "states"), way.states, row)
                plant(self._drawing, (*self._at, "events", index, "sql"), way.sql, known)
                return self._event(way, known)
            except DeadEnd as end:
                last = end
        raise last

    def dead_end(self, cause: str) -> DeadEnd:
        return DeadEnd(Problem((*self._at, "sql"), cause))

    def _event(self, way: LiveEvent, known: Row) -> Event:
        contested, tables = self._request.contested, fields_of(self._drawing.domain, self._request)
        needed = {contested, *(name for statement in way.sql for name in parameters(statement))}
        values = {name: cell for name, cell in known.items() if name in needed}
        keys = {name: table for name in values if (table := tables.get(name))}
        return Event(
            way.sql, values=values, keys=keys, takes=contested, words=wording.fill(way.phrase, known)
        )
