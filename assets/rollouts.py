"""An agent's trials on a domain's tasks."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import dagster as dg

from ebench.assets.expectations import check_result, failures
from ebench.assets.own_errors import own_errors
from ebench.assets.partitions import domains_by_agents, pair
from ebench.assets.spending import open_budget
from ebench.assets.stages import Materialized, blocking
from ebench.building.code import code_version
from ebench.building.outcomes import Failure
from ebench.resources.compute import Compute
from ebench.resources.models import Models
from ebench.resources.progress import progress
from ebench.resources.store import Store
from ebench.resources.terminal import tell
from ebench.run_config import RolloutSettings
from ebench.running.calibrating import CalibrationRequest
from ebench.running.planning import TrialRecords
from ebench.running.request import RolloutRequest
from ebench.running.rollouts import Launcher, Rollouts, estimate_rollouts, play_rollouts


class RolloutsConfig(dg.Config, RolloutSettings):
    """What is left out comes from benchmark.yaml."""


@dg.asset(
    partitions_def=domains_by_agents,
    deps=["validated_tasks"],
    check_specs=blocking(
        "rollouts",
        one_record_per_trial="No trial is lost or doubled.",
        solvable_when_perturbed="The adapted reference passes each perturbed task.",
    ),
    group_name="evaluate",
    kinds={"parquet"},
    code_version=code_version(__name__),
)
@own_errors()
def rollouts(
    context: dg.AssetExecutionContext, config: RolloutsConfig, store: Store, models: Models, compute: Compute
) -> Materialized:
    """Each trial's transcript and net diff. Only trials that have not been evaluated yet are played."""
    request = RolloutRequest.load(store.folder, *pair(context), models.settings(config), config.label)
    if config.dry_run:
        return _described(request, estimate_rollouts(request, one_record_each))
    launcher = open_launcher(context, store, compute, request, config.budget_key)
    result = play_rollouts(request, launcher, one_record_each)
    if result.counts and result.counts.stopped:
        context.log.warning(f"{request.agent.model} was stopped. {result.counts.stopped}")
    return _described(request, result)


def open_launcher(
    context: dg.AssetExecutionContext,
    store: Store,
    compute: Compute,
    request: RolloutRequest | CalibrationRequest,
    budget_key: str | None,
) -> Launcher:
    return Launcher(
        tell=partial(tell, context),
        progress=progress,
        budget=partial(open_budget, context, store.folder, request.agent, request.config.budget, budget_key),
        mapper=partial(compute.mapper, private=request.private),
    )


def launched_settings(run: dg.DagsterRun) -> RolloutSettings | None:
    """For the steps that follow rollouts. None if the run does not include it."""
    if run.asset_selection and rollouts.key not in run.asset_selection:
        return None
    launched: Mapping[str, Any] = run.run_config
    return RolloutSettings.model_construct(**launched.get("ops", {}).get("rollouts", {}).get("config", {}))


def _described(request: RolloutRequest, result: Rollouts) -> Materialized:
    facts: dict[str, Any] = {
        "build": request.build.id,
        "label": request.series.subject.label,
        "reused": result.reuse.reused,
        "why_played": result.reuse.reasons,
    }
    if counts := result.counts:
        facts |= {"dagster/row_count": counts.played + counts.reused, **asdict(counts)}
    if estimate := result.estimate:
        facts |= {
            "dry_run": True,
            "estimate": str(estimate),
            "estimated_trials": estimate.trials,
            "estimated_tokens": estimate.tokens,
            "estimated_cost": estimate.cost,
        }
    return dg.MaterializeResult(
        metadata={name: fact for name, fact in facts.items() if fact is not None},
        check_results=[
            check_result("one_record_per_trial", result.record_failures),
            check_result(
                "solvable_when_perturbed", result.solvability.failures, {"tasks": result.solvability.tasks}
            ),
        ],
    )


def one_record_each(trials: Sequence[TrialRecords]) -> list[Failure]:
    import great_expectations.expectations as gxe
    import pandas as pd

    expectations = [
        gxe.ExpectColumnValuesToBeBetween(column="records", min_value=1, description="Trials have no record"),
        gxe.ExpectColumnValuesToBeBetween(
            column="records", max_value=1, description="Trials have two records"
        ),
    ]
    return failures(pd.DataFrame(map(vars, trials), columns=["name", "records"]), expectations, label="name")
