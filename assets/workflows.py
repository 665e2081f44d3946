"""Workflows, mined from passed trials."""

from dataclasses import astuple

import dagster as dg

from ebench.assets.expectations import check_result
from ebench.assets.own_errors import own_errors
from ebench.assets.partitions import domains
from ebench.assets.stages import Materialized, blocking
from ebench.building.choosing import chosen_build
from ebench.building.code import code_version
from ebench.resources.models import Models
from ebench.resources.progress import progress
from ebench.resources.store import Store
from ebench.run_config import WorkflowSettings
from ebench.running.workflows import mine_workflows


class WorkflowsConfig(dg.Config, WorkflowSettings):
    """The flags of `ebench workflows`."""


@dg.asset(
    partitions_def=domains,
    deps=["rollouts"],
    group_name="train",
    kinds={"python"},
    code_version=code_version(__name__),
    check_specs=blocking(
        "workflows",
        replayed="At least one recurring sequence replays correctly on a task that it was not mined from.",
        no_answers="No workflow holds a key or a value from a task's answer.",
    ),
)
@own_errors()
def workflows(
    context: dg.AssetExecutionContext, config: WorkflowsConfig, store: Store, models: Models
) -> Materialized:
    """Recurring call sequences from passed trials on train tasks, as Python for the sandbox."""
    build = chosen_build(store.folder, context.partition_key, config.build or models.settings().build)
    mining = mine_workflows(store.folder, build, config.model, progress)
    mined = mining.mined
    too_few = (
        f"No sequence both recurs in the passed trials of {mining.tasks} train tasks and replays on another. "
        "Run more tasks."
    )
    return dg.MaterializeResult(
        metadata={
            "dagster/row_count": len(mined.kept),
            "build": build.id,
            "tasks": mining.tasks,
            "recurring": mined.recurring,
            "kept": dg.MetadataValue.json([list(astuple(each)) for each in mined.kept]),
            "earlier": str(mining.earlier or ""),
        },
        check_results=[
            check_result("replayed", [] if mined.kept else [too_few]),
            check_result("no_answers", mining.leaks),
        ],
    )
