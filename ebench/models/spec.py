"""A model and its settings: an entry of `models` in benchmark.yaml."""

import re
from collections.abc import Iterator
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, JsonValue, field_validator

from ebench.domain import Section
from ebench.domain.scalars import as_json
from ebench.tasks.kinds.registry import habit_kinds

BASELINES = ("baseline/reference", "baseline/idle", "baseline/careless")
BASELINE = "baseline/"
PYTHON = "python/"
Count = Annotated[int, Field(ge=1)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_SECRET = re.compile(
    r"(api|access|secret|subscription)[-_]?key|secret|password|credentials|authorization|[-_]token$|^token$",
    re.I,
)
_FRACTIONS = ("temperature", "top_p", "min_p", "frequency_penalty", "presence_penalty", "repetition_penalty")
_RESERVED = (
    "model",
    "messages",
    "tools",
    "stream",
    "n",
    "api_base",
    "base_url",
    "timeout",
    "max_retries",
    "num_retries",
    "fallbacks",
    "logger_fn",
    "mock_response",
    "mock_tool_calls",
)


class Prices(Section):
    """US dollars per million tokens."""

    input: Amount
    """US dollars per million fresh input tokens."""
    output: Amount
    """US dollars per million output tokens."""
    cached: Amount | None = None
    """For input read from the provider's cache. Without it, that costs the same as other input."""
    cache_write: Amount | None = None
    """For input written to the cache, where the provider reports that. Without it, 1.25 times `input`."""

    def cost(self, *, plain: int, written: int, cached: int, output: int) -> float:
        write_price = self.input * 1.25 if self.cache_write is None else self.cache_write
        read_price = self.input if self.cached is None else self.cached
        return (plain * self.input + written * write_price + cached * read_price + output * self.output) / 1e6


class Model(Section):
    """An entry of `models` in benchmark.yaml."""

    model: Annotated[str, Field(pattern=r"^\S+$")]
    """A LiteLLM name, or a baseline's, or `python/module:function`."""
    api_base: str | None = None
    """The server, without a login or a query."""
    api_key_env: str | None = None
    """The name of the environment variable that holds the key."""
    parameters: Annotated[dict[str, JsonValue], BeforeValidator(as_json)] = Field(default_factory=dict)
    """Sent with every request."""
    system_prompt: str = ""
    """Follows the domain's own prompt."""
    revision: str = ""
    """Change it when the model behind an unchanged name has changed."""
    prices: Prices | None = None
    """In place of those in LiteLLM's table."""
    timeout: Annotated[Amount, Field(gt=0)] = 1800
    """Seconds for one request."""
    retries: Annotated[int, Field(ge=0)] = 6
    """Further tries of one request."""
    concurrency: Count | None = None
    """Trials in flight at once, in place of the config's own number."""
    requests_per_minute: Annotated[Amount, Field(gt=0)] | None = None
    """Spaces requests evenly, retries included."""

    @field_validator("model")
    @classmethod
    def _known_kind(cls, name: str) -> str:
        known = [*BASELINES, *(BASELINE + habit for habit in habit_kinds())]
        if name.startswith(BASELINE) and name not in known:
            advice = f"Choose from: {', '.join(known)}"
            raise ValueError(f'names "{name}", which is not a baseline. {advice}')
        if name.startswith(PYTHON) and not re.fullmatch(r"\w+(\.\w+)*:\w+", name.removeprefix(PYTHON)):
            raise ValueError(f'names "{name.removeprefix(PYTHON)}", which is not of the form module:function')
        return name

    @field_validator("api_base")
    @classmethod
    def _plain_address(cls, address: str | None) -> str | None:
        if address is None:
            return None
        parts = urlsplit(address)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("should be an address such as http://localhost:11434")
        if "@" in parts.netloc or parts.query:
            raise ValueError(
                "is stored with the results, so it cannot hold a login or a query. Use api_key_env"
            )
        return address.rstrip("/")

    @field_validator("api_key_env")
    @classmethod
    def _variable_name(cls, name: str | None) -> str | None:
        # The value is never echoed: the usual mistake is to paste the key itself.
        if name is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise ValueError("should be the name of an environment variable, such as MY_KEY, not the key")
        return name

    @field_validator("parameters")
    @classmethod
    def _storable(cls, parameters: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name in _names(parameters):
            if _SECRET.search(name):
                raise ValueError(
                    f'are stored with the results, so they cannot hold "{name}". Use api_key_env'
                )
        for name in _RESERVED:
            if name in parameters:
                raise ValueError(f'cannot set "{name}", which ebench controls. Remove it')
        return {
            name: _number(name, value) if name in _FRACTIONS else value for name, value in parameters.items()
        }

    @property
    def is_baseline(self) -> bool:
        return self.model.startswith(BASELINE)

    @property
    def habit(self) -> str | None:
        """The mistake that it always makes, if it is such a baseline."""
        return self.model.removeprefix(BASELINE) if self.is_baseline and self.model not in BASELINES else None

    @property
    def is_function(self) -> bool:
        return self.model.startswith(PYTHON)

    @property
    def voice(self) -> dict[str, Any]:
        """The settings that can change a reply."""
        names = {"model", "api_base", "parameters", "system_prompt", "revision"}
        return self.model_dump(include=names, exclude_defaults=True)

    def as_model(self, **changes: Any) -> "Model":
        """Without the settings of a role or a mode."""
        return Model(**self.model_dump(include=set(Model.model_fields)) | changes)


def by_name(entry: object) -> object:
    """A model with no settings may be written as its name."""
    return {"model": entry} if isinstance(entry, str) else entry


def _names(value: JsonValue) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _names(item)


def _number(name: str, value: JsonValue) -> float | None:
    """YAML's `0.70` arrives as text, and `0` and `0.0` must be one setting."""
    if value is None:
        return None
    if not re.fullmatch(r"-?(\d+\.?\d*|\.\d+)(e-?\d{1,2})?", str(value)):
        raise ValueError(f'should give "{name}" a number')
    return float(str(value))
