"""Avg@k, Pass@k and Pass^k: each is estimated per task, and averaged over tasks."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Tally:
    """One task's trials, by outcome."""

    passed: int
    failed: int
    not_evaluated: int = 0

    @property
    def trials(self) -> int:
        return self.passed + self.failed + self.not_evaluated


@dataclass(frozen=True)
class Bounds:
    """What a metric would be if every trial that was not evaluated had failed, and if each had passed."""

    low: float
    high: float
    complete: bool

    @property
    def value(self) -> float:
        """NaN unless every trial was evaluated."""
        return self.low if self.complete else math.nan


def avg_at_k(tallies: Sequence[Tally], k: int) -> Bounds:
    """The chance that one trial passes: c / n, for c passes in n trials."""
    return _mean(tallies, k, lambda n, c: Fraction(c, n))


def pass_at_k(tallies: Sequence[Tally], k: int) -> Bounds:
    """The chance that any of k trials passes: 1 - C(n - c, k) / C(n, k) (Chen et al., arXiv 2107.03374)."""
    return _mean(tallies, k, lambda n, c: 1 - Fraction(math.comb(n - c, k), math.comb(n, k)))


def pass_hat_k(tallies: Sequence[Tally], k: int) -> Bounds:
    """The chance that all of k trials pass: C(c, k) / C(n, k) (Yao et al., arXiv 2406.12045)."""
    return _mean(tallies, k, lambda n, c: Fraction(math.comb(c, k), math.comb(n, k)))


def paired(one: Tally, other: Tally) -> Tally:
    """A pair of tasks as one, whose trials pass where both do. Its Avg is (c / n) (c' / n').

    Trials are independent, so each trial of the one is paired with each trial of the other.
    """
    passed = one.passed * other.passed
    unfailed = (one.trials - one.failed) * (other.trials - other.failed)
    return Tally(passed, one.trials * other.trials - unfailed, unfailed - passed)


METRICS = {"avg": avg_at_k, "pass_at_k": pass_at_k, "pass_hat_k": pass_hat_k}


def _mean(tallies: Sequence[Tally], k: int, estimate: Callable[[int, int], Fraction]) -> Bounds:
    if k < 1 or not tallies or any(tally.trials < k for tally in tallies):
        return Bounds(math.nan, math.nan, complete=False)
    # Exact fractions, so that rounding cannot put metrics that are equal out of order.
    low = sum(estimate(tally.trials, tally.passed) for tally in tallies)
    high = sum(estimate(tally.trials, tally.passed + tally.not_evaluated) for tally in tallies)
    complete = not any(tally.not_evaluated for tally in tallies)
    return Bounds(float(low / len(tallies)), float(high / len(tallies)), complete)
