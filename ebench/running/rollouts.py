"""Playing the trials that a plan still lacks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ebench.agents import Agent, Trial
from ebench.compute.signals import run_interruptibly
from ebench.models.budget import Budget
from ebench.store.builds import Build
from ebench.store.folder import Folder
from ebench.store.series import (
    DEFAULT_LABEL,
    Record,
    Series,
)

if TYPE_CHECKING:
    from ebench.compute.cluster import Cluster
    from ebench.tasks import Task
from ebench.scoring.verdicts import standing
from ebench.store.plans import KEY, Plan, save_plan, withdraw_score


def reject(series: Series, build: Build, plan: Plan, failures: Sequence[str]) -> None:
    """Keeps trials that failed their check from being scored, now or later, until they pass it."""
    save_plan(series, build, plan.model_copy(update={"failures": tuple(failures)}))
    withdraw_score(series, build)


def census(series: Series, build: Build, plan: Plan) -> list[Record]:
    """For each trial that is planned or stored: how many records it has, and how the last one ended."""
    tasks = set(build.task_ids)
    found: dict[tuple[str, int], list[Record]] = {
        (task.id, number): [] for task, number in plan.slots(series.folder, build)
    }
    planned = set(found)
    for record in standing(series.attempts([*KEY, "stop_reason"])):
        if record["task_id"] in tasks:
            found.setdefault((record["task_id"], record["trial"]), []).append(record)
    return [
        (records[-1] if records else {})
        | {
            "name": f"trial {number} of task {task}",
            "records": len(records),
            "planned": (task, number) in planned,
        }
        for (task, number), records in found.items()
    ]


def pending(
    folder: Folder,
    build: Build,
    agent: Agent,
    *,
    trials: int,
    limit: int | None = None,
    label: str = DEFAULT_LABEL,
) -> list[tuple[Task, int]]:
    """Each task and trial number that has no evaluated attempt yet."""
    done: set[tuple[str, int]] = set()
    faults: Counter[tuple[str, int]] = Counter()
    for record in Series.of(folder, build.fingerprint, agent, label).attempts([*KEY, "stop_reason"]):
        if record["evaluated"]:
            done.add((record["task_id"], record["trial"]))
        elif record["stop_reason"] == "provider_fault":
            faults[record["task_id"], record["trial"]] += 1
    slots = Plan(trials=trials, limit=limit).slots(folder, build)
    # Trials that the provider keeps refusing go last, so that they cannot starve the others.
    return sorted(
        ((task, number) for task, number in slots if (task.id, number) not in done),
        key=lambda slot: faults[slot[0].id, slot[1]],
    )


def roll_out(
    series: Series,
    build: Build,
    agent: Agent,
    work: Sequence[tuple[Task, int]],
    concurrency: int,
    advance: Callable[[], None] = lambda: None,
    budget: Budget | None = None,
    *,
    probing: bool = False,
    cluster: Cluster | None = None,
) -> str | None:
    """Plays and stores these trials, under the caller's claim. Returns the reason if it had to give up."""
    from ebench.agents.batch import play_all

    def keep(trial: Trial) -> None:
        series.add(trial)
        if trial.stop_reason != "probe":
            advance()

    stopped = None
    if work:
        playing = play_all(
            agent, build.environment, work, keep, concurrency, budget, probing=probing, cluster=cluster
        )
        stopped = run_interruptibly(playing)
    series.gather()
    return stopped
