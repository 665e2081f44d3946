"""Trials that are really played and scored, without the pipeline."""

import asyncio

from ebench.agents.player import Hooks, LocalPlayer, Order
from ebench.scoring.scores import score
from ebench.store.plans import Plan, save_plan
from ebench.store.series import Series


def scored(folder, build, agent, trials, plan):
    series = Series.of(folder, build.fingerprint, agent)
    save_plan(series, build, plan)
    for trial in trials:
        series.add(trial)
    scoring = score(series, build, plan)
    scoring.publish()
    return series, build, scoring.score


def played(folder, build, agent, trials=1, limit=None):
    plan, player = Plan(trials=trials, limit=limit), LocalPlayer(agent, build.environment)
    hooks = Hooks(lambda _: None, None)
    orders = [Order(task, number + 1, None) for task in plan.tasks(build) for number in range(trials)]
    return scored(
        folder, build, agent, [asyncio.run(player.play(each, hooks)).trial for each in orders], plan
    )
