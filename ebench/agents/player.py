"""Playing one agent's trials in this process."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from ebench.agents.baselines import baseline
from ebench.agents.functions import load_function, play_function
from ebench.agents.loop import play
from ebench.agents.probe import probe
from ebench.agents.resuming import Resuming
from ebench.agents.spec import Agent
from ebench.agents.trial import Trial
from ebench.environment.perturbations import perturbation_of
from ebench.models.budget import Charge, Gate, Metered
from ebench.models.client import Client
from ebench.models.pace import Pace
from ebench.models.protocol import Speaker
from ebench.models.spec import Prices

if TYPE_CHECKING:
    from ebench.environment import Environment
    from ebench.tasks.task import Task


@dataclass(frozen=True)
class Order:
    task: Task
    number: int
    prices: Prices | None
    """None if nothing is charged."""
    probe: bool = False
    """Only find out whether the model returns tool calls."""
    replies: tuple[str, ...] = ()
    """Those that the trial got before it was stopped."""


@dataclass(frozen=True)
class Hooks:
    """How a trial reaches the run that ordered it."""

    charge: Charge
    admit: Gate
    keep_reply: Callable[[str], None] = lambda _: None


@dataclass(frozen=True)
class Played:
    trial: Trial
    fatal: str | None = None
    """Why no other trial of this agent could do better."""


class Player(Protocol):
    async def play(self, order: Order, hooks: Hooks) -> Played: ...


class LocalPlayer:
    def __init__(self, agent: Agent, environment: Environment, pace: Pace | None = None) -> None:
        self._agent = agent
        self._function = load_function(agent) if agent.is_function else None
        self._client = None if agent.is_baseline or agent.is_function else Client(agent, pace)
        self._perturbation = perturbation_of(environment, agent.perturb, agent.perturb_seed)

    async def play(self, order: Order, hooks: Hooks) -> Played:
        agent, task, number = self._agent.for_task(order.task), order.task, order.number
        if order.probe:
            probed = await probe(self._speaker(order, hooks))
            return Played(probed.attempt(task.id, number), probed.fault)
        with task.episode(self._perturbation.environment, agent.mode_spec, self._perturbation) as episode:
            if self._function:
                return Played(
                    await play_function(agent, self._function, episode, task.id, number, hooks.charge)
                )
            trial = await play(agent, self._speaker(order, hooks), episode, task.id, number)
        return Played(trial, self._client.fatal if self._client else None)

    def _speaker(self, order: Order, hooks: Hooks) -> Speaker:
        if not self._client:
            return baseline(self._agent, order.task, order.number, self._perturbation)
        prices = order.prices
        speaker = Metered(self._client, prices, hooks.charge, hooks.admit) if prices else self._client
        return Resuming(speaker, order.replies, hooks.keep_reply)
