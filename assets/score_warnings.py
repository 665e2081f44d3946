"""The checks on `scores` that warn and do not block: coverage, and regression."""

from collections.abc import Sequence

import dagster as dg

from ebench.assets.expectations import failures
from ebench.assets.markdown import table
from ebench.scoring.records import Score
from ebench.store import Build, Folder
from ebench.store.nights import read_night

COVERAGE, REGRESSION = "coverage", "regression"
SPECS = [
    dg.AssetCheckSpec(COVERAGE, asset="scores", description="Every planned trial was evaluated."),
    dg.AssetCheckSpec(REGRESSION, asset="scores", description="A night shows no drop beyond noise."),
]


def score_warnings(folder: Folder, build: Build, score: Score | None) -> list[dg.AssetCheckResult]:
    if score is None:  # Dagster fails a step that leaves a check out
        return [_warning(spec.name, [], "This run scored nothing, so nothing was checked.") for spec in SPECS]
    return [_coverage(score), _regression(folder, build, score)]


def _coverage(score: Score) -> dg.AssetCheckResult:
    import great_expectations.expectations as gxe
    import pandas as pd

    whole = gxe.ExpectColumnMaxToBeBetween(
        column="not_evaluated",
        max_value=0,
        description=f"Of {score.trials} trials, some were not evaluated",
    )
    found = failures(pd.DataFrame([score.as_row()], columns=["not_evaluated"]), [whole])
    return _warning(COVERAGE, found, "\n".join(map(str, found)), label=score.label, coverage=score.coverage)


def _regression(folder: Folder, build: Build, score: Score) -> dg.AssetCheckResult:
    import great_expectations.expectations as gxe
    import pandas as pd

    from ebench.scoring.regressions import regression

    label = score.label
    if not (night := read_night(folder, label)) or not night.pairs:
        return _warning(
            REGRESSION, [], "These trials are not a night's, so nothing was compared.", label=label
        )
    compared = regression(folder, night, build, score.agent)
    if not (drop := compared.drop):
        return _warning(REGRESSION, [compared.text] * compared.lacks_pin, compared.text, label=label)
    steady = gxe.ExpectColumnValuesToBeInSet(column="regressed", value_set=[False])
    tasks = [(task, build.task(task).instruction) for task in drop.newly_failing]
    return _warning(
        REGRESSION,
        failures(pd.DataFrame({"regressed": [drop.regressed]}), [steady]),
        compared.text,
        label=label,
        before=drop.before,
        now=drop.now,
        p_value=drop.p_value,
        smallest_detectable_drop=drop.detectable,
        newly_failing=dg.MetadataValue.md(table(["Task", "Instruction"], tasks) if tasks else "None."),
    )


def _warning(
    name: str, found: Sequence[object], text: str, **metadata: str | float | dg.MarkdownMetadataValue | None
) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        check_name=name,
        passed=not found,
        severity=dg.AssetCheckSeverity.WARN,
        description=text or None,
        metadata=metadata,
    )
