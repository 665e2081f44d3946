"""How much of the way from the untouched state to a goal was covered."""

from collections.abc import Sequence

from ebench.domain import Row
from ebench.grading.criteria import Best, Goal
from ebench.grading.judging import Query, number_of

TOTAL, AT_LEAST, AT_MOST = "total", "at least", "at most"
"""The columns by which a constraint's row may say how far off it is."""


def shares_of(goal: Goal, query: Query, untouched: Query) -> list[float]:
    """One for each constraint that idling breaks, and for the best value. None at all if a limit was overstepped."""
    shares = []
    try:
        for sql in goal.constraints.values():
            rows, at_first = query(sql), untouched(sql)
            if rows and (not at_first or _sides(rows) - _sides(at_first)):
                return []
            if at_first:
                shares.append(1 - _distance(rows) / _distance(at_first))
        if goal.best and goal.best.value is not None:
            shares += _best(goal.best, goal.best.value, query, untouched, len(shares) + 1)
    except ValueError:
        return []
    return shares


def _gap(row: Row) -> float | None:
    """By how much its total is over its bounds, or below 0, short of them."""
    total, low, high = (row.get(name) for name in (TOTAL, AT_LEAST, AT_MOST))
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


def _best(best: Best, value: float, query: Query, untouched: Query, parts: int) -> list[float]:
    """Where every write makes it worse, as with a cost, going as far again past the best costs all the `parts`."""
    reached, at_first = number_of(query(best.sql)), number_of(untouched(best.sql))
    if reached is None:
        return [0.0]
    good = reached >= value if best.highest else reached <= value
    if at_first is None or at_first == value:
        return [float(good and at_first is None)]
    way = (reached - at_first) / (value - at_first)
    return [way if way <= 1 else 1.0 if good else 1 - (way - 1) * parts]
