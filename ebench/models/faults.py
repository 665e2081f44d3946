"""What a provider's answer means: whose fault it is, and whether to try again."""

from dataclasses import dataclass
from typing import Literal

Meaning = Literal[
    # The model's doing, which is graded.
    "finished",
    "garbled",
    "output_limit",
    "context_overflow",
    "refused",
    # The provider's or the settings', which is not.
    "transient",
    "bad_request",
    "no_credit",
    "bad_key",
    "no_model",
    "bad_parameter",
]


@dataclass(frozen=True)
class Answer:
    """What is known of how a request ended. Text is in lower case."""

    finishes: frozenset[str] = frozenset()
    """The provider's own finish reasons, and LiteLLM's for them."""
    status: int | None = None
    error: str = ""
    """LiteLLM's name for the error, its message, and the provider's code and type."""


@dataclass(frozen=True)
class Case:
    """It fits an answer that has its finish reason, its status and all the phrases that it `says`."""

    meaning: Meaning
    sender: str
    says: tuple[str, ...] | str = ()
    finish: str | None = None
    status: int | None = None

    def fits(self, answer: Answer) -> bool:
        phrases = (self.says,) if isinstance(self.says, str) else self.says
        return (
            (self.finish is None or self.finish in answer.finishes)
            and self.status in (None, answer.status)
            and all(phrase in answer.error for phrase in phrases)
        )


# The first case that fits decides. Errors that quote the model or the prompt come first, whatever they quote.
CASES = (
    # A malformed call, which the server reports as if the fault were its own.
    Case("garbled", "Gemini", finish="malformed_function_call"),
    Case("garbled", "Gemini", finish="unexpected_tool_call"),
    Case("garbled", "Gemini", "malformed_function_call"),
    Case("garbled", "Bedrock", finish="malformed_tool_use"),
    Case("garbled", "Bedrock", finish="malformed_model_output"),
    Case("garbled", "Bedrock", "invalid sequence as part of tooluse"),
    Case("garbled", "Groq", "tool_use_failed"),
    Case("garbled", "Ollama", "error parsing tool call"),
    Case("garbled", "Ollama", "xml syntax error"),
    Case("garbled", "Ollama", ("expected element type", "but have")),
    Case("garbled", "llama.cpp", "failed to parse tool call arguments"),
    Case("garbled", "llama.cpp", "failed to parse input at pos"),
    # Arguments that LiteLLM fails on: a number too long, nesting too deep, or a misused multi_tool_use.
    Case("garbled", "LiteLLM", "for integer string conversion"),
    Case("garbled", "LiteLLM", "maximum recursion depth exceeded while decoding"),
    Case("garbled", "LiteLLM", "handle_invalid_parallel_tool_calls"),
    # A filter on this one transcript, often with the status of a refused key.
    Case("refused", "OpenRouter", "requires moderation"),
    Case("refused", "OpenAI", "prompt was flagged"),
    Case("refused", "xAI", "content violates usage guidelines"),
    # A reply that the server gave up on. LiteLLM shows it as an ordinary stop or a refusal.
    Case("transient", "vLLM, SGLang", finish="abort"),
    Case("transient", "DeepSeek", finish="aborted"),
    Case("transient", "DeepSeek", finish="insufficient_system_resource"),
    Case("transient", "OpenRouter, Mistral, Cohere", finish="error"),
    Case("transient", "Z.ai", finish="network_error"),
    Case("transient", "Gemini", finish="malformed_response"),
    Case("transient", "Gemini", finish="missing_thought_signature"),
    Case("transient", "Gemini", finish="other"),
    # A reply that is not whole.
    Case("context_overflow", "Anthropic, Bedrock", finish="model_context_window_exceeded"),
    Case("context_overflow", "Mistral", finish="model_length"),
    Case("output_limit", "any", finish="length"),
    Case("output_limit", "Gemini", finish="max_tokens"),
    Case("refused", "any", finish="content_filter"),
    # Waiting does not bring credit, though the status may be that of a rate limit.
    Case("transient", "Alibaba, whose rate limit has OpenAI's code for credit", "allocated quota exceeded"),
    Case("no_credit", "OpenAI", "insufficient_quota"),
    Case("no_credit", "Anthropic", "credit balance is too low"),
    Case("no_credit", "Moonshot", "exceeded_current_quota_error"),
    Case("no_credit", "Z.ai", "insufficient balance"),
    Case("no_credit", "OpenRouter, DeepSeek", status=402),
    Case("bad_key", "any", status=401),
    Case("bad_key", "any", status=403),
    Case("bad_key", "Gemini", "api key not valid"),
    Case("bad_key", "LiteLLM", "authenticationerror"),
    Case("bad_key", "LiteLLM", ("missing ", " api key")),
    Case("bad_key", "LiteLLM", "missing credentials"),
    Case("no_model", "any", status=404),
    Case("no_model", "OpenAI", "model_not_found"),
    Case("no_model", "OpenAI, Mistral", "invalid model"),
    Case("no_model", "OpenRouter", "not a valid model"),
    Case("no_model", "Azure", "unknown model"),
    Case("no_model", "LiteLLM", "llm provider not provided"),
    Case("bad_parameter", "LiteLLM", "unsupportedparamserror"),
    # Before the overflows, since a limit on tokens a minute is worded much like them.
    Case("transient", "any", status=429),
    # Many servers report a full context as a plain bad request.
    Case("context_overflow", "LiteLLM", "contextwindowexceedederror"),
    Case("context_overflow", "OpenAI", "context_length_exceeded"),
    Case("context_overflow", "OpenAI", "context length exceeded"),
    Case("context_overflow", "OpenAI, vLLM", "maximum context length"),
    Case("context_overflow", "OpenAI", "exceeds the context"),
    Case("context_overflow", "Anthropic", "prompt is too long"),
    Case("context_overflow", "Anthropic", "exceed context"),
    Case("context_overflow", "Bedrock", "input is too long"),
    Case("context_overflow", "Gemini", ("input token count", "exceeds")),
    Case("context_overflow", "xAI", "maximum prompt length"),
    Case("context_overflow", "llama.cpp", "exceeds the available context"),
    Case("context_overflow", "vLLM", "longer than the maximum model"),
    Case("context_overflow", "SGLang", "longer than the model's context"),
    Case("context_overflow", "others", ("exceed", "model's context")),
    Case("context_overflow", "others", ("exceed", "maximum context")),
    Case("refused", "LiteLLM", "contentpolicyviolationerror"),
    Case("transient", "any", status=408),
    Case("transient", "any", status=409),
    Case("transient", "Bedrock, for any other failure of the model's host", status=424),
)


def meaning_of(answer: Answer) -> Meaning:
    if case := next((case for case in CASES if case.fits(answer)), None):
        return case.meaning
    if not answer.error:
        return "finished"
    return "bad_request" if answer.status in range(400, 500) else "transient"
