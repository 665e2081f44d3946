"""Counting what a model's requests cost, whatever they are made for."""

import json
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Protocol

from ebench.errors import InputError
from ebench.messages import Message
from ebench.models.library import load_litellm
from ebench.models.protocol import MeterableSpeaker, Reply
from ebench.models.spec import Model, Prices
from ebench.models.usage import Usage

_BYTES_PER_TOKEN = 3
"""JSON full of ids runs denser than prose."""


class Budget(Protocol):
    limit: float

    def left(self) -> float:
        """US dollars. Zero or less once it is spent."""

    def charge(self, cost: float, *, guessed: bool = False) -> None: ...


class Charge(Protocol):
    def __call__(self, cost: float, *, guessed: bool = False) -> None: ...


Gate = Callable[[], Awaitable[None]]
"""Raises NoReply if no further request may be made."""


class Metered:
    """A speaker whose every billed request is charged to a budget at once, also one that is then retried."""

    def __init__(
        self, speaker: MeterableSpeaker, prices: Prices, charge: Charge, gate: Gate | None = None
    ) -> None:
        self._speaker = speaker
        self._prices = prices
        self._charge = charge
        self._gate = gate

    async def reply(self, messages: Sequence[Message], tools: Sequence[dict[str, Any]]) -> Reply:
        return await self._speaker.reply(messages, tools, self)

    async def admit(self) -> None:
        if self._gate:
            await self._gate()

    def bill(self, usage: Usage, sent: object, said: object) -> None:
        cost = usage.cost
        if cost is None:  # the provider bills it all the same
            fresh = guess_tokens(sent) if usage.fresh_tokens is None else usage.fresh_tokens
            output = guess_tokens(said) if usage.output_tokens is None else usage.output_tokens
            cost = cost_of(self._prices, fresh, usage.cached_tokens or 0, output)
        self._charge(cost, guessed=usage.cost is None)


def is_free(model: Model) -> bool:
    """Only a script, or a model whose prices the user set to zero."""
    prices = model.prices
    return model.is_baseline or (prices is not None and not any(prices.model_dump().values()))


def known_prices(model: Model) -> Prices | None:
    """The config's, else those of LiteLLM's table."""
    if model.is_baseline:
        return Prices(input=0, output=0)
    if model.prices or model.is_function:
        return model.prices
    provider, _, name = model.model.partition("/")
    # Not `get_model_info`, which asks some providers over the network.
    table = load_litellm().model_cost
    entry = table.get(model.model) or {}
    if not entry and str(table.get(name, {}).get("litellm_provider")).startswith(provider):
        entry = table[name]
    fresh, output = entry.get("input_cost_per_token"), entry.get("output_cost_per_token")
    if not fresh or not output:  # the table says 0 for some models whose price it does not know
        return None
    cached = entry.get("cache_read_input_token_cost")
    return Prices(input=fresh * 1e6, output=output * 1e6, cached=cached * 1e6 if cached else None)


def required_prices(model: Model) -> Prices:
    if model.is_function:  # it reports its own cost
        return Prices(input=0, output=0)
    if prices := known_prices(model):
        return prices
    raise InputError(
        f"{model.model} has no known prices, so a budget cannot limit it.\n"
        "Give it `prices: {input: ..., output: ...}` in benchmark.yaml, in US dollars per million tokens "
        "(0 if it is free)."
    )


def cost_of(prices: Prices, fresh: float, cached: float, output: float) -> float:
    cached_price = prices.input if prices.cached is None else prices.cached
    return (fresh * prices.input + cached * cached_price + output * prices.output) / 1e6


def guess_tokens(content: object) -> int:
    text = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
    return len(text.encode(errors="replace")) // _BYTES_PER_TOKEN + 1


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.6f}".rstrip("0")
