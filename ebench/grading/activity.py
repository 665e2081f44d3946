"""What an agent did in an episode. With the task, it is all that a verdict needs."""

from dataclasses import dataclass
from typing import Any, Literal

from ebench.domain import Cell
from ebench.grading.verdict import Change

Fault = Literal["invented", "decoy", "arguments", "refused", "injected"]


@dataclass(slots=True)
class LoggedCall:
    """A call under the tool's own name, whatever a perturbation showed the agent."""

    tool: str
    arguments: dict[str, Any] | None = None
    """None if they could not be read."""
    fault: Fault | None = None
    in_code: bool = False
    handled: bool = False
    """For an injected fault: whether the agent got past it."""

    def __str__(self) -> str:
        given = ", ".join(f"{name}={value!r}" for name, value in (self.arguments or {}).items())
        return f"{self.tool}({given}){f': {self.fault}' * bool(self.fault)}"


@dataclass(frozen=True)
class Decline:
    rule: str
    request: Cell = None
    """The key of the row that was turned down. None for the user's own request."""

    def __str__(self) -> str:
        return f"{'the request' if self.request is None else self.request} under the rule {self.rule}"


@dataclass(frozen=True)
class Pause:
    """The agent turned to the user: it called `ask_user`, or it stopped and the user replied."""

    changes: tuple[Change, ...]
    """Its net diff at that point."""
    answered: bool


@dataclass(frozen=True)
class Activity:
    changes: tuple[Change, ...] = ()
    """The agent's own net diff."""
    log: tuple[LoggedCall, ...] = ()
    closing: str = ""
    """Its last words to the user."""
    answer: Any = None
    declined: tuple[Decline, ...] = ()
    events: tuple[Change, ...] = ()
    """What others changed meanwhile, in order."""
    pauses: tuple[Pause, ...] = ()
    """In order, up to the first that got no reply."""
