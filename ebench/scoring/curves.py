"""The level at which an agent passes half its trials, and which levels to try next.

The chance of a pass at level L is a generalised logistic curve, ceiling * expit(shift + slope * (half - L)) ** power.
Its parameters get a posterior on a grid, since a maximum-likelihood fit has no answer while every pass lies below
every miss, as it does early on. `python -m benchmarks levels` measures the result on simulated agents.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ebench.tasks.levels import TOP_LEVEL, decisions_at

MAX_TRIALS = 60
MAX_TARGET_TRIALS = 120
PRECISION = 0.5  # levels on either side, at which a search stops
TARGET_PRECISION = 0.1

_STEP = 0.1
_HALVES = np.arange(-3, TOP_LEVEL + 4 + _STEP / 2, _STEP)
# Each level doubles the decisions. An agent that slips equally often at each then has this slope, and a power
# without bound. One whose rate of slips varies widely from task to task has the plain logistic curve.
_SLOPE, _STEADY, _PLAIN = math.log(2), 100, 1
_STEADY_PRIOR = 0.7  # more would narrow the interval, and make it miss a flatter curve's level more often
# Independent slips are binomial, so the share of misses with a single wrong decision tells of the pass rate too.
# That share may be only a part of the binomial's, as one slip can spoil several decisions. Or it may be the same at
# every level, as with a question's one answer. Each of these has its prior, and the trials weigh them.
_LONE_PARTS = {1: 0.6, 0.7: 0.075, 0.4: 0.075, 0.1: 0.125}
_LONE_SHARES = {0.5: 0.025, 0.8: 0.035, 0.98: 0.065}
_LEAST_RATE = 0.1  # harder levels cost the most, and are not tried

Outcome = tuple[int, float]
"""A level, and the share of trials that passed, for one independent draw: a task, or a pair of tasks."""
Slips = tuple[int, int]
"""A level, and how many decisions went wrong in a miss there."""
Grid = NDArray[np.float64]
"""A value for each shape of curve and each half-way level, flattened."""


@dataclass(frozen=True)
class Estimate:
    """A half-way level and its 95% interval. A number outside `bottom` to `top` is None."""

    level: float | None
    low: float | None
    high: float | None
    beyond: Literal["above", "below"] | None
    bottom: int
    top: int

    @property
    def shown(self) -> str:
        return self._named(self.level, self.beyond)

    @property
    def interval(self) -> str:
        """Rounded outwards. Empty if all of it lies beyond the levels."""
        low = None if self.low is None else math.floor(round(10 * self.low, 6)) / 10
        high = None if self.high is None else math.ceil(round(10 * self.high, 6)) / 10
        if self.beyond:
            return f"at least {low}" if low else f"at most {high}" if high else ""
        return f"{self._named(low, 'below')} to {self._named(high, 'above')}"

    def __str__(self) -> str:
        return f"{self.shown} ({self.interval})" if self.interval else self.shown

    def _named(self, level: float | None, side: str | None) -> str:
        if level is not None:
            return f"{level:.1f}"
        return f"above {self.top}" if side == "above" else f"below {self.bottom}"


class Curve:
    """One agent's pass rate against the levels `bottom` to `top` of one kind."""

    def __init__(
        self, outcomes: Sequence[Outcome], top: int = TOP_LEVEL, bottom: int = 1, slips: Sequence[Slips] = ()
    ) -> None:
        self._outcomes, self._top, self._bottom = outcomes, top, bottom
        log = _shapes()[0].repeat(len(_HALVES))
        for level in sorted({level for level, _ in outcomes}):
            shares = [share for each, share in outcomes if each == level]
            passed, (log_pass, log_miss) = math.fsum(shares), _logs(level)
            log += passed * log_pass + (len(shares) - passed) * log_miss
        log += _evidence(slips)
        weights = np.exp(log - log.max())
        self._posterior: Grid = weights / weights.sum()

    def rate(self, level: float) -> float:
        """The chance that a trial of a fresh task of this level passes."""
        return self._mean(_chances(level))

    def estimate(self, *doubts: "Curve") -> Estimate | None:
        """The posterior's median and central 95%, widened to hold those of the `doubts`. None if it says nothing."""
        if not self._outcomes:
            return None
        levels, shares = zip(*self._outcomes, strict=True)
        bottom, top = min(self._bottom, *levels), max(self._top, *levels)
        lows, (middle, *_), highs = zip(*(curve._quantiles() for curve in (self, *doubts)), strict=True)
        low, high = min(lows), max(highs)
        # The fit may only speak of levels that trials lie around, and of outcomes that were seen.
        untried = not min(levels) <= min(max(middle, bottom), top) <= max(levels)
        unseen = (middle >= bottom and max(shares) <= 0.5) or (middle <= top and min(shares) >= 0.5)
        if untried or unseen or (low < bottom and high > top):
            return None
        # An agent lies beyond an end only if its trials there agree.
        end = min(max(middle, bottom), top)
        if (middle - end) * sum(share - 0.5 for level, share in self._outcomes if level == end) < 0:
            middle = end
        level, least, most = (round(float(x), 2) if bottom <= x <= top else None for x in (middle, low, high))
        beyond: Literal["above", "below"] = "above" if middle > top else "below"
        return Estimate(level, least, most, beyond if level is None else None, bottom, top)

    def next_levels(self, count: int, target: float | None = None) -> list[int]:
        """At most `count` draws to make next, and none once the search is over.

        With a `target` it then goes on, until it knows the pass rate of the set that `mix_for` would give.
        """
        done = len(self._outcomes)
        if done < MAX_TRIALS and not self._is_settled():
            wanted, left = np.tile(_HALVES, len(_shapes()[0])), MAX_TRIALS - done
        elif target is not None and done < MAX_TARGET_TRIALS and not self._knows_mix(target):
            wanted, left = self._mixed(target), MAX_TARGET_TRIALS - done
        else:
            return []
        # Two levels at a time, and one draw of each until the first miss, since high levels cost most.
        reach = max((level + 2 for level, share in self._outcomes if share >= 0.5), default=0)
        reach = min(max(reach, self._bottom), self._top)
        if all(share == 1 and level < self._top for level, share in self._outcomes):
            return [reach]
        levels = [level for level in range(self._bottom + 1, reach + 1) if self.rate(level) >= _LEAST_RATE]
        return [self._most_telling([self._bottom, *levels], wanted)] * min(count, done, left)

    def mix_for(self, rate: float) -> dict[int, float]:
        """The shares of two neighbouring levels that together pass at this rate, or else the nearest level."""
        rates = {level: self.rate(level) for level in range(self._bottom, self._top + 1)}
        easier = max((level for level, each in rates.items() if each > rate), default=0)
        if easier in (0, self._top):
            return {max(easier, self._bottom): 1.0}
        share = (rate - rates[easier + 1]) / (rates[easier] - rates[easier + 1])
        return {easier: share, easier + 1: 1 - share}

    def _is_settled(self) -> bool:
        # Stricter at the ends, where a few lucky trials would otherwise end the search.
        (low, _, high), (least, _, most) = self._quantiles(), self._quantiles(0.005)
        settled = high - low <= 2 * PRECISION or least > self._top or most < self._bottom
        return settled and self.estimate() is not None

    def _knows_mix(self, target: float) -> bool:
        """Also if the target is out of reach, which no more trials would change."""
        chances = self._mixed(target)
        rate = self._mean(chances)
        margin = 1.96 * math.sqrt(self._mean((chances - rate) ** 2))
        return margin <= max(TARGET_PRECISION, abs(rate - target))

    def _mixed(self, target: float) -> Grid:
        mixed: Grid = np.sum([share * _chances(level) for level, share in self.mix_for(target).items()], 0)
        return mixed

    def _most_telling(self, levels: Sequence[int], wanted: Grid) -> int:
        """The level at which one more trial is expected to take most from the variance of what is wanted."""
        deviations = self._posterior * (wanted - self._mean(wanted))

        def gain(level: int) -> float:
            rate = self.rate(level)
            return float((deviations * _chances(level)).sum()) ** 2 / (rate * (1 - rate))

        return max(levels, key=gain)

    def _mean(self, values: Grid) -> float:
        return float((self._posterior * values).sum())

    def _quantiles(self, tail: float = 0.025) -> list[float]:
        below = self._posterior.reshape(-1, len(_HALVES)).sum(axis=0).cumsum()
        return [*map(float, np.interp([tail, 0.5, 1 - tail], below, _HALVES + _STEP / 2))]


def _evidence(slips: Sequence[Slips]) -> Grid | float:
    """The log of the chance that just these misses were lone slips."""
    if not slips:
        return 0.0
    log = np.log([*_LONE_PARTS.values(), *_LONE_SHARES.values()])[:, np.newaxis]
    for (level, several), misses in sorted(Counter((level, count > 1) for level, count in slips).items()):
        log = log + misses * _lone_logs(level)[several]
    evidence: Grid = np.log(np.exp(log - log.max()).sum(axis=0) + np.finfo(float).tiny)
    return evidence


@cache
def _shapes() -> NDArray[np.float64]:
    """Four rows: each shape's log prior, slope, power and ceiling."""
    slopes = np.arange(-7, 5) / 2  # in doublings
    weights = 1 / (1 + (slopes - 0.25) ** 2 / 4) ** 2.5  # Student's t, whose tails leave room for any slope
    others = [
        ((1 - _STEADY_PRIOR) * weight / weights.sum() * odds / 2, _SLOPE * 2**slope, power, ceiling)
        for (slope, weight), power, (ceiling, odds) in product(
            zip(slopes, weights, strict=True), (_STEADY, _PLAIN), ((1, 0.7), (0.9, 0.2), (0.75, 0.1))
        )
    ]
    priors, *parameters = np.array([(_STEADY_PRIOR, _SLOPE, _STEADY, 1), *others]).T
    return np.array([np.log(priors), *parameters])


@cache
def _chances(level: float) -> Grid:
    from scipy.special import expit, logit

    _, slope, power, ceiling = _shapes()[:, :, np.newaxis]
    shift = logit((0.5 / ceiling) ** (1 / power))
    chances = ceiling * expit(shift + slope * (_HALVES - level)) ** power
    # No level is beyond a fluke, and one fluke must not rule a curve out.
    clipped: Grid = chances.clip(1e-3, 1 - 1e-3).ravel()
    return clipped


@cache
def _logs(level: int) -> tuple[Grid, Grid]:
    return np.log(_chances(level)), np.log1p(-_chances(level))


@cache
def _lone_logs(level: int) -> tuple[Grid, Grid]:
    """As `_logs`, for a miss being a lone slip, with a row for each way in which slips may come."""
    chances, decisions = _chances(level), decisions_at(level)
    binomial = decisions * (chances ** (-1 / decisions) - 1) * chances / (1 - chances)
    shares = [np.full_like(binomial, share) for share in _LONE_SHARES]
    lone = np.array([*(part * binomial for part in _LONE_PARTS), *shares]).clip(max=0.98)
    return np.log(lone), np.log1p(-lone)
