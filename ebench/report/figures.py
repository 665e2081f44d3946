"""How the page and the terminal round a score's figures."""

import math

from ebench.scoring.capabilities import Contrast
from ebench.scoring.records import Metric


def interval(metric: Metric, dash: str = "\N{EN DASH}") -> str:
    """In percent, rounded outwards, so that it never looks tighter than it is."""
    return f"{math.floor(100 * metric.ci_low)}{dash}{math.ceil(100 * metric.ci_high)}"


def gap(contrast: Contrast) -> str:
    """In points, with its interval rounded outwards, or else why there is none."""
    if not (found := contrast.gap):
        return "incomplete" if contrast.without else "too few tasks"
    low, high = math.floor(100 * found.low), math.ceil(100 * found.high)
    return f"{round(100 * found.difference):+} points ({low:+} to {high:+})"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    if 0 < amount < 0.0001:
        return "<$0.0001"
    return f"${amount:.4f}" if 0 < amount < 1 else f"${amount:,.2f}"


def times(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.2f}x"
