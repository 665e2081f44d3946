"""The report on everything in the output folder."""

from collections.abc import Sequence
from dataclasses import fields

import dagster as dg

from ebench.assets.expectations import expect
from ebench.assets.scores import scores
from ebench.report import write_report
from ebench.report.audit import ListedScore, audit
from ebench.resources.store import Store

CHECK = "every_trial_shown"


@dg.asset(
    deps=[scores],
    check_specs=[
        dg.AssetCheckSpec(
            CHECK,
            asset="report",
            description="The page lists every trial that its scores count, each with its transcript.",
            blocking=True,
        )
    ],
    group_name="evaluate",
    kinds={"html"},
)
def report(store: Store) -> dg.MaterializeResult:  # type: ignore[type-arg]
    """report.html: the leaderboard, charts, the benchmark's health and every trial. It opens offline."""
    folder = store.folder
    folder.create()
    path = write_report(folder)
    rows = audit(folder)
    return dg.MaterializeResult(
        metadata={
            "path": dg.MetadataValue.path(path),
            "scores": len(rows),
            "trials": sum(row.listed for row in rows),
            "bytes": path.stat().st_size,
        },
        check_results=[_check(rows)],
    )


def _check(rows: Sequence[ListedScore]) -> dg.AssetCheckResult:
    import great_expectations.expectations as gxe
    import pandas as pd

    expectations = [
        # A run that is under way may have added trials since the score.
        gxe.ExpectColumnPairValuesAToBeGreaterThanB(
            column_A="listed",
            column_B="evaluated",
            or_equal=True,
            description="A score counts trials that the output folder no longer holds",
        ),
        gxe.ExpectColumnValuesToBeInSet(
            column="unreadable", value_set=[0], description="Transcripts are missing from the report"
        ),
    ]
    return expect(
        CHECK,
        pd.DataFrame(map(vars, rows), columns=[field.name for field in fields(ListedScore)]),
        expectations,
        label="score",
    )
