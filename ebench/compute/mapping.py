"""Applying a function of an environment to a stream of items."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, Protocol, TypeVar

from ebench.compute.collector import rare_collections
from ebench.compute.payload import Payload
from ebench.environment import Environment

Item = TypeVar("Item")
Result = TypeVar("Result")
_CHUNK = 2
_AHEAD = 3  # chunks for each worker


class Pending(Protocol):
    def result(self) -> Any: ...

    def cancel(self) -> object: ...


class Mapper:
    """This one works in this process. Every other gives the same results, in the same order."""

    def map(
        self, function: Callable[[Environment, Item], Result], environment: Environment, items: Iterable[Item]
    ) -> Iterator[Result]:
        """`items` may be endless: only a few are drawn before their results are wanted."""
        return (function(environment, item) for item in items)


HERE = Mapper()


def in_order(submit: Callable[[list[Any]], Pending], items: Iterable[Any], workers: int) -> Iterator[Any]:
    stream = iter(items)
    pending: deque[Pending] = deque()
    try:
        while True:
            while len(pending) < _AHEAD * workers and (chunk := list(islice(stream, _CHUNK))):
                pending.append(submit(chunk))
            if not pending:
                return
            yield from pending.popleft().result()
    finally:
        for unwanted in pending:
            unwanted.cancel()


def apply(
    function: Callable[[Environment, Item], Result], payload: Payload, chunk: list[Item]
) -> list[Result]:
    """What a worker runs."""
    with rare_collections():
        environment = payload.open()
        return [function(environment, item) for item in chunk]
