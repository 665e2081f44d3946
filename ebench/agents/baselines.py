"""Scripts that stand in for a model, to show that the harness tells right from wrong."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from ebench.agents.routes import scripted_turns
from ebench.agents.spec import Agent
from ebench.domain.names import as_json
from ebench.environment.modes import Turn
from ebench.environment.perturbations import Perturbation
from ebench.messages import Message
from ebench.models.protocol import Reply

if TYPE_CHECKING:
    from ebench.tasks.task import Call, Task

CARELESS_SHARE = 0.4


class Script:
    """Makes the given calls, a turn at a time, whatever comes back."""

    def __init__(self, turns: Iterable[Turn]) -> None:
        self._turns = iter(turns)

    async def reply(self, messages: Sequence[Message], tools: Sequence[dict[str, Any]]) -> Reply:
        calls = [
            {"function": {"name": tool, "arguments": as_json(arguments)}}
            for tool, arguments in next(self._turns, ())
        ]
        if not calls:
            return Reply(
                {"role": "assistant", "content": "This scripted baseline has no more calls to make."}
            )
        return Reply({"role": "assistant", "content": None, "tool_calls": calls})


def baseline(agent: Agent, task: Task, number: int, perturbation: Perturbation) -> Script:
    """The script for one trial. It depends on nothing but its arguments."""
    if agent.model == "baseline/idle":
        return Script([])
    return Script(scripted_turns(perturbation, task, agent.mode_spec, _mistake(agent, task, number)))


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
