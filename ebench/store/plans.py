"""What was last asked of an agent on a build, and where its score lies."""

from pathlib import Path

from ebench.store.builds import Build
from ebench.store.damage import Damaged, pass_over
from ebench.store.files import Stored, restore, save
from ebench.store.series import Record, Series, read_rows
from ebench.tasks import Task

KEY = ("task_id", "trial", "evaluated", "ended_at")


class Plan(Stored):
    """What was last asked for: so many trials of each of a build's first tasks."""

    trials: int
    limit: int | None = None
    kind: str | None = None
    """Only tasks of this kind."""
    failures: tuple[str, ...] = ()
    """What the check of its trials found. A plan that has any is not scored."""

    def eligible(self, build: Build) -> list[Task]:
        """Its tasks, were there no limit."""
        return [task for task in build.tasks if self.kind in (None, task.kind)]

    def tasks(self, build: Build) -> list[Task]:
        """A limit that would split a pair takes in the partner, and none leaves out a must-pass task."""
        eligible = self.eligible(build)
        first = {task.id for task in eligible[: self.limit]} | build.must_pass.keys()
        return [task for task in eligible if task.id in first or task.pair in first]


def read_plan(series: Series, build: Build) -> Plan | None:
    """None if the series never ran on this build, or its plan is damaged."""
    if (file := _plan_path(series, build)).is_file():
        try:
            return restore(file, Plan)
        except Damaged as error:
            pass_over(error)
            return None
    # An outside agent states no plan, and answers for every task.
    is_outside = series.path.is_dir() and not (series.path / "plans").is_dir()
    return Plan(trials=1) if is_outside and series.subject.environment == build.fingerprint else None


def save_plan(series: Series, build: Build, plan: Plan) -> None:
    # Before the series exists, so that it can never be taken for an outside agent's.
    save(_plan_path(series, build), plan)
    series.create()


def withdraw_score(series: Series, build: Build) -> None:
    scored_path(series, build, "score").unlink(missing_ok=True)


def scored_path(series: Series, build: Build, name: str) -> Path:
    return series.folder.root / "scores" / build.id / series.key / f"{name}.parquet"


def scored_rows(series: Series, build: Build, name: str) -> list[Record] | None:
    """None if the file is missing or damaged. Either way it follows from the trials."""
    try:
        return read_rows(scored_path(series, build, name))
    except Damaged:
        return None


def _plan_path(series: Series, build: Build) -> Path:
    return series.path / "plans" / f"{build.id}.json"
