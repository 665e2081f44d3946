"""What surrounds a request."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any

from ebench.domain import Cell, Row
from ebench.grading import Change


@dataclass(frozen=True)
class Event:
    """Someone else's writes, made once, just before the agent's first call of a write tool."""

    sql: tuple[str, ...]
    before: tuple[str, ...] = ()
    """The tools that set it off. With none, every write tool does."""
    values: Row = field(default_factory=dict)
    """What its SQL binds."""
    keys: dict[str, str] = field(default_factory=dict)
    """For each of those values that is a generated key, its table."""
    takes: str = ""
    """If it names one of the values, the event waits for a call that passes that value."""
    words: str = field(default="", compare=False)
    """What happens, for people to read. No agent sees it."""

    def waits_for(self, tool: str, passed: Container[Cell]) -> bool:
        return (not self.before or tool in self.before) and (
            not self.takes or self.values[self.takes] in passed
        )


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
