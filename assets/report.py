"""The report on everything in the output folder."""

from collections.abc import Sequence
from dataclasses import fields

import dagster as dg

from ebench.assets.expectations import check_result, failures
from ebench.assets.own_errors import own_errors
from ebench.assets.scores import scores
from ebench.assets.stages import Materialized, blocking
from ebench.building.code import code_version
from ebench.building.outcomes import Failure
from ebench.report.audit import ListedScore, write_audited_report
from ebench.resources.store import Store


@dg.asset(
    deps=[scores, "levels"],
    check_specs=blocking(
        "report",
        every_trial_shown="The page lists every trial that its scores count, each with its transcript.",
    ),
    group_name="evaluate",
    kinds={"html"},
    code_version=code_version(__name__),
)
@own_errors()
def report(store: Store) -> Materialized:
    """report.html: the leaderboard, charts, the benchmark's health and every trial. It opens offline."""
    written = write_audited_report(store.folder)
    return dg.MaterializeResult(
        metadata={
            "path": dg.MetadataValue.path(written.path),
            "scores": len(written.scores),
            "trials": sum(score.listed for score in written.scores),
            "bytes": written.path.stat().st_size,
        },
        check_results=[check_result("every_trial_shown", _not_shown(written.scores))],
    )


def _not_shown(listed: Sequence[ListedScore]) -> list[Failure]:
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
        gxe.ExpectColumnValuesToBeBetween(
            column="unreadable", max_value=0, description="Transcripts are missing from the report"
        ),
    ]
    frame = pd.DataFrame(map(vars, listed), columns=[field.name for field in fields(ListedScore)])
    return failures(frame, expectations, label="score")
