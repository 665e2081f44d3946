"""Reading what came of a request. The provider's own body fills in what LiteLLM leaves out or fails on."""

import json
import re
import textwrap
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from ebench.messages import Message
from ebench.models.budget import known_prices
from ebench.models.faults import Answer, Meaning, meaning_of
from ebench.models.keys import without_keys
from ebench.models.protocol import NoReply, Reply
from ebench.models.spec import Model, Prices
from ebench.models.usage import Usage

Json = Mapping[str, Any]

# Providers refuse a history that lacks the reasoning, or its signature, which came with a tool call.
_SENT_BACK = (
    "tool_calls",
    "reasoning",
    "reasoning_content",
    "reasoning_details",
    "reasoning_items",
    "thinking_blocks",
    "provider_specific_fields",
)
# Each format's names for plain input, input written to the cache, input read from it, and output.
_COUNTS = (
    ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"),  # Anthropic
    ("inputTokens", "cacheWriteInputTokens", "cacheReadInputTokens", "outputTokens"),  # Bedrock
    ("prompt_eval_count", "", "", "eval_count"),  # Ollama
)
_FINISH_FIELDS = ("stop_reason", "stopReason", "done_reason")
_ADVICE: dict[Meaning, str] = {
    "no_credit": "The account is out of credit. Add some, and run again.",
    "bad_key": "The key is missing or was refused. Check the key in {variable}.",
    "no_model": "The model is unknown. Check its name (provider/model) and api_base.",
    # Dropping the parameter would score other settings than those on record.
    "bad_parameter": "A parameter is not supported. Change the model's parameters.",
}
_WRAPPING = re.compile(r"^((litellm\.)?\w+(Error|Exception)(: | - | (?=\w+Error)))+")
_LONGEST_WAIT = 600.0


class Transient(Exception):
    """A fault that may pass. `wait` is the provider's own advice, in seconds."""

    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


@dataclass(frozen=True)
class Outcome:
    result: Reply | NoReply | Transient
    billed: Usage | None
    """A request that failed is billed only if it came with counts."""


def of_response(response: Any, log: Json, model: Model) -> Outcome:
    """`log` is LiteLLM's record of the call."""
    listed_cost = response._hidden_params.get("response_cost")
    usage = _usage(_dumped(getattr(response, "usage", None)), model.prices, listed_cost)
    if not response.choices:
        return Outcome(Transient("The provider's response holds no message."), usage)
    choice = response.choices[0]
    native = (getattr(choice, "provider_specific_fields", None) or {}).get("native_finish_reason")
    finishes = _finishes(_body(log), choice.finish_reason, native)
    meaning, said = meaning_of(Answer(finishes)), _dumped(choice.message)
    if meaning == "garbled":
        return _garbled(usage or Usage())
    if meaning not in ("finished", "output_limit", "refused"):
        cause = f"The provider broke off its response ({', '.join(sorted(finishes - {'stop'}))})."
        return Outcome(_failure(meaning, cause, model), usage)
    stop = "refused" if said.get("refusal") else meaning
    if stop == "refused":  # the filter may have struck in the middle of a call
        said.pop("tool_calls", None)
    reply = Reply(_message(said), usage or Usage(), stop)
    return Outcome(reply, reply.usage)


def of_error(error: Exception, log: Json, model: Model) -> Outcome:
    import httpx

    body, status = _body(log), getattr(error, "status_code", None)
    if counted := log.get("combined_usage_object"):
        usage = _usage(_dumped(counted), model.prices, log.get("response_cost"))
    else:
        usage = _usage(_mapping(body.get("usage")) or body, known_prices(model))
    details = _mapping(getattr(error, "body", None))
    text = f"{type(error).__name__} {error} {details.get('code')} {details.get('type')}".lower()
    meaning = meaning_of(Answer(_finishes(body), status if isinstance(status, int) else None, text))
    if meaning == "garbled":
        has_error_status = any(isinstance(cause, httpx.HTTPStatusError) for cause in _causes(error))
        return _garbled(usage or (Usage(0, 0, 0, 0.0) if has_error_status else Usage()))
    cause = _one_line(without_keys(str(error), model)) or type(error).__name__
    return Outcome(_failure(meaning, cause, model, _retry_after(error)), usage)


def _garbled(usage: Usage) -> Outcome:
    message = {"role": "assistant", "content": "(a malformed tool call)"}
    return Outcome(Reply(message, usage, garbled=True), usage)


def _failure(meaning: Meaning, cause: str, model: Model, wait: float = 0) -> NoReply | Transient:
    if advice := _ADVICE.get(meaning):
        advice = advice.format(variable=model.api_key_env or "the environment or .env")
        return NoReply("provider_fault", f"{advice} ({textwrap.shorten(cause, 200)})", fatal=True)
    if meaning in ("context_overflow", "refused"):
        return NoReply(meaning, cause)
    return NoReply("provider_fault", cause) if meaning == "bad_request" else Transient(cause, wait)


def _message(said: Message) -> Message:
    extras = {name: value for name, value in said.get("provider_specific_fields", {}).items() if value}
    # LiteLLM moves these two out of the place in which the provider looks for them.
    said |= {name: extras.pop(name) for name in ("reasoning", "reasoning_details") if name in extras}
    said["provider_specific_fields"] = extras
    said.setdefault("reasoning_content", said.get("reasoning"))  # the name that transcripts are read by
    message = {"role": "assistant", "content": said.get("content") or said.get("refusal")}
    return message | {name: said[name] for name in _SENT_BACK if said.get(name)}


def _usage(counts: Json, prices: Prices | None, listed_cost: float | None = None) -> Usage | None:
    """None without counts, which LiteLLM turns into zeros."""
    if prompt := _count(counts, "prompt_tokens"):
        details = _mapping(counts.get("prompt_tokens_details"))
        cached, output = _count(details, "cached_tokens"), _count(counts, "completion_tokens")
        fresh = max(prompt - cached, 0)
        written = min(_count(details, "cache_write_tokens"), fresh)
    elif names := next((names for names in _COUNTS if _count(counts, names[0])), None):
        plain, written, cached, output = (_count(counts, name) for name in names)
        fresh = plain + written
    else:
        return None
    if prices:
        cost = prices.cost(plain=fresh - written, written=written, cached=cached, output=output)
        return Usage(fresh, cached, output, cost)
    # LiteLLM says 0 for some models whose price it does not know.
    return Usage(fresh, cached, output, listed_cost or None)


def _count(counts: Json, name: str) -> int:
    return int(count) if isinstance(count := counts.get(name), int | float) else 0


def _finishes(body: Json, *mapped: object) -> frozenset[str]:
    choices = body.get("choices")
    choice = _mapping(choices[0]) if isinstance(choices, list) and choices else {}
    own = (choice.get("native_finish_reason"), *map(body.get, _FINISH_FIELDS))
    return frozenset(reason.lower() for reason in (*mapped, *own) if isinstance(reason, str))


def _body(log: Json) -> Json:
    try:
        # As floats, because Python refuses an integer of thousands of digits.
        return _mapping(json.loads(log["original_response"], parse_int=float))
    except (KeyError, TypeError, ValueError, RecursionError):
        return {}


def _mapping(value: object) -> Json:
    return value if isinstance(value, Mapping) else {}


def _dumped(part: Any) -> dict[str, Any]:
    return part.model_dump(mode="json", exclude_none=True, warnings=False) if part else {}


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen: set[int] = set()
    while error and id(error) not in seen:  # LiteLLM raises some errors from themselves
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _retry_after(error: Exception) -> float:
    headers = getattr(error, "litellm_response_headers", None) or {}
    advice = next((str(value) for name, value in headers.items() if name.lower() == "retry-after"), "")
    try:
        is_number = advice.replace(".", "", 1).isdecimal()
        seconds = float(advice) if is_number else parsedate_to_datetime(advice).timestamp() - time.time()
    except ValueError:
        return 0
    return min(seconds, _LONGEST_WAIT)


def _one_line(text: str) -> str:
    line = " ".join(text.split("Traceback (most recent call last)")[0].split())
    return _WRAPPING.sub("", line)[:500]
