"""What a mode declares. Each default is that of tools mode."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ebench.environment.environment import Environment
    from ebench.environment.episode import Episode
    from ebench.environment.journal import Journal
    from ebench.environment.scenario import Scenario
    from ebench.environment.toolbox import Toolbox

Turn = Sequence[tuple[str, dict[str, Any]]]
"""Calls that are sent together, each a tool and its arguments."""


@dataclass(frozen=True)
class Seat:
    """An episode as tools mode has it."""

    environment: Environment
    journal: Journal
    tools: Toolbox
    """They log each call that reaches them, so a mode that passes calls on is graded like any other."""
    faces: bool
    scenario: Scenario
    renamed: Mapping[str, str]
    """The names that a perturbation gives to tools."""
    reference: Callable[[], Route] | None
    """The task's, without a perturbation."""

    def shown(self, tool: str) -> str:
        """The name by which the agent knows a declared tool."""
        face = self.environment.faces.get(tool) if self.faces else None
        return face.name if face else self.renamed.get(tool, tool)


@dataclass(frozen=True)
class Equipment:
    """What a mode makes of a seat."""

    tools: Toolbox
    inner_calls: Callable[[], int] = lambda: 0
    """How many calls its programs have made."""
    release: Callable[[], None] = lambda: None
    guidance: Callable[[], str] = str
    """Its addition to the system prompt."""
    aided: Callable[[], bool] = bool
    """Whether the task fails the mode's gate, and so gets its aid."""
    programs: Container[str] = ()
    """The tools whose calls run in the sandbox."""


@dataclass(frozen=True)
class Route:
    """A script's way through a task in tools mode, right or wrong."""

    environment: Environment
    turns: Sequence[Turn]
    program: str | None
    """The same as Python, if the script has it in that form."""
    rehearsal: Callable[[], Episode]
    """Opens an episode like the one to be played, in which to try calls out."""


@dataclass(frozen=True)
class ModeSpec:
    equip: Callable[[Seat], Equipment] = lambda seat: Equipment(seat.tools)
    play: Callable[[Route], Sequence[Turn]] = lambda route: route.turns
    """The turns that come to the same in this mode."""
    called: Callable[[str, dict[str, Any]], str] = lambda tool, _: tool
    """The tool that a call of those turns is meant for."""
    aid: str = ""
    """If it has a gate, what a reader of scores is told of the tasks that fail it."""
    identity: Mapping[str, str] = field(default_factory=dict)
    """Stands for what it shows that no build stores. Trials under another are never pooled with its own."""
    runs_code: bool = False
    """Whether the agent writes programs, for `exec_code`."""
    learned: bool = False
    """Whether it was made from trials on train tasks, so that only test tasks show what it is worth."""
