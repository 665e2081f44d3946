"""Scores, derived from the stored trials: one for each build, agent and label."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import takewhile

from ebench.errors import InputError
from ebench.grading import GRADER_VERSION
from ebench.scoring.effort import effort_of, mode_facts
from ebench.scoring.records import MEANS, STORED_COLUMNS, TOTALS, Score, TaskResult
from ebench.scoring.summary import spent_on, summary
from ebench.scoring.verdicts import (
    VERDICT,
    current_builds,
    heading,
    judged,
    standing,
    without_resumed,
)
from ebench.store.builds import Build
from ebench.store.files import digest
from ebench.store.folder import Folder
from ebench.store.plans import KEY, Plan, read_plan, scored_path, scored_rows
from ebench.store.retired import retired_tasks, retirements
from ebench.store.series import Record, Series, write_rows


class AllRetiredError(InputError):
    """No task is left to score."""


@dataclass(frozen=True)
class Scoring:
    """A score with the verdicts behind it. Nobody can read it until it is published."""

    series: Series
    build: Build
    score: Score
    verdicts: Sequence[Record]

    def publish(self) -> None:
        write_rows(scored_path(self.series, self.build, "verdicts"), self.verdicts, VERDICT)
        write_rows(scored_path(self.series, self.build, "score"), [self.score.as_row()], STORED_COLUMNS)


def score_agent(folder: Folder, build: Build, slug: str) -> list[Scoring]:
    """A score for each label under which the agent has run on the build, unless it is up to date."""
    scorings, empty, others = [], None, False
    for series in Series.stored(folder):
        if series.subject.agent == slug and (plan := read_plan(series, build)):
            if plan.failures:
                raise InputError(
                    f"{series.path}: these trials have not passed their check. {' '.join(plan.failures)}\n"
                    f'Materialize rollouts again under the label "{series.subject.label}".'
                )
            try:
                if not up_to_date_score(series, build, plan):
                    scorings.append(score(series, build, plan))
                others = True
            except AllRetiredError as error:
                empty = error
    if empty and not others:
        raise empty
    return scorings


def score(series: Series, build: Build, plan: Plan) -> Scoring:
    # Before the tasks are read, so that a task retired meanwhile leaves this score out of date.
    retired_stamp = _retired_stamp(series.folder, build.name)
    retired = retired_tasks(series.folder, build)
    attempts = judged(series, build, [*MEANS, *TOTALS, "stop_reason"])
    outcomes: dict[tuple[str, int], str] = {}
    for record in standing(attempts):
        if (key := (record["task_id"], record["trial"])) in outcomes:
            raise InputError(
                f"{series.path} holds two results for trial {key[1]} of task {key[0]}.\n"
                "Remove the files that were copied into it."
            )
        outcomes[key] = record["outcome"]
    done = {key for key, outcome in outcomes.items() if outcome != "not_evaluated"}
    tasks, each = _scope(build, retired, plan, done)
    if not tasks:
        raise AllRetiredError(
            f"Every task of {build.name} that was asked for is retired.\n"
            "Raise --limit, or bring one back with `ebench retire ID --undo`."
        )
    numbers = dict.fromkeys(tasks, range(1, each + 1))
    counted = defaultdict(list)
    for record in attempts:
        if record["trial"] in numbers.get(record["task_id"], ()):
            counted[record["task_id"]].append(record)
    results = [
        TaskResult(
            task.id,
            task.capabilities,
            task.id in retired,
            dict(Counter(outcomes.get((task.id, n), "not_evaluated") for n in numbers.get(task.id, ()))),
            effort_of(build.environment, task, counted[task.id])
            | (mode_facts(build.environment, task, series.subject) if task.id in numbers else {}),
            spent_on(counted[task.id]),
            task.kind,
            task.level,
            task.pair,
            len(task.products),
            task.split,
        )
        for task in build.tasks
    ]
    provenance = {
        "grader_version": GRADER_VERSION,
        "scored_at": datetime.now(UTC).isoformat(timespec="microseconds"),
        "stamp": _stamp(plan, attempts),
        "retirements": retired_stamp,
    }
    return Scoring(
        series,
        build,
        summary(results, plan.trials, heading(series, build) | provenance | {"task_kind": plan.kind or ""}),
        attempts,
    )


def _scope(build: Build, retired: set[str], plan: Plan, done: set[tuple[str, int]]) -> tuple[list[str], int]:
    """The tasks to score, and the trials of each: the plan, widened as far as stored trials leave no gap.

    So a short run after a full one does not replace its score, and no gap is ever passed over.
    """

    def whole(task: str) -> bool:
        return all((task, number) in done for number in range(1, plan.trials + 1))

    planned = [task.id for task in plan.tasks(build) if task.id not in retired]
    leading = takewhile(whole, (task.id for task in plan.eligible(build) if task.id not in retired))
    finished = list(dict.fromkeys([*leading, *planned]))
    if not finished or not all(map(whole, planned)):
        return planned, plan.trials
    each = plan.trials
    while all((task, each + 1) in done for task in finished):
        each += 1
    return finished, each


def _retired_stamp(folder: Folder, domain: str) -> str:
    return digest([each.task for each in retirements(folder) if each.domain == domain])


def _stamp(plan: Plan, attempts: Iterable[Record]) -> str:
    return digest(GRADER_VERSION, plan.trials, plan.limit, sorted(record["attempt"] for record in attempts))


def published_score(series: Series, build: Build) -> Score | None:
    """None if there is none, or it was scored with other tasks retired or by a release that knew of none."""
    if not (rows := scored_rows(series, build, "score")):
        return None
    row = rows[0]
    if row.get("retirements") != _retired_stamp(series.folder, build.name):
        return None
    return Score.from_row(row | heading(series, build))


def up_to_date_score(series: Series, build: Build, plan: Plan) -> Score | None:
    """The published score, if scoring by this plan would give the same."""
    if not (published := published_score(series, build)) or scored_rows(series, build, "verdicts") is None:
        return None
    tasks = set(build.task_ids)
    attempts = [record for record in series.attempts([*KEY, "stop_reason"]) if record["task_id"] in tasks]
    return published if published.stamp == _stamp(plan, without_resumed(attempts)) else None


def is_scored(series: Series, build: Build, plan: Plan) -> bool:
    """Whether running this plan would change nothing: its score is published, complete and up to date."""
    found = up_to_date_score(series, build, plan) if series.exists and read_plan(series, build) else None
    return found is not None and found.complete


def scored_pairs(folder: Folder, agent: str | None = None) -> list[tuple[Series, Build, Plan]]:
    """What has a published score, and each outside agent's trials, which no run ever scores."""
    builds, found = preferred_builds(folder), []
    for series in Series.stored(folder):
        if agent not in (None, series.subject.agent):
            continue
        unplaced = _is_outside(series)
        for build in builds:
            published = scored_path(series, build, "score").is_file()
            if (published or unplaced) and (plan := read_plan(series, build)) and not plan.failures:
                found.append((series, build, plan))
                unplaced = False
    return found


def _is_outside(series: Series) -> bool:
    return not (series.path / "plans").is_dir()


def preferred_builds(folder: Folder) -> list[Build]:
    """The current builds, and then the others from the newest."""
    current = current_builds(folder)
    return sorted(folder.builds(), key=lambda build: build.id in current)[::-1]


def all_scores(folder: Folder, agent: str | None = None) -> list[Score]:
    """Every score, or those of one agent's slug. Reading writes nothing."""
    current, scores = current_builds(folder), []
    for series, build, plan in scored_pairs(folder, agent):
        kept = (
            up_to_date_score(series, build, plan) if _is_outside(series) else published_score(series, build)
        )
        with suppress(AllRetiredError):
            found = kept or score(series, build, plan).score
            scores.append(replace(found, current=build.id in current))
    return scores
