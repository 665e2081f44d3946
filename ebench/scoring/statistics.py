"""95% intervals over tasks. The task is the unit, or the pair, because the trials within one are not independent."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

_Z = 1.959963984540054

Estimated = tuple[float, float, float]
"""A mean, and the ends of its interval."""


@dataclass(frozen=True)
class Difference:
    """A mean difference in pass rate, with its 95% interval. All three are NaN if no task is shared."""

    difference: float
    low: float
    high: float
    tasks: int


def unit_of(task: str, pair: str | None) -> str:
    """The same for a task and its partner."""
    return min(task, pair or task)


def interval(
    values: Sequence[float], least: float = 0, most: float = 1, units: Sequence[str] = ()
) -> tuple[float, float]:
    """The normal interval for a mean, after adding z² / 2 imaginary tasks at each end of the scale.

    For values that are 0 or 1 this is the Agresti-Coull interval. Unlike the plain normal interval and the
    bootstrap, it does not shrink to a point when all tasks agree. Values that have the same one of the
    `units` count as one, their mean, weighted by their number: the cluster-robust variance.
    """
    if not values:
        return math.nan, math.nan
    groups = defaultdict(list)
    for unit, value in zip(units or range(len(values)), values, strict=True):
        groups[unit].append(value)
    means = [(len(group) * len(groups) / len(values), fmean(group)) for group in groups.values()]
    count, added = len(groups) + _Z**2, _Z**2 / 2
    centre = math.fsum([*(weight * mean for weight, mean in means), added * least, added * most]) / count
    squares = [(weight * (mean - centre)) ** 2 for weight, mean in means]
    variance = math.fsum([*squares, added * (least - centre) ** 2, added * (most - centre) ** 2]) / count
    margin = _Z * math.sqrt(variance / count)
    return max(float(least), centre - margin), min(float(most), centre + margin)


def paired_difference(
    a: Mapping[str, float], b: Mapping[str, float], pairs: Mapping[str, str | None] = {}
) -> Difference:
    """A minus B, task by task, on the tasks that have a pass rate in both. `pairs` gives each task's partner."""
    shared = [task for task in a if task in b]
    differences = [a[task] - b[task] for task in shared]
    units = [unit_of(task, pairs.get(task)) for task in shared]
    mean = math.fsum(differences) / len(differences) if differences else math.nan
    return Difference(mean, *interval(differences, -1, 1, units), len(differences))


def unpaired_difference(a: Estimated, b: Estimated, tasks: int) -> Difference:
    """A minus B, on different tasks. Each side's distance to the end of its own interval adds in quadrature.

    This is Newcombe's square-and-add method, here on the intervals that the two scores are shown with.
    """
    (mean_a, low_a, high_a), (mean_b, low_b, high_b) = a, b
    difference = mean_a - mean_b
    below, above = math.hypot(mean_a - low_a, high_b - mean_b), math.hypot(high_a - mean_a, mean_b - low_b)
    return Difference(difference, difference - below, difference + above, tasks)
