"""The candidates that pass every gate. With them, a build is complete."""

from dataclasses import astuple

import dagster as dg

from ebench.assets.candidate_tasks import candidate_tasks, tasks_metadata
from ebench.assets.model_access import lazy_mapper, open_role_models
from ebench.assets.own_errors import own_errors
from ebench.assets.partitions import domains
from ebench.assets.stages import Materialized, blocking, described, table
from ebench.assets.task_suites import check_tasks
from ebench.building.code import code_version
from ebench.building.stages import PendingBuild
from ebench.building.validation import build_tasks
from ebench.resources.authoring import Authoring
from ebench.resources.compute import Compute
from ebench.resources.evaluation import Evaluation
from ebench.resources.models import Models
from ebench.resources.progress import progress
from ebench.resources.store import Store


@dg.asset(
    partitions_def=domains,
    deps=[candidate_tasks],
    group_name="build",
    kinds={"parquet"},
    code_version=code_version(__name__),
    check_specs=[
        *blocking(
            "validated_tasks",
            solvable="As stored, each task is passed by its reference and failed by doing nothing. "
            "No written task is rejected.",
            count="There are as many distinct tasks as were asked for, of each kind at each level.",
            true_to_kind="Every task of a kind that has a proof of its own has passed it.",
            paired="Partners name each other, follow one another, share a kind and level, and have different answers.",
        ),
        dg.AssetCheckSpec(
            "agreement",
            asset="validated_tasks",
            description="No candidate of a kind that has a section of its own was rejected as unsolvable.",
        ),
    ],
)
@own_errors()
def validated_tasks(
    context: dg.AssetExecutionContext,
    store: Store,
    models: Models,
    authoring: Authoring,
    compute: Compute,
    evaluation: Evaluation,
) -> Materialized:
    """The tasks that passed the seven gates and those of their kind, and why the others did not."""
    evaluation.check(models)  # a launch may start here
    pending = PendingBuild.resume(store.hold_domain(context), context.partition_key)
    role_models = open_role_models(context, pending, models, authoring)
    mapper = lazy_mapper(compute, authoring, pending.spec.tasks, real_data=bool(pending.data))
    outcome = build_tasks(pending, role_models, mapper, progress, check_tasks)
    summary = outcome.summary
    return described(
        outcome,
        {
            **tasks_metadata(summary.tasks),
            "gate funnel": table(("gate", "reached", "rejected"), map(astuple, summary.funnel)),
            "capabilities": table(("capability", "tasks"), summary.capabilities.items()),
            **({"build": store.folder.current(pending.spec.name).id} if outcome.passed else {}),
        },
    )
