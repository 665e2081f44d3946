"""The filled database."""

import sqlite3

import dagster as dg

from ebench.assets.model_access import open_role_models
from ebench.assets.own_errors import own_errors
from ebench.assets.partitions import domains
from ebench.assets.schema import schema
from ebench.assets.stages import Materialized, blocking, described, table
from ebench.building.code import code_version
from ebench.building.database import build_database
from ebench.building.outcomes import Findings
from ebench.building.stages import PendingBuild
from ebench.resources.authoring import Authoring
from ebench.resources.models import Models
from ebench.resources.progress import progress
from ebench.resources.store import Store


@dg.asset(
    partitions_def=domains,
    deps=[schema],
    group_name="build",
    kinds={"sqlite"},
    code_version=code_version(__name__),
    check_specs=[
        *blocking(
            "database",
            keys="Keys are present, and no two rows share a key or a unique value.",
            orphans="Every reference finds its row.",
            ranges="Required values are present, within their declared limits, and meet their table's checks.",
            invariants="No row breaks one of the domain's invariants.",
        ),
        dg.AssetCheckSpec(
            "sizes", asset="database", description="Tables have the rows that `rows` asks for."
        ),
        dg.AssetCheckSpec(
            "time_order", asset="database", description="Times come in the order that their fills declare."
        ),
        dg.AssetCheckSpec(
            "agreement",
            asset="database",
            description="Rows agree with their parents where `where` compares them.",
        ),
    ],
)
@own_errors()
def database(
    context: dg.AssetExecutionContext, store: Store, models: Models, authoring: Authoring
) -> Materialized:
    """The domain's tables, filled parents first, or copied from its real rows."""
    pending = PendingBuild.resume(store.hold_domain(context), context.partition_key)
    outcome = build_database(
        pending, open_role_models(context, pending, models, authoring), progress, expect_tables
    )
    counts, written = outcome.summary.rows, outcome.summary.written_by_model
    rows = [(name, count, written.get(name, 0)) for name, count in counts.items()]
    return described(
        outcome,
        {
            "dagster/row_count": sum(counts.values()),
            "rows by table": table(("table", "rows", "written by a model"), rows),
        },
    )


def expect_tables(pending: PendingBuild, connection: sqlite3.Connection) -> Findings:
    from ebench.assets.database_suites import check_tables

    return check_tables(pending.domain, connection, pending.spec.scale)
