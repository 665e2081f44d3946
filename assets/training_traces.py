"""Traces to fine-tune on."""

from collections.abc import Sequence
from functools import partial

import dagster as dg

from ebench.assets.expectations import failures
from ebench.assets.model_access import lazy_mapper, open_teacher
from ebench.assets.own_errors import own_errors
from ebench.assets.partitions import domains
from ebench.assets.stages import Materialized, blocking, described
from ebench.building.choosing import chosen_build
from ebench.building.code import code_version
from ebench.building.outcomes import Failure
from ebench.resources.authoring import Authoring
from ebench.resources.compute import Compute
from ebench.resources.models import Models
from ebench.resources.progress import progress
from ebench.resources.store import Store
from ebench.run_config import TraceSettings
from ebench.training.trace_building import TracesSpec, build_traces
from ebench.training.trace_tasks import trace_shares

_CHECKS = {
    "replay": "Each trace gives the same results on a fresh episode, and passes.",
    "held_out": "No trace has a piece of the test split, or the diff of one of its tasks.",
    "grounded": "No reasoning mentions what had not been observed yet.",
    "count": "There are as many distinct traces as were asked for.",
}


class TracesConfig(dg.Config, TraceSettings):
    """The flags of `ebench export traces`."""


@dg.asset(
    partitions_def=domains,
    deps=["validated_tasks"],
    group_name="train",
    kinds={"parquet"},
    code_version=code_version(__name__),
    check_specs=blocking("training_traces", **_CHECKS),
)
@own_errors()
def training_traces(
    context: dg.AssetExecutionContext,
    config: TracesConfig,
    store: Store,
    models: Models,
    authoring: Authoring,
    compute: Compute,
) -> Materialized:
    """The witnesses' real calls and results on fresh tasks, with reasoning and a final answer."""
    folder = store.folder
    build = chosen_build(folder, context.partition_key, config.build or models.settings().build)
    shares = trace_shares(build, config.kinds or (), config.levels, config.questions)
    spec = TracesSpec(config.count, config.modes, shares, config.seed, config.model)
    role_models = open_teacher(context, folder, build, models, authoring, config.teacher, config.api_base)
    mapper = lazy_mapper(compute, authoring, spec.count, real_data=build.real_data)
    outcome = build_traces(folder, build, spec, role_models, mapper, progress, partial(_expect, spec))
    counts = {
        f"{kind} traces in {mode} mode": count
        for kind, modes in outcome.summary.counts.items()
        for mode, count in modes.items()
    }
    return described(
        outcome,
        {
            "dagster/row_count": outcome.summary.total,
            **counts,
            "traces": outcome.fingerprint,
            "build": build.id,
        },
    )


def _expect(spec: TracesSpec, ids: Sequence[str]) -> list[Failure]:
    import great_expectations.expectations as gxe
    import pandas as pd

    if spec.model:
        least, short = 1, f"{spec.model} has no passed trial on the train split"
    else:
        least, short = spec.count, "The domain has too few tasks in the train split"
    expectations = [
        gxe.ExpectTableRowCountToBeBetween(min_value=least, description=short),
        gxe.ExpectColumnValuesToBeUnique(column="id", description="Traces repeat"),
    ]
    return failures(pd.DataFrame({"id": ids}), expectations, label="id")
