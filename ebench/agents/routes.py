"""The turns in which a script plays a task, in any mode."""

from collections.abc import Iterable, Sequence
from functools import partial

from ebench.agents.adapted import adapted_turns
from ebench.environment import Mode
from ebench.environment.code_mode import names_in_code
from ebench.environment.modes import ModeSpec, Route, Turn, mode_named
from ebench.environment.perturbations import Perturbation
from ebench.tasks.task import Call, Task, rounds


def scripted_turns(
    perturbation: Perturbation, task: Task, mode: Mode | ModeSpec, wrong: Sequence[Call] | None = None
) -> Sequence[Turn]:
    """The reference, or its reads and then the `wrong` writes."""
    environment, reads = perturbation.environment, [call for call in task.reference if not call.writes]
    turns: Sequence[Turn]
    if perturbation.families:
        turns = adapted_turns(perturbation, task, None if wrong is None else [*reads, *wrong])
        program: str | None = _program(turns, names_in_code(environment.domain))
    elif wrong is None:
        turns, program = rounds(task.reference), task.solution
    else:
        turns, program = rounds(reads) + rounds(wrong), None
    rehearsal = partial(task.episode, environment, mode, perturbation)
    return mode_named(mode).play(Route(environment, turns, program, rehearsal))


def _program(turns: Iterable[Turn], names: dict[str, str]) -> str:
    calls = (
        f"try:\n    {names.get(tool, tool)}({arguments!r})\nexcept ValueError:\n    pass"
        for turn in turns
        for tool, arguments in turn
    )
    return "\n".join(calls)
