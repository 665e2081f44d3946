"""A real model, through LiteLLM."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import add
from typing import Any

import tenacity

from ebench.messages import Message
from ebench.models.incoming import Outcome, Transient, of_error, of_response
from ebench.models.keys import key_of
from ebench.models.library import load_litellm
from ebench.models.outgoing import Requests
from ebench.models.pace import Pace
from ebench.models.protocol import Meter, NoReply, Reply
from ebench.models.spec import Model
from ebench.models.usage import Usage

_backoff = tenacity.wait_exponential_jitter(max=60)


class Client:
    """Speaks for one model in any number of conversations at once.

    `fatal` holds a fault that would end them all. Once it is set, no further request is made.
    """

    def __init__(self, model: Model, pace: Pace | None = None) -> None:
        self._model = model
        self._litellm = load_litellm()
        self._pace = pace or Pace(model.requests_per_minute)
        self._requests = Requests(model)
        self._queue: tuple[asyncio.AbstractEventLoop, asyncio.Lock] | None = None
        self.fatal: str | None = None

    async def reply(
        self, messages: Sequence[Message], tools: Sequence[dict[str, Any]] = (), meter: Meter | None = None
    ) -> Reply:
        billed: list[Usage] = []

        async def attempt() -> Reply:
            await self._await_turn(meter)
            outcome = await self._request(messages, tools)
            result = outcome.result
            if outcome.billed:
                billed.append(outcome.billed)
                if meter:
                    said = result.message if isinstance(result, Reply) else None
                    meter.bill(outcome.billed, [messages, tools], said)
            if isinstance(result, Reply):
                return result
            raise result

        # LiteLLM's own retries skip some providers, and ignore Retry-After.
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(Transient),
            stop=tenacity.stop_after_attempt(self._model.retries + 1),
            wait=_wait,
            reraise=True,
        )
        try:
            return replace(await retrying(attempt), usage=reduce(add, billed))
        except Transient as fault:
            ending = NoReply("provider_fault", str(fault))
        except NoReply as raised:
            ending = raised
        if ending.fatal:
            self.fatal = str(ending)
        ending.usage = reduce(add, billed) if billed else None
        raise ending

    async def _await_turn(self, meter: Meter | None) -> None:
        await self._single_file()
        if not self.fatal:
            await self._pace.wait()
        if self.fatal:
            raise NoReply("provider_fault", self.fatal, fatal=True)
        if meter:
            await meter.admit()

    async def _single_file(self) -> None:
        """Lets requests in one at a time, without waiting for their replies.

        The event loop takes those that start together through each of LiteLLM's steps together. None would
        leave until all were ready, they would return together, and so every turn would wait for all the others.
        """
        loop, queue = asyncio.get_running_loop(), self._queue
        if not queue or queue[0] is not loop:  # a lock serves one loop
            queue = self._queue = loop, asyncio.Lock()
        async with queue[1]:
            await asyncio.sleep(0)

    async def _request(self, messages: Sequence[Message], tools: Sequence[dict[str, Any]]) -> Outcome:
        key, arguments = key_of(self._model), self._requests.arguments(messages, tools)
        logs: list[dict[str, Any]] = [{}]
        try:
            response = await self._litellm.acompletion(
                api_key=key, max_retries=0, logger_fn=logs.append, **arguments
            )
        except Exception as error:
            return of_error(error, logs[-1], self._model)
        return of_response(response, logs[-1], self._model)


def _wait(state: tenacity.RetryCallState) -> float:
    """The provider's advice is only a floor: one that is overloaded may say "1 second" every time."""
    fault = state.outcome.exception() if state.outcome else None
    return max(fault.wait if isinstance(fault, Transient) else 0, _backoff(state))
