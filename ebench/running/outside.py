"""Storing the trials of agents that bring their own loop."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from typing import Any

from ebench.agents import Trial
from ebench.environment.modes import mode_named
from ebench.errors import InputError
from ebench.grading import Verdict
from ebench.models.spec import BASELINE
from ebench.scoring.scores import AllRetiredError, score
from ebench.store.builds import Build
from ebench.store.files import Stored, digest, if_intact, save, slug
from ebench.store.folder import Folder
from ebench.store.plans import Plan, read_plan, save_plan, scored_path, scored_rows
from ebench.store.series import DEFAULT_LABEL, PART_ROWS, Series, Subject


class _Numbers(Stored):
    """One task's trial numbers by attempt: an index, so that adding a trial reads no other."""

    attempts: dict[str, int] = {}


def outside_series(folder: Folder, build: Build, name: str, mode: str, label: str = DEFAULT_LABEL) -> Series:
    if not name.strip() or name.startswith(BASELINE):
        raise InputError(f'"{name}" cannot be an agent\'s name.\nChoose another with --agent.')
    identity = digest("outside", name, mode, *mode_named(mode).identity.values())
    agent = f"{slug(name)}-{mode}-{identity[:8]}"
    return Series(
        folder,
        Subject(
            environment=build.fingerprint, identity=identity, label=label, agent=agent, model=name, mode=mode
        ),
    )


def submit(series: Series, build: Build, trial: Trial, plan: Plan | None = None) -> Verdict:
    """Records a trial so that the scores count it. Without a plan, the agent's last one stands."""
    with series.claimed():
        _add(series, trial)
        expect(series, build, plan or read_plan(series, build) or Plan(trials=1))
    return build.task(trial.task_id).grade(build.environment, trial.activity)


def disclosed(verdict: Verdict) -> dict[str, Any]:
    """What an agent is told once its trial is recorded."""
    fields = asdict(verdict)
    names = ("passed", "diagnosis", *["first_wrong"] * (not verdict.passed), "missing", "unexpected")
    shown = {name: fields[name] for name in names}
    return shown | {"breaches": [breach.detail for breach in verdict.breaches]} if verdict.breaches else shown


def record(series: Series, trial: Trial) -> None:
    """Adds a trial under its number, or if that is taken the task's first free one. A repeat changes nothing."""
    with series.claimed():
        _add(series, trial)


def expect(series: Series, build: Build, plan: Plan) -> None:
    """Has readers score the series by this plan, on whatever trials it holds by then. Needs the claim."""
    if read_plan(series, build) != plan:
        # The first plan that is stated ends the implied one, on every build of these rows.
        builds = (each for each in series.folder.builds() if scored_path(series, each, "score").is_file())
        for other, implied in [(each, read_plan(series, each)) for each in builds]:
            if implied:
                save_plan(series, other, implied)
                _publish_provisionally(series, other, implied)
        save_plan(series, build, plan)
    _publish_provisionally(series, build, plan)


def _publish_provisionally(series: Series, build: Build, plan: Plan) -> None:
    """Readers take a score without stamps for outdated and work it out anew, so no trial has to."""
    rows = scored_rows(series, build, "score")
    if not rows or rows[0].get("retirements"):
        with suppress(AllRetiredError):
            scoring = score(series, build, plan)
            replace(scoring, score=replace(scoring.score, stamp=None, retirements=None)).publish()


def numbers(series: Series, task_id: str) -> dict[str, int]:
    """The number of each recorded attempt at a task. Needs the claim."""
    file = _index(series, task_id)
    if not _seal(series).exists() or _indexed(file) is None:
        reindex(series)
    return _indexed(file) or {}


def take_stock(series: Series) -> None:
    """Before an agent's first trial of a sitting, so that the number of one whose file was removed is free."""
    if series.exists:
        with series.claimed():
            reindex(series)


def reindex(series: Series) -> None:
    """Makes the index agree with the trials, after a crash or the removal of a file. Needs the claim."""
    _seal(series).unlink(missing_ok=True)
    found: defaultdict[Path, dict[str, int]] = defaultdict(dict)
    for row in series.attempts(["task_id", "trial"]):
        found[_index(series, row["task_id"])][row["attempt"]] = row["trial"]
    for file in {*found, *series.path.glob("numbers/[!.]*.json")}:
        if _indexed(file) != found[file]:
            save(file, _Numbers(attempts=found[file]))
    _seal(series).parent.mkdir(exist_ok=True)
    _seal(series).touch()


def _add(series: Series, trial: Trial) -> None:
    earlier = numbers(series, trial.task_id)
    if trial.attempt in earlier:
        return
    taken = set(earlier.values())
    number = next(n for n in count(1) if n not in taken) if trial.number in taken else trial.number
    _seal(series).unlink()
    series.add(replace(trial, number=number))
    save(_index(series, trial.task_id), _Numbers(attempts=earlier | {trial.attempt: number}))
    _seal(series).touch()
    # A series gathers by its own count of trials, which a process that adds just one never reaches.
    if sum(1 for _ in series.path.glob("new/*.json")) >= PART_ROWS:
        series.gather()


def _indexed(file: Path) -> dict[str, int] | None:
    """None if the file is damaged."""
    index = if_intact(file, _Numbers) if file.is_file() else _Numbers()
    return index.attempts if index else None


def _index(series: Series, task_id: str) -> Path:
    return series.path / "numbers" / f"{digest(task_id)}.json"


def _seal(series: Series) -> Path:
    """A file that exists only while the index is whole."""
    return series.path / "numbers" / "whole"
