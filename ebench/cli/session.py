"""What the steps of one command share: its settings, its Dagster instance, its budget and its exit code."""

from __future__ import annotations

import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ebench.cli.console import console
from ebench.cli.progress_bars import progress_bars
from ebench.cli.stopping import resumable
from ebench.compute.collector import rare_collections
from ebench.config import load_config
from ebench.resources.progress import progress, showing
from ebench.run_config import RunConfig
from ebench.store import Folder
from ebench.store.ledger import Ledger

if TYPE_CHECKING:
    from ebench.pipelines.runner import Run, Runner

_FIXED_AT_START = {"trials", "limit", "concurrency", "budget", "probe", "allow_real_data"}


class Session:
    def __init__(self, stack: ExitStack, out: Path, config_file: Path | None, flags: RunConfig) -> None:
        self.exit_code = 0
        self.failures: list[str] = []
        self.unflagged = load_config(config_file)
        self.config = self.unflagged.with_settings(flags)
        self.folder = Folder(out)
        self._budget_key = uuid.uuid4().hex
        fixed = self.config.model_dump(include=_FIXED_AT_START)
        self.settings = flags.model_copy(update=fixed | {"budget_key": self._budget_key})
        """What each job is handed. All share one budget, whatever is saved in benchmark.yaml meanwhile."""
        self._stack = stack
        self._config_file = config_file
        self._screen = console(stderr=True)
        stack.enter_context(showing(progress_bars(self._screen)))

    @cached_property
    def runner(self) -> Runner:
        """Dagster is slow to start, and a run with nothing to do has no need of it."""
        with progress("Starting Dagster"):
            from ebench.assets.expectations import defer_statistics
            from ebench.pipelines.runner import open_runner

            defer_statistics()
            return self._stack.enter_context(open_runner(self.folder, self._config_file))

    def passed(self, subject: str, run: Run) -> bool:
        """Tells a run's failures, which fail the command."""
        for failure in run.failures:
            self.failures.append(f"{subject}: {failure}")
            self.warn(self.failures[-1])
            self.exit_code = 1
        return not run.failures

    def show_spending(self) -> None:
        if self.config.budget is not None and "runner" in vars(self):
            self.say(Ledger(self.folder, self._budget_key, self.config.budget).summary())

    def say(self, line: str) -> None:
        print(line, flush=True)

    def warn(self, line: str) -> None:
        self._screen.print(line, style="red", soft_wrap=True)


@contextmanager
def open_session(out: Path, config_file: Path | None, flags: RunConfig) -> Iterator[Session]:
    with resumable(out), rare_collections(), ExitStack() as stack:
        yield Session(stack, out, config_file, flags)
