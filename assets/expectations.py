"""Runs Great Expectations on rows of data, and words the result for a person.

Importing Great Expectations takes seconds, so callers import it inside the function that needs it.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

import dagster as dg

from ebench.assets import markdown
from ebench.building.outcomes import ROWS_SHOWN, Failure
from ebench.domain import Row

if TYPE_CHECKING:
    import pandas as pd
    from great_expectations.expectations import Expectation

_WIDEST = 200  # characters of a cell that is shown


def check_result(
    name: str,
    found: Sequence[Failure | str],
    metadata: Mapping[str, Any] | None = None,
    *,
    severity: dg.AssetCheckSeverity = dg.AssetCheckSeverity.ERROR,
) -> dg.AssetCheckResult:
    """A result that passes if no failure was found. The command line prints its description."""
    described = {**(metadata or {}), "failures": len(found)}
    if tables := [_shown(failure) for failure in found if isinstance(failure, Failure) and failure.rows]:
        described["failing rows"] = dg.MetadataValue.md("\n\n".join(tables))
    return dg.AssetCheckResult(
        check_name=name,
        passed=not found,
        severity=severity,
        description="\n".join(map(str, found)) or None,
        metadata=described,
    )


def failures(
    frame: pd.DataFrame, expectations: Sequence[Expectation], *, label: str | None = None
) -> list[Failure]:
    """One for each expectation that the frame does not meet.

    It is told by the expectation's `description`, then by the `label` column or the number of its rows.
    """
    return [failure for failure in validate([frame], expectations, label=label) if failure]


def validate(
    frames: Iterable[pd.DataFrame], expectations: Sequence[Expectation], *, label: str | None = None
) -> list[Failure | None]:
    """Each expectation's failure, if any, on rows that come a frame at a time."""
    faults = [_Fault() for _ in expectations]
    for frame in (each.reset_index(drop=True) for each in frames):
        if not _all_met(frame, expectations):
            batch = _batch(frame)
            for expectation, fault in zip(expectations, faults, strict=True):
                fault.add(batch.validate(expectation, result_format="SUMMARY"), frame)
    return [fault.failure(each, label) for each, fault in zip(expectations, faults, strict=True)]


def _all_met(frame: pd.DataFrame, expectations: Sequence[Expectation]) -> bool:
    """An expectation costs more than most tables' rows do, and its evidence five times as much again.

    So this asks for a bare verdict, and has one expectation look at all the columns that may not be null.
    """
    import pandas as pd
    from great_expectations import ExpectationSuite
    from great_expectations.expectations import ExpectColumnValuesToNotBeNull as NotNull

    def met(rows: pd.DataFrame, suite: list[Expectation]) -> bool:
        batch = _batch(rows)
        return bool(batch.validate(ExpectationSuite("ebench", suite), result_format="BOOLEAN_ONLY").success)

    required = [each.column for each in expectations if isinstance(each, NotNull)]
    others = [each for each in expectations if not isinstance(each, NotNull)]
    cells = pd.DataFrame({"cell": frame.reindex(columns=required).to_numpy().ravel()}, dtype=object)
    return (not others or met(frame, others)) and (not required or met(cells, [NotNull(column="cell")]))


@dataclass
class _Fault:
    """What one expectation has found so far."""

    count: int = 0
    rows: list[Row] = field(default_factory=list)
    remark: str = ""
    """For a fault that is not in particular rows."""

    def add(self, outcome: Any, frame: pd.DataFrame) -> None:
        if outcome.success:
            return
        if not (result := outcome.result):  # an error inside an expectation comes back as a failure
            errors = outcome.exception_info
            errors = [errors] if "exception_message" in errors else errors.values()
            self.remark = "; ".join(f"could not be checked ({e['exception_message']})" for e in errors)
        elif "unexpected_count" not in result:
            self.remark = f"found {result.get('observed_value')}"
        else:
            self.count += result["unexpected_count"]
            places = result["partial_unexpected_index_list"][: ROWS_SHOWN - len(self.rows)]
            self.rows += json.loads(frame.loc[places].to_json(orient="records", default_handler=repr))

    def failure(self, expectation: Expectation, label: str | None) -> Failure | None:
        subject = (expectation.description or f"{expectation.expectation_type} failed").rstrip(".")
        if self.remark:
            return Failure(f"{subject}: {self.remark}")
        if not self.count:
            return None
        return Failure.in_rows(subject, self.count, self.rows, label)


def _shown(failure: Failure) -> str:
    rows = [
        ["null" if cell is None else str(cell)[:_WIDEST] for cell in row.values()] for row in failure.rows
    ]
    return f"{markdown.text(failure)}\n\n{markdown.table(list(failure.rows[0]), rows)}"


def defer_statistics() -> None:
    """Leaves `scipy.stats` to be imported at its first use. Call it before Great Expectations is imported.

    It is a third of that import, and serves only tests of distributions, which no check here makes.
    """
    vars(import_module("scipy")).setdefault("stats", _Deferred("scipy.stats"))


class _Deferred(ModuleType):
    # Not importlib's LazyLoader: its module is in sys.modules, where `inspect` soon loads it.
    def __getattr__(self, name: str) -> Any:
        return getattr(import_module(self.__name__), name)


def _batch(frame: pd.DataFrame) -> Any:
    return _batches().get_batch(batch_parameters={"dataframe": frame})


@cache
def _batches() -> Any:
    os.environ.setdefault("GX_ANALYTICS_ENABLED", "false")
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig
    from great_expectations.execution_engine import pandas_execution_engine

    # Below this size it hashes every frame twice, for a marker that nothing reads: most of a large table's time.
    pandas_execution_engine.HASH_THRESHOLD = 0
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("ebench").add_dataframe_asset("frame")
    return asset.add_batch_definition_whole_dataframe("whole")
