"""A request, as its provider wants it."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from pydantic_core import from_json

from ebench.messages import Message
from ebench.models.caching import breakpoints, must_ask
from ebench.models.library import provider_of, table_entry
from ebench.models.spec import Model

_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_-]")
# LiteLLM may send these to the Responses API, where a tool is strict unless it says otherwise.
_MAY_BE_STRICT = (
    "openai",
    "azure",
    "azure_ai",
    "bedrock_mantle",
    "chatgpt",
    "github_copilot",
    "litellm_proxy",
)


class Requests:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._provider = provider_of(model)
        self._asks_to_cache = must_ask(model)
        self._parameters = _output_limit(model) | model.parameters

    def arguments(self, messages: Sequence[Message], tools: Sequence[dict[str, Any]]) -> dict[str, Any]:
        """For LiteLLM. They are copies, because it edits them in place for some providers."""
        caching = breakpoints(messages, continues=bool(tools)) if self._asks_to_cache else {}
        return {
            "model": self._model.model,
            "messages": [self._message(message) for message in messages],
            "tools": [self._tool(tool) for tool in tools] or None,
            "api_base": self._model.api_base,
            "timeout": self._model.timeout,
            **caching,
            **_copy(self._parameters),
        }

    def _tool(self, tool: dict[str, Any]) -> dict[str, Any]:
        tool = dict(_copy(tool))
        if self._provider in _MAY_BE_STRICT or "/responses/" in self._model.model:
            tool["function"]["strict"] = False  # or the model must fill in every optional argument
        return tool

    def _message(self, message: Message) -> Message:
        message = acceptable(message)
        # Reasoning goes back under the name that it came with, since a provider may refuse LiteLLM's.
        if "reasoning_content" in message and ("reasoning" in message or self._provider == "cerebras"):
            message.setdefault("reasoning", message.pop("reasoning_content"))
        return message


def acceptable(message: Message) -> Message:
    """A copy to send. The transcript keeps what the model really said.

    Providers refuse a history with a malformed call, which would turn the model's fault into theirs.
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


def _output_limit(model: Model) -> dict[str, Any]:
    """Bedrock's default is far below the model's own limit. Half the context stays free for the input."""
    if provider_of(model) != "bedrock" or {"max_tokens", "max_completion_tokens"} & model.parameters.keys():
        return {}
    entry = table_entry(model)
    output, context = entry.get("max_output_tokens"), entry.get("max_input_tokens")
    return {"max_tokens": min(output, context // 2)} if output and context else {}


def _copy(value: Any) -> Any:
    """A deep copy of JSON, in a third of the time of `copy.deepcopy`."""
    if isinstance(value, dict):
        return {key: item if isinstance(item, str) else _copy(item) for key, item in value.items()}
    return [_copy(item) for item in value] if isinstance(value, list) else value


@lru_cache(maxsize=8192)  # every turn sends all the earlier calls again
def _is_object(text: str) -> bool:
    try:
        # Unlike `json`, this parser refuses half a surrogate pair, and nesting that LiteLLM could not copy.
        value = from_json(text.encode())
        json.dumps(value, allow_nan=False)
    except ValueError:
        return False
    return isinstance(value, dict)
