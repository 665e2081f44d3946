"""Requests during which someone else gets there first."""

from typing import Annotated

from pydantic import Field

from ebench.domain.base import Many, Section, Stated
from ebench.domain.templates import Template
from ebench.domain.written import Words


class LiveEvent(Section):
    phrase: Words
    """What happens, with a {slot} for any of its states. Reports show it, and agents never see it."""
    states: dict[str, Annotated[tuple[Stated, ...], Field(min_length=1)] | str] = {}
    """Names and other values, but no keys, each drawn from a list or a query that sees the row's fields."""
    sql: Many[str] = Field(min_length=1)
    """What someone else writes, so that the tool refuses the row. It sees the row's fields and the states."""


class LiveRequest(Template):
    one: Words | None = None
    """The request at level 1, where `phrase` states {n}."""
    code: Words
    """The same rows, as a list, found with the public tools. It must do without the rows in `refused`."""
    undo: Words | None = None
    """The tool code that takes back `do`. A request needs it if one refusal can change what other rows get."""
    contested: str
    """The field of a row that holds what others can take away. `do` passes it as the argument of that name."""
    events: Many[LiveEvent] = Field(min_length=1)
    """The ways in which someone takes it away, just before the agent's first write with it."""
