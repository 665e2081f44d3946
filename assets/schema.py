"""From YAML to a checked spec and its DDL."""

from functools import partial
from pathlib import Path

import dagster as dg

from ebench.assets import markdown
from ebench.assets.expectations import failures
from ebench.assets.partitions import domains
from ebench.assets.source import domain_yaml
from ebench.assets.stages import Materialized, blocking, materialize
from ebench.building.specs import spec_of
from ebench.building.stages import Outcome, PendingBuild
from ebench.checking import checked_domain
from ebench.domain import Domain
from ebench.domain.schema import statements
from ebench.environment import unreachable_tables
from ebench.fill import fill_order
from ebench.fill.order import late_links
from ebench.resources.progress import progress
from ebench.resources.store import Store


@dg.asset(
    partitions_def=domains,
    deps=[domain_yaml],
    group_name="build",
    kinds={"yaml"},
    check_specs=blocking(
        "schema",
        acyclic_fill_order="Every table is filled, and after the parents that it cannot do without.",
        reachable_tables="Some tool reads or writes every table.",
    ),
)
def schema(context: dg.AssetExecutionContext, store: Store) -> Materialized:
    """The domain's tables, tools and parts, read from its YAML."""
    folder = store.folder
    spec = spec_of(folder, context.partition_key)
    with progress(f"{spec.name}: schema"):
        pending = PendingBuild.begin(folder, spec, lambda: checked_domain(spec.path(folder)))
        return materialize(pending, "schema", partial(_write, pending.domain))


def _write(domain: Domain, into: Path) -> Outcome:
    (into / "schema.sql").write_text(";\n\n".join(statements(domain)) + ";\n", encoding="utf-8")
    order = fill_order(domain)
    graph = [
        (name, ", ".join(dict.fromkeys(link.parent for link in domain.references if link.table == name)))
        for name in order
    ]
    return Outcome(
        facts={
            "tables": len(domain.tables),
            "tools": len(domain.tools),
            "write tools": sum(tool.writes for tool in domain.tools.values()),
            "table graph": markdown.table(("table, in fill order", "refers to"), graph),
        },
        failures=_check(domain, order),
    )


def _check(domain: Domain, order: list[str]) -> dict[str, list[str]]:
    import great_expectations.expectations as gxe
    import pandas as pd

    unreachable = set(unreachable_tables(domain))
    tables = pd.DataFrame(
        {"table": name, "ordered": _follows_parents(domain, order, name), "reached": name not in unreachable}
        for name in domain.tables
    )

    def holds(column: str, description: str) -> list[str]:
        expectation = gxe.ExpectColumnValuesToBeInSet(
            column=column, value_set=[True], description=description
        )
        return failures(tables, [expectation], label="table")

    return {
        "acyclic_fill_order": holds("ordered", "These tables are not filled after their required parents"),
        "reachable_tables": holds("reached", "No tool reads or writes these tables; add one, or remove them"),
    }


def _follows_parents(domain: Domain, order: list[str], name: str) -> bool:
    """A reference that closes a cycle is set once every table is filled."""
    late = late_links(domain)
    required = {link.parent for link in domain.references if link.table == name and link not in late}
    return name in order and required <= set(order[: order.index(name)])
