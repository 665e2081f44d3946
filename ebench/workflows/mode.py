"""Workflows mode: the tools, and a file's workflows beside them."""

import hashlib
import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ebench.environment import Environment, Refusal
from ebench.environment.arguments import named_arguments
from ebench.environment.code_mode import LIMITS
from ebench.environment.modes import Equipment, ModeSpec, Route, Seat, Turn, code
from ebench.environment.toolbox import Schema, argument_names, logged
from ebench.sandbox import ProgramError, Session
from ebench.workflows.library import Workflow, workflows_in
from ebench.workflows.shortening import shortened

_GUIDANCE = "Some tools are workflows, which make many calls of the others at once. Use one wherever it fits."


def offering(source: str) -> ModeSpec:
    """The mode with this file's workflows."""
    identity = {**code.MODE.identity, "workflows": hashlib.sha256(source.encode()).hexdigest()[:12]}
    return ModeSpec(partial(_equip, source), partial(_play, source), identity=identity, learned=True)


def workflows_for(environment: Environment, source: str) -> tuple[Workflow, ...]:
    return workflows_in(source, tuple(map(environment.domain.shown_name, environment.domain.tools)))


def _equip(source: str, seat: Seat) -> Equipment:
    tools = WithWorkflows(seat, workflows_for(seat.environment, source))
    return Equipment(tools, lambda: tools.inner_calls, guidance=lambda: _GUIDANCE, programs=tools.offered)


def _play(source: str, route: Route) -> Sequence[Turn]:
    return shortened(route, workflows_for(route.environment, source))


class WithWorkflows:
    """A workflow is offered wherever all of its tools are. Each call of one starts a fresh interpreter."""

    def __init__(self, seat: Seat, workflows: Sequence[Workflow]) -> None:
        self._seat, self._takes = seat, argument_names(seat.tools.schemas())
        self.offered = {each.name: each for each in workflows if self._takes.keys() >= set(each.tools)}
        self.inner_calls = 0

    def schemas(self) -> list[Schema]:
        return [*self._seat.tools.schemas(), *(each.schema() for each in self.offered.values())]

    def call(self, tool: str, arguments: object) -> Any:
        if isinstance(tool, str) and tool in self.offered:
            return logged(self._seat.journal, tool, arguments, partial(self._run, self.offered[tool]))
        return self._seat.tools.call(tool, arguments)

    def _run(self, workflow: Workflow, given: dict[str, Any]) -> Any:
        inputs, log = {"_arguments": workflow.read(given)}, self._seat.journal.log
        functions: dict[str, Callable[..., Any]] = {
            tool: partial(self._inner, tool) for tool in workflow.tools
        }
        session, start = Session(self._seat.environment.domain.now, LIMITS), len(log)
        try:
            result = session.evaluate(f"{workflow.code}\n{workflow.name}(**_arguments)", inputs, functions)
            return json.loads(json.dumps(result, default=str))  # it may hold a date
        except ProgramError as error:
            stand = " The calls that it made before then stand." * (session.calls > 1)
            raise Refusal(f"{cause_of(error).removeprefix('ValueError: ')}{stand}") from None
        finally:
            self.inner_calls += session.calls
            for entry in log[start:]:
                entry.in_code = True

    def _inner(self, tool: str, /, *positional: Any, **named: Any) -> Any:
        return self._seat.tools.call(tool, named_arguments(tool, self._takes[tool], positional, named))


def cause_of(error: ProgramError) -> str:
    """Without the traceback, since an agent never sees the code."""
    return " ".join(line for line in str(error).splitlines() if not line.startswith(("Traceback (", "  ")))
