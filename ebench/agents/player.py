"""Playing one agent's trials in this process."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from ebench.agents.baselines import baseline
from ebench.agents.functions import load_function, play_function
from ebench.agents.loop import play
from ebench.agents.probe import probe
from ebench.agents.spec import Agent
from ebench.agents.trial import Trial
from ebench.environment.perturbations import Perturbation
from ebench.models.budget import Charge, Metered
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


@dataclass(frozen=True)
class Played:
    trial: Trial
    fatal: str | None = None
    """Why no other trial of this agent could do better."""


class Player(Protocol):
    async def play(self, order: Order, charge: Charge) -> Played: ...


class LocalPlayer:
    def __init__(self, agent: Agent, environment: Environment, pace: Pace | None = None) -> None:
        self._agent = agent
        self._function = load_function(agent) if agent.is_function else None
        self._client = None if agent.is_baseline or agent.is_function else Client(agent, pace)
        self._perturbation = Perturbation(environment, agent.perturb, agent.perturb_seed)

    async def play(self, order: Order, charge: Charge) -> Played:
        agent, task, number = self._agent, order.task, order.number
        if order.probe:
            probed = await probe(self._speaker(order, charge))
            return Played(probed.attempt(task.id, number), probed.fault)
        with task.episode(self._perturbation.environment, agent.mode, self._perturbation) as episode:
            if self._function:
                return Played(await play_function(agent, self._function, episode, task.id, number, charge))
            trial = await play(agent, self._speaker(order, charge), episode, task.id, number)
        return Played(trial, self._client.fatal if self._client else None)

    def _speaker(self, order: Order, charge: Charge) -> Speaker:
        if not self._client:
            return baseline(self._agent, order.task, order.number, self._perturbation)
        return Metered(self._client, order.prices, charge) if order.prices else self._client
