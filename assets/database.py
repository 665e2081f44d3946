"""The filled database."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import dagster as dg

from ebench.assets import markdown
from ebench.assets.expectations import failures
from ebench.assets.model_access import open_role_models
from ebench.assets.partitions import domains
from ebench.assets.schema import schema
from ebench.assets.stages import Materialized, blocking, materialize
from ebench.authoring.filler import Filler
from ebench.authoring.role_models import RoleModels
from ebench.building.fingerprints import read_only
from ebench.building.stages import Outcome, PendingBuild
from ebench.domain import Cell, Domain
from ebench.domain.names import quoted
from ebench.domain.values import stored
from ebench.fill import copy_rows, fill, violations
from ebench.resources.authoring import Authoring
from ebench.resources.models import Models
from ebench.resources.progress import progress
from ebench.resources.store import Store
from ebench.store.builds import DATABASE

_CHECKS = {
    "keys": "Keys are present, and no two rows share a key or a unique value.",
    "orphans": "Every reference finds its row.",
    "ranges": "Required values are present, and within their declared limits.",
    "invariants": "No row breaks one of the domain's invariants.",
}


@dg.asset(
    partitions_def=domains,
    deps=[schema],
    group_name="build",
    kinds={"sqlite"},
    check_specs=blocking("database", **_CHECKS),
)
def database(
    context: dg.AssetExecutionContext, store: Store, models: Models, authoring: Authoring
) -> Materialized:
    """The domain's tables, filled parents first, or copied from its real rows."""
    pending = PendingBuild.resume(store.folder, context.partition_key)
    pending.passed("schema")
    with progress(f"{pending.spec.name}: filling the database"):
        return materialize(
            pending,
            "database",
            partial(_fill, pending, open_role_models(context, pending, models, authoring)),
        )


def _fill(pending: PendingBuild, role_models: RoleModels, into: Path) -> Outcome:
    filler = Filler(role_models, role_models.roles.filler) if role_models.roles.filler else None
    if pending.data:
        counts = copy_rows(pending.domain, pending.data, into / DATABASE)
    else:
        counts = fill(
            pending.domain, into / DATABASE, seed=pending.spec.seed, scale=pending.spec.scale, writer=filler
        )
    rows = [(name, count, filler.written.get(name, 0) if filler else 0) for name, count in counts.items()]
    return Outcome(
        facts={
            "dagster/row_count": sum(counts.values()),
            "rows by table": markdown.table(("table", "rows", "written by a model"), rows),
        },
        failures=_check(pending.domain, into / DATABASE),
        bill=role_models.bill(),
    )


def _check(domain: Domain, path: Path) -> dict[str, list[str]]:
    """SQLite counts the offending rows, so that memory does not grow with the database."""
    import great_expectations.expectations as gxe
    import pandas as pd

    with closing(read_only(path)) as connection:
        counts = [
            (check, rule, connection.execute(f"SELECT count(*) FROM ({sql})", values).fetchone()[0])
            for check, rule, sql, values in (*_key_rules(domain), *_range_rules(domain))
        ]
    broken = violations(domain, path)
    counts += [("orphans", *item) for item in broken.orphans.items()]
    counts += [("invariants", *item) for item in broken.invariants.items()]
    frame = pd.DataFrame(
        [(check, f"{rule} ({count:,})", count) for check, rule, count in counts],
        columns=["check", "rule", "rows"],
    )
    none = gxe.ExpectColumnValuesToBeInSet(column="rows", value_set=[0], description="Rows break these rules")
    return {check: failures(frame[frame["check"] == check], [none], label="rule") for check in _CHECKS}


_Rule = tuple[str, str, str, list[Cell]]
"""A check, a rule's wording, and the query for the rows that break it with its parameters."""


def _key_rules(domain: Domain) -> Iterator[_Rule]:
    for name, table in domain.tables.items():
        rows = f"SELECT 1 FROM {quoted(name)} WHERE"
        missing = " OR ".join(f"{quoted(column)} IS NULL" for column in table.primary_key)
        yield "keys", f"{name} has a key", f"{rows} {missing}", []
        for group in (table.primary_key, *table.unique_sets):
            present = " AND ".join(f"{quoted(column)} IS NOT NULL" for column in group)
            sql = f"{rows} {present} GROUP BY {', '.join(map(quoted, group))} HAVING count(*) > 1"
            yield "keys", f"{name}.{'+'.join(group)} is unique", sql, []


def _range_rules(domain: Domain) -> Iterator[_Rule]:
    for name, table in domain.tables.items():
        for column, spec in table.columns.items():
            rows, rule = f"SELECT 1 FROM {quoted(name)} WHERE {quoted(column)}", f"{name}.{column}"
            value = partial(stored, domain.type_of(name, column))
            if not spec.nullable:
                yield "ranges", f"{rule} has a value", f"{rows} IS NULL", []
            if spec.min is not None:
                yield "ranges", f"{rule} is at least {spec.min}", f"{rows} < ?", [value(spec.min)]
            if spec.max is not None:
                yield "ranges", f"{rule} is at most {spec.max}", f"{rows} > ?", [value(spec.max)]
            if allowed := [value(each) for each in spec.values]:
                marks = ", ".join("?" * len(allowed))
                yield "ranges", f"{rule} is one of its values", f"{rows} NOT IN ({marks})", allowed
