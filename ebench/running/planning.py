"""Which trials a plan asks for, which of them are still to play, and how many records each has."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ebench.scoring.verdicts import standing
from ebench.store.builds import Build
from ebench.store.folder import Folder
from ebench.store.plans import KEY, Plan, save_plan, withdraw_score
from ebench.store.retired import retired_tasks
from ebench.store.series import Record, Series

if TYPE_CHECKING:
    from ebench.tasks import Task


@dataclass(frozen=True)
class TrialRecords:
    """What is stored of one trial."""

    name: str
    planned: bool
    records: int
    evaluated: bool
    stop_reason: str
    """That of the last record."""
    cut_offs: int = 0


def planned_trials(folder: Folder, build: Build, plan: Plan) -> list[tuple[Task, int]]:
    """Each task and trial number. A retired task has none."""
    retired = retired_tasks(folder, build)
    tasks = [task for task in plan.tasks(build) if task.id not in retired]
    return [(task, number) for task in tasks for number in range(1, plan.trials + 1)]


def pending(series: Series, build: Build, plan: Plan) -> list[tuple[Task, int]]:
    """The planned trials that have no evaluated attempt yet."""
    done: set[tuple[str, int]] = set()
    faults: Counter[tuple[str, int]] = Counter()
    for record in series.attempts([*KEY, "stop_reason"]):
        if record["evaluated"]:
            done.add((record["task_id"], record["trial"]))
        elif record["stop_reason"] == "provider_fault":
            faults[record["task_id"], record["trial"]] += 1
    planned = planned_trials(series.folder, build, plan)
    # Trials that the provider keeps refusing go last, so that they cannot starve the others.
    return sorted(
        ((task, number) for task, number in planned if (task.id, number) not in done),
        key=lambda trial: faults[trial[0].id, trial[1]],
    )


def count_records(series: Series, build: Build, plan: Plan) -> list[TrialRecords]:
    """For each trial that is planned or stored."""
    tasks = set(build.task_ids)
    found: dict[tuple[str, int], list[Record]] = {
        (task.id, number): [] for task, number in planned_trials(series.folder, build, plan)
    }
    planned = set(found)
    for record in standing(series.attempts([*KEY, "stop_reason", "cut_offs"])):
        if record["task_id"] in tasks:
            found.setdefault((record["task_id"], record["trial"]), []).append(record)
    return [
        TrialRecords(
            name=f"trial {number} of task {task}",
            planned=(task, number) in planned,
            records=len(records),
            evaluated=bool(records and records[-1]["evaluated"]),
            stop_reason=records[-1]["stop_reason"] if records else "missing",
            cut_offs=sum(record["cut_offs"] or 0 for record in records),
        )
        for (task, number), records in found.items()
    ]


def reject(series: Series, build: Build, plan: Plan, failures: Sequence[str]) -> None:
    """Keeps trials that failed their check from being scored, now or later, until they pass it."""
    save_plan(series, build, plan.model_copy(update={"failures": tuple(failures)}))
    withdraw_score(series, build)
