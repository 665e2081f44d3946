"""Tasks on a product's own tools are proved, and solved, through what the agent sees."""

from dataclasses import replace
from itertools import islice

import pytest

from ebench.agents.adapted import unsolvable
from ebench.environment import Environment
from ebench.environment.perturbations import Perturbation
from ebench.errors import InputError
from ebench.tasks import compose, validate


def proved(environment, kind, count):
    judgements = validate(environment, islice(compose(environment, seed=0, kind=kind), 4 * count), count)
    return [judgement.task for judgement in judgements if judgement.task]


@pytest.fixture(scope="module", params=["rest", "functions"])
def bench(request):
    environment = request.getfixturevalue(request.param)
    tasks = proved(environment, "change", 4) + proved(environment, "question", 1)
    assert len(tasks) == 5
    return environment, tasks


def test_the_reference_passes_with_the_names_that_the_agent_is_shown(bench):
    environment, tasks = bench
    for task in tasks:
        with task.episode(environment) as episode:
            assert not episode.grade().passed
            assert {call.tool for call in task.reference} <= {t["function"]["name"] for t in episode.tools}
            assert [episode.call(c.tool, c.arguments).error for c in task.reference] == [None] * len(
                task.reference
            )
            assert episode.grade().passed
            assert episode.call_analysis().agreement == 1


def test_the_solution_passes_in_code_mode(bench):
    environment, tasks = bench
    for task in tasks:
        with task.episode(environment, "code") as episode:
            assert episode.call("exec_code", {"code": task.solution}).error is None
            assert episode.grade().passed


def test_tasks_can_be_solved_when_calls_fail_and_time_out(bench):
    environment, tasks = bench
    reasons = [reason for _, reason in unsolvable(Perturbation(environment, ("runtime", "intent")), tasks)]
    assert reasons == [None] * len(tasks)


def test_tools_that_are_shown_word_for_word_cannot_be_renamed(rest):
    with pytest.raises(InputError, match="interface cannot be perturbed"):
        Perturbation(rest, ("interface", "runtime"))


def test_a_task_whose_calls_the_schema_refuses_is_rejected(bench):
    environment, [task, *_] = bench
    tools = {
        name: tool.model_copy(
            update={
                "face": type(tool.face)(
                    **tool.face.model_dump() | {"parameters": tool.face.parameters | {"maxProperties": 0}}
                )
            }
        )
        if tool.writes
        else tool
        for name, tool in environment.domain.tools.items()
    }
    strict = Environment(environment.domain.model_copy(update={"tools": tools}), environment.path)
    [judgement] = validate(strict, [replace(task, proved_id="")], 1)
    assert not judgement.task and "do not fit the schema" in judgement.reason
