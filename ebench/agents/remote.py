"""Playing trials on Dask workers. The client alone decides what starts, and keeps what ends."""

import asyncio
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

from ebench.agents.player import LocalPlayer, Order, Played
from ebench.agents.spec import Agent
from ebench.agents.trial import Trial
from ebench.compute.cluster import Cluster
from ebench.compute.payload import Payload
from ebench.environment import Environment
from ebench.models.budget import Charge
from ebench.models.pace import Pace

_Cost = tuple[str, str, float, bool]
"""Its own id, its order's, US dollars, and whether that is a guess."""
_KEPT_PLAYERS = 8
_players: dict[str, LocalPlayer] = {}
_lock = threading.Lock()


class RemotePlayer:
    def __init__(self, cluster: Cluster, agent: Agent, environment: Environment) -> None:
        self._cluster, self._agent, self._parcel = cluster, agent, cluster.share(environment)
        self._batch = f"ebench-{uuid.uuid4().hex}"
        self._open: dict[str, tuple[Charge, set[str]]] = {}

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Costs come as they arise, so that those of a worker that dies are charged too."""
        loop = asyncio.get_running_loop()
        self._cluster.client.subscribe_topic(
            self._batch, lambda event: loop.call_soon_threadsafe(self._charge, event[1])
        )
        try:
            yield
        finally:
            self._cluster.client.unsubscribe_topic(self._batch)

    async def play(self, order: Order, charge: Charge) -> Played:
        from distributed import KilledWorker

        name = uuid.uuid4().hex
        self._open[name] = (charge, set())
        try:
            played, costs = await self._cluster.run(
                partial(_play, self._batch, name, self._agent, order), self._parcel
            )
            for cost in costs:
                self._charge(cost)
            return played
        except KilledWorker:
            return Played(
                Trial(order.task.id, order.number, "provider_fault", error="Its Dask workers kept dying.")
            )
        finally:
            del self._open[name]

    def _charge(self, cost: _Cost) -> None:
        """A cost comes twice: as an event, and with its trial."""
        own, order, amount, guessed = cost
        if order in self._open and own not in (charged := self._open[order][1]):
            charged.add(own)
            self._open[order][0](amount, guessed=guessed)


def _play(batch: str, name: str, agent: Agent, order: Order, payload: Payload) -> tuple[Played, list[_Cost]]:
    """On a worker. All of a process's trials share one event loop, and leave Dask's threads free."""
    from distributed import get_client, get_worker, secede

    worker, costs = get_worker(), list[_Cost]()

    def charge(cost: float, *, guessed: bool = False) -> None:
        costs.append((uuid.uuid4().hex, name, cost, guessed))
        worker.log_event(batch, costs[-1])

    with _lock:
        if batch not in _players:
            pace = _SharedPace(get_client(), agent) if agent.requests_per_minute else None
            _players[batch] = LocalPlayer(agent, payload.open(), pace)
            while len(_players) > _KEPT_PLAYERS:
                del _players[next(iter(_players))]
        player, loop = _players[batch], _loop()
    secede()
    return asyncio.run_coroutine_threadsafe(player.play(order, charge), loop).result(), costs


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
