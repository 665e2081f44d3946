"""What a search for a level would take, without calling a model. It depends on the level, so it is a range."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ebench.agents.reference_usage import reference_usage
from ebench.building.pools import sample_task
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


def estimate_search(request: CalibrationRequest, now: Calibration) -> tuple[Span, str]:
    """With a remark, if the highest levels could not be priced."""
    if not (levels := now.playable) or not (now.owed or next_levels(now, 1, request.target)):
        return Span(), ""
    most = (MAX_TARGET_TRIALS if request.target else MAX_TRIALS) - len(now.outcomes)
    least = min(_trials_if_always(passed, now, request.target) for passed in (False, True))
    trials = [max(count, len(now.owed)) for count in (least, most)]
    if request.agent.is_baseline:
        return Span(trials), ""
    easiest, hardest = (
        next((task for level in order if (task := sample_task(now.pool, level))), None)
        for order in (levels, levels[::-1])
    )
    if not easiest or not hardest:
        return Span((0, trials[1])), "No task came of the first draws, so its tokens are not counted."
    usage = [
        reference_usage(now.pool.environment, task, request.agent.mode_spec) for task in (easiest, hardest)
    ]
    ends, prices = [*zip(trials, usage, strict=True)], known_prices(request.agent)
    cost = [count * cost_of(prices, sent, 0, written) for count, (sent, written) in ends] if prices else None
    remark = f"Above level {hardest.level} the first draws gave no task. Any that comes later costs more."
    span = Span(trials, [count * sum(tokens) for count, tokens in ends], cost)
    return span, remark * (hardest.level != levels[-1])


def _trials_if_always(passed: bool, now: Calibration, target: float | None) -> int:
    outcomes, levels = list(now.outcomes), now.playable
    while more := Curve(outcomes, levels[-1], levels[0], now.slips).next_levels(1, target):
        outcomes.append((more[0], passed))
    return len(outcomes) - len(now.outcomes)
