"""When a budget lets another trial start, and another request go out."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from ebench.models.budget import Budget, Charge, Metered, dollars, is_free, required_prices
from ebench.models.protocol import MeterableSpeaker, NoReply, Speaker
from ebench.models.spec import Model, Prices


class Allowance:
    """No request goes out once the budget is spent, so only those in flight can overshoot it.

    So that the money buys whole trials and not many halves, it sets aside the cost of the dearest trial so
    far for each one in flight. Until one has ended, they go one at a time.
    `within` sets that much aside for the next one too, for work that can stop anywhere at no loss.
    """

    def __init__(self, model: Model, budget: Budget | None, *, within: bool = False) -> None:
        self._within = within
        self._terms = (required_prices(model), budget) if budget and not is_free(model) else None
        self._dearest = 0.0
        self._in_flight = 0
        self._ended = asyncio.Event()

    @property
    def prices(self) -> Prices | None:
        """None if nothing is limited."""
        return self._terms[0] if self._terms else None

    def charge(self, cost: float, *, guessed: bool = False) -> None:
        if self._terms:
            self._terms[1].charge(cost, guessed=guessed)

    async def admit(self) -> None:
        if self._terms and self._terms[1].left() <= 0:
            raise NoReply("paused", spent(self._terms[1].limit))

    async def refusal(self) -> str | None:
        """Waits until a trial may start, or says why none may. Enter `metering` with no await between."""
        while self._terms:
            budget = self._terms[1]
            room = budget.left()
            left = room - self._within * self._dearest
            if room <= 0 or left < 0:
                return spent(budget.limit)
            if not self._in_flight or 0 < self._in_flight * self._dearest < left:
                break
            await self._ended.wait()
        return None

    @contextmanager
    def metering(self, speaker: MeterableSpeaker) -> Iterator[Speaker]:
        with self.charging() as charge:
            yield Metered(speaker, self._terms[0], charge, self.admit) if self._terms else speaker

    @contextmanager
    def charging(self) -> Iterator[Charge]:
        """One trial is in flight for the block."""
        costs: list[float] = []

        def charge(cost: float, *, guessed: bool = False) -> None:
            self.charge(cost, guessed=guessed)
            costs.append(cost)

        self._in_flight += 1
        try:
            yield charge
        finally:
            self._in_flight -= 1
            self._dearest = max(self._dearest, sum(costs))
            self._ended.set()
            self._ended = asyncio.Event()


def spent(limit: float) -> str:
    return f"The budget of {dollars(limit)} is spent. Run again to go on with a new one."
