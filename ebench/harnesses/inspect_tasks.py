"""Tasks for Inspect AI, which finds this module by its entry point: `inspect eval ebench/music`."""

from __future__ import annotations

import json
import logging
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import anyio
import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    get_model,
)
from inspect_ai.scorer import Score, Scorer, Target, accuracy, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolInfo, ToolParams
from inspect_ai.util import registry_info

from ebench.configs import bundled_domains

# Inspect imports every entry point for any evaluation, so the engine waits until it is needed.
if TYPE_CHECKING:
    from ebench.environment import Episode, Mode
    from ebench.messages import Message
    from ebench.tasks import Task
    from ebench.tasks.split import Split

_VERDICT = "ebench:verdict"


def _from_yaml(
    domain: str,
    kind: str = "change",
    level: int | None = None,
    count: int = 100,
    seed: int = 0,
    split: Split = "test",
    mode: Mode = "tools",
    allow_real_data: bool = False,
) -> inspect_ai.Task:
    """Fresh tasks of a domain's file or folder."""
    from ebench.harnesses.choosing import streamed

    return _task(streamed(str(domain), kind, level, seed, split, count or 0), mode, allow_real_data)


def _from_bundled(domain: str) -> Callable[..., inspect_ai.Task]:
    def bundled(
        kind: str = "change",
        level: int | None = None,
        count: int = 100,
        seed: int = 0,
        split: Split = "test",
        mode: Mode = "tools",
    ) -> inspect_ai.Task:
        """Fresh tasks of a bundled domain."""
        return _from_yaml(domain, kind, level, count, seed, split, mode)

    return bundled


def _from_build(
    domain: str,
    out: str = "ebench-out",
    build: str | None = None,
    mode: Mode = "tools",
    allow_real_data: bool = False,
) -> inspect_ai.Task:
    """The tasks of a stored build."""
    from ebench.harnesses.choosing import stored

    # Inspect reads an option as YAML, in which a name or an id may be a number.
    tasks = stored(str(out), str(domain), None if build is None else str(build))
    return _task(tasks, mode, allow_real_data)


def _task(tasks: Iterable[Task], mode: Mode, allow_real_data: bool) -> inspect_ai.Task:
    from ebench.harnesses.choosing import released

    samples = [_sample(task, mode) for task in released(tasks, allow_real_data=allow_real_data)]
    distinct = {sample.id: sample for sample in samples}
    if len(distinct) < len(samples):
        logging.getLogger(__name__).warning("The domain gave only %s different tasks.", len(distinct))
    return inspect_ai.Task([*distinct.values()], solver=episode(mode), scorer=verdict())


def _sample(task: Task, mode: Mode) -> Sample:
    with task.open(mode) as opened:
        system, request = (message["content"] for message in opened.messages)
    about = {"address": task.address, "kind": task.kind, "level": task.level, "pair": task.pair}
    return Sample(
        [ChatMessageSystem(content=system), ChatMessageUser(content=request)], id=task.id, metadata=about
    )


@solver
def episode(mode: Mode) -> Solver:
    """Inspect asks the model, and the episode answers it: Inspect's own loop would check and cut the calls."""
    from ebench.agents.spec import turns_for
    from ebench.training.stream import task_at

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        task = await anyio.to_thread.run_sync(task_at, state.metadata["address"])
        with task.open(mode) as opened:
            try:
                for _ in range(turns_for(task)):
                    await _turn(state, opened)
                    if opened.done:
                        break
            finally:  # a sample that one of Inspect's limits ends is still scored
                state.store.set(_VERDICT, opened.grade().in_brief())
        return state

    return solve


async def _turn(state: TaskState, opened: Episode) -> None:
    state.output = await get_model().generate(
        state.messages, [_tool(each["function"]) for each in opened.tools]
    )
    said, stop = state.output.message, state.output.stop_reason
    if stop == "unknown":
        raise RuntimeError("The provider broke off its reply, or did not say why it ended. It is not graded.")
    state.messages.append(said)
    message, cut_off = _in_openai_format(said), stop not in ("stop", "tool_calls")
    if stop in ("content_filter", "model_length"):  # the end, even in the middle of a call
        message["tool_calls"] = []
    if answers := await anyio.to_thread.run_sync(lambda: opened.step(message, cut_off=cut_off)):
        state.messages.extend(_in_inspect_format(answers, said))


def _tool(function: dict[str, Any]) -> ToolInfo:
    parameters = ToolParams.model_validate({"additionalProperties": None} | function["parameters"])
    return ToolInfo(name=function["name"], description=function["description"], parameters=parameters)


def _in_openai_format(said: ChatMessageAssistant) -> Message:
    """Inspect empties arguments that it cannot parse. Its complaint is no JSON either, so the call is refused."""
    calls = [
        {
            "id": call.id,
            "function": {"name": call.function, "arguments": call.parse_error or json.dumps(call.arguments)},
        }
        for call in said.tool_calls or ()
    ]
    return {"role": "assistant", "content": said.text, "tool_calls": calls}


def _in_inspect_format(answers: list[Message], said: ChatMessageAssistant) -> list[ChatMessage]:
    from ebench.models.outgoing import acceptable

    if not said.tool_calls:
        return [ChatMessageUser(content=answers[0]["content"])]
    return [
        ChatMessageTool(content=acceptable(answer)["content"], tool_call_id=call.id, function=call.function)
        for answer, call in zip(answers, said.tool_calls, strict=True)
    ]


@scorer(metrics={"passed": [accuracy(), stderr()], "progress": [mean(), stderr()]})
def verdict() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        if not (graded := state.store.get(_VERDICT)):
            raise RuntimeError("No episode was played. These tasks need their own solver.")
        return Score(
            value={"passed": float(graded["passed"]), "progress": graded["progress"]},
            explanation=graded["first_wrong"] or None,
            metadata={"diagnosis": graded["diagnosis"]},
        )

    return score


def _register(name: str, function: Callable[..., inspect_ai.Task]) -> None:
    # Inspect adds the package's name itself, except in an editable install of a project named otherwise.
    if registry_info(inspect_ai.task(name=name)(function)).name == name:
        inspect_ai.task(name=f"ebench/{name}")(function)


_register("yaml", _from_yaml)
_register("build", _from_build)
for _name in bundled_domains():
    _register(_name, _from_bundled(_name))
