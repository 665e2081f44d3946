"""A real model, through LiteLLM."""

import asyncio
import json
import os
import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from operator import add
from pathlib import Path
from types import ModuleType
from typing import Any

import tenacity
from dotenv import load_dotenv

from ebench.models.caching import breakpoints, must_ask
from ebench.models.faults import Transient, classify, is_garbled
from ebench.models.keys import key_of
from ebench.models.messages import Message, Stop
from ebench.models.pace import Pace
from ebench.models.protocol import Meter, NoReply, Reply
from ebench.models.spec import Model
from ebench.models.usage import Usage

# Providers refuse a history that lacks the reasoning, or its signature, which came with a tool call.
_SENT_BACK = (
    "tool_calls",
    "reasoning_content",
    "thinking_blocks",
    "reasoning_items",
    "provider_specific_fields",
)
_STOPS: dict[str, Stop] = {"length": "output_limit", "content_filter": "refused"}
# LiteLLM shows these reasons as an ordinary stop or a refusal, which would be graded.
_BROKEN_OFF = ("error", "network_error", "malformed_response", "missing_thought_signature", "other")
_MALFORMED = ("malformed_function_call", "unexpected_tool_call")
_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_-]")
_backoff = tenacity.wait_exponential_jitter(max=60)


class Client:
    """Speaks for one model in any number of conversations at once.

    `fatal` holds a fault that would end them all. Once it is set, no further request is made.
    """

    def __init__(self, model: Model, pace: Pace | None = None) -> None:
        self._model = model
        self._litellm = load_litellm()
        self._pace = pace or Pace(model.requests_per_minute)
        self._asks_to_cache = must_ask(model)
        self._queue: tuple[asyncio.AbstractEventLoop, asyncio.Lock] | None = None
        self.fatal: str | None = None

    async def reply(
        self, messages: Sequence[Message], tools: Sequence[dict[str, Any]] = (), meter: Meter | None = None
    ) -> Reply:
        billed: list[Usage] = []

        def bill(usage: Usage, said: object) -> None:
            billed.append(usage)
            if meter:
                meter.bill(usage, [messages, tools], said)

        async def attempt() -> Reply:
            await self._await_turn(meter)
            try:
                reply = await self._request(messages, tools)
            except Transient as fault:
                if fault.usage:
                    bill(fault.usage, None)
                raise
            bill(reply.usage, reply.message)
            return reply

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

    async def _request(self, messages: Sequence[Message], tools: Sequence[dict[str, Any]]) -> Reply:
        model, key = self._model, key_of(self._model)
        caching = breakpoints(messages, continues=bool(tools)) if self._asks_to_cache else {}
        log: list[dict[str, Any]] = []
        try:
            response = await self._litellm.acompletion(
                model=model.model,
                # Copies, because LiteLLM edits both in place for some providers.
                messages=[_sendable(message) for message in messages],
                tools=_copy(list(tools)) or None,
                api_base=model.api_base,
                api_key=key,
                timeout=model.timeout,
                max_retries=0,
                logger_fn=log.append,
                **caching,
                **_copy(model.parameters),
            )
        except Exception as error:
            if is_garbled(error):
                # Gemini bills a malformed call, but LiteLLM raises, and leaves the counts only in its log.
                billed = log[-1] if log else {}
                return _garbled(self._usage(billed.get("combined_usage_object"), billed.get("response_cost")))
            raise classify(error, model) from None
        if not response.choices:
            raise Transient("The provider's response holds no message.")
        choice = response.choices[0]
        native = (getattr(choice, "provider_specific_fields", None) or {}).get("native_finish_reason")
        usage = self._usage(getattr(response, "usage", None), response._hidden_params.get("response_cost"))
        if str(native).lower() in _BROKEN_OFF:
            cause = f"The provider broke off its response ({native})."
            raise Transient(cause, usage=None if usage == Usage() else usage)
        if str(native).lower() in _MALFORMED and not choice.message.tool_calls:
            return _garbled(usage)
        said = choice.message.model_dump(mode="json", exclude_none=True, warnings=False)
        extras = said.get("provider_specific_fields") or {}
        said["provider_specific_fields"] = {name: value for name, value in extras.items() if value}
        message = {"role": "assistant", "content": said.get("content") or said.get("refusal")}
        message |= {name: said[name] for name in _SENT_BACK if said.get(name)}
        stop = "refused" if said.get("refusal") else _STOPS.get(choice.finish_reason, "finished")
        if native == "MAX_TOKENS":  # with calls, LiteLLM reports that as tool_calls
            stop = "output_limit"
        return Reply(message, usage, stop)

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

    def _usage(self, usage: Any, listed_cost: float | None) -> Usage:
        if not usage or not usage.prompt_tokens:  # LiteLLM turns a missing count into zeros
            return Usage()
        cached = getattr(usage.prompt_tokens_details, "cached_tokens", None) or 0
        fresh, output = max(usage.prompt_tokens - cached, 0), usage.completion_tokens or 0
        if prices := self._model.prices:
            written = min(getattr(usage.prompt_tokens_details, "cache_write_tokens", None) or 0, fresh)
            cost = prices.cost(plain=fresh - written, written=written, cached=cached, output=output)
            return Usage(fresh, cached, output, cost)
        # LiteLLM says 0 for some models whose price it does not know.
        return Usage(fresh, cached, output, listed_cost or None)


def load_litellm() -> ModuleType:
    """LiteLLM, set to stay offline and quiet, with the keys of ./.env in the environment."""
    load_dotenv(Path(".env"))
    # Otherwise the import downloads files, and looks for a .env above site-packages.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS", "True")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    import litellm

    warnings.filterwarnings("ignore", message=".*`ReadOnly` qualifier", category=UserWarning)
    litellm.suppress_debug_info = True
    litellm.disable_hf_tokenizer_download = True
    return litellm


def _garbled(usage: Usage) -> Reply:
    return Reply({"role": "assistant", "content": "(a malformed tool call)"}, usage, garbled=True)


def _wait(state: tenacity.RetryCallState) -> float:
    fault = state.outcome.exception() if state.outcome else None
    return fault.wait if isinstance(fault, Transient) and fault.wait is not None else _backoff(state)


def _sendable(message: Message) -> Message:
    """A copy that providers accept. The transcript keeps what the model really said.

    They refuse a history with a malformed call, which would turn the model's fault into theirs.
    """
    message = {key: _copy(value) for key, value in message.items()}
    for call in message.get("tool_calls", ()):
        function = call["function"]
        function["name"] = _NOT_IN_A_NAME.sub("_", function["name"])[:64] or "unnamed"
        if not _is_object(function["arguments"]):
            function["arguments"] = "{}"
    if message["role"] == "tool" and not message["content"].strip():
        message["content"] = "(no output)"
    return message


def _copy(value: Any) -> Any:
    """A deep copy of JSON, in a third of the time of `copy.deepcopy`."""
    if isinstance(value, dict):
        return {key: item if isinstance(item, str) else _copy(item) for key, item in value.items()}
    return [_copy(item) for item in value] if isinstance(value, list) else value


@lru_cache(maxsize=8192)  # every turn sends all the earlier calls again
def _is_object(text: str) -> bool:
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return False
    return isinstance(value, dict)
