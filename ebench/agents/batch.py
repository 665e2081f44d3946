"""Many trials of one agent, some at a time."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

from ebench.agents.player import Hooks, LocalPlayer, Order, Played, Player
from ebench.agents.resuming import KeptReplies
from ebench.agents.spec import Agent
from ebench.agents.trial import Trial
from ebench.models.allowance import Allowance
from ebench.models.budget import Budget

if TYPE_CHECKING:
    from ebench.compute.cluster import Cluster
    from ebench.environment import Environment
    from ebench.tasks.task import Task

FAULTS_IN_A_ROW = 5


async def play_all(
    agent: Agent,
    environment: Environment,
    work: Sequence[tuple[Task, int]],
    keep: Callable[[Trial], None],
    concurrency: int = 1,
    budget: Budget | None = None,
    *,
    probing: bool = False,
    cluster: Cluster | None = None,
    kept: KeptReplies | None = None,
) -> str | None:
    """Plays each task and trial number, and hands every trial to `keep` as it ends.

    If the provider cannot be used or the budget is spent, the rest are kept as not started, and the
    reason is returned. With `kept`, a trial goes on from the last turn that an earlier run got to.
    """
    if not work:
        return None
    allowance = Allowance(agent, budget)
    queue = iter(work)
    faults = 0
    stopped: str | None = None

    async def attempt(task: Task, number: int) -> Played:
        order = Order(task, number, allowance.prices, replies=kept.read(task.id, number) if kept else ())
        with allowance.charging() as charge:
            hooks = Hooks(
                charge, allowance.admit, lambda reply: kept.add(task.id, number, reply) if kept else None
            )
            return await player.play(order, hooks)

    async def worker() -> None:
        nonlocal faults, stopped
        for task, number in queue:
            if not stopped and (refusal := await allowance.refusal()):
                stopped = refusal
            if stopped:
                keep(Trial(task.id, number, "not_started", error=stopped))
            else:
                played = await attempt(task, number)
                keep(trial := played.trial)
                faults = 0 if trial.evaluated else faults + 1
                if played.fatal or trial.stop_reason == "paused":
                    stopped = played.fatal or trial.error
                elif faults >= FAULTS_IN_A_ROW:
                    stopped = f"{FAULTS_IN_A_ROW} trials in a row met a provider's fault: {trial.error}"
            await asyncio.sleep(0)  # a script never waits, so it could not otherwise be cancelled

    with ExitStack() as stack:
        player = _player(agent, environment, budget, cluster, stack)
        if probing and not (agent.is_baseline or agent.is_function) and (budget is None or budget.left() > 0):
            # Not through `charging`, which would take the probe's cost for a trial's.
            order = Order(*work[0], allowance.prices, probe=True)
            probed = await player.play(order, Hooks(allowance.charge, allowance.admit))
            keep(probed.trial)
            stopped = probed.fatal
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(agent.concurrency or concurrency):
                    group.create_task(worker())
        except BaseExceptionGroup as errors:
            raise errors.exceptions[0] from None
    return stopped


def _player(
    agent: Agent, environment: Environment, budget: Budget | None, cluster: Cluster | None, stack: ExitStack
) -> Player:
    if cluster is None:
        return LocalPlayer(agent, environment)
    from ebench.agents.remote import RemotePlayer

    player = RemotePlayer(cluster, agent, environment, budget)
    stack.enter_context(player.listening())
    return player
