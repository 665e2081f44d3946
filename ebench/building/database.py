"""The second stage: the domain's tables, filled or copied."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ebench.authoring.filler import Filler
from ebench.authoring.role_models import RoleModels
from ebench.building.outcomes import ROWS_SHOWN, Failure, Findings, Outcome, Progress
from ebench.building.stages import PendingBuild
from ebench.domain import Domain
from ebench.domain.names import quoted
from ebench.domain.sql import open_read_only
from ebench.fill import copy_rows, fill
from ebench.fill.invariants import broken_invariants
from ebench.store.builds import DATABASE

ADVISORY = ("sizes", "time_order", "agreement")
"""The checks that hold the rows to their fills. They only warn, because a repair may overrule a fill."""


@dataclass(frozen=True)
class DatabaseSummary:
    rows: dict[str, int]
    """By table."""
    written_by_model: dict[str, int]


def build_database(
    pending: PendingBuild,
    role_models: RoleModels,
    progress: Progress,
    expect: Callable[[PendingBuild, sqlite3.Connection], Findings],
) -> Outcome[DatabaseSummary]:
    """`expect` checks the columns. The rules that the domain gives in SQL are checked here."""
    pending.passed("schema")
    domain, spec = pending.domain, pending.spec

    def work(into: Path) -> Outcome[DatabaseSummary]:
        path = into / DATABASE
        filler = Filler(role_models, role_models.roles.filler) if role_models.roles.filler else None
        with progress(f"{spec.name}: filling the database", None):
            if pending.data:
                counts = copy_rows(domain, pending.data, path)
            else:
                counts = fill(domain, path, seed=spec.seed, scale=spec.scale, writer=filler)
        with (
            progress(f"{spec.name}: checking the database", None),
            closing(open_read_only(path)) as connection,
        ):
            found = dict(expect(pending, connection))
            found["ranges"] = [*found["ranges"], *_broken_checks(domain, connection)]
            found["invariants"] = [
                Failure.in_rows(f"{broken.name} is broken", broken.count, broken.first)
                for broken in broken_invariants(domain, connection, ROWS_SHOWN)
            ]
        return Outcome(
            summary=DatabaseSummary(counts, filler.written if filler else {}),
            failures={check: each for check, each in found.items() if check not in ADVISORY},
            warnings={check: found[check] for check in ADVISORY},
            bill=role_models.bill(),
        )

    return pending.make("database", DatabaseSummary, work)


def _broken_checks(domain: Domain, connection: sqlite3.Connection) -> Iterator[Failure]:
    for name, table in domain.tables.items():
        for check in table.checks:
            rows = f"FROM {quoted(name)} WHERE NOT ({check}\n)"
            if count := connection.execute(f"SELECT count(*) {rows}").fetchone()[0]:
                cursor = connection.execute(f"SELECT * {rows} LIMIT {ROWS_SHOWN}")
                first = [dict(zip(table.columns, row, strict=True)) for row in cursor]
                yield Failure.in_rows(f"{name} breaks its check {check}", count, first)
