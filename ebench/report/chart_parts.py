"""A chart, and what the charts share in their marks and notes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isnan

from ebench.report.panels import (
    NamedScore,
)
from ebench.scoring.records import Metric
from ebench.store.series import Record

NO_SCORES = "No clean score of the benchmark yet. Run ebench run."
_RANGE = "A thick bar with no point is an incomplete score: the range that its missing trials leave open."


@dataclass(frozen=True)
class Chart:
    title: str
    note: str
    svg: str | None = None
    """None if there is nothing to draw. The note then says what would fill it."""


def estimate(metric: Metric) -> Record:
    return vars(metric) | ({"value": None} if isnan(metric.value) else {})


def range_note(rows: Iterable[NamedScore]) -> str:
    return "" if all(row.complete for row in rows) else f" {_RANGE}"


def left_out(reason: str, rows: Sequence[NamedScore]) -> str:
    return f" Left out where {reason}: {listed(row.name for row in rows)}." if rows else ""


def listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(set(names)))
