"""How well the search for a level does on simulated agents, whose true level is known."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random
from statistics import fmean, median

from benchmarks.suite import Row, Suite
from ebench.scoring.curves import Curve, Estimate, Outcome

Agent = Callable[[float], float]
"""Its chance of a pass, so many levels above its half-way level."""

AGENTS: dict[str, Agent] = {
    "slips equally often at each decision": lambda above: 0.5**2**above,
    "also fails 10% of all tasks": lambda above: 0.9 * (0.5 / 0.9) ** 2**above,
    "twice as steep": lambda above: 0.5**4**above,
    "plain logistic": lambda above: 1 / (1 + 2**above),
    "half as steep": lambda above: 0.5**2 ** (above / 2),
}
BATCH = 4
RUNS = 1000


@dataclass(frozen=True)
class Search:
    true: float
    estimate: Estimate | None
    trials: int
    mix_rate: float
    """The agent's true pass rate on the mix of levels that was chosen for the target."""

    @property
    def ends(self) -> tuple[float, float]:
        """An end that is given as "below 3" or "above 7" is open, and one that has no estimate is too."""
        if not (found := self.estimate):
            return -float("inf"), float("inf")
        low = found.low or (found.top if found.beyond == "above" and not found.high else -float("inf"))
        high = found.high or (found.bottom if found.beyond == "below" and not found.low else float("inf"))
        return low, high

    @property
    def holds(self) -> bool:
        return self.ends[0] <= self.true <= self.ends[1]

    @property
    def half_width(self) -> float:
        return (self.ends[1] - self.ends[0]) / 2


def search(agent: Agent, seed: int, target: float | None = None, true: float | None = None) -> Search:
    random = Random(seed)
    true = random.uniform(2, 9) if true is None else true
    outcomes: list[Outcome] = []
    while batch := (curve := Curve(outcomes)).next_levels(BATCH, target):
        outcomes = outcomes + [(level, random.random() < agent(level - true)) for level in batch]
    rate = sum(share * agent(level - true) for level, share in curve.mix_for(target or 0.5).items())
    return Search(true, curve.estimate(), len(outcomes), rate)


def levels(_: Suite) -> Iterator[Row]:
    """Seeded searches, four trials at a time, with the true level drawn evenly from 2 to 9."""
    for name, agent in AGENTS.items():
        runs = [search(agent, seed) for seed in range(RUNS)]
        yield Row(
            f"Level of an agent: {name}",
            "95% hold it, ±0.5 in 60 trials",
            f"{fmean(run.holds for run in runs):.1%} hold it, ±{median(run.half_width for run in runs):.2f} "
            f"in {median(run.trials for run in runs):.0f} trials",
            str(RUNS),
        )
        runs = [search(agent, seed, 0.5) for seed in range(RUNS)]
        yield Row(
            f"`--target 0.5`: {name}",
            "within 10 points",
            f"{fmean(abs(run.mix_rate - 0.5) <= 0.1 for run in runs):.1%} are, "
            f"in {median(run.trials for run in runs):.0f} trials",
            str(RUNS),
        )
