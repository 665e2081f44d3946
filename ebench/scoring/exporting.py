"""Scores with their builds and trials, as one archive."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

from ebench.errors import InputError
from ebench.grading import GRADER_VERSION
from ebench.scoring.records import COLUMNS as SCORE_COLUMNS
from ebench.scoring.records import Score
from ebench.scoring.scores import AllRetiredError, Scoring, score, scored_pairs
from ebench.store.archives import archive_of
from ebench.store.builds import Build
from ebench.store.folder import Folder
from ebench.store.plans import Plan
from ebench.store.results import Index, Result, write_attempts
from ebench.store.retired import retirements
from ebench.store.series import COLUMNS

# An upgrade may change these, and no verdict with them.
_BY_RELEASE = ("grader_version", "calls_vs_reference", "tokens_vs_reference")
_FIGURES = [
    name for name, kind in SCORE_COLUMNS.items() if kind in ("int64", "float64") and name not in _BY_RELEASE
]


def export_results(
    folder: Folder, builds: Sequence[Build], to: Path, guard: Callable[[Build], None] | None = None
) -> tuple[list[Build], list[Score]]:
    """Those of the builds that have scores, and the scores. `guard` may refuse a build before anything is written."""
    wanted, scorings = {build.id for build in builds}, []
    for series, build, plan in scored_pairs(folder):
        if build.id in wanted:
            if guard:
                guard(build)
            with suppress(AllRetiredError):
                scorings.append((score(series, build, plan), plan))
    if not scorings:
        raise InputError(f"{folder.root} holds no scores on these builds.\nRun `ebench run` first.")
    used = [build for build in builds if any(build.id == scoring.build.id for scoring, _ in scorings)]
    tasks = {(build.name, task) for build in used for task in build.task_ids}
    with archive_of(used, to) as archive:
        Index(
            release=version("open-ebench"),
            grader_version=GRADER_VERSION,
            retired=tuple(each for each in retirements(folder) if (each.domain, each.task) in tasks),
            results=tuple(_written(archive, scoring, plan) for scoring, plan in scorings),
        ).write(archive)
    return used, [scoring.score for scoring, _ in scorings]


def figures_of(found: Score) -> dict[str, float | None]:
    row = found.as_row()
    return {name: None if row.get(name) is None or math.isnan(row[name]) else row[name] for name in _FIGURES}


def outcomes_of(found: Score) -> dict[str, dict[str, int]]:
    return {result.task: result.outcomes for result in found.task_results if result.outcomes}


def _written(archive: ZipFile, scoring: Scoring, plan: Plan) -> Result:
    series, file = scoring.series, f"trials/{scoring.build.id}-{scoring.series.key}.jsonl"
    outcomes = {each["attempt"]: each["outcome"] for each in scoring.verdicts}
    records = (
        record | {"outcome": outcomes[record["attempt"]]}
        for record in series.attempts(list(COLUMNS))
        if record["attempt"] in outcomes
    )
    return Result(
        subject=series.subject,
        build=scoring.build.id,
        plan=plan,
        figures=figures_of(scoring.score),
        outcomes=outcomes_of(scoring.score),
        file=file,
        attempts=write_attempts(archive, file, records),
    )
