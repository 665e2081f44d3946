"""`ebench nightly`."""

from __future__ import annotations

import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

import typer

from ebench.cli.options import DEFAULT_OUT, ConfigFile, Out
from ebench.errors import InputError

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

    from ebench.config import load_config
    from ebench.running.nights import resumed_night
    from ebench.store import Folder

    folder = Folder(out).existing() if resume else Folder(out)
    folder.create()  # the config's `build` may be an archive, and then a night needs nothing else
    try:
        lock = FileLock(folder.root / "nights" / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another `ebench nightly` is running in {folder.root}.\nWait for it.") from None
    with lock:
        night = resumed_night(folder, load_config(config), resume) if resume else _tonight(folder, config)
        _run(folder, config, night)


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
    from ebench.running.nights import free_label, plan_night, resumed_night
    from ebench.store.nights import Night, nights

    now = datetime.now(UTC)
    for night in nights(folder):
        if not night.scheduled and not night.report:
            if now - night.started < _RESUMABLE:
                return resumed_night(folder, load_config(config_file), night.label)
            _warn(close_night(folder, night, {}, _warn).text(night.label))
    try:
        config = load_config(config_file)
        label = free_label(folder, now.astimezone(ZoneInfo(config.nightly.timezone)))
        return plan_night(folder, config, label, now, scheduled=False)
    except InputError as error:  # nobody watches a cron job's output
        failed = Night(label=free_label(folder, now), started=now, scheduled=False, faults=(str(error),))
        close_night(folder, failed, {}, _warn)
        raise


def _warn(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
