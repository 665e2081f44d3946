"""Scripts that stand in for a model, to show that the harness tells right from wrong."""

from __future__ import annotations

import json
import random
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from ebench.agents.adapted import adapted_turns
from ebench.agents.spec import Agent
from ebench.environment.code_mode import EXEC_CODE, names_in_code
from ebench.environment.perturbations import Perturbation
from ebench.messages import Message
from ebench.models.protocol import Reply

if TYPE_CHECKING:
    from ebench.tasks.task import Call, Task

CARELESS_SHARE = 0.4

Turn = Sequence[tuple[str, dict[str, Any]]]


class Script:
    """Makes the given calls, a turn at a time, whatever comes back."""

    def __init__(self, turns: Iterable[Turn]) -> None:
        self._turns = iter(turns)

    async def reply(self, messages: Sequence[Message], tools: Sequence[dict[str, Any]]) -> Reply:
        calls = [
            {"function": {"name": tool, "arguments": json.dumps(arguments, ensure_ascii=False)}}
            for tool, arguments in next(self._turns, ())
        ]
        if not calls:
            return Reply(
                {"role": "assistant", "content": "This scripted baseline has no more calls to make."}
            )
        return Reply({"role": "assistant", "content": None, "tool_calls": calls})


def baseline(agent: Agent, task: Task, number: int, perturbation: Perturbation | None = None) -> Script:
    """The script for one trial. It depends on nothing but its arguments."""
    if agent.model == "baseline/idle":
        return Script([])
    wrong = _mistake(agent, task, number)
    if perturbation and perturbation.families:
        turns = adapted_turns(perturbation, task, None if wrong is None else [*_reads(task), *wrong])
        names = names_in_code(perturbation.environment.domain)
        return Script([[(EXEC_CODE, {"code": _program(turns, names)})]] if agent.mode == "code" else turns)
    if wrong is not None:
        return Script(_rounds(_reads(task)) + _rounds(wrong))
    if agent.mode == "code":
        return Script([[(EXEC_CODE, {"code": task.solution})]])
    return Script(_rounds(task.reference))


def _program(turns: Iterable[Turn], names: dict[str, str]) -> str:
    calls = (
        f"try:\n    {names.get(tool, tool)}({arguments!r})\nexcept ValueError:\n    pass"
        for turn in turns
        for tool, arguments in turn
    )
    return "\n".join(calls)


def _reads(task: Task) -> list[Call]:
    return [call for call in task.reference if not call.writes]


def _mistake(agent: Agent, task: Task, number: int) -> Sequence[Call] | None:
    """What it does in place of the reference's writes, or None if it gets this trial right."""
    if agent.habit:
        return next((miss.writes for miss in task.near_misses if miss.habit == agent.habit), None)
    chance = random.Random(f"{task.id}/{number}/{agent.revision}")
    if agent.model != "baseline/careless" or chance.random() >= CARELESS_SHARE:
        return None
    if task.near_misses:
        return chance.choice(task.near_misses).writes
    writes = [call for call in task.reference if call.writes]
    return writes[: len(writes) // 2]


def _rounds(calls: Iterable[Call]) -> list[Turn]:
    rounds = groupby(sorted(calls, key=lambda call: call.round), key=lambda call: call.round)
    return [[(call.tool, call.arguments) for call in group] for _, group in rounds]
