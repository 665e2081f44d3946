"""A drawn plan as numbers: for each group of options, what each one adds, and the bounds on their sum."""

import json
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from ebench.domain import Cell, Row
from ebench.domain.plans import PLANTED, Bound, Clause, Constraint

DIGITS = 6  # to which a sum is rounded, so that 0.1 and 0.2 come to 0.3
Choice = tuple[int, ...]
"""The places of the chosen options."""


class Misfit(Exception):
    """The options do not hold what a clause says that they do."""


@dataclass(frozen=True)
class Group:
    amounts: dict[int, float]
    """By the place of each of its options."""
    base: float = 0
    low: float = -math.inf
    high: float = math.inf

    def total(self, chosen: Collection[int]) -> float:
        return round(self.base + sum(each for place, each in self.amounts.items() if place in chosen), DIGITS)


@dataclass(frozen=True)
class Model:
    size: int
    groups: tuple[Group, ...]
    gains: tuple[float, ...] | None
    """If the best plan is asked for, what each option adds to a sum that must be as high as it can."""


def settled(
    constraint: Constraint, options: Sequence[Row], planted: Choice, level: int, values: Row
) -> Constraint:
    """The constraint with a number in place of each bound that is a state, or follows from the planted solution."""
    bounds = {key: values.get(str(bound), bound) for key, bound in constraint.bounds.items()}
    if PLANTED in bounds.values():
        unbounded = constraint.model_copy(update=dict.fromkeys(bounds))
        totals = [group.total({*planted}) for group in groups_of(unbounded, options)] or [0]
        slack, least = constraint.slack // level, math.floor(min(totals))
        loosened = {"at_least": max(least - slack, min(least, 0)), "at_most": math.ceil(max(totals)) + slack}
        bounds |= {key: loosened[key] for key, bound in bounds.items() if bound == PLANTED}
    return constraint.model_copy(update=bounds)


def limits(constraint: Constraint) -> tuple[Bound | None, Bound | None]:
    exactly = constraint.exactly
    return (constraint.at_least, constraint.at_most) if exactly is None else (exactly, exactly)


def groups_of(constraint: Constraint, options: Sequence[Row]) -> Iterator[Group]:
    across = constraint.across
    members: dict[tuple[Cell, ...], dict[int, float]] = {}
    for place, (option, amount) in enumerate(zip(options, amounts(constraint, options), strict=True)):
        for item in items(across, option[across]) if across else [None]:
            group = members.setdefault((*(option[column] for column in constraint.per), item), {})
            group[place] = group.get(place, 0) + amount
    low, high = limits(constraint)
    for group in members.values():
        rows = [options[place] for place in group]
        yield Group(
            group,
            _shared(rows, constraint.base, 0),
            _shared(rows, low, -math.inf),
            _shared(rows, high, math.inf),
        )


def amounts(clause: Clause, options: Sequence[Row]) -> list[float]:
    return [_number(option, clause.sum) if clause.sum else 1 for option in options]


def items(column: str, cell: Cell) -> list[Cell]:
    try:
        found = json.loads(str(cell or "[]"))
    except ValueError:
        found = None
    if not isinstance(found, list) or any(isinstance(item, list | dict) for item in found):
        raise Misfit(f"{column} must be a JSON array of names or numbers, and is {cell!r}")
    return found


def _shared(rows: Sequence[Row], given: Bound | None, default: float) -> float:
    if not isinstance(given, str):
        return default if given is None else given
    first, *others = {_number(row, given) for row in rows}
    if others:
        raise Misfit(f"{given} must be the same throughout a group, and is both {first} and {others[0]}")
    return first


def _number(option: Row, column: str) -> float:
    if not isinstance(cell := option.get(column), int | float):
        raise Misfit(f"{column} must be a number, and is {cell!r}")
    return cell
