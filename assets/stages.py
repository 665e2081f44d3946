"""What the four assets of a build share: work that is kept once it has passed its checks."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import dagster as dg

from ebench.assets import markdown
from ebench.assets.expectations import check_result
from ebench.building.fingerprints import Stage
from ebench.building.stages import Outcome, PendingBuild

if TYPE_CHECKING:
    Materialized = dg.MaterializeResult[None]
else:  # beside checks, Dagster refuses the annotation if it has a type argument
    Materialized = dg.MaterializeResult


def blocking(asset: str, **checks: str) -> list[dg.AssetCheckSpec]:
    return [
        dg.AssetCheckSpec(name, asset=asset, description=description, blocking=True)
        for name, description in checks.items()
    ]


def materialize(pending: PendingBuild, stage: Stage, work: Callable[[Path], Outcome]) -> Materialized:
    """Makes and checks a stage, unless the store has it. The checks run here so that none can be skipped."""
    kept = pending.outcome(stage)
    return described(kept or pending.make(stage, work), pending.fingerprints[stage], reused=kept is not None)


def described(outcome: Outcome, version: str, **more: Any) -> Materialized:
    facts: dict[str, Any] = {
        name: dg.MetadataValue.md(fact) if isinstance(fact, str) else fact
        for name, fact in outcome.facts.items()
    }
    if outcome.bill:
        facts["models"] = dg.MetadataValue.md(markdown.table(["used"], [[charge] for charge in outcome.bill]))
    return dg.MaterializeResult(
        metadata={**facts, **more},
        data_version=dg.DataVersion(version),
        check_results=[check_result(name, found) for name, found in outcome.failures.items()],
    )
