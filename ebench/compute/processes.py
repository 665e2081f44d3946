"""This machine's other cores."""

import signal
from collections.abc import Callable, Iterable, Iterator

from loky import cpu_count, get_reusable_executor

from ebench.compute.mapping import Item, Mapper, Result, apply, in_order
from ebench.compute.payload import Payload
from ebench.environment import Environment

_MOST = 8
_IDLE_SECONDS = 30


class Processes(Mapper):
    def __init__(self, count: int | None = None) -> None:
        self.count = count or min(cpu_count(), _MOST)

    def map(
        self, function: Callable[[Environment, Item], Result], environment: Environment, items: Iterable[Item]
    ) -> Iterator[Result]:
        if self.count == 1:
            return super().map(function, environment, items)
        payload = Payload.of(environment, shared_disk=True)
        # Not multiprocessing, whose workers would run the user's script again.
        pool = get_reusable_executor(
            self.count, timeout=_IDLE_SECONDS, initializer=_leave_ctrl_c_to_the_parent
        )
        return in_order(lambda chunk: pool.submit(apply, function, payload, chunk), items, self.count)


def _leave_ctrl_c_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
