"""A domain as an Inspect AI task.

inspect eval examples/inspect_task.py -T out=$PWD/ebench-out -T domain=music --model openai/gpt-5.5
"""

from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolDef, ToolParams

import ebench


def as_tool(episode: Any, function: dict) -> ToolDef:
    async def call(**kwargs: Any) -> str:
        return episode.call(function["name"], kwargs).text

    parameters = ToolParams.model_validate(function["parameters"])
    for name, parameter in parameters.properties.items():
        parameter.description = parameter.description or name  # Inspect demands one
    # Not in parallel: the calls of one turn may write, so their order counts.
    return ToolDef(call, function["name"], function["description"], parameters, parallel=False)


@task
def ebench_task(out: str, domain: str, mode: str = "tools") -> Task:
    bench, episodes = ebench.load(out, domain), {}

    @solver
    def play() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            episode = episodes[state.uuid] = bench.episode(state.sample_id, mode)
            state.messages.insert(0, ChatMessageSystem(content=episode.messages[0]["content"]))
            state.tools = [as_tool(episode, schema["function"]).as_tool() for schema in episode.tools]
            return await generate(state)

        return solve

    @scorer(metrics=[accuracy()])
    def diff() -> Scorer:
        async def score(state: TaskState, target: Target) -> Score:
            verdict = episodes.pop(state.uuid).grade()
            return Score(value=CORRECT if verdict.passed else INCORRECT, explanation=verdict.diagnosis)

        return score

    samples = [Sample(input=each.instruction, id=each.id) for each in bench.tasks]
    return Task(dataset=samples, solver=play(), scorer=diff(), message_limit=1000)
