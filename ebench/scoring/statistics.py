"""95% intervals over tasks. The task is the unit, because the trials of one task are not independent."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

_Z = 1.959963984540054


@dataclass(frozen=True)
class Difference:
    """A mean difference in pass rate, with its 95% interval. All three are NaN if no task is shared."""

    difference: float
    low: float
    high: float
    tasks: int


def interval(values: Sequence[float], least: float = 0, most: float = 1) -> tuple[float, float]:
    """The normal interval for a mean, after adding z² / 2 imaginary tasks at each end of the scale.

    For values that are 0 or 1 this is the Agresti-Coull interval. Unlike the plain normal interval and the
    bootstrap, it does not shrink to a point when all tasks agree.
    """
    if not values:
        return math.nan, math.nan
    weighted = [*((1.0, value) for value in values), (_Z**2 / 2, least), (_Z**2 / 2, most)]
    count = len(values) + _Z**2
    centre = math.fsum(weight * value for weight, value in weighted) / count
    variance = math.fsum(weight * (value - centre) ** 2 for weight, value in weighted) / count
    margin = _Z * math.sqrt(variance / count)
    return max(float(least), centre - margin), min(float(most), centre + margin)


def paired_difference(a: Mapping[str, float], b: Mapping[str, float]) -> Difference:
    """A minus B, task by task, on the tasks that have a pass rate in both."""
    differences = [rate - b[task] for task, rate in a.items() if task in b]
    mean = math.fsum(differences) / len(differences) if differences else math.nan
    return Difference(mean, *interval(differences, -1, 1), len(differences))


def unpaired_difference(a: Sequence[float], b: Sequence[float]) -> Difference:
    """A minus B, on different tasks. Each side's distance to the end of its own interval adds in quadrature.

    This is Newcombe's square-and-add method, here on the intervals that the two scores are shown with.
    """
    mean_a, mean_b = fmean(a), fmean(b)
    (low_a, high_a), (low_b, high_b) = interval(a), interval(b)
    difference = mean_a - mean_b
    below, above = math.hypot(mean_a - low_a, high_b - mean_b), math.hypot(high_a - mean_a, mean_b - low_b)
    return Difference(difference, difference - below, difference + above, len(a) + len(b))
