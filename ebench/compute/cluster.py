"""A Dask cluster, whose workers need no disk in common with the client."""

import asyncio
import atexit
import logging
import pickle
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from functools import cache, partial
from importlib.metadata import version
from typing import Any

from ebench.compute.collector import rare_collections
from ebench.compute.mapping import Item, Mapper, Result, apply, in_order
from ebench.compute.payload import Payload
from ebench.environment import Environment
from ebench.errors import InputError, Unfinished

_CONNECT_SECONDS = 10
_WAIT_SECONDS = 120


class Cluster(Mapper):
    def __init__(self, client: Any) -> None:
        self.client = client
        self._busy: Counter[str] = Counter()
        self._workers: tuple[float, list[str]] = (0, [])

    def share(self, environment: Environment) -> Any:
        """A future for its payload. Unlike scattered data, it outlives the workers that hold it."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(_same, Payload.of(environment, shared_disk=False), pure=False)

    def map(
        self, function: Callable[[Environment, Item], Result], environment: Environment, items: Iterable[Item]
    ) -> Iterator[Result]:
        payload = self.share(environment)

        def submit(chunk: list[Item]) -> Any:
            # As bytes, or the scheduler would unpickle every item, look through it, and pickle it again.
            return self._submit(partial(_apply_pickled, pickle.dumps((function, chunk))), payload)

        return in_order(submit, items, max(len(self.workers()), 1))

    def workers(self) -> list[str]:
        if time.monotonic() - self._workers[0] > 2:
            self._workers = (time.monotonic(), list(self.client.nthreads()))
        return self._workers[1]

    async def run(self, function: Callable[[Payload], Result], payload: Any) -> Result:
        """For work that mostly waits. If its worker dies, Dask starts it again on another."""
        future, done = self._submit(function, payload), Future[Result]()

        def fetch(_: object) -> None:
            if done.set_running_or_notify_cancel():
                try:
                    done.set_result(future.result())
                except BaseException as error:
                    done.set_exception(
                        error if isinstance(error, Exception) else Unfinished(f"Dask: {error}")
                    )

        future.add_done_callback(fetch)
        try:
            return await asyncio.wrap_future(done)
        finally:
            future.cancel()

    def _submit(self, function: Callable[[Payload], Any], payload: Any) -> Any:
        """To the least busy worker. The scheduler would favor the one that has the payload."""
        worker = min(self.workers(), key=self._busy.__getitem__, default="")
        future = self.client.submit(
            function, payload, pure=False, workers=worker or None, allow_other_workers=bool(worker)
        )
        self._busy[worker] += 1
        future.add_done_callback(lambda _: self._busy.subtract([worker]))
        return future


@cache
def connect(scheduler: str | None, workers: int | None) -> Cluster:
    """One connection, or one local cluster, for the life of the process."""
    try:
        from distributed import Client, LocalCluster
    except ImportError:
        raise InputError(
            "compute.scheduler and compute.workers need Dask.\nInstall 'open-ebench[dask]'."
        ) from None
    place: Any = scheduler
    if scheduler is None:
        place = LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            silence_logs=logging.CRITICAL,
            memory_limit=0,
        )
        atexit.register(place.close)
    try:
        client = Client(place, timeout=_CONNECT_SECONDS, set_as_default=False)
        atexit.register(client.close)
        client.wait_for_workers(1, timeout=_WAIT_SECONDS)
    except TimeoutError:
        raise InputError(
            f"The Dask scheduler at {scheduler} has no worker.\nStart one with `dask worker`."
        ) from None
    except OSError:
        raise InputError(
            f"No Dask scheduler answers at {scheduler}.\nStart it, or change compute.scheduler."
        ) from None
    # By name, so that a worker without ebench can answer too. Another release could grade differently.
    releases = client.run(version, "open-ebench", on_error="return")
    if odd := [worker for worker, release in releases.items() if release != version("open-ebench")]:
        raise InputError(
            f"The Dask worker {odd[0]} does not have ebench {version('open-ebench')}.\nInstall it there."
        )
    return Cluster(client)


def _apply_pickled(work: bytes, payload: Payload) -> list[Any]:
    with rare_collections():
        function, chunk = pickle.loads(work)
    return apply(function, payload, chunk)


def _same(payload: Payload) -> Payload:
    return payload
