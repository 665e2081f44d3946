"""Avg@k, Pass@k and Pass^k of an agent on a domain."""

from collections.abc import Mapping, Sequence
from typing import Any

import dagster as dg

from ebench.assets.expectations import check_result, failures
from ebench.assets.markdown import table
from ebench.assets.partitions import domains_by_agents, pair
from ebench.assets.rollouts import rollouts
from ebench.assets.score_warnings import SPECS, score_warnings
from ebench.assets.spending import is_dry_run
from ebench.errors import InputError
from ebench.resources.models import Models
from ebench.resources.store import Store
from ebench.scoring.metrics import METRICS
from ebench.scoring.records import Score
from ebench.scoring.scores import all_scores, score_agent
from ebench.scoring.verdicts import as_frame
from ebench.store.pins import chosen_build
from ebench.store.plans import withdraw_score
from ebench.store.series import DEFAULT_LABEL

CHECK = "metrics_in_order"


class ScoresConfig(dg.Config):
    build: str | None = None
    """A pinned build's name or id. Default: that of rollouts, else benchmark.yaml's, else the current one."""


@dg.asset(
    partitions_def=domains_by_agents,
    deps=[rollouts],
    check_specs=[
        dg.AssetCheckSpec(CHECK, asset="scores", description="Pass^k <= Avg@k <= Pass@k.", blocking=True),
        *SPECS,
    ],
    group_name="evaluate",
    kinds={"parquet"},
)
def scores(
    context: dg.AssetExecutionContext, config: ScoresConfig, store: Store, models: Models
) -> dg.MaterializeResult:  # type: ignore[type-arg]
    """The stored trials, graded and scored for each label. A score is published once it passes its check."""
    domain, slug = pair(context)
    launched: Mapping[str, Any] = context.run.run_config
    played = launched.get("ops", {}).get("rollouts", {}).get("config", {})
    build = chosen_build(store.folder, domain, config.build or played.get("build") or models.settings().build)
    found = []
    for scoring in [] if is_dry_run(context) else score_agent(store.folder, build, slug):
        if faults := _faults(scoring.score):
            withdraw_score(scoring.series, build)
            found += faults
        else:
            scoring.publish()
    rows = [row for row in all_scores(store.folder, slug) if row.build == build.id]
    if not rows and not found and not is_dry_run(context):
        raise InputError(
            f"{slug} has no trials on the build {build.id} of {domain}.\nMaterialize rollouts first."
        )
    rows.sort(key=lambda row: row.scored_at)
    # The numbers and the warnings are about the label that this run played, else the last to be scored.
    label = played.get(
        "label", DEFAULT_LABEL if rollouts.key in (context.run.asset_selection or [rollouts.key]) else None
    )
    own = [] if is_dry_run(context) else [row for row in rows if label in (None, row.label)][-1:]
    latest = {name: row.as_row()[name] for row in own if row.complete for name in (*METRICS, "coverage")}
    return dg.MaterializeResult(
        metadata={"build": build.id, "scores": dg.MetadataValue.md(_table(rows)), **latest},
        check_results=[
            check_result(CHECK, found),
            *score_warnings(store.folder, build, own[0] if own else None),
        ],
    )


def _faults(score: Score) -> list[str]:
    import great_expectations.expectations as gxe
    from great_expectations.expectations.expectation import Expectation

    expectations: list[Expectation] = []
    for end in ("low", "high"):
        least, middle, most = f"pass_hat_k_{end}", f"avg_{end}", f"pass_at_k_{end}"
        expectations += [
            gxe.ExpectColumnMinToBeBetween(column=least, min_value=0, description="Pass^k is not a fraction"),
            gxe.ExpectColumnMaxToBeBetween(column=most, max_value=1, description="Pass@k is not a fraction"),
        ]
        expectations += [
            gxe.ExpectColumnPairValuesAToBeGreaterThanB(
                column_A=a, column_B=b, or_equal=True, description=text
            )
            for a, b, text in [
                (middle, least, "Pass^k is above Avg@k"),
                (most, middle, "Avg@k is above Pass@k"),
            ]
        ]
    # Great Expectations hashes every column of the frame for each expectation.
    ends = {f"{metric}_{end}": "float64" for metric in METRICS for end in ("low", "high")}
    frame = as_frame([score.as_row()], {"label": "string", **ends})
    return list(dict.fromkeys(map(str, failures(frame, expectations, label="label"))))


def _table(rows: Sequence[Score]) -> str:
    cells = [
        [
            f"{row.model} ({'scripted baseline, ' if row.baseline else ''}{' '.join([row.mode, row.perturb]).strip()})",
            row.label,
            f"{row.tasks} of {row.build_tasks}" + (f", {row.retired} retired" if row.retired else ""),
            row.k,
            *(row.shown(metric) for metric in METRICS),
            f"{row.coverage:.1%}" + ("" if row.complete else " (incomplete)"),
        ]
        for row in rows
    ]
    return table(["Agent", "Label", "Tasks", "k", "Avg@k", "Pass@k", "Pass^k", "Coverage"], cells)
