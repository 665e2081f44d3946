"""Avg@k, Pass@k and Pass^k of an agent on a domain."""

from collections.abc import Sequence

import dagster as dg
from pydantic import Field

from ebench.assets.expectations import check_result, failures
from ebench.assets.markdown import table
from ebench.assets.own_errors import own_errors
from ebench.assets.partitions import domains_by_agents, pair
from ebench.assets.rollouts import launched_settings, rollouts
from ebench.assets.score_warnings import SPECS, score_warnings
from ebench.assets.stages import Materialized, blocking
from ebench.building.choosing import chosen_build
from ebench.building.code import code_version
from ebench.building.outcomes import Failure
from ebench.resources.models import Models
from ebench.resources.store import Store
from ebench.scoring.breakdowns import Breakdown, averages, breakdowns
from ebench.scoring.metrics import METRICS
from ebench.scoring.publishing import Published, publish_scores, scores_on
from ebench.scoring.records import Score
from ebench.store import Build
from ebench.store.series import DEFAULT_LABEL

_WHERE_DEFINED = ("both_passed", "calls_vs_reference", "tokens_vs_reference")


class ScoresConfig(dg.Config):
    build: str | None = Field(
        default=None,
        description="A build's name or id. Default: that of rollouts, else benchmark.yaml's, else the current one.",
    )


@dg.asset(
    partitions_def=domains_by_agents,
    deps=[rollouts],
    check_specs=[*blocking("scores", metrics_in_order="Pass^k <= Avg@k <= Pass@k."), *SPECS],
    group_name="evaluate",
    kinds={"parquet"},
    code_version=code_version(__name__),
)
@own_errors()
def scores(
    context: dg.AssetExecutionContext, config: ScoresConfig, store: Store, models: Models
) -> Materialized:
    """The stored trials, graded and scored for each label. A score is published once it passes its check."""
    folder, (domain, agent), played = store.folder, pair(context), launched_settings(context.run)
    build = chosen_build(folder, domain, config.build or (played and played.build) or models.settings().build)
    if played and played.dry_run:
        return _described(build, Published(scores_on(folder, build, agent)))
    label = (played.label or DEFAULT_LABEL) if played else None
    return _described(build, publish_scores(folder, build, agent, label, _out_of_order))


def _described(build: Build, published: Published[Failure]) -> Materialized:
    latest, figures = published.latest, {}
    if latest and latest.complete:
        figures = {name: latest.metric(name).value for name in METRICS} | {"coverage": latest.coverage}
        row = latest.as_row()
        figures |= {name: row[name] for name in _WHERE_DEFINED if row[name] is not None} | averages(latest)
    tables = [_table(published.scores), *map(_breakdown, breakdowns(published.scores))]
    return dg.MaterializeResult(
        metadata={"build": build.id, "scores": dg.MetadataValue.md("\n\n".join(tables)), **figures},
        check_results=[
            check_result("metrics_in_order", published.faults),
            *score_warnings(build, latest, published.regression),
        ],
    )


def _out_of_order(score: Score) -> list[Failure]:
    import great_expectations.expectations as gxe
    import pandas as pd

    # A row for each end of the range that missing trials leave open.
    ends = pd.DataFrame(
        {"score": f"{score.label} ({end})", **{name: getattr(score.metric(name), end) for name in METRICS}}
        for end in ("low", "high")
    )
    expectations = [
        gxe.ExpectColumnValuesToBeBetween(
            column="pass_hat_k", min_value=0, description="Pass^k is not a fraction"
        ),
        gxe.ExpectColumnValuesToBeBetween(
            column="pass_at_k", max_value=1, description="Pass@k is not a fraction"
        ),
        # A comparison with NaN fails, unless its row is ignored.
        gxe.ExpectColumnPairValuesAToBeGreaterThanB(
            column_A="avg",
            column_B="pass_hat_k",
            or_equal=True,
            ignore_row_if="neither",
            description="Pass^k is above Avg@k",
        ),
        gxe.ExpectColumnPairValuesAToBeGreaterThanB(
            column_A="pass_at_k",
            column_B="avg",
            or_equal=True,
            ignore_row_if="neither",
            description="Avg@k is above Pass@k",
        ),
    ]
    return failures(ends, expectations, label="score")


def _breakdown(breakdown: Breakdown) -> str:
    lines = breakdown.lines(lambda score: [score.label])
    return f"{breakdown.title}:\n\n{table(['Label', *map(str, breakdown.columns)], lines)}"


def _table(scores: Sequence[Score]) -> str:
    cells = [
        [
            f"{score.model} ({'scripted baseline, ' * score.baseline}{f'{score.mode} {score.perturb}'.strip()})",
            score.label,
            score.extent + (f", {score.retired} retired" if score.retired else ""),
            score.k,
            *map(score.shown, METRICS),
            f"{score.coverage:.1%}" + ("" if score.complete else " (incomplete)"),
        ]
        for score in scores
    ]
    return table(["Agent", "Label", "Tasks", "k", "Avg@k", "Pass@k", "Pass^k", "Coverage"], cells)
