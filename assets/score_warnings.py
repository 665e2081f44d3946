"""The checks on `scores` that warn and do not block: coverage, and regression."""

from typing import Any

import dagster as dg

from ebench.assets.expectations import check_result, failures
from ebench.assets.markdown import table
from ebench.scoring.records import Score
from ebench.scoring.regressions import Regression
from ebench.store import Build

COVERAGE, REGRESSION = "coverage", "regression"
SPECS = [
    dg.AssetCheckSpec(COVERAGE, asset="scores", description="Every planned trial was evaluated."),
    dg.AssetCheckSpec(REGRESSION, asset="scores", description="A night shows no drop beyond noise."),
]
_UNCHECKED = "This run scored nothing, so nothing was checked."


def score_warnings(
    build: Build, score: Score | None, regression: Regression | None
) -> list[dg.AssetCheckResult]:
    if not (score and regression):  # Dagster fails a step that leaves a check out
        return [_warning(spec.name, True, _UNCHECKED, {}) for spec in SPECS]
    return [_coverage(score), _regression(build, score, regression)]


def _coverage(score: Score) -> dg.AssetCheckResult:
    import great_expectations.expectations as gxe
    import pandas as pd

    tasks = pd.DataFrame({"task": result.task, **vars(result.tally)} for result in score.task_results)
    whole = gxe.ExpectColumnValuesToBeBetween(
        column="not_evaluated",
        max_value=0,
        description=f"{score.not_evaluated} of {score.trials} trials were not evaluated, in these tasks",
    )
    found, facts = failures(tasks, [whole], label="task"), {"label": score.label, "coverage": score.coverage}
    return check_result(COVERAGE, found, facts, severity=dg.AssetCheckSeverity.WARN)


def _regression(build: Build, score: Score, regression: Regression) -> dg.AssetCheckResult:
    facts: dict[str, Any] = {"label": score.label}
    if drop := regression.drop:
        tasks = [(task, build.task(task).instruction) for task in drop.newly_failing]
        facts |= {
            "before": drop.before,
            "now": drop.now,
            "p_value": drop.p_value,
            "smallest_detectable_drop": drop.detectable,
            "newly_failing": dg.MetadataValue.md(table(["Task", "Instruction"], tasks) if tasks else "None."),
        }
    return _warning(REGRESSION, not (regression.regressed or regression.lacks_pin), regression.text, facts)


def _warning(name: str, passed: bool, text: str, facts: dict[str, Any]) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        check_name=name, passed=passed, severity=dg.AssetCheckSeverity.WARN, description=text, metadata=facts
    )
