"""Tasks that a user writes out."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Discriminator, Field, Tag

from ebench.domain.base import Many, Scalar, Section, Stated
from ebench.domain.parts import Capability

Words = Annotated[str, Field(pattern=r"\S")]


class Query(Section):
    sql: str
    """A query for keys or other values, in its first column."""


Values = Annotated[
    Annotated[Query, Tag("query")] | Annotated[Many[Scalar], Tag("values")],
    Discriminator(lambda given: "query" if isinstance(given, dict | Query) else "values"),
]


def short_for(key: str) -> BeforeValidator:
    def expanded(given: Any) -> Any:
        return {key: given} if isinstance(given, str) else given

    return BeforeValidator(expanded)


class WrittenEvent(Section):
    sql: Many[str] = Field(min_length=1)
    """What someone else writes."""
    before: Many[str] = ()
    """It comes just before the agent's first call of one of these write tools. By default, of any."""
    phrase: str = ""
    """What happens, in plain words. Reports show it, and agents never see it."""


class AllowedWrites(Section):
    table: str
    ops: Many[Literal["insert", "update", "delete"]] = ("insert", "update", "delete")
    """Which kinds of write."""
    where: dict[str, Values] = {}
    """By column, the values that a row must have, before and after."""
    columns: Many[str] = ()
    """Allows only updates, and only of these columns."""


class ForbiddenCalls(Section):
    tool: str
    """One of the domain's tools."""
    where: dict[str, Values] = {}
    """By argument, the values with which the call is forbidden. With none, it always is."""


class WrittenTask(Section):
    instruction: Words
    """What the user asks."""
    actor: str | Query | None = None
    """Who asks: the label of a row in the domain's actor table, or a query for its key."""
    states: dict[str, Stated] = {}
    """Values that the instruction or a reply states. Each is a variable in both programs."""
    mentions: dict[str, Many[Stated]] = {}
    """By `table.column`, the values that the text written there must mention, in any words."""
    setup: Many[str] = ()
    """SQL that changes rows before the episode opens."""
    events: Many[Annotated[WrittenEvent, short_for("sql")]] = ()
    """Someone else's writes during the episode."""
    replies: Many[Words] = ()
    """What the user says next, each time that the agent stops or asks."""
    tools: Many[Literal["ask_user", "decline", "submit_answer", "tell_user"]] = ()
    """Tools for speaking to the user, beyond those that `replies`, `rules` and `told` bring."""
    rules: dict[Words, Words] = {}
    """The grounds for declining, by name. The agent finds them in its system prompt."""
    requests: str | None = None
    """A table whose rows the agent can decline one by one, in place of the user's own request."""
    goal: dict[str, Words] = {}
    """By name, queries that must find no row in the end. They take the place of the oracle's exact changes."""
    maximize: Words | None = None
    """A query for a number that must come out as high as the oracle gets it."""
    minimize: Words | None = None
    """A query for a number that must come out as low as the oracle gets it."""
    allowed: Many[Annotated[AllowedWrites, short_for("table")]] = ()
    """Writes that are neither needed nor wrong."""
    forbidden: Many[Annotated[ForbiddenCalls, short_for("tool")]] = ()
    """Calls that fail a trial, even if they were refused or undone."""
    declined: str | None = None
    """The rule under which the request must be declined."""
    told: Many[Stated] = ()
    """Values that the closing message must give."""
    not_told: Many[Stated] = ()
    """Wrong candidates, of which it must give none."""
    oracle: str | None = None
    """A program that does what is right, with `sql()` and the write tools."""
    witness: str | None = None
    """A program that does the same with the public tools alone."""
    tags: Many[Capability] = ()
    """Its capabilities."""
    must_pass: bool = False
    """Any trial of it that does not pass fails `ebench run` and a night, and `--limit` never leaves it out."""
