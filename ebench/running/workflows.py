"""A build's workflows: mining them from the stored trials, and giving them to an agent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ebench.agents import Agent
from ebench.building.outcomes import Progress
from ebench.errors import InputError
from ebench.store.activities import ACTIVITY, activity_of
from ebench.store.builds import Build
from ebench.store.folder import Folder
from ebench.store.retired import retired_tasks
from ebench.store.series import Series
from ebench.store.workflows import read_workflows, workflows_path, write_workflows
from ebench.workflows.leaks import leaks
from ebench.workflows.mining import Mined, Passed, mine
from ebench.workflows.problems import problems

_SHOWN = 10


@dataclass(frozen=True)
class Mining:
    tasks: int
    mined: Mined
    leaks: list[str]
    earlier: Path | None
    """Where the file that it replaced is now."""


def mine_workflows(folder: Folder, build: Build, model: str | None, progress: Progress) -> Mining:
    """Writes the domain's file, unless none was kept or one leaks."""
    if build.domain.has_faces:
        raise InputError(f"{build.name}: workflows cannot be mined from tools that have faces.")
    if not (trials := passed_trials(folder, build, model)):
        raise InputError(
            f"{build.name}: {model or 'no agent'} has {'no' if model else 'a'} passed trial on a train task.\n"
            f"Run `ebench run --domain {build.name}{f' --model {model}' * bool(model)}` first."
        )
    with progress(f"{build.name}: replaying workflows", len(trials)) as advance:
        mined = mine(build.environment, trials, advance)
    found = list(leaks(build.environment, mined.source, build.tasks))
    earlier = write_workflows(folder, build.name, mined.source) if mined.kept and not found else None
    return Mining(len(trials), mined, found, earlier)


def passed_trials(folder: Folder, build: Build, model: str | None = None) -> list[Passed]:
    """For each train task, the passed and unperturbed trial with the fewest calls, in the build's order."""
    retired, best = retired_tasks(folder, build), dict[str, Passed]()
    train = {task.id: task for task in build.tasks if task.split == "train" and task.id not in retired}
    for series in _series(folder, build, model):
        for record in series.attempts(["task_id", "evaluated", *ACTIVITY]):
            if record["evaluated"] and (task := train.get(record["task_id"])):
                trial = Passed(task, activity_of(record))
                shorter = task.id not in best or _length(trial) < _length(best[task.id])
                if shorter and trial.activity.log and task.judge(build.environment, trial.activity).passed:
                    best[task.id] = trial
    return [best[task] for task in train if task in best]


def _length(trial: Passed) -> tuple[int, str]:
    """Its text breaks a tie, so that the order in which trials were stored decides nothing."""
    return len(trial.activity.log), repr(trial.activity.log)


def _series(folder: Folder, build: Build, model: str | None) -> Iterator[Series]:
    for series in Series.stored(folder):
        subject = series.subject
        if (
            subject.environment == build.fingerprint
            and model in (None, subject.model)
            and not subject.perturb
        ):
            yield series


def with_workflows(folder: Folder, build: Build, agents: Sequence[Agent]) -> list[Agent]:
    """Those in workflows mode get the domain's file as it is now, which makes it part of who they are."""
    if not (waiting := [agent for agent in agents if agent.mode == "workflows"]):
        return list(agents)
    source = read_workflows(folder, build.name)
    require_usable(build, source, workflows_path(folder, build.name))
    return [agent.model_copy(update={"workflows": source}) if agent in waiting else agent for agent in agents]


def require_usable(build: Build, source: str, place: object) -> None:
    if found := problems(build.environment, source, build.tasks):
        more = [f"And {len(found) - _SHOWN:,} more."] * (len(found) > _SHOWN)
        raise InputError("\n".join([*(f"{place}:{problem}" for problem in found[:_SHOWN]), *more]))
