"""`ebench nightly`."""

from __future__ import annotations

import sys
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

import typer

from ebench.cli.options import DEFAULT_OUT, ConfigFile, Out
from ebench.errors import InputError, suggest

if TYPE_CHECKING:
    from ebench.store import Folder
    from ebench.store.nights import Night

# Longer than this, and the next night's cron job would finish an old night in place of running its own.
_RESUMABLE = timedelta(hours=20)


def nightly(
    resume: Annotated[
        str | None, typer.Option(metavar="LABEL", help="Complete this night in place of starting one.")
    ] = None,
    out: Out = DEFAULT_OUT,
    config: ConfigFile = None,
) -> None:
    """Run one night: fresh trials on the frozen tasks, scored and compared. Exits with 1 on a regression."""
    from filelock import FileLock, Timeout

    from ebench.store import Folder

    folder = Folder(out).existing()
    try:
        lock = FileLock(folder.root / "nights" / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another `ebench nightly` is running in {folder.root}.\nWait for it.") from None
    with lock:
        _run(folder, config, _named(folder, config, resume) if resume else _tonight(folder, config))


def _run(folder: Folder, config: Path | None, night: Night) -> None:
    from ebench.pipelines.nightly import close_night, run_night
    from ebench.pipelines.runner import open_runner
    from ebench.store.nights import save_night

    save_night(folder, night)
    print(f"Running {night.label}. After an interruption, the same command completes it.", flush=True)
    with open_runner(folder, config) as runner:
        failures = run_night(runner, night, _warn)
        for failure in runner.report().failures:
            _warn(failure)
    report = close_night(folder, night, failures, _warn)
    print(report.text(night.label))
    if "incomplete" in report.troubles:
        print(f"To complete it: ebench nightly --resume {night.label}")
    raise typer.Exit(1 if report.troubles else 0)


def _tonight(folder: Folder, config_file: Path | None) -> Night:
    """The night that was interrupted, else a new one."""
    from ebench.config import load_config
    from ebench.pipelines.nightly import close_night
    from ebench.running.nights import plan_night
    from ebench.store.nights import Night, nights

    now = datetime.now(UTC)
    for night in nights(folder):
        if not night.scheduled and not night.report:
            if now - night.started < _RESUMABLE:
                return _named(folder, config_file, night.label)
            _warn(close_night(folder, night, {}, _warn).text(night.label))
    try:
        config = load_config(config_file)
        label = _free_label(folder, now.astimezone(ZoneInfo(config.nightly.timezone)))
        return plan_night(folder, config, label, now, scheduled=False)
    except InputError as error:  # nobody watches a cron job's output
        failed = Night(label=_free_label(folder, now), started=now, scheduled=False, faults=(str(error),))
        close_night(folder, failed, {}, _warn)
        raise


def _named(folder: Folder, config_file: Path | None, label: str) -> Night:
    """A stored night, under the budget and the agents' prices and keys as the config has them now."""
    from ebench.config import load_config
    from ebench.store.agents import register_agent
    from ebench.store.nights import nights

    known = {night.label: night for night in nights(folder) if night.pairs}
    if label not in known:
        raise InputError(f'{folder.root} holds no night "{label}" to complete. {suggest(label, known)}')
    night, config = known[label], load_config(config_file)
    for agent in config.agents():
        register_agent(folder, agent)
    budget = night.budget if config.night_budget is None else config.night_budget
    return night.model_copy(update={"budget": budget, "report": None, "scheduled": False})


def _free_label(folder: Folder, now: datetime) -> str:
    """It has seconds, which the schedule's labels lack, so the two never meet."""
    from ebench.store.nights import read_night

    labels = (f"night-{now + timedelta(seconds=n):%Y-%m-%d-%H%M%S}" for n in count())
    return next(label for label in labels if not read_night(folder, label))


def _warn(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
