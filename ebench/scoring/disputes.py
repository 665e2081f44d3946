"""Scoring stored trials again, after a task is retired or the grader changes. No model is called."""

from dataclasses import dataclass

from ebench.scoring.scores import AllRetiredError, score
from ebench.scoring.verdicts import heading
from ebench.store.builds import Build
from ebench.store.files import digest
from ebench.store.plans import Plan, scored_path
from ebench.store.series import Record, Series, read_rows


@dataclass(frozen=True)
class Rescoring:
    graded: int
    flips: list[Record]
    """The trials whose outcome is no longer the stored one, which is under `was`."""


def rescore(series: Series, build: Build, plan: Plan) -> Rescoring | None:
    """Grades every stored diff and publishes the score. None if all of its tasks are retired."""
    file = scored_path(series, build, "verdicts")
    before = {row["attempt"]: row["outcome"] for row in read_rows(file)} if file.is_file() else {}
    try:
        scoring = score(series, build, plan)
    except AllRetiredError:
        return None
    scoring.publish()
    graded = [record for record in scoring.verdicts if record["evaluated"]]
    flips = [
        record
        | heading(series, build)
        | {"was": was, "id": digest(series.key, record["task_id"], record["trial"])[:12]}
        for record in graded
        if (was := before.get(record["attempt"], record["outcome"])) != record["outcome"]
    ]
    return Rescoring(len(graded), sorted(flips, key=lambda flip: (flip["task_id"], flip["trial"])))
