"""Stored trials with their verdicts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, partial
from operator import itemgetter
from typing import TYPE_CHECKING

from ebench.environment.call_analysis import Stage
from ebench.grading import GRADER_VERSION
from ebench.scoring.stages import failing_stage
from ebench.store.activities import ACTIVITY, activity_of, graded_columns
from ebench.store.builds import Build
from ebench.store.files import digest
from ebench.store.folder import Folder
from ebench.store.outlines import outlines
from ebench.store.plans import KEY, read_plan, scored_rows
from ebench.store.series import (
    COLUMNS,
    NESTED,
    PART_ROWS,
    Record,
    Series,
)

if TYPE_CHECKING:
    import pandas as pd

VERDICT = {"attempt": "string", "outcome": "string", "diagnosis": "string", "grader_version": "int64"}
HEADING = {
    **dict.fromkeys(("domain", "model", "mode", "label", "perturb", "kind", "agent", "build"), "string"),
    "current": "bool",
    "baseline": "bool",
    "real_data": "bool",
}
_FACTS = {name: kind for name, kind in COLUMNS.items() if name not in (*NESTED, "evaluated")}
_TRIAL = {
    **dict.fromkeys(("domain", "model", "mode", "label", "task_id"), "string"),
    **{"trial": "int64", "outcome": "string", "diagnosis": "string", "id": "string"},
    **HEADING,
    **_FACTS,
    **VERDICT,
    **{"level": "int64", "pair": "string", "reference_calls": "int64"},
}


def standing(attempts: Iterable[Record]) -> list[Record]:
    """Each trial's record: its evaluated attempt, else its latest.

    Two evaluated attempts of one trial are both returned. That is a fault, which must not be hidden.
    """
    evaluated: list[Record] = []
    latest: dict[tuple[str, int], Record] = {}
    for record in sorted(attempts, key=lambda record: record["ended_at"]):
        if record["evaluated"]:
            evaluated.append(record)
        else:
            latest[record["task_id"], record["trial"]] = record
    for record in evaluated:
        latest.pop((record["task_id"], record["trial"]), None)
    return [*evaluated, *latest.values()]


def judged(
    series: Series, build: Build, columns: Sequence[str], known: Iterable[Record] = (), *, slips: bool = False
) -> list[Record]:
    """Every attempt at the build's tasks, with its verdict. A diff is dropped as soon as it is graded.

    It takes longer to count a miss's `slips`, the decisions that went wrong.
    """
    tasks = set(build.task_ids)
    verdicts = {verdict["attempt"]: verdict for verdict in known}
    # A task's trials lie in one part or two, and often end alike.
    verdict_on = lru_cache(maxsize=PART_ROWS)(partial(_verdict, build, slips))
    records = []
    for record in series.attempts([*KEY, *ACTIVITY, "stop_reason", *columns]):
        if (task := record["task_id"]) in tasks:
            stored = {name: record.pop(name) for name in ACTIVITY}
            record |= verdicts.get(record["attempt"]) or verdict_on(
                task, record["evaluated"], **{name: stored[name] for name in graded_columns(build.task(task))}
            )
            if "stage" in record:
                record["stage"] = _stage(series, build, record)
            records.append(record)
    return without_resumed(records)


def without_resumed(attempts: list[Record]) -> list[Record]:
    """The attempt that went on from a paused one holds its turns and its cost too."""
    begun = (each for each in attempts if each["stop_reason"] not in ("not_started", "probe"))
    last = {(each["task_id"], each["trial"]): each for each in sorted(begun, key=itemgetter("ended_at"))}
    return [
        each
        for each in attempts
        if each["stop_reason"] != "paused" or each is last[each["task_id"], each["trial"]]
    ]


def _verdict(build: Build, slips: bool, task_id: str, evaluated: bool, **stored: str | None) -> Record:
    if not evaluated:
        return {"outcome": "not_evaluated", "diagnosis": None, "grader_version": None}
    task = build.task(task_id)
    verdict = (partial(task.grade, rewarded=False) if slips else task.judge)(
        build.environment, activity_of(stored)
    )
    outcome = "passed" if verdict.passed else "failed"
    counted = {"slips": verdict.wrong_decisions} if slips else {}
    return {"outcome": outcome, "diagnosis": verdict.diagnosis, "grader_version": GRADER_VERSION, **counted}


def _stage(series: Series, build: Build, record: Record) -> Stage | None:
    if record["outcome"] != "failed":
        return None
    task, perturbed = build.task(record["task_id"]), bool(series.subject.perturb)
    return failing_stage(task, record["diagnosis"], record["stage"], perturbed=perturbed)


def trial_id(series: Series, record: Record) -> str:
    return digest(series.key, record["task_id"], record["trial"])[:12]


def heading(series: Series, build: Build) -> Record:
    """The columns that say whose trials or scores a row holds."""
    names = {"model", "mode", "label", "agent", "baseline"}
    return {
        "domain": build.name,
        "build": build.id,
        "real_data": build.real_data,
        "kind": build.kind,
        "perturb": series.subject.perturb,
        **series.subject.model_dump(include=names),
    }


def current_builds(folder: Folder) -> set[str]:
    return {folder.current(name).id for name in folder.domains()}


def read_trials(folder: Folder) -> pd.DataFrame:
    """One row for each trial, without its transcript. A trial that no score covers yet is graded here."""
    current = current_builds(folder)
    # A trial that several builds share is listed under the current one, else under the newest.
    builds = sorted(folder.builds(), key=lambda build: build.id in current)[::-1]
    rows: list[Record] = []
    outlined = cache(outlines)
    for series in Series.stored(folder):
        listed: set[str] = set()
        for build in (build for build in builds if read_plan(series, build)):
            records = judged(series, build, list(_FACTS), scored_rows(series, build, "verdicts") or ())
            shared = heading(series, build) | {"current": build.id in current}
            for record in standing(record for record in records if record["task_id"] not in listed):
                task = outlined(build)[record["task_id"]]
                facts = {"kind": task.kind, "level": task.level, "pair": task.pair}
                rows.append(
                    record | shared | facts | {"id": trial_id(series, record), "reference_calls": task.calls}
                )
            listed.update(build.task_ids)
    return as_frame(rows, _TRIAL, ["domain", "model", "mode", "label", "agent", "build", "task_id", "trial"])


def as_frame(rows: Sequence[Record], columns: dict[str, str], order: Sequence[str] = ()) -> pd.DataFrame:
    """A frame that has its columns even when empty, and NaN for every number that is unknown."""
    import pandas as pd

    frame = pd.DataFrame(list(rows), columns=list(columns))
    for name, kind in columns.items():
        if kind == "string":
            frame[name] = frame[name].astype("str")
        else:
            frame[name] = frame[name].astype(
                pd.api.types.pandas_dtype("float64" if frame[name].isna().any() else kind)
            )
    return frame.sort_values(list(order), ignore_index=True)
