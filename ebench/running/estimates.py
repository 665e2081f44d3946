"""What some trials would take, without calling a model."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

from ebench.agents import Agent
from ebench.agents.reference_usage import reference_usage
from ebench.models.budget import cost_of, dollars, known_prices
from ebench.running.reuse import similar_series
from ebench.store.builds import Build
from ebench.store.series import Series

if TYPE_CHECKING:
    from ebench.tasks import Task

_KINDS = ("fresh_tokens", "cached_tokens", "output_tokens")
_REPLAYS = 30

_Tokens = Sequence[float]
"""One number for each kind."""


@dataclass(frozen=True)
class Estimate:
    trials: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    """None if the prices are unknown."""
    basis: str

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __str__(self) -> str:
        cost = "cost unknown (no prices)" if self.cost is None else dollars(self.cost)
        tokens = f"about {self.input_tokens:,} input and {self.output_tokens:,} output tokens"
        return f"{self.trials} trials, {tokens}, {cost} ({self.basis})"


def estimate(series: Series, build: Build, agent: Agent, work: Sequence[tuple[Task, int]]) -> Estimate:
    """Each trial counts as the mean of its task's samples, else as the mean task."""
    if agent.is_baseline or not work:
        return Estimate(len(work), 0, 0, 0.0, "a scripted baseline" if work else "nothing to run")
    if samples := _stored(series, build):
        basis = f"from {sum(map(len, samples.values()))} stored trials"
    else:
        tasks = list({task.id: task for task, _ in work}.values())[:_REPLAYS]
        samples = {task.id: [_replayed(build, agent, task)] for task in tasks}
        basis = "from the reference solutions; a model that explores or reasons takes more"
    means = {task: _mean(tokens) for task, tokens in samples.items()}
    typical = _mean(means.values())
    fresh, cached, output = map(sum, zip(*(means.get(task.id, typical) for task, _ in work), strict=True))
    prices = known_prices(agent)
    cost = cost_of(prices, fresh, cached, output) if prices else None
    return Estimate(len(work), round(fresh + cached), round(output), cost, basis)


def _stored(series: Series, build: Build) -> dict[str, list[_Tokens]]:
    """By task, from the most alike series that has any."""
    samples: dict[str, list[_Tokens]] = {}
    for other in similar_series(series, build):
        if other.subject.mode == series.subject.mode:
            for record in other.attempts(["task_id", "evaluated", *_KINDS]):
                tokens = [record[kind] for kind in _KINDS]
                if record["evaluated"] and None not in tokens:
                    samples.setdefault(record["task_id"], []).append(tokens)
        if samples:
            break
    return samples


def _replayed(build: Build, agent: Agent, task: Task) -> _Tokens:
    """With no cache."""
    fresh, output = reference_usage(build.environment, task, agent.mode_spec)
    return fresh, 0, output


def _mean(samples: Iterable[_Tokens]) -> _Tokens:
    return [fmean(kind) for kind in zip(*samples, strict=True)]
