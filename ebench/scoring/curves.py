"""The level at which an agent passes half its trials, and which level to try next.

The chance of a pass at level L is taken to be expit(slope * (half - L)). The two parameters get a posterior on
a grid, since a maximum-likelihood fit has no answer while every pass lies below every miss, as it does early on.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special, stats

MAX_TRIALS = 60
PRECISION = 0.5  # levels on either side, at which a search stops
_CONFIDENCE = 0.95
_BEYOND = 4  # how many levels past either end the grid reaches
_SLOPES = np.geomspace(0.2, 4, 40)
# An agent that slips equally often at each decision has a slope of about this just above its half-way level.
_SLOPE_PRIOR = stats.norm.logpdf(np.log(_SLOPES), np.log(1.2), 0.2)
_AIM = 0.4  # for such an agent, a trial tells most where it passes a little less than half

Outcome = tuple[int, bool]
"""A trial's level, and whether it passed."""


@dataclass(frozen=True)
class Estimate:
    """A number that lies outside the levels that exist is never given: it is None."""

    level: float | None
    low: float | None
    high: float | None
    beyond: Literal["above", "below"] | None
    top: int

    def __str__(self) -> str:
        if self.beyond:
            return f"above {self.top}" if self.beyond == "above" else "below 1"
        low = "below 1" if self.low is None else f"{self.low:.1f}"
        high = f"above {self.top}" if self.high is None else f"{self.high:.1f}"
        return f"{self.level:.1f} ({low} to {high})"


class Curve:
    """One agent's pass rate against the levels 1 to `top` of one kind."""

    def __init__(self, outcomes: Sequence[Outcome], top: int) -> None:
        self._outcomes, self._top = outcomes, top
        self._halves = np.arange(1 - _BEYOND, top + _BEYOND, 0.02)
        log = np.zeros((len(self._halves), 1)) + _SLOPE_PRIOR
        for (level, passed), count in Counter(outcomes).items():
            log += count * special.log_expit(self._logits(level) * (1 if passed else -1))
        self._posterior = special.softmax(log)

    def rate(self, level: float) -> float:
        """The chance that the next trial of this level passes."""
        return float((self._posterior * special.expit(self._logits(level))).sum())

    def estimate(self) -> Estimate | None:
        """The posterior's median and central 95%. None until trials lie on both sides, or at the end of the levels."""
        low, middle, high = self._quantiles()
        seen = set(self._outcomes)
        above, below = middle > self._top and (self._top, True) in seen, middle < 1 and (1, False) in seen
        if not (above or below or (1 <= middle <= self._top and len({passed for _, passed in seen}) == 2)):
            return None
        level, least, most = (round(x, 2) if 1 <= x <= self._top else None for x in (middle, low, high))
        return Estimate(level, least, most, "above" if above else "below" if below else None, self._top)

    def next_level(self, aim: float = _AIM) -> int | None:
        """None once the search is over. It climbs two levels at a time, since high levels cost most."""
        low, _, high = self._quantiles()
        settled = high - low <= 2 * PRECISION or low > self._top or high < 1
        if len(self._outcomes) >= MAX_TRIALS or (settled and self.estimate()):
            return None
        return self.level_for(aim)

    def level_for(self, rate: float) -> int:
        reach = max((level + 2 for level, passed in self._outcomes if passed), default=1)
        return min(range(1, min(reach, self._top) + 1), key=lambda level: abs(self.rate(level) - rate))

    def mix_for(self, rate: float) -> dict[int, float]:
        """The shares of two neighbouring levels that together pass at this rate, or else the nearest level."""
        rates = {level: self.rate(level) for level in range(1, self._top + 1)}
        easier = max((level for level, each in rates.items() if each >= rate), default=0)
        if easier in (0, self._top):
            return {max(easier, 1): 1.0}
        share = (rate - rates[easier + 1]) / (rates[easier] - rates[easier + 1])
        return {easier: share, easier + 1: 1 - share}

    def _logits(self, level: float) -> np.ndarray:
        return np.outer(self._halves - level, _SLOPES)

    def _quantiles(self) -> list[float]:
        tail = (1 - _CONFIDENCE) / 2
        return [
            *map(float, np.interp([tail, 0.5, 1 - tail], self._posterior.sum(axis=1).cumsum(), self._halves))
        ]
