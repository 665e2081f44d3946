"""What the steps of one command share: its settings, its Dagster instance, its budget and its exit code."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ebench.cli.console import console
from ebench.cli.progress_bars import progress_bars
from ebench.cli.stopping import resumable
from ebench.compute.collector import rare_collections
from ebench.config import Config, load_config
from ebench.resources.progress import progress, showing
from ebench.run_config import RunConfig
from ebench.store import Folder
from ebench.store.ledger import Ledger

if TYPE_CHECKING:
    from ebench.pipelines.runner import Run, Runner

_FIXED_AT_START = {"trials", "limit", "concurrency", "budget", "probe", "allow_real_data"}


@dataclass(frozen=True)
class Terms:
    """What a command was asked, as it stood at the start, whatever is saved in benchmark.yaml meanwhile."""

    folder: Folder
    config_file: Path | None
    unflagged: Config
    config: Config
    settings: RunConfig
    """What each job is handed. All share one budget."""

    @classmethod
    def read(cls, out: Path, config_file: Path | None, flags: RunConfig) -> Self:
        unflagged = load_config(config_file)
        config = unflagged.with_settings(flags)
        fixed = config.model_dump(include=_FIXED_AT_START) | {"budget_key": uuid.uuid4().hex}
        return cls(Folder(out), config_file, unflagged, config, flags.model_copy(update=fixed))


class Session:
    def __init__(self, terms: Terms, stack: ExitStack, warn: Callable[[str], None]) -> None:
        self.terms, self.warn, self._stack = terms, warn, stack
        self.folder, self.settings = terms.folder, terms.settings
        self.config, self.unflagged = terms.config, terms.unflagged
        self.exit_code = 0
        self.failures: list[str] = []

    @cached_property
    def runner(self) -> Runner:
        """Dagster is slow to start, and a run with nothing to do has no need of it."""
        with progress("Starting Dagster"):
            from ebench.assets.expectations import defer_statistics
            from ebench.pipelines.runner import open_runner

            defer_statistics()
            return self._stack.enter_context(open_runner(self.folder, self.terms.config_file))

    def passed(self, subject: str, run: Run) -> bool:
        """Tells a run's failures, which fail the command."""
        for failure in run.failures:
            self.fail(f"{subject}: {failure}")
        return not run.failures

    def fail(self, line: str) -> None:
        self.failures.append(line)
        self.warn(line)
        self.exit_code = 1

    def show_spending(self) -> None:
        if self.config.budget is not None and "runner" in vars(self):
            self.say(Ledger(self.folder, str(self.settings.budget_key), self.config.budget).summary())

    def say(self, line: str) -> None:
        print(line, flush=True)


@contextmanager
def open_session(out: Path, config_file: Path | None, flags: RunConfig) -> Iterator[Session]:
    with resumable(out), rare_collections(), ExitStack() as stack:
        terms, screen = Terms.read(out, config_file, flags), console(stderr=True)
        stack.enter_context(showing(progress_bars(screen)))
        yield Session(terms, stack, partial(screen.print, style="red", soft_wrap=True))
