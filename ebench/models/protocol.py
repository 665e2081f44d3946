"""What the loop needs of a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from ebench.messages import Message, Stop
from ebench.models.usage import Usage


@dataclass(frozen=True)
class Reply:
    message: Message
    """An assistant message in OpenAI's format, with whatever else its provider wants back."""
    usage: Usage = field(default_factory=Usage)
    """With that of the billed requests that had to be tried again."""
    stop: Stop = "finished"
    """Why the trial ends, if the message calls no tool."""
    garbled: bool = False
    """The model made a tool call that its own server could not parse."""


class Speaker(Protocol):
    async def reply(self, messages: Sequence[Message], tools: Sequence[dict[str, Any]]) -> Reply:
        """The next turn. Raises NoReply if there cannot be one."""


class Meter(Protocol):
    """Sees each request of a turn, of which a retried turn has several."""

    async def admit(self) -> None:
        """Awaited before each request. Raises NoReply to end the trial there."""

    def bill(self, usage: Usage, sent: object, said: object) -> None:
        """Called as soon as a request is known to be billed, whatever becomes of its reply."""


class MeterableSpeaker(Protocol):
    async def reply(
        self, messages: Sequence[Message], tools: Sequence[dict[str, Any]], meter: Meter | None = None
    ) -> Reply: ...


class NoReply(Exception):
    """The trial ends here. `fatal` says that no other trial of this agent could do better."""

    def __init__(self, stop: Stop, cause: str, *, fatal: bool = False) -> None:
        super().__init__(cause)
        self.stop = stop
        self.fatal = fatal
        self.usage: Usage | None = None
        """What was billed for the turn all the same."""
