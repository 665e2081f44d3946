"""Runs the jobs in this process, in the output folder's Dagster instance."""

import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import dagster as dg

from ebench.agents import Agent
from ebench.assets.own_errors import own_error
from ebench.assets.partitions import add_partitions, pair_key
from ebench.errors import InputError, is_full_disk
from ebench.pipelines.assembly import assemble
from ebench.pipelines.instance import opened_instance
from ebench.pipelines.jobs import (
    authoring_config,
    build_target_set,
    calibrate_agent,
    calibration_config,
    evaluate_agent,
    mine_workflows,
    publish_report,
    record_traces,
    regenerate_domain,
    rollouts_config,
)
from ebench.resources.terminal import attended
from ebench.run_config import (
    AuthoringSettings,
    CalibrationSettings,
    RolloutSettings,
    TraceSettings,
    WorkflowSettings,
)
from ebench.running.rollouts import TrialCounts
from ebench.store import Build, Folder

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
# Capturing a step's output would take the terminal away from the progress bars.
_UNCAPTURED = {
    "compute_logs": {
        "module": "dagster.core.storage.noop_compute_log_manager",
        "class": "NoOpComputeLogManager",
    }
}


@dataclass(frozen=True)
class Run:
    """What a job's run came to."""

    failures: tuple[str, ...]
    metadata: Mapping[str, Mapping[str, Any]]
    """By asset, for those that were materialized."""
    warnings: tuple[str, ...] = ()
    """What the checks that do not block found, a line for each finding."""

    @property
    def trial_counts(self) -> TrialCounts | None:
        if "played" not in (facts := self.metadata.get("rollouts", {})):
            return None
        return TrialCounts(
            **{each.name: facts[each.name] for each in fields(TrialCounts) if each.name in facts}
        )

    @property
    def traces_key(self) -> str:
        return str(self.metadata["training_traces"]["traces"])


class Runner:
    def __init__(self, instance: dg.DagsterInstance, definitions: dg.Definitions) -> None:
        self.instance = instance
        self.definitions = definitions

    def build(self, domain: str, settings: AuthoringSettings | None = None) -> Run:
        add_partitions(self.instance, [domain])
        return self.execute(regenerate_domain.name, domain, authoring_config(settings or AuthoringSettings()))

    def traces(self, build: Build, asked: TraceSettings, settings: AuthoringSettings) -> Run:
        add_partitions(self.instance, [build.name])
        ops = {"training_traces": {"config": asked.given() | {"build": build.id}}}
        return self.execute(record_traces.name, build.name, {"ops": ops, **authoring_config(settings)})

    def workflows(self, build: Build, asked: WorkflowSettings) -> Run:
        add_partitions(self.instance, [build.name])
        ops = {"workflows": {"config": asked.given() | {"build": build.id}}}
        return self.execute(mine_workflows.name, build.name, {"ops": ops})

    def evaluate(self, build: Build, agent: Agent, settings: RolloutSettings) -> Run:
        add_partitions(self.instance, [build.name], [agent.slug])
        run_config = rollouts_config(settings.model_copy(update={"build": build.id}))
        return self.execute(evaluate_agent.name, pair_key(build.name, agent.slug), run_config)

    def calibrate(self, domain: str, agent: Agent, settings: CalibrationSettings) -> Run:
        add_partitions(self.instance, [domain], [agent.slug])
        job = build_target_set if settings.target and not settings.dry_run else calibrate_agent
        return self.execute(job.name, pair_key(domain, agent.slug), calibration_config(settings))

    def report(self) -> Run:
        return self.execute(publish_report.name, None, {})

    @attended()
    def execute(
        self,
        job: str,
        partition: str | None,
        run_config: Mapping[str, Any],
        tags: Mapping[str, str] | None = None,
    ) -> Run:
        result = self.definitions.resolve_job_def(job).execute_in_process(
            run_config={**_QUIET, **run_config},
            instance=self.instance,
            partition_key=partition,
            tags=tags,
            raise_on_error=False,
        )
        failures = [
            f"The check {check.check_name} of {check.asset_key.to_user_string()} failed.\n{check.description}"
            for check in result.get_asset_check_evaluations()
            if not check.passed and check.severity == dg.AssetCheckSeverity.ERROR
        ]
        if not result.success and not failures:
            failures = [_explain(result)]
        metadata = {
            event.asset_key.to_user_string(): {
                name: entry.value
                for name, entry in event.step_materialization_data.materialization.metadata.items()
            }
            for event in result.get_asset_materialization_events()
            if event.asset_key
        }
        warnings = tuple(
            line
            for check in result.get_asset_check_evaluations()
            if not check.passed and check.severity == dg.AssetCheckSeverity.WARN
            for line in (check.description or "").splitlines()
        )
        return Run(tuple(failures), metadata, warnings)


@contextmanager
def open_runner(folder: Folder, config: Path | None = None) -> Iterator[Runner]:
    with opened_instance(folder, _UNCAPTURED) as (instance, _):
        yield Runner(instance, assemble(str(folder.root), str(config.resolve()) if config else None))


def _explain(result: dg.ExecuteInProcessResult) -> str:
    """Dagster keeps only an exception's text. Bad input, Ctrl-C and a full disk are raised again."""
    for event in result.all_events:
        error = getattr(event.event_specific_data, "error", None)
        while (
            error
            and error.cause
            and str(error.cls_name).startswith("Dagster")
            and "Interrupted" not in str(error.cls_name)
        ):
            error = error.cause
        if error is None:
            continue
        if error.cls_name in ("KeyboardInterrupt", "DagsterExecutionInterruptedError"):
            raise KeyboardInterrupt
        if is_full_disk(error.message):  # the next agent's trials could not be kept either
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        if own := own_error(event):
            if own.bad_input:
                raise InputError(own.message)
            return own.message
        return f"{event.step_key or 'The run'} failed: {error.message.strip()}\n`ebench ui` has the details."
    return "The run failed. `ebench ui` has the details."
