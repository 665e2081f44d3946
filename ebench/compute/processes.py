"""This machine's other cores."""

import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from loky import cpu_count, get_reusable_executor

from ebench.compute.mapping import Item, Mapper, Result, apply, in_order
from ebench.compute.payload import Payload
from ebench.environment import Environment

_MOST = 8
_WORTH_PROCESSES = 30  # tasks
_IDLE_SECONDS = 30
_share: ContextVar[int | None] = ContextVar("share", default=None)


def process_count(configured: int | None, tasks: int) -> int:
    """How many should work on so many tasks."""
    if configured is None and tasks < _WORTH_PROCESSES:
        return 1
    return _share.get() or configured or min(cpu_count(), _MOST)


@contextmanager
def sharing(cores: int) -> Iterator[None]:
    """Work inside the block has only so many, because other work has the rest."""
    token = _share.set(cores)
    try:
        yield
    finally:
        _share.reset(token)


class Processes(Mapper):
    def __init__(self, count: int) -> None:
        self.count = count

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
