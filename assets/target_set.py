"""A pinned build that an agent passes at about a given rate."""

from typing import Any

import dagster as dg

from ebench.assets.candidate_tasks import expect_candidates
from ebench.assets.expectations import check_result
from ebench.assets.levels import levels, load_request, prepare_rows
from ebench.assets.model_access import lazy_mapper, open_role_models
from ebench.assets.own_errors import own_errors
from ebench.assets.partitions import domains_by_agents
from ebench.assets.stages import Materialized, blocking
from ebench.assets.task_suites import check_tasks
from ebench.building.candidates import build_candidates
from ebench.building.code import code_version
from ebench.building.outcomes import Failure
from ebench.building.publishing import publish
from ebench.building.stages import PendingBuild
from ebench.building.validation import build_tasks
from ebench.errors import InputError, Unfinished
from ebench.resources.calibration import Calibrating
from ebench.resources.compute import Compute
from ebench.resources.models import Models
from ebench.resources.progress import progress
from ebench.resources.store import Store
from ebench.running.targets import pin_name, target_of
from ebench.store.pins import pin


@dg.asset(
    partitions_def=domains_by_agents,
    deps=[levels],
    check_specs=[
        *blocking("target_set", valid_build="Its rows and tasks pass the checks of a build."),
        dg.AssetCheckSpec("every_kind", asset="target_set", description="Every kind can reach the rate."),
    ],
    group_name="calibrate",
    kinds={"parquet"},
    code_version=code_version(__name__),
)
@own_errors()
def target_set(
    context: dg.AssetExecutionContext,
    calibration: Calibrating,
    store: Store,
    models: Models,
    compute: Compute,
) -> Materialized:
    """Tasks that the agent has not met, from the two levels of each kind that lie around the `target` rate."""
    request = load_request(context, calibration, store, models)
    if not (rate := request.target) or calibration.dry_run:
        raise InputError(
            "A set needs a `target`, such as 0.5, in the resource `calibration`, and no dry run."
        )
    if not request.is_done(stored := request.stored()):
        raise Unfinished("No set was built, because the search for the level is not finished.")
    target = target_of(stored, rate, request.config.tasks)
    if not target.shares:
        raise Unfinished(
            "\n  ".join([f"No set was built: a rate of {rate:.0%} cannot be reached.", *target.unreached])
        )
    pending = request.recipe.pending(target.shares, [task for each in stored for task in each.search.chosen])
    facts: dict[str, Any] = {
        "shares": ", ".join(f"{share.count} of {share}" for share in target.shares),
        "expected rate": target.expected,
        "left out": list(target.unreached),
    }
    if not (failures := _build(context, pending, calibration, models, compute)):
        build = publish(pending)
        pin(store.folder, name := pin_name(build, request.agent, rate), [build])
        facts |= {"name": name, "build": build.id, "dagster/row_count": build.manifest.tasks}
    return dg.MaterializeResult(
        metadata=facts,
        check_results=[
            check_result("valid_build", failures),
            check_result("every_kind", target.unreached, severity=dg.AssetCheckSeverity.WARN),
        ],
    )


def _build(
    context: dg.AssetExecutionContext,
    pending: PendingBuild,
    asked: Calibrating,
    models: Models,
    compute: Compute,
) -> list[Failure]:
    role_models = open_role_models(context, pending, models, asked.authoring)
    mapper = lazy_mapper(compute, asked.authoring, pending.spec.tasks, real_data=bool(pending.data))
    return (
        prepare_rows(context, pending, asked, models)
        or build_candidates(pending, role_models, mapper, progress, expect_candidates).found
        or build_tasks(pending, role_models, mapper, progress, check_tasks).found
    )
