"""One attempt at one task: what an agent sees, and the changes that it has made."""

import json
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from ebench.domain import Cell
from ebench.environment.arguments import Refusal
from ebench.environment.call_analysis import CallAnalysis, call_analysis
from ebench.environment.code_mode import EXEC_CODE, CodeSession, exec_code_schema
from ebench.environment.database import Journal
from ebench.environment.environment import Environment
from ebench.environment.toolbox import Outfit, PublicTools
from ebench.errors import InputError, suggest
from ebench.grading import Change, Verdict

Mode = Literal["tools", "code"]
MODES: tuple[Mode, ...] = ("tools", "code")


@dataclass(frozen=True)
class Result:
    ok: bool
    value: Any = None
    error: str | None = None

    @property
    def text(self) -> str:
        """What a model is shown."""
        if self.ok and isinstance(self.value, str):
            return self.value
        shown = self.value if self.ok else {"error": self.error}
        return json.dumps(shown, ensure_ascii=False, separators=(",", ":"))


class Episode:
    """A private view of the database. Any number may be open at once, on any threads."""

    def __init__(
        self,
        environment: Environment,
        actor: Cell,
        instruction: str,
        mode: Mode,
        grader: Callable[[Sequence[Change]], Verdict],
        outfit: Outfit | None = None,
        reference: Callable[[], Iterable[tuple[str, Any]]] = tuple,
        rule: str = "",
    ) -> None:
        if mode not in MODES:
            raise InputError(f'"{mode}" is not a mode. {suggest(mode, MODES)}')
        self._environment = environment
        self._journal = Journal(actor)
        self._instruction = instruction
        self._grader = grader
        self._reference = reference
        self._rule = rule
        public = PublicTools(environment, self._journal)
        self._tools = outfit(public, self._journal) if outfit else public
        self._code = CodeSession(self._tools, environment.domain.now) if mode == "code" else None
        self._lock = threading.Lock()
        self._closed = False

    @property
    def messages(self) -> list[dict[str, Any]]:
        """The opening system and user messages, in OpenAI's format."""
        return [
            {
                "role": "system",
                "content": f"{self._environment.prompt(self._journal.actor)} {self._rule}".rstrip(),
            },
            {"role": "user", "content": self._instruction},
        ]

    @property
    def tools(self) -> list[dict[str, Any]]:
        """OpenAI function schemas."""
        schemas = self._tools.schemas()
        return [*schemas, exec_code_schema()] if self._code else schemas

    @property
    def inner_calls(self) -> int:
        """Tool calls made from inside `exec_code`."""
        return self._code.calls if self._code else 0

    @property
    def sandbox_gaps(self) -> int:
        """Runs of `exec_code` that failed on valid Python which the sandbox lacks."""
        return self._code.gaps if self._code else 0

    def call(self, tool: str, arguments: Any = None) -> Result:
        """Calls a tool with a mapping, or its JSON. A call that fails changes nothing, and never raises."""
        with self._lock:
            try:
                if self._closed:
                    raise Refusal("This episode is closed.")
                if self._code and tool == EXEC_CODE:
                    return Result(True, self._code.run(arguments))
                return Result(True, self._tools.call(tool, arguments))
            except Refusal as refusal:
                return Result(False, error=str(refusal))

    def changes(self) -> tuple[Change, ...]:
        """The net diff so far."""
        with self._lock:
            return self._environment.changes(self._journal)

    def grade(self) -> Verdict:
        return self._grader(self.changes())

    def call_analysis(self) -> CallAnalysis:
        with self._lock:
            return call_analysis(self._environment, self._journal.log, self._reference())

    def close(self) -> None:
        """Refuses further calls. The episode can still be graded."""
        self._closed = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
