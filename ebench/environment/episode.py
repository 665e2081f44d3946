"""One attempt at one task. Agents, MCP, `play`, traces and the gates all go through it."""

import threading
from collections.abc import Callable, Mapping
from itertools import chain
from typing import Any, Self

from ebench.domain import Cell
from ebench.domain.modes import Mode
from ebench.environment.arguments import Refusal
from ebench.environment.call_analysis import CallAnalysis, call_analysis
from ebench.environment.code_mode import EXEC_CODE
from ebench.environment.dialogue import Dialogue
from ebench.environment.environment import Environment
from ebench.environment.events import WithEvents
from ebench.environment.facing import Faced
from ebench.environment.journal import journal_after
from ebench.environment.modes import ModeSpec, Route, Seat, mode_named
from ebench.environment.scenario import Event, Scenario
from ebench.environment.toolbox import Extended, Outfit, PublicTools, Toolbox
from ebench.environment.turns import Listener, Result
from ebench.errors import InputError
from ebench.grading import Activity, Change, Verdict

_PLAIN = Scenario()


class Episode(Listener):
    """A private view of the database. Any number may be open at once, on any threads."""

    def __init__(
        self,
        environment: Environment,
        actor: Cell,
        instruction: str = "",
        mode: Mode | ModeSpec = "tools",
        scenario: Scenario = _PLAIN,
        *,
        grader: Callable[[Activity], Verdict] = lambda _: Verdict(False),
        outfit: Outfit | None = None,
        renamed: Mapping[str, str] = {},
        reference: Callable[[], Route] | None = None,
        faces: bool = True,
    ) -> None:
        """Without `faces`, the tools are as they are declared, which is how programs are written."""
        self._environment, self._instruction, self._scenario = environment, instruction, scenario
        self._grader, self._reference = grader, reference
        self.journal = journal = journal_after(environment.domain, actor, scenario.setup)
        self._dialogue = Dialogue(environment, journal, scenario)
        tools: Toolbox = PublicTools(environment, journal, scenario.tools_among(environment.tools))
        self._events = WithEvents(tools, environment, journal, scenario.events) if scenario.events else None
        tools = outfit(self._events or tools, journal) if outfit else self._events or tools
        self._faced = Faced(tools, journal, environment.faces) if faces and environment.faces else None
        tools = self._faced or tools
        for extra in self._dialogue.tools():
            tools = Extended(tools, journal, extra)
        self.equipment = mode_named(mode).equip(
            Seat(environment, journal, tools, faces, scenario, renamed, reference)
        )
        self._tools, self.programs = self.equipment.tools, self.equipment.programs
        self._lock = threading.Lock()
        self._closed = False

    @property
    def messages(self) -> list[dict[str, Any]]:
        """The opening system and user messages, in OpenAI's format."""
        environment = self._environment
        guidance = self._scenario.guidance or environment.interface.guidance
        context = environment.context(self.journal.actor)
        return [
            {
                "role": "system",
                "content": "\n\n".join(filter(None, [context, guidance, self.equipment.guidance()])),
            },
            {"role": "user", "content": self._instruction},
        ]

    @property
    def tools(self) -> list[dict[str, Any]]:
        """OpenAI function schemas."""
        return self._tools.schemas()

    @property
    def inner_calls(self) -> int:
        """Tool calls made from inside programs, such as those of `exec_code`."""
        return self.equipment.inner_calls()

    @property
    def sandbox_gaps(self) -> int:
        """Always 0. The sandbox of earlier releases lacked parts of Python, and scripts read this count."""
        return 0

    @property
    def still_to_come(self) -> tuple[Event | str, ...]:
        """The events that have not been set off, and the replies that have not been given."""
        events = self._events.pending.values() if self._events else ()
        return (*events, *self._scenario.replies[self._dialogue.replies_given :])

    def call(self, tool: str, arguments: Any = None) -> Result:
        """Calls a tool with a mapping, or its JSON. A call that fails changes nothing, and never raises."""
        return self._attempt(self._tools.call, tool, arguments)

    def call_declared(self, tool: str, arguments: dict[str, Any]) -> Result:
        """A program's call, with the names and the result that the domain declares. It passes through the face."""
        if self._faced and tool in self._environment.faces:
            return self._attempt(self._faced.call_declared, tool, arguments)
        return self.call(tool, arguments)

    def _attempt(self, call: Callable[[str, Any], Any], tool: str, arguments: Any) -> Result:
        with self._lock:
            try:
                if self._closed:
                    raise Refusal("This episode is closed.")
                return Result(True, call(tool, arguments))
            except Refusal as refusal:
                shape = None if tool == EXEC_CODE else self._environment.domain.error
                return Result(False, error=str(refusal), body=shape and refusal.shaped(shape))

    def say(self, message: str) -> str | None:
        """Ends a turn without a call. Returns the user's reply, or None if the message closes the episode."""
        if not isinstance(message, str | None):
            raise InputError(f"say takes a text, and not {message!r:.80}. For a whole message, use step.")
        with self._lock:
            reply = None if self._closed else self._dialogue.stop(message)
            self.done = reply is None
            return reply

    def changes(self) -> tuple[Change, ...]:
        """The agent's net diff so far."""
        with self._lock:
            return self.journal.changes(self._environment.domain)

    def activity(self) -> Activity:
        with self._lock:
            journal, said = self.journal, self._dialogue
            return Activity(
                journal.changes(self._environment.domain),
                tuple(journal.log),
                said.closing,
                said.answer,
                tuple(said.declined.values()),
                tuple(journal.events),
                tuple(said.pauses),
            )

    def grade(self) -> Verdict:
        return self._grader(self.activity())

    def call_analysis(self) -> CallAnalysis:
        calls = chain(*self._reference().turns) if self._reference else ()
        with self._lock:
            return call_analysis(self._environment, self.journal.log, self._environment.declared(calls))

    def close(self) -> None:
        """Refuses further calls. The episode can still be graded."""
        self._closed = self.done = True
        self.equipment.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
