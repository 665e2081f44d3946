"""One `ebench build` or `ebench run`: it starts the jobs that have work to do, and says what came of them."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.progress import (
    BarColumn,
    Progress,
    SpinnerColumn,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)

from ebench.agents import Agent
from ebench.building.locks import domain_lock
from ebench.building.publishing import is_published
from ebench.building.specs import register_spec, specs_for
from ebench.building.stages import PendingBuild
from ebench.checking import checked_domain
from ebench.cli.collector import rare_collections
from ebench.cli.console import console
from ebench.cli.dry_run import show_estimates
from ebench.cli.stopping import resumable
from ebench.cli.tasks import selected_builds
from ebench.config import load_config
from ebench.configs import domain_source
from ebench.errors import InputError
from ebench.models.budget import required_prices
from ebench.report import is_current
from ebench.resources.progress import progress, showing
from ebench.running.real_data import build_label
from ebench.scoring.records import Score
from ebench.scoring.scores import all_scores, is_scored
from ebench.store import Build, Folder
from ebench.store.agents import register_agent
from ebench.store.ledger import Ledger
from ebench.store.plans import Plan
from ebench.store.series import Series
from ebench.training.trace_sets import traces_path

if TYPE_CHECKING:
    from ebench.pipelines.runner import Run, Runner


class Session:
    def __init__(self, stack: ExitStack, out: Path, config_file: Path | None, flags: dict[str, Any]) -> None:
        self.exit_code = 0
        self._stack = stack
        self._flags = flags
        self._config_file = config_file
        self._unflagged = load_config(config_file)
        self._config = self._unflagged.with_flags(**flags)
        self._folder = Folder(out)
        self._screen = console(stderr=True)
        columns = (
            SpinnerColumn(),
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn("{task.completed}/{task.total}"),
            TimeElapsedColumn(),
        )
        live = self._screen.is_terminal
        stack.enter_context(
            showing(
                Progress(
                    *columns,
                    console=self._screen,
                    transient=True,
                    disable=not live,
                    redirect_stdout=sys.stdout.isatty(),
                )
            )
        )

    def build(self, *, offline: bool = False) -> list[Build]:
        """The builds of the domains that passed their checks. Every YAML is checked before any is built."""
        if self._config.build:
            return self._pinned(self._config.build)
        for entry in self._config.domains:
            checked_domain(domain_source(entry))
        builds = []
        build_specs = specs_for(self._folder, self._config, self._unflagged)
        if (filler := self._config.roles.filler) and not any(spec.roles.filler for spec in build_specs):
            self._warn(
                f"The filler has nothing to write: roles.filler.writes names only {', '.join(filler.writes)}."
            )
        if self._config.budget is not None and not offline:
            for model in (model for spec in build_specs for model in spec.roles.models):
                required_prices(model)
        for spec in build_specs:
            with domain_lock(self._folder, spec.name, self._say):
                register_spec(self._folder, spec)
                pending = PendingBuild(self._folder, spec, checked_domain(spec.path(self._folder)))
                if spec.scale != 1 and not pending.domain.scales:
                    self._warn(
                        f"{spec.name}: the scale has no effect, since no table has a plain count of rows."
                    )
                unchanged = is_published(pending)
                if unchanged or self._passed(
                    spec.name, self._runner.build(spec.name, self._config, offline=offline)
                ):
                    build = self._folder.current(spec.name)
                    state = "is up to date" if unchanged else "built"
                    self._say(f"{build.name}: {state}, {build.manifest.tasks} tasks ({build_label(build)})")
                    for charge in () if unchanged else build.manifest.bill:
                        self._say(f"  {charge}")
                    builds.append(build)
        return builds

    def _pinned(self, entry: str) -> list[Build]:
        if given := [
            f"--{flag}"
            for flag in ("tasks", "questions", "seed", "scale", "author")
            if self._flags.get(flag) is not None
        ]:
            raise InputError(
                f'{given[0]} has no meaning for the pinned build "{entry}", which never changes.'
            )
        builds = selected_builds(self._folder, self._flags.get("domains"), entry)
        for build in builds:
            self._say(f"{build.name}: pinned, {build.manifest.tasks} tasks ({build_label(build)})")
        return builds

    def check_agents(self) -> None:
        """Before anything is built or paid for."""
        for agent in self._config.agents():
            if agent.is_function:
                from ebench.agents.functions import load_function

                load_function(agent)
            if self._config.budget is not None:
                required_prices(agent)

    def estimate(self, builds: Sequence[Build], label: str) -> None:
        show_estimates(self._folder, builds, self._config, label)

    def evaluate(self, builds: Sequence[Build], label: str) -> list[Score]:
        """The scores of every agent on these builds."""
        scores = [
            row
            for build in builds
            for agent in self._config.agents()
            if self._evaluate(build, agent, label)
            for row in all_scores(self._folder, agent.slug)
            if (row.build, row.label) == (build.id, label)
        ]
        self.account()
        if not all(row.complete for row in scores):
            self.exit_code = 1
        return scores

    def traces(self, build: Build, asked: dict[str, Any]) -> Path | None:
        run = self._runner.traces(build, asked, self._config)
        passed = self._passed(build.name, run)
        return traces_path(self._folder, run.metadata["training_traces"]["traces"]) if passed else None

    def report(self) -> Path | None:
        if is_current(self._folder) or self._passed("report", self._runner.report()):
            return self._folder.root / "report.html"
        return None

    def account(self) -> None:
        if self._config.budget is not None and "_runner" in vars(self):
            self._say(Ledger(self._folder, self._runner.budget_key, self._config.budget).summary())

    def _evaluate(self, build: Build, agent: Agent, label: str) -> bool:
        config, subject = self._config, f"{build.name}: {agent.title}"
        register_agent(self._folder, agent)
        if is_scored(
            Series.of(self._folder, build.fingerprint, agent, label),
            build,
            Plan(trials=config.trials, limit=config.limit),
        ):
            self._say(f"{subject}: is up to date")
            return True
        run = self._runner.evaluate(build, agent, config, label)
        if rollouts := run.metadata.get("rollouts"):
            if stopped := rollouts.get("stopped"):
                self._warn(f"{subject} was stopped. {stopped}")
            missing = f", {rollouts['not_evaluated']} not evaluated" if rollouts["not_evaluated"] else ""
            ran = rollouts["played"] - rollouts["not_evaluated"]
            self._say(f"{subject}: {ran} trials run, {rollouts['reused']} reused{missing}")
        return self._passed(subject, run)

    @cached_property
    def _runner(self) -> Runner:
        """Dagster is slow to start, and a run with nothing to do has no need of it."""
        with progress("Starting Dagster"):
            from ebench.assets.expectations import defer_statistics
            from ebench.pipelines.runner import open_runner

            defer_statistics()
            return self._stack.enter_context(open_runner(self._folder, self._config_file))

    def _passed(self, subject: str, run: Run) -> bool:
        for failure in run.failures:
            self._warn(f"{subject}: {failure}")
            self.exit_code = 1
        return not run.failures

    def _say(self, line: str) -> None:
        print(line, flush=True)

    def _warn(self, line: str) -> None:
        self._screen.print(line, style="red", soft_wrap=True)


@contextmanager
def open_session(out: Path, config_file: Path | None, **flags: Any) -> Iterator[Session]:
    with resumable(out), rare_collections(), ExitStack() as stack:
        yield Session(stack, out, config_file, flags)
