"""Tasks that a user writes out."""

from pydantic import Field

from ebench.domain.base import Many, Section, Stated
from ebench.domain.parts import Capability


class ActorQuery(Section):
    sql: str
    """A query for the key of the one user who asks."""


class WrittenTask(Section):
    instruction: str = Field(pattern=r"\S")
    """What the user asks."""
    actor: str | ActorQuery | None = None
    """Who asks: the label of a row in the domain's actor table, or a query."""
    states: dict[str, Stated] = {}
    """Values that the instruction states. Each is a variable in both programs."""
    mentions: dict[str, Many[Stated]] = {}
    """By `table.column`, the values that the text written there must mention, in any words."""
    oracle: str
    """A program that makes the right changes, with `sql()` and the write tools."""
    witness: str
    """A program that makes the same changes with the public tools alone."""
    tags: Many[Capability] = ()
