"""How much of the way from the untouched state to a goal was covered."""

import math
from collections.abc import Sequence

from ebench.domain import Row
from ebench.grading.criteria import Goal
from ebench.grading.judging import Query, number_of

_COLUMNS = ("total", "at least", "at most")
"""The columns by which a constraint's row may say how far off it is."""


def shares_of(goal: Goal, query: Query, untouched: Query) -> list[float]:
    """Two for each constraint that idling breaks, and one for the best value. None if a limit was overstepped."""
    shares = []
    try:
        for sql in goal.constraints.values():
            rows, at_first = query(sql), untouched(sql)
            if rows and (not at_first or _sides(rows) - _sides(at_first)):
                return []
            if at_first:
                shares.append(1 - _distance(rows) / _distance(at_first))
        # Stopping just short of every bound takes no search, so half hangs on meeting them all.
        shares += [float(all(share == 1 for share in shares))] * len(shares)
        if (best := goal.best) and best.value is not None:
            reached, start = (number_of(state(best.sql)) for state in (query, untouched))
            if shares or not _best(best.highest, best.value, start, start or 0, ()):  # or idling reaches it
                shares.append(_best(best.highest, best.value, reached, start or 0, shares))
    except ValueError:
        return []
    return shares


def _gap(row: Row) -> float | None:
    """By how much its total is over its bounds, or below 0, short of them."""
    total, low, high = map(row.get, _COLUMNS)
    if isinstance(total, int | float):
        if isinstance(low, int | float) and total < low:
            return total - low
        if isinstance(high, int | float) and total > high:
            return total - high
    return None


def _sides(rows: Sequence[Row]) -> set[bool]:
    return {gap > 0 for row in rows if (gap := _gap(row))}


def _distance(rows: Sequence[Row]) -> float:
    return sum(abs(_gap(row) or 1) for row in rows)


def _best(highest: bool, best: float, reached: float | None, start: float, shares: Sequence[float]) -> float:
    """It earns only once the constraints are met. A cost that runs as far again past the best takes all away."""
    if reached is None:
        return 0.0
    feasible = all(share == 1 for share in shares)
    if math.isclose(reached, best) or (reached > best) == highest:
        return float(feasible)
    off = (reached - best) / (best - start) if best != start else math.inf
    return feasible * (1 + off) if off < 0 else feasible - off * (len(shares) + 1)
