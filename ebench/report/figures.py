"""How the page and the terminal round a score's figures."""

import math

from ebench.scoring.capabilities import Contrast
from ebench.scoring.modes import Beside, Both
from ebench.scoring.records import Metric
from ebench.scoring.statistics import Difference

BESIDE = ("Avg@k", "Turns", "Calls", "Tokens")
BESIDE_NOTE = (
    "From tools mode to the other, for each trial, on the tasks finished in both. "
    "~ marks a guess at what a model would use to make the reference's calls."
)


def interval(metric: Metric, dash: str = "\N{EN DASH}") -> str:
    """In percent, rounded outwards, so that it never looks tighter than it is."""
    return f"{math.floor(100 * metric.ci_low)}{dash}{math.ceil(100 * metric.ci_high)}"


def gap(contrast: Contrast) -> str:
    if not contrast.gap:
        return "incomplete" if contrast.without else "too few tasks"
    return points(contrast.gap)


def points(found: Difference) -> str:
    """With its interval, rounded outwards."""
    low, high = math.floor(100 * found.low), math.ceil(100 * found.high)
    return f"{round(100 * found.difference):+} points ({low:+} to {high:+})"


def side_by_side(beside: Beside) -> list[tuple[str, str]]:
    """For each of BESIDE, the figures of tools mode and of the other, and how they differ."""

    def cell(both: Both | None, form: str) -> tuple[str, str]:
        return (" to ".join(map(form.format, both)), times(both[1] / both[0])) if both else ("-", "")

    return [
        (f"{beside.tools.avg.shown} to {beside.other.avg.shown}", points(beside.gap)),
        cell(beside.turns, "{:.1f}"),
        cell(beside.calls, "{:.1f}"),
        cell(beside.tokens, "~" * beside.guessed + "{:,.0f}"),
    ]


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    if 0 < amount < 0.0001:
        return "<$0.0001"
    return f"${amount:.4f}" if 0 < amount < 1 else f"${amount:,.2f}"


def times(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.2f}x"
