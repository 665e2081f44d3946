"""Scoring stored trials again, after a task is retired or the grader changes. No model is called."""

from dataclasses import dataclass

from ebench.scoring.records import Score
from ebench.scoring.scores import AllRetiredError, score
from ebench.store.builds import Build
from ebench.store.files import digest
from ebench.store.plans import Plan, scored_rows
from ebench.store.series import Series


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
    before = {row["attempt"]: row["outcome"] for row in scored_rows(series, build, "verdicts") or ()}
    try:
        scoring = score(series, build, plan)
    except AllRetiredError:
        return None
    scoring.publish()
    graded = [record for record in scoring.verdicts if record["evaluated"]]
    flips = [
        Flip(digest(series.key, record["task_id"], record["trial"])[:12], record["task_id"], was, now)
        for record in sorted(graded, key=lambda record: (record["task_id"], record["trial"]))
        if (now := record["outcome"]) != (was := before.get(record["attempt"]) or now)
    ]
    return Rescoring(scoring.score, len(graded), flips)
