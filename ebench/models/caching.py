"""Prompt caching, for the providers that do it only when asked."""

from collections.abc import Sequence
from typing import Any

from ebench.messages import Message
from ebench.models.spec import Model

_CLAUDE_HOSTS = ("bedrock/", "vertex_ai/", "azure_ai/", "openrouter/")
_POINTS = "cache_control_injection_points"


def must_ask(model: Model) -> bool:
    """False also where the user's parameters say how to cache."""
    from litellm.utils import supports_prompt_caching

    name = model.model
    if _POINTS in model.parameters or "cache_control" in model.parameters:
        return False
    if name.startswith(("anthropic/", "claude-")):
        return True
    return name.startswith(_CLAUDE_HOSTS) and "claude" in name and supports_prompt_caching(name)


def breakpoints(messages: Sequence[Message], *, continues: bool) -> dict[str, Any]:
    """LiteLLM's parameter that marks the system prompt and, if more turns may follow, the transcript.

    A write costs more than plain input, so a single question is not marked.
    """
    marked = {0} if messages[0]["role"] == "system" else set()
    turns = [index for index, message in enumerate(messages) if message["role"] == "assistant"]
    if continues or turns:
        marked.add(len(messages) - 1)
    if turns and turns[-1]:
        # The provider looks only 20 blocks back from a mark, and one turn of parallel calls is longer.
        marked.add(turns[-1] - 1)
    return {_POINTS: [{"location": "message", "index": index} for index in sorted(marked)]} if marked else {}
