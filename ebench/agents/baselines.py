"""Three scripts that stand in for a model, to show that the harness tells right from wrong."""

from __future__ import annotations

import json
import random
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from ebench.agents.adapted import adapted_turns
from ebench.agents.spec import Agent
from ebench.environment.code_mode import EXEC_CODE
from ebench.environment.perturbations import Perturbation
from ebench.models.messages import Message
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
    chance = random.Random(f"{task.id}/{number}/{agent.revision}")
    slips = agent.model == "baseline/careless" and chance.random() < CARELESS_SHARE
    reads, wrong = [call for call in task.reference if not call.writes], _wrong_writes(task, chance)
    if perturbation and perturbation.families:
        turns = adapted_turns(perturbation, task, [*reads, *wrong] if slips else None)
        return Script([[(EXEC_CODE, {"code": _program(turns)})]] if agent.mode == "code" else turns)
    if slips:
        return Script(_rounds(reads) + _rounds(wrong))
    if agent.mode == "code":
        return Script([[(EXEC_CODE, {"code": task.solution})]])
    return Script(_rounds(task.reference))


def _program(turns: Iterable[Turn]) -> str:
    calls = (
        f"try:\n    {tool}({arguments!r})\nexcept ValueError:\n    pass"
        for turn in turns
        for tool, arguments in turn
    )
    return "\n".join(calls)


def _wrong_writes(task: Task, chance: random.Random) -> Sequence[Call]:
    if task.near_misses:
        return chance.choice(task.near_misses).writes
    writes = [call for call in task.reference if call.writes]
    return writes[: len(writes) // 2]


def _rounds(calls: Iterable[Call]) -> list[Turn]:
    rounds = groupby(sorted(calls, key=lambda call: call.round), key=lambda call: call.round)
    return [[(call.tool, call.arguments) for call in group] for _, group in rounds]
