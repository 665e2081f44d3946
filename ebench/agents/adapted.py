"""The reference, adapted: proof that a perturbed task can be solved from what an agent sees."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from ebench.environment import Episode, Refusal, Result
from ebench.environment.arguments import named_arguments
from ebench.environment.code_mode import names_in_code
from ebench.environment.perturbations.output import EXTRAS, POSITION, span
from ebench.environment.perturbations.perturbation import Perturbation
from ebench.environment.perturbations.runtime import CHECK_REQUEST, UNAVAILABLE
from ebench.environment.toolbox import argument_names
from ebench.sandbox import ProgramError, run_program
from ebench.tasks.stated import states
from ebench.tasks.task import Call, Task

Turn = list[tuple[str, dict[str, Any]]]


class Adapted:
    """The original tools, by way of a perturbed episode's. It knows their names and page sizes, and no more."""

    def __init__(self, perturbation: Perturbation, episode: Episode) -> None:
        self._perturbation, self._episode = perturbation, episode
        self._environment = perturbation.environment
        self.turns: list[Turn] = []

    def solve(self, task: Task) -> None:
        """Runs the witness, which so has to find everything again. Raises ProgramError."""
        faces, in_code = self._environment.faces, names_in_code(self._environment.domain)
        schemas = [*self._environment.interface.tools, *task.scenario.tools]
        schemas = [
            faces[n].schema() if (n := each["function"]["name"]) in faces else each for each in schemas
        ]
        names = argument_names(schemas)

        def call(tool: str, takes: list[str], /, *positional: Any, **named: Any) -> Any:
            return self.call(tool, named_arguments(tool, takes, positional, named))

        functions = {in_code.get(name, name): partial(call, name, takes) for name, takes in names.items()}
        run_program(task.solution, inputs={}, functions=functions, now=self._environment.domain.now)

    def call(self, tool: str, arguments: dict[str, Any]) -> Any:
        """Raises Refusal."""
        if tool not in self._environment.tools or tool in self._environment.faces:
            return self.recovering(tool, arguments)
        if not (size := self._perturbation.page_sizes.get(tool)):
            return _plain(self.recovering(tool, arguments))

        def read(page: int) -> Any:
            reply = self.recovering(tool, arguments | {"page": page})
            reply = self.recovering(tool, arguments | {"page": page}) if reply.get("truncated") else reply
            return reply | {
                "items": [_plain(item) for item in sorted(reply["items"], key=lambda item: item[POSITION])]
            }

        page, old = arguments.get("page") or 1, self._environment.domain.tools[tool].page_size
        items, total = span(read, size, (page - 1) * old, old)
        return {"items": items, "page": page, "total": total, "has_more": page * old < total}

    def recovering(self, tool: str, arguments: dict[str, Any]) -> Any:
        result = self.send(*self.translated(tool, arguments))
        request = re.match(r"504: request (\S+)", result.error or "")
        if request and (found := self.send(CHECK_REQUEST, {"request_id": request[1]}).value)["applied"]:
            return found["result"]
        if request or result.error == UNAVAILABLE:
            result = self.send(*self.translated(tool, arguments))
        if not result.ok:
            raise Refusal(result.error)
        return result.value

    def translated(self, tool: str, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        if not (disguise := self._perturbation.disguise) or tool not in disguise.tools:
            return tool, arguments
        return disguise.tools[tool], {
            disguise.arguments[tool][name]: value for name, value in arguments.items()
        }

    def send(self, tool: str, arguments: dict[str, Any]) -> Result:
        if not self.turns or self.turns[-1][-1][0] != tool or (tool, arguments) in self.turns[-1]:
            self.turns.append([])
        self.turns[-1].append((tool, arguments))
        return self._episode.call(tool, arguments)


def _plain(row: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name not in EXTRAS}


def adapted_turns(perturbation: Perturbation, task: Task, calls: Iterable[Call] | None = None) -> list[Turn]:
    """The turns that come to the same as these calls, or as the witness. A replay meets the same faults."""
    adapted = Adapted(perturbation, task.episode(perturbation.environment, "tools", perturbation))
    steps: list[Callable[[], object]] = [partial(adapted.call, c.tool, c.arguments) for c in calls or ()]
    for step in [partial(adapted.solve, task)] if calls is None else steps:
        try:
            step()
        except (Refusal, ProgramError):
            continue
    return adapted.turns


def unsolvable(perturbation: Perturbation, tasks: Iterable[Task]) -> Iterator[tuple[Task, str | None]]:
    """Each task, with the reason if the adapted reference does not pass it."""
    for task in tasks:
        episode = task.episode(perturbation.environment, "tools", perturbation)
        asked = episode.messages[1]["content"]
        if lost := [
            value
            for value in task.stated.values()
            if states(task.instruction, value) and not states(asked, value)
        ]:
            yield task, f"its instruction lost {lost[0]!r}"
            continue
        try:
            Adapted(perturbation, episode).solve(task)
            yield task, episode.grade().diagnosis
        except ProgramError as error:
            yield task, str(error).splitlines()[-1]
