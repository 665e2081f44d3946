"""Whether an agent passes the same tasks less often than before, by more than its trials' own noise."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ebench.scoring.metrics import Tally

POWER = 0.8
_SIMULATED = 200
_HALVINGS = 8

Pair = tuple[Tally, Tally]
"""One task before and now. Neither holds a trial that was not evaluated."""


@dataclass(frozen=True)
class Drop:
    """Avg@k before and now, on the tasks that have evaluated trials on both sides."""

    tasks: int
    before: float
    now: float
    p_value: float
    alpha: float
    detectable: float | None
    """The smallest drop that is flagged four times in five. None if even failing everything would not be."""
    newly_failing: tuple[str, ...]
    """Tasks that passed most of their trials before, and fail most now."""

    @property
    def regressed(self) -> bool:
        return self.p_value <= self.alpha and self.now < self.before


def measure_drop(before: Mapping[str, Tally], now: Mapping[str, Tally], alpha: float) -> Drop | None:
    """None if the two share no evaluated task."""
    sides = {task: (_evaluated(before[task]), _evaluated(now[task])) for task in now if task in before}
    shared = {task: (old, new) for task, (old, new) in sides.items() if old.trials and new.trials}
    if not (pairs := list(shared.values())):
        return None
    return Drop(
        tasks=len(pairs),
        before=_avg([old for old, _ in pairs]),
        now=_avg([new for _, new in pairs]),
        p_value=p_value(pairs),
        alpha=alpha,
        detectable=_detectable(pairs, alpha),
        newly_failing=tuple(
            task for task, (old, new) in shared.items() if old.passed > old.failed and new.failed > new.passed
        ),
    )


def p_value(pairs: Sequence[Pair]) -> float:
    """The chance of so few passes now, if nothing had changed: Fisher's exact test, stratified by task.

    Given a task's passes on both sides together, those that fall on one side are hypergeometric. The
    test needs no large sample and no variance, so it holds for five tasks and for an agent that never varies.
    """
    chances = np.ones(1)
    for old, new in pairs:
        chances = np.convolve(chances, _hypergeometric(old.trials, new.trials, old.passed + new.passed))
    return min(1.0, float(chances[: sum(new.passed for _, new in pairs) + 1].sum()))


@cache
def _hypergeometric(old: int, new: int, passed: int) -> list[float]:
    ways = [math.comb(new, n) * math.comb(old, passed - n) for n in range(min(new, passed) + 1)]
    return [count / sum(ways) for count in ways]


def _detectable(pairs: Sequence[Pair], alpha: float) -> float | None:
    """By seeded simulation of an agent that loses the same share of its passes on every task."""
    rates = np.array([old.passed / old.trials for old, _ in pairs])
    trials = [new.trials for _, new in pairs]

    def caught(share: float) -> bool:
        nights = np.random.default_rng(0).binomial(trials, rates * (1 - share), (_SIMULATED, len(pairs)))
        flagged = sum(
            p_value([(old, Tally(n, new.trials - n)) for (old, new), n in zip(pairs, night, strict=True)])
            <= alpha
            for night in nights.tolist()
        )
        return flagged >= POWER * _SIMULATED

    if not caught(1):
        return None
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (low, middle) if caught(middle) else (middle, high)
    return high * float(rates.mean())


def _evaluated(tally: Tally) -> Tally:
    return Tally(tally.passed, tally.failed)


def _avg(tallies: Sequence[Tally]) -> float:
    return math.fsum(tally.passed / tally.trials for tally in tallies) / len(tallies)
