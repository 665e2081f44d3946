"""The level at which an agent passes half its trials, for each kind of task in a domain."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import takewhile
from typing import Any

import dagster as dg

from ebench.assets.database import expect_tables
from ebench.assets.expectations import check_result
from ebench.assets.model_access import lazy_mapper, open_role_models
from ebench.assets.own_errors import own_errors
from ebench.assets.partitions import domains_by_agents, pair
from ebench.assets.rollouts import one_record_each, open_launcher
from ebench.assets.source import domain_yaml
from ebench.assets.stages import Materialized, blocking, table
from ebench.assets.task_suites import check_tasks
from ebench.building.code import code_version
from ebench.building.database import build_database
from ebench.building.outcomes import Failure
from ebench.building.pools import grow, new_pool, stored_pool
from ebench.building.schema import build_schema
from ebench.building.stages import PendingBuild
from ebench.resources.calibration import Calibrating
from ebench.resources.compute import Compute
from ebench.resources.models import Models
from ebench.resources.progress import progress
from ebench.resources.store import Store
from ebench.resources.terminal import tell
from ebench.run_config import CalibrationSettings
from ebench.running.calibrating import CalibrationRequest, Searching
from ebench.running.search_estimates import BASIS, Span, estimate_search
from ebench.running.targets import check_target
from ebench.scoring.calibrations import Calibration
from ebench.scoring.levels import calibrated_levels
from ebench.store.pools import Pool

_CHECKS = {
    "valid_rows": "Each kind's schema and database pass the checks of a build.",
    "valid_tasks": "Each task that was added passes the checks of a build.",
    "one_record_per_trial": "No trial is doubled.",
    "solvable_when_perturbed": "The adapted reference passes each perturbed task.",
}


@dg.asset(
    partitions_def=domains_by_agents,
    deps=[domain_yaml],
    check_specs=[
        *blocking("levels", **_CHECKS),
        dg.AssetCheckSpec("finished", asset="levels", description="Every search has come to its end."),
    ],
    group_name="calibrate",
    kinds={"parquet"},
    op_tags={"dagster/priority": "-1"},  # in a night's run, the budget goes to the frozen tasks first
    code_version=code_version(__name__),
)
@own_errors()
def levels(
    context: dg.AssetExecutionContext,
    calibration: Calibrating,
    store: Store,
    models: Models,
    compute: Compute,
) -> Materialized:
    """Searches each kind's levels, and builds tasks as it goes. The domain's current build stays as it is."""
    request = load_request(context, calibration, store, models)
    pools = []
    searching = None if calibration.dry_run else _searching(context, request, calibration, store, compute)
    for base in request.recipe.bases.values():
        if not (pool := stored_pool(base)) and (failures := prepare_rows(context, base, calibration, models)):
            return _described({}, {"valid_rows": failures})
        pools.append(pool or new_pool(base))
    if not searching:
        return _estimated(context, request, pools)
    for pool in takewhile(lambda _: not searching.ended, pools):
        searching.search(pool)
    stored = request.stored()
    unfinished = [searching.stopped] if searching.stopped else _unfinished(stored)
    facts = {"played": searching.played, "levels": _table(stored), "unfinished": "\n".join(unfinished)}
    return _described(facts, searching.failures, unfinished)


def _searching(
    context: dg.AssetExecutionContext,
    request: CalibrationRequest,
    asked: Calibrating,
    store: Store,
    compute: Compute,
) -> Searching:
    mapper = lazy_mapper(compute, asked.authoring, 1, real_data=request.private)

    def grown(pool: Pool, level: int, wanted: int) -> Sequence[Failure]:
        with progress(f"{pool.name}: building {pool.kinds[0]} at level {level}"):
            return grow(request.recipe.bases[pool.kinds[0]], pool, level, wanted, mapper, check_tasks)

    launcher = open_launcher(context, store, compute, request, asked.budget_key)
    return Searching(request, launcher, grown, one_record_each)


def _estimated(
    context: dg.AssetExecutionContext, request: CalibrationRequest, pools: Sequence[Pool]
) -> Materialized:
    total = Span()
    for pool in pools:
        with progress(f"{pool.name}: sizing {pool.kinds[0]}"):
            span, remark = estimate_search(request, request.calibration(pool))
        tell(context, f"{request.title}, {pool.kinds[0]}: {span}. {remark}".rstrip())
        total += span
    return _described({"dry_run": True, "estimate": f"{total}. {BASIS}", "span": asdict(total)}, {})


def load_request(
    context: dg.AssetExecutionContext, asked: Calibrating, store: Store, models: Models
) -> CalibrationRequest:
    folder, config = store.folder, models.settings(asked.part(CalibrationSettings))
    check_target(asked.target)
    return CalibrationRequest.load(folder, *pair(context), config, asked.label, asked.target)


def prepare_rows(
    context: dg.AssetExecutionContext, pending: PendingBuild, asked: Calibrating, models: Models
) -> list[Failure]:
    """The first two stages of a build, which it shares with any other on the same rows."""
    if not (outcome := build_schema(pending)).passed:
        return outcome.found
    role_models = open_role_models(context, pending, models, asked.authoring)
    return build_database(pending, role_models, progress, expect_tables).found


def _unfinished(stored: Sequence[Calibration]) -> list[str]:
    return [f"{each.kind}: {each.shortfall}" for each in stored if each.shortfall]


def _table(stored: Sequence[Calibration]) -> dg.MarkdownMetadataValue:
    found = {each.score.task_kind: each.estimate for each in calibrated_levels(stored)}
    rows = [
        (each.kind, found.get(each.kind) or "unknown", len(each.outcomes), " ".join(each.notes))
        for each in stored
    ]
    return table(("kind", "level (95% interval)", "trials", "notes"), rows)


def _described(
    facts: dict[str, Any], failures: dict[str, Sequence[Failure]], unfinished: Sequence[str] = ()
) -> Materialized:
    return dg.MaterializeResult(
        metadata=facts,
        check_results=[
            *(check_result(name, failures.get(name, ())) for name in _CHECKS),
            check_result("finished", unfinished, severity=dg.AssetCheckSeverity.WARN),
        ],
    )
