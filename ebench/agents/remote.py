"""Playing trials on Dask workers. The client alone decides what starts, and keeps what ends."""

import asyncio
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from ebench.agents.player import Hooks, LocalPlayer, Order, Played
from ebench.agents.spec import Agent
from ebench.agents.trial import Trial
from ebench.compute.cluster import Cluster
from ebench.compute.payload import Payload
from ebench.environment import Environment
from ebench.models.allowance import spent
from ebench.models.budget import Budget
from ebench.models.pace import Pace
from ebench.models.protocol import NoReply

_Report = tuple[str, tuple[str, int], str | tuple[float, bool]]
"""Its order, its own id, and a reply, or else a cost in US dollars and whether that is a guess."""
_KEPT_PLAYERS = 8
_players: dict[str, LocalPlayer] = {}
_lock = threading.Lock()


@dataclass(frozen=True)
class _Terms:
    """What a worker knows of the budget, whose ledger only the client can read."""

    limit: float
    ceiling: float
    """The sum of the batch's costs at which it is spent."""


class RemotePlayer:
    def __init__(
        self, cluster: Cluster, agent: Agent, environment: Environment, budget: Budget | None
    ) -> None:
        self._cluster, self._agent, self._payload = cluster, agent, cluster.share(environment)
        self._batch = f"ebench-{uuid.uuid4().hex}"
        self._budget, self._charged = budget, 0.0
        self._open: dict[str, tuple[Hooks, list[tuple[str, int]]]] = {}

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Costs and replies come as they arise, so that those of a worker that dies are not lost."""
        loop = asyncio.get_running_loop()
        self._cluster.client.subscribe_topic(
            self._batch, lambda event: loop.call_soon_threadsafe(self._receive, event[1])
        )
        try:
            yield
        finally:
            self._cluster.client.unsubscribe_topic(self._batch)

    async def play(self, order: Order, hooks: Hooks) -> Played:
        from distributed import KilledWorker

        name, budget = uuid.uuid4().hex, self._budget
        self._open[name] = (hooks, [])
        terms = _Terms(budget.limit, self._charged + budget.left()) if budget and order.prices else None
        try:
            played, reports = await self._cluster.run(
                partial(_play, self._batch, name, self._agent, order, terms), self._payload
            )
            for report in reports:
                self._receive(report)
            return played
        except KilledWorker:
            return Played(
                Trial(order.task.id, order.number, "provider_fault", error="Its Dask workers kept dying.")
            )
        finally:
            del self._open[name]

    def _receive(self, report: _Report) -> None:
        """A report comes twice: as an event, and with its trial."""
        name, own, content = report
        if name not in self._open or own in (received := self._open[name][1]):
            return
        received.append(own)
        hooks = self._open[name][0]
        if not isinstance(content, str):
            self._charged += content[0]
            hooks.charge(content[0], guessed=content[1])
        elif own[0] == received[0][0]:  # after a worker's death Dask starts anew, on another course
            hooks.keep_reply(content)


def _play(
    batch: str, name: str, agent: Agent, order: Order, terms: _Terms | None, payload: Payload
) -> tuple[Played, list[_Report]]:
    """On a worker. All of a process's trials share one event loop, and leave Dask's threads free."""
    from distributed import get_client, get_worker, secede

    worker, reports, start = get_worker(), list[_Report](), uuid.uuid4().hex
    tally = partial(get_client().run_on_scheduler, _tally, batch)

    def report(content: str | tuple[float, bool]) -> None:
        reports.append((name, (start, len(reports)), content))
        worker.log_event(batch, reports[-1])

    def charge(cost: float, *, guessed: bool = False) -> None:
        report((cost, guessed))
        if terms:
            tally(cost)

    async def admit() -> None:
        if terms and round(terms.ceiling - await asyncio.to_thread(tally, 0), 12) <= 0:
            raise NoReply("paused", spent(terms.limit))

    with _lock:
        if batch not in _players:
            pace = _SharedPace(get_client(), agent) if agent.requests_per_minute else None
            _players[batch] = LocalPlayer(agent, payload.open(), pace)
            while len(_players) > _KEPT_PLAYERS:
                del _players[next(iter(_players))]
        player, loop = _players[batch], _loop()
    secede()
    playing = player.play(order, Hooks(charge, admit, report))
    return asyncio.run_coroutine_threadsafe(playing, loop).result(), reports


def _tally(batch: str, cost: float) -> float:
    """On the scheduler: the sum of a batch's costs, with this one."""
    sums = _sums()
    sums[batch] = sums.get(batch, 0) + cost
    return sums[batch]


@cache
def _sums() -> dict[str, float]:
    return {}


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """Not the worker's own, which must stay free to tell the scheduler that it is alive."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


class _SharedPace(Pace):
    """One pace for a model on the whole cluster, which the scheduler keeps."""

    def __init__(self, client: Any, agent: Agent) -> None:
        super().__init__(agent.requests_per_minute)
        self._reserve = partial(
            client.run_on_scheduler, _reserve, agent.model, agent.api_base, agent.requests_per_minute
        )

    async def wait(self) -> None:
        await asyncio.sleep(await asyncio.to_thread(self._reserve))


def _reserve(model: str, api_base: str | None, per_minute: float) -> float:
    return _pace(model, api_base, per_minute).reserve()


@cache
def _pace(model: str, api_base: str | None, per_minute: float) -> Pace:
    return Pace(per_minute)
