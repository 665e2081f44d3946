"""What surrounds a request."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from ebench.grading import Change


@dataclass(frozen=True)
class Event:
    """Someone else's writes, made once, just before the agent's first call of a write tool."""

    sql: tuple[str, ...]
    before: tuple[str, ...] = ()
    """The tools that set it off. With none, every write tool does."""


@dataclass(frozen=True)
class Scenario:
    setup: tuple[Change, ...] = ()
    """Rows that are changed before the episode opens."""
    events: tuple[Event, ...] = ()
    replies: tuple[str, ...] = ()
    """What the user says next, each time that the agent stops or asks."""
    tools: tuple[dict[str, Any], ...] = ()
    """The schemas of the tools that it adds: the domain's for its kind, and those for speaking to the user."""
    requests: str | None = None
    """The table whose rows can be declined one by one."""
    guidance: str = ""
    """How to work with those tools. It takes the place of the build's guidance in the system prompt."""

    def tools_among(self, names: Container[str]) -> dict[str, dict[str, Any]]:
        return {name: schema for schema in self.tools if (name := schema["function"]["name"]) in names}

    def offers(self, tool: str) -> bool:
        return any(schema["function"]["name"] == tool for schema in self.tools)
