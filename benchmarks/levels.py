"""How well the search for a level does on simulated agents, whose true level is known."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random
from statistics import fmean, median

from benchmarks.suite import Row, Suite
from ebench.scoring.curves import Curve, Estimate, Outcome, Slips
from ebench.tasks.levels import decisions_at


@dataclass(frozen=True)
class Agent:
    chance: Callable[[float], float]
    """Of a pass, so many levels above its half-way level."""
    spoils: Callable[[int, Random], int] = lambda slips, _: slips
    """How many decisions go wrong through so many slips."""

    def wrong(self, level: int, true: float, random: Random) -> int:
        """In one trial."""
        decisions = decisions_at(level)
        care = self.chance(level - true) ** (1 / decisions)
        return self.spoils(sum(random.random() > care for _ in range(decisions)), random)


def _steady(above: float) -> float:
    return 0.5**2**above


AGENTS = {
    "slips equally often at each decision": Agent(_steady),
    "a third of its slips spoil a second decision": Agent(
        _steady, lambda slips, random: slips + sum(random.random() < 1 / 3 for _ in range(slips))
    ),
    "every slip spoils several": Agent(_steady, lambda slips, _: 3 * slips),
    "every miss shows one wrong decision": Agent(_steady, lambda slips, _: min(slips, 1)),
    "also fails 10% of all tasks": Agent(lambda above: 0.9 * (0.5 / 0.9) ** 2**above),
    "twice as steep": Agent(lambda above: _steady(2 * above)),
    "plain logistic": Agent(lambda above: 1 / (1 + 2**above)),
    "half as steep": Agent(lambda above: _steady(above / 2)),
}
BATCH = 4
RUNS = 500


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
    slips: list[Slips] = []
    while batch := (curve := Curve(outcomes, slips=slips)).next_levels(BATCH, target):
        played = [(level, agent.wrong(level, true, random)) for level in batch]
        outcomes = outcomes + [(level, not wrong) for level, wrong in played]
        slips += [(level, wrong) for level, wrong in played if wrong]
    rate = sum(share * agent.chance(level - true) for level, share in curve.mix_for(target or 0.5).items())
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
