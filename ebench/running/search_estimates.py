"""What a search for a level would take, without calling a model. It depends on the level, so it is a range."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ebench.agents.reference_usage import reference_usage
from ebench.models.budget import cost_of, dollars, known_prices
from ebench.running.calibrating import CalibrationRequest, next_levels
from ebench.scoring.calibrations import Calibration
from ebench.scoring.curves import MAX_TARGET_TRIALS, MAX_TRIALS, Curve

BASIS = (
    "The range is from an agent that fails the lowest level to one that needs every trial at the highest; "
    "--level narrows it. Tokens are those of a reference solution. A model that explores, reasons or makes "
    "one call at a time takes more."
)


@dataclass(frozen=True)
class Span:
    """The least and the most of each."""

    trials: Sequence[float] = (0, 0)
    tokens: Sequence[float] = (0, 0)
    cost: Sequence[float] | None = (0, 0)
    """None if the prices are unknown."""

    def __add__(self, other: "Span") -> "Span":
        def added(one: Sequence[float], another: Sequence[float]) -> list[float]:
            return [a + b for a, b in zip(one, another, strict=True)]

        cost = added(self.cost, other.cost) if self.cost and other.cost else None
        return Span(added(self.trials, other.trials), added(self.tokens, other.tokens), cost)

    def __str__(self) -> str:
        def shown(ends: Sequence[float], form: Callable[[float], str] = "{:,.0f}".format) -> str:
            return " to ".join(dict.fromkeys(map(form, ends)))

        cost = f"cost {shown(self.cost, dollars)}" if self.cost else "cost unknown (no prices)"
        return f"{shown(self.trials)} trials, about {shown(self.tokens)} tokens, {cost}"


def estimate_search(request: CalibrationRequest, now: Calibration, build_one: Callable[[int], None]) -> Span:
    """`build_one` gives a level its first task, if it can."""
    if not (now.owed or next_levels(now, 1, request.target)):
        return Span()
    for end in (0, -1):
        while now.playable and not now.pool.groups(now.playable[end]):
            build_one(now.playable[end])
    if not (levels := now.playable):
        return Span()
    most = (MAX_TARGET_TRIALS if request.target else MAX_TRIALS) - len(now.outcomes)
    least = min(_trials_if_always(passed, now, request.target) for passed in (False, True))
    trials = [max(count, len(now.owed)) for count in (least, most)]
    if request.agent.is_baseline:
        return Span(trials)
    tasks = [now.pool.task(now.pool.groups(level)[0][0]) for level in (levels[0], levels[-1])]
    usage = [reference_usage(now.pool.environment, task, request.agent.mode) for task in tasks]
    ends, prices = [*zip(trials, usage, strict=True)], known_prices(request.agent)
    cost = [count * cost_of(prices, sent, 0, written) for count, (sent, written) in ends] if prices else None
    return Span(trials, [count * sum(tokens) for count, tokens in ends], cost)


def _trials_if_always(passed: bool, now: Calibration, target: float | None) -> int:
    outcomes, levels = list(now.outcomes), now.playable
    while more := Curve(outcomes, levels[-1], bottom=levels[0]).next_levels(1, target):
        outcomes.append((more[0], passed))
    return len(outcomes) - len(now.outcomes)
