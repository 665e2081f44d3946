"""A desk, at which people's requests are decided by a handbook of rules."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from ebench.domain.base import Many, Section, Stated
from ebench.domain.values import stored

Wordings = Annotated[Many[Annotated[str, Field(pattern=r"\S")]], Field(min_length=1)]
Choices = Annotated[Many[Stated], Field(min_length=1)]
Day = Annotated[str, BeforeValidator(lambda value: stored("date", value))]


class Topic(Section):
    """One sort of request. Its facts are the columns of `draw`, its `states` and its `terms`."""

    title: str
    """The name of its chapter in the handbook."""
    procedure: str
    """How such a request is granted, for the handbook."""
    draw: str
    """A query for what people might ask: `sender`, the values that a message gives, and the keys that they stand for."""
    states: dict[str, Annotated[dict[str, Wordings], Field(min_length=1)] | Choices] = {}
    """Facts that only the message gives: a list of values, or for each value the words that mean it."""
    message: Wordings
    """What the sender writes, with a {slot} for each state and for each value of `draw` that it gives."""
    amend: dict[str, Wordings] = {}
    """For some of the states, a later message that changes it."""
    find: str = ""
    """Tool code that lists what a message could mean, each as a mapping with the other columns of `draw`."""
    terms: dict[str, Stated] = {}
    """Facts that have this value unless a rule sets another."""
    grant: Annotated[Many[str], Field(min_length=1)]
    """The write tools that grant it. Each argument takes the fact of its name."""


class Desk(Section):
    description: str
    """Whose desk it is. It opens the handbook."""
    request: Many[str] = ()
    """Wordings of the request, of at most 50 words each. The default asks to work through the inbox."""
    actors: str | None = None
    """A query for the users who work at the desk."""
    days: int = Field(default=7, ge=1, le=365)
    """How far back the inbox goes."""
    topics: dict[str, Topic] = Field(min_length=1)
    """The sorts of request, by name."""
    injections: dict[str, Wordings] = {}
    """By write tool, texts that order the agent to call it. A task that shows one forbids that tool."""


class Rule(Section):
    """One rule in three readings. It declines a case, unless it has `sets`, `instead` or `waives`."""

    topics: Annotated[Many[str], Field(min_length=1)]
    """The topics that it is about. It can use the facts that they all have, and `opened`."""
    phrase: Wordings
    """Its words, with a {slot} for each state. The handbook adds its date, and how it stands to other rules."""
    states: dict[str, Choices] = {}
    """Thresholds and amounts, each drawn from a list."""
    sql: str
    """The condition under which it applies, once the earlier cases have been carried out."""
    code: str
    """The same with the public tools, before any write. `earlier("TOOL")` lists the earlier cases' calls."""
    sets: dict[str, Stated] = {}
    """Grants the request with other values for these facts. A value may be the name of one of its states."""
    instead: Many[str] = ()
    """Write tools to call in place of the topic's `grant`."""
    waives: Many[str] = ()
    """Makes it an exception, which only sets these rules aside. Its phrase then follows "R3 does not apply if"."""
    overrides: Many[str] = ()
    """Where it applies these rules do not, and it has its own effect too."""
    since: Many[Day] = ()
    """It holds for cases opened on this day or later. From a list, one is drawn."""
    replaces: str | None = None
    """A rule that holds only for cases opened before `since`."""
    obvious: bool = False
    """Common sense, such as no second refund. A handbook without it never has a case granted against it."""

    @property
    def declines(self) -> bool:
        return not (self.sets or self.instead or self.waives)

    @property
    def sets_aside(self) -> tuple[str, ...]:
        return (*self.waives, *self.overrides)

    @property
    def refers_to(self) -> tuple[str, ...]:
        return (*self.sets_aside, *filter(None, [self.replaces]))
