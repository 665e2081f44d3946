"""From YAML to a checked spec and its DDL."""

import dagster as dg

from ebench.assets.own_errors import own_errors
from ebench.assets.partitions import domains
from ebench.assets.source import domain_yaml
from ebench.assets.stages import Materialized, blocking, described, table
from ebench.building.code import code_version
from ebench.building.schema import build_schema
from ebench.building.specs import apply_settings
from ebench.building.stages import PendingBuild
from ebench.resources.authoring import Authoring
from ebench.resources.evaluation import Evaluation
from ebench.resources.models import Models
from ebench.resources.store import Store
from ebench.run_config import BuildSettings


@dg.asset(
    partitions_def=domains,
    deps=[domain_yaml],
    group_name="build",
    kinds={"yaml"},
    code_version=code_version(__name__),
    check_specs=blocking(
        "schema",
        acyclic_fill_order="Every table is filled, and after the parents that it cannot do without.",
        reachable_tables="Some tool reads or writes every table. For tools with faces it only warns.",
    ),
)
@own_errors()
def schema(
    context: dg.AssetExecutionContext,
    store: Store,
    models: Models,
    authoring: Authoring,
    evaluation: Evaluation,
) -> Materialized:
    """The domain's tables, tools and parts, read from its YAML."""
    evaluation.check(models)
    folder, name = store.hold_domain(context), context.partition_key
    apply_settings(folder, name, authoring.part(BuildSettings), models.settings())
    outcome = build_schema(PendingBuild.begin(folder, name))
    summary = outcome.summary
    graph = [(name, ", ".join(parents)) for name, parents in summary.parents.items()]
    return described(
        outcome,
        {
            "tables": len(summary.parents),
            "tools": summary.tools,
            "write tools": summary.write_tools,
            "table graph": table(("table, in fill order", "refers to"), graph),
        },
    )
