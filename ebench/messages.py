"""Chat messages in OpenAI's format, and why a conversation ends."""

from typing import Any, Literal

Message = dict[str, Any]
Stop = Literal[
    "finished",
    "empty_turn",
    "refused",
    "output_limit",
    "turn_limit",
    "context_overflow",
    "provider_fault",
    "not_started",
    "paused",
    "probe",
]


def encodable(value: Any) -> Any:
    """A copy without half surrogate pairs, which a model can emit and no request can carry."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, dict):
        return {key: encodable(item) for key, item in value.items()}
    return [encodable(item) for item in value] if isinstance(value, list) else value


def unsigned(call_id: str) -> str:
    """Without Gemini's thought signature, which LiteLLM appends and may be thousands of characters long."""
    return call_id.partition("__thought__")[0]
