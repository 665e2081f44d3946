"""What a capability costs: the score on the tasks that have it, against the score on the others."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ebench.scoring.records import Metric, Score
from ebench.scoring.statistics import Difference, unpaired_difference
from ebench.scoring.summary import metric_of, pooled
from ebench.store.series import Record

MIN_TASKS = 10
"""On each side. With fewer, one task moves a side's score by more than ten points."""
GAP_COLUMNS = {
    "tasks_without": "int64",
    **dict.fromkeys(("avg_without", "gap", "gap_ci_low", "gap_ci_high"), "float64"),
}


@dataclass(frozen=True)
class Contrast:
    score: Score
    """On the tasks that have the capability."""
    tasks_without: int
    without: Metric | None
    """Avg on the other tasks. None if either side has too few."""
    gap: Difference | None
    """Avg with it minus Avg without. None too if either side is incomplete."""

    def as_row(self) -> Record:
        row = self.score.as_row() | {"tasks_without": self.tasks_without}
        if self.without:
            row["avg_without"] = self.without.value
        if self.gap:
            row |= {"gap": self.gap.difference, "gap_ci_low": self.gap.low, "gap_ci_high": self.gap.high}
        return row


def contrasts(scores: Sequence[Score]) -> list[Contrast]:
    """One for each agent, label and capability, across domains."""
    wholes = {(each.apart, each.agent, each.label): each for each in pooled(scores)}
    return [
        _contrast(each, wholes[each.apart, each.agent, each.label])
        for each in pooled(scores, by="capability")
    ]


def _contrast(score: Score, whole: Score) -> Contrast:
    others = [
        result
        for result in whole.task_results
        if result.tally.trials and score.capability not in result.capabilities
    ]
    if min(score.tasks, len(others)) < MIN_TASKS:
        return Contrast(score, len(others), None, None)
    without = metric_of("avg", [each.tally for each in others], whole.k, [each.unit for each in others])
    if not score.complete or math.isnan(without.value):
        return Contrast(score, len(others), without, None)
    a, b = ((side.value, side.ci_low, side.ci_high) for side in (score.avg, without))
    return Contrast(score, len(others), without, unpaired_difference(a, b, score.tasks + len(others)))
