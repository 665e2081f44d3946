"""Scoring stored trials again, after a task is retired or the grader changes. No model is called."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ebench.scoring.calibrations import calibration_of, calibrations
from ebench.scoring.levels import calibrated_levels
from ebench.scoring.records import Score
from ebench.scoring.scores import AllRetiredError, score
from ebench.scoring.verdicts import trial_id
from ebench.store.builds import Build
from ebench.store.folder import Folder
from ebench.store.plans import Plan, scored_rows
from ebench.store.series import Record, Series


@dataclass(frozen=True)
class Flip:
    """A trial whose outcome is no longer the stored one."""

    trial_id: str
    task_id: str
    was: str
    now: str


@dataclass(frozen=True)
class Rescoring:
    score: Score
    graded: int
    flips: list[Flip]


def rescore(series: Series, build: Build, plan: Plan) -> Rescoring | None:
    """Grades every stored diff and publishes the score. None if all of its tasks are retired."""
    before = _outcomes(series, build)
    try:
        scoring = score(series, build, plan)
    except AllRetiredError:
        return None
    scoring.publish()
    return _compared(series, scoring.score, scoring.verdicts, before)


def recalibrate(folder: Folder, domains: Collection[str]) -> list[Rescoring]:
    """Grades the trials of these domains' calibrations again, and keeps the verdicts."""
    results = []
    for was in (each for each in calibrations(folder) if each.domain in domains):
        before = _outcomes(was.series, was.pool)
        now = calibration_of(was.series, was.pool, was.search, verdicts=())
        now.keep_verdicts()
        results += [
            _compared(now.series, each.score, now.attempts, before) for each in calibrated_levels([now])
        ]
    return results


def _outcomes(series: Series, build: Build) -> dict[str, str]:
    return {row["attempt"]: row["outcome"] for row in scored_rows(series, build, "verdicts") or ()}


def _compared(series: Series, result: Score, verdicts: Sequence[Record], before: dict[str, str]) -> Rescoring:
    graded = [record for record in verdicts if record["evaluated"]]
    flips = [
        Flip(trial_id(series, record), record["task_id"], was, now)
        for record in sorted(graded, key=lambda record: (record["task_id"], record["trial"]))
        if (now := record["outcome"]) != (was := before.get(record["attempt"]) or now)
    ]
    return Rescoring(result, len(graded), flips)
