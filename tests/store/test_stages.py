"""A trial's stage is stored as its calls show it, and read in the light of its diagnosis."""

from dataclasses import replace

import pytest

import ebench
from ebench.agents import Agent, Trial
from ebench.grading import Activity
from ebench.report.robustness import STAGES
from ebench.store.plans import Plan, save_plan
from ebench.store.series import Series
from tests.agents.builds import build, folder, publish_tasks

__all__ = ["build", "folder"]

IGNORED, FIRST_PAGE = "ignored a condition: books that are long", "read only the first page of a list"


@pytest.mark.parametrize(
    ("mistake", "perturb", "stages"),
    [
        (IGNORED, (), ["task"] * 5),
        (FIRST_PAGE, (), ["feedback_handling"] * 5),
        (IGNORED, ("runtime",), ["task", "schema_grounding", "task", "feedback_handling", "task"]),
        (None, (), list(STAGES)),
    ],
)
def test_a_known_mistake_has_one_stage_whatever_was_stored(folder, build, mistake, perturb, stages):
    [miss] = build.tasks[1].near_misses
    task = replace(build.tasks[1], near_misses=(replace(miss, name=mistake),) if mistake else ())
    build = publish_tasks(folder, build.environment, [task])
    series = Series.of(folder, build.fingerprint, Agent(model="acme/big", perturb=perturb), "default")
    save_plan(series, build, Plan(trials=len(STAGES)))
    for number, stage in enumerate(STAGES, 1):
        series.add(Trial(task.id, number, "finished", Activity(miss.changes), stage=stage))
    assert ebench.trials(folder.root).stage.tolist() == stages
