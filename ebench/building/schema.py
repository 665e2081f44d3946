"""The first stage: a domain's DDL, and the order in which its tables are filled."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ebench.building.outcomes import Failure, Outcome
from ebench.building.stages import PendingBuild
from ebench.domain import Domain
from ebench.domain.schema import statements
from ebench.environment import unreachable_tables
from ebench.fill import fill_order
from ebench.fill.order import late_links


@dataclass(frozen=True)
class SchemaSummary:
    parents: dict[str, list[str]]
    """For each table, in fill order, the tables that it refers to."""
    tools: int
    write_tools: int


def build_schema(pending: PendingBuild) -> Outcome[SchemaSummary]:
    return pending.make("schema", SchemaSummary, partial(_write, pending.domain))


def _write(domain: Domain, into: Path) -> Outcome[SchemaSummary]:
    (into / "schema.sql").write_text(";\n\n".join(statements(domain)) + ";\n", encoding="utf-8")
    order = fill_order(domain)
    parents = {
        name: list(dict.fromkeys(link.parent for link in domain.references if link.table == name))
        for name in order
    }
    fault = "No tool reads or writes these tables; add one, or remove them"
    reach = {"reachable_tables": Failure.naming(fault, unreachable_tables(domain))}
    # A product's real tools need not cover its tables.
    demanded, advised = ({}, reach) if domain.has_faces else (reach, {})
    return Outcome(
        summary=SchemaSummary(parents, len(domain.tools), sum(tool.writes for tool in domain.tools.values())),
        failures={
            "acyclic_fill_order": Failure.naming(
                "These tables are not filled after their required parents", _out_of_order(domain, order)
            ),
            **demanded,
        },
        warnings=advised,
    )


def _out_of_order(domain: Domain, order: list[str]) -> list[str]:
    """A reference that closes a cycle is set once every table is filled."""
    late = late_links(domain)

    def follows_parents(name: str) -> bool:
        required = {link.parent for link in domain.references if link.table == name and link not in late}
        return name in order and required <= set(order[: order.index(name)])

    return [name for name in domain.tables if not follows_parents(name)]
