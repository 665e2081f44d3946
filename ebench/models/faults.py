"""Whose fault a failed request is, and whether to try it again."""

import re
import textwrap
import time
from email.utils import parsedate_to_datetime

from ebench.models.keys import without_keys
from ebench.models.protocol import NoReply
from ebench.models.spec import Model
from ebench.models.usage import Usage

# Many servers report a full context as a plain bad request, each in its own words.
_OVERFLOW = re.compile(
    r"context[ _]length[ _]exceeded|maximum context length|(prompt|input) is too long|maximum prompt length"
    r"|exceeds? (the )?(model's )?(available |maximum )?context"
    r"|longer than the (model's context|maximum model)|input token count.{0,40}exceeds",
    re.I,
)
# Ollama, Groq and Gemini answer a model's malformed call with an error, as if the fault were theirs.
_GARBLED = re.compile(r"error parsing tool call|tool_use_failed|MALFORMED_FUNCTION_CALL")
# Sent with 429 or 400, though waiting does not help.
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low", re.I)
_BAD_KEY = re.compile(r"AuthenticationError|Missing \w+ API Key|Missing credentials|API key not valid", re.I)
_NO_MODEL = re.compile(
    r"LLM Provider NOT provided|model_not_found|(invalid|not a valid|unknown) model\b", re.I
)
_WRAPPING = re.compile(r"^((litellm\.)?\w+(Error|Exception)(: | - | (?=\w+Error)))+")
_LONGEST_WAIT = 600.0


class Transient(Exception):
    """A fault that may pass. `wait` is the provider's own advice, in seconds."""

    def __init__(self, cause: str, wait: float | None = None, usage: Usage | None = None) -> None:
        super().__init__(cause)
        self.wait = wait
        self.usage = usage


def is_garbled(error: Exception) -> bool:
    return bool(_GARBLED.search(str(error)))


def classify(error: Exception, model: Model) -> NoReply | Transient:
    """What an exception from LiteLLM means for the trial."""
    import litellm.exceptions as kinds

    text, status = str(error), getattr(error, "status_code", None)
    cause = _one_line(without_keys(text, model)) or type(error).__name__
    if status == 402 or _NO_CREDIT.search(text):
        return _fatal("The account is out of credit. Add some, and run again.", cause)
    if status in (401, 403) or _BAD_KEY.search(text):
        where = model.api_key_env or "the environment or .env"
        return _fatal(f"The key is missing or was refused. Check the key in {where}.", cause)
    if status == 404 or _NO_MODEL.search(text):
        return _fatal("The model is unknown. Check its name (provider/model) and api_base.", cause)
    if isinstance(error, kinds.UnsupportedParamsError):
        # Dropping the parameter would score other settings than those on record.
        return _fatal("A parameter is not supported. Change the model's parameters.", cause)
    if status != 429 and (isinstance(error, kinds.ContextWindowExceededError) or _OVERFLOW.search(text)):
        return NoReply("context_overflow", cause)
    if isinstance(error, kinds.ContentPolicyViolationError):
        return NoReply("refused", cause)
    if isinstance(status, int) and 400 <= status < 500 and status not in (408, 409, 429):
        return NoReply("provider_fault", cause)
    return Transient(cause, _retry_after(error))


def _retry_after(error: Exception) -> float | None:
    headers = getattr(error, "litellm_response_headers", None) or {}
    advice = next((str(value) for name, value in headers.items() if name.lower() == "retry-after"), "")
    try:
        is_number = re.fullmatch(r"\d+(\.\d+)?", advice)
        seconds = float(advice) if is_number else parsedate_to_datetime(advice).timestamp() - time.time()
    except ValueError:
        return None
    return min(max(seconds, 0), _LONGEST_WAIT)


def _fatal(advice: str, cause: str) -> NoReply:
    return NoReply("provider_fault", f"{advice} ({textwrap.shorten(cause, 200)})", fatal=True)


def _one_line(text: str) -> str:
    line = " ".join(text.split("Traceback (most recent call last)")[0].split())
    return _WRAPPING.sub("", line)[:500]
