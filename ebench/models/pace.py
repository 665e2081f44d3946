"""A rate limit."""

import asyncio
from time import monotonic


class Pace:
    """Spaces requests evenly, because providers enforce a limit per minute over shorter spans too."""

    def __init__(self, per_minute: float | None) -> None:
        self._gap = 60 / per_minute if per_minute else 0.0
        self._free_at = 0.0

    def reserve(self) -> float:
        """Takes the next free moment, and returns the seconds until it."""
        now = monotonic()
        start = max(now, self._free_at)
        self._free_at = start + self._gap
        return start - now

    async def wait(self) -> None:
        if delay := self.reserve():
            await asyncio.sleep(delay)
