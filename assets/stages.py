"""What the assets share whose work is kept once it has passed its checks."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import dagster as dg

from ebench.assets import markdown
from ebench.assets.expectations import check_result
from ebench.building.outcomes import Outcome

if TYPE_CHECKING:
    Materialized = dg.MaterializeResult[None]
else:  # beside checks, Dagster refuses the annotation if it has a type argument
    Materialized = dg.MaterializeResult


def blocking(asset: str, **checks: str) -> list[dg.AssetCheckSpec]:
    return [
        dg.AssetCheckSpec(name, asset=asset, description=description, blocking=True)
        for name, description in checks.items()
    ]


def described(outcome: Outcome[Any], metadata: Mapping[str, Any]) -> Materialized:
    """The checks ran with the work, so that none can be skipped. Here they are only reported."""
    more: dict[str, Any] = {"reused": outcome.reused}
    if outcome.bill:
        more["models"] = table(["used"], [[charge] for charge in outcome.bill])
    warn = dg.AssetCheckSeverity.WARN
    return dg.MaterializeResult(
        metadata={**metadata, **more},
        data_version=dg.DataVersion(outcome.fingerprint),
        check_results=[
            *(check_result(name, found) for name, found in outcome.failures.items()),
            *(check_result(name, found, severity=warn) for name, found in outcome.warnings.items()),
        ],
    )


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> dg.MarkdownMetadataValue:
    return dg.MetadataValue.md(markdown.table(header, rows))
