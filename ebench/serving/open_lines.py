"""The connections of an HTTP server, each kept until its client ends it or stays away too long."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import anyio

from ebench.serving.connections import Offer
from ebench.serving.protocol import Line

SWEEP_SECONDS = 0.5


class OpenLines:
    """By a key that the client sends with each request. For the event loop's thread only."""

    def __init__(self, offer: Offer, idle: float) -> None:
        self._offer, self._idle = offer, idle
        self._lines: dict[str, Line] = {}
        self._last_used: dict[str, float] = {}
        self._requests: Counter[str] = Counter()

    @property
    def unfinished(self) -> int:
        return sum(not line.connection.finished for line in self._lines.values())

    def get(self, key: str) -> Line | None:
        return self._lines.get(key)

    def open(self, key: str) -> Line:
        self._lines[key], self._last_used[key] = Line(self._offer), anyio.current_time()
        return self._lines[key]

    @contextmanager
    def in_use(self, key: str) -> Iterator[None]:
        """The idle time starts when the last such block ends."""
        self._requests[key] += 1
        try:
            yield
        finally:
            self._requests -= Counter([key])
            if key in self._lines:
                self._last_used[key] = anyio.current_time()

    async def end(self, key: str) -> None:
        if line := self._lines.pop(key, None):
            del self._last_used[key]
            with anyio.CancelScope(shield=True):
                await line.leave()

    async def sweep(self) -> None:
        """Ends the idle lines, and all of them once it is cancelled."""
        try:
            while True:
                await anyio.sleep(SWEEP_SECONDS)
                for key in filter(self._is_idle, list(self._lines)):
                    await self.end(key)
        finally:
            for key in list(self._lines):
                await self.end(key)

    def _is_idle(self, key: str) -> bool:
        now = anyio.current_time()
        return not self._requests[key] and now - self._last_used.get(key, now) > self._idle
