"""95% intervals over tasks. The task is the unit, because the trials of one task are not independent."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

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
