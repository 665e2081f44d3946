"""The plans of solvers who go through the options once, take what fits, and never go back."""

import math
from collections.abc import Iterable

from ebench.tasks.kinds.plan.model import DIGITS, Choice, Group, Model

HABIT = "plans-greedily"


def greedy_plans(model: Model) -> dict[str, Choice]:
    """By the description of each order. The first is the baseline's. One that repeats a plan is left out."""
    places, gains = range(model.size), model.gains or [0] * model.size
    within: list[list[int]] = [[] for _ in places]
    for index, group in enumerate(model.groups):
        for place in group.amounts:
            within[place].append(index)

    def rivals(place: int) -> float:
        groups = (model.groups[index] for index in within[place])
        return min((len(group.amounts) for group in groups if group.low > group.base), default=math.inf)

    def room_taken(place: int) -> float:
        groups = (model.groups[index] for index in within[place])
        return sum(g.amounts[place] / (g.high - g.base) for g in groups if g.high > g.base)

    orders = {
        "the best or first options first": sorted(places, key=lambda place: -gains[place]),
        "the slots with the fewest options first": sorted(places, key=lambda p: (rivals(p), -gains[p])),
        "the smallest options first": sorted(places, key=lambda p: (round(room_taken(p), DIGITS), -gains[p])),
    }
    plans: dict[Choice, str] = {}
    for name, order in orders.items():
        plans.setdefault(_taking(model, within, order), f"planned greedily, with {name}")
    return {description: plan for plan, description in plans.items()}


def _taking(model: Model, within: list[list[int]], order: Iterable[int]) -> Choice:
    totals, taken = [group.base for group in model.groups], []

    def fits(group: Group, total: float, place: int) -> bool:
        return round(total + group.amounts[place], DIGITS) <= group.high

    for place in order:
        groups = [(model.groups[index], totals[index]) for index in within[place]]
        needed = any(total < group.low and group.amounts[place] > 0 for group, total in groups)
        if (needed or (model.gains and model.gains[place] > 0)) and all(fits(*g, place) for g in groups):
            taken.append(place)
            for index in within[place]:
                totals[index] += model.groups[index].amounts[place]
    return tuple(sorted(taken))
