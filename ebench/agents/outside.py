"""An attempt by an agent that brings its own loop."""

import json
import threading
from collections.abc import Callable, Mapping, Set
from copy import deepcopy
from typing import Any

from ebench.agents.loop import NO_WORDS
from ebench.agents.trial import Trial
from ebench.environment import Episode, Result
from ebench.messages import Message, Stop, encodable
from ebench.models.usage import Usage


class OutOfTurns(BaseException):
    """Not an Exception, so that an agent's retry loop does not catch it."""


class Attempt:
    """An episode without its verdict, which keeps a transcript. Each call counts as a turn."""

    def __init__(
        self, episode: Episode, *, limit: int | None = None, charge: Callable[[float], None] | None = None
    ) -> None:
        self._limit, self._charge = limit, charge
        self._ran_out = False
        self._usage: list[Usage] = []
        self._episode = episode
        self._transcript: list[Message] = []
        self._heard = 0
        self._calls: list[tuple[str, bool]] = []
        self._lock = threading.Lock()

    @property
    def messages(self) -> list[Message]:
        """In OpenAI's format, the conversation up to the user's latest message."""
        return self._episode.messages + deepcopy(self._transcript[: self._heard])

    @property
    def tools(self) -> list[dict[str, Any]]:
        """OpenAI function schemas."""
        return self._episode.tools

    def call(self, tool: str, arguments: Any = None) -> Result:
        with self._lock:
            if len(self._calls) == self._limit:
                self._ran_out = True
                raise OutOfTurns(f"This episode allows {self._limit} calls.")
            # What is run is what is kept, so that the trial replays.
            text = encodable(arguments) if isinstance(arguments, str) else _as_json(arguments)
            result = self._episode.call(tool, text)
            self._calls.append((tool, result.ok))
            call_id = f"call{len(self._calls):05d}"
            call = {"id": call_id, "type": "function", "function": {"name": str(tool), "arguments": text}}
            self._transcript += [
                {"role": "assistant", "content": None, "tool_calls": [call]},
                {"role": "tool", "tool_call_id": call_id, "content": result.text},
            ]
            return result

    def report(
        self,
        *,
        cost: float | None = None,
        input_tokens: int | None = None,
        output_tokens: int | None = None,
        cached_tokens: int = 0,
    ) -> None:
        """Adds what one request to a model used. The cost is in US dollars."""
        counts = (input_tokens, None if input_tokens is None else cached_tokens, output_tokens)
        if not all(amount is None or 0 <= amount < 2**53 for amount in (cost, *counts)):
            raise ValueError("A cost or a count of tokens must be a number, and not negative.")
        fresh, cached, output = (None if count is None else int(count) for count in counts)
        self._usage.append(Usage(fresh, cached, output, None if cost is None else float(cost)))
        if cost and self._charge:
            self._charge(float(cost))


def _as_json(arguments: object) -> str:
    def plain(value: object) -> object:
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, Set):
            return sorted(value, key=str)
        return value.tolist() if hasattr(value, "tolist") else str(value)  # NumPy's numbers and arrays

    try:
        return json.dumps({} if arguments is None else arguments, default=plain, skipkeys=True)
    except (ValueError, RecursionError):
        return f"(a {type(arguments).__name__} that JSON cannot hold)"


def ran_out(attempt: Attempt) -> bool:
    """Whether it made a call beyond its limit."""
    return attempt._ran_out


def stopped(attempt: Attempt, message: str) -> str | None:
    """The agent has stopped, with these words or none. Returns the user's reply, if one is left."""
    with attempt._lock:
        reply = attempt._episode.say(message := encodable(message))
        if message or reply is not None:
            attempt._transcript.append({"role": "assistant", "content": message or NO_WORDS})
        if reply is not None:
            attempt._transcript.append({"role": "user", "content": reply})
            attempt._heard = len(attempt._transcript)
        return reply


def finished(attempt: Attempt, task_id: str, stop: Stop = "finished") -> Trial:
    """Ends an attempt. The store gives the trial its number. Not a method, so that the agent cannot reach it."""
    episode, calls = attempt._episode, attempt._calls
    episode.close()
    return Trial(
        task_id,
        1,
        stop,
        episode.activity(),
        tuple(encodable(episode.messages + attempt._transcript)),
        tuple(attempt._usage),
        turns=len(calls),
        calls=len(calls),
        failed_calls=sum(not ok for _, ok in calls),
        code_calls=sum(isinstance(tool, str) and tool in episode.programs for tool, _ in calls),
        inner_calls=episode.inner_calls,
        **vars(episode.call_analysis()),
    )
