"""Where a model's key is sent."""

import os
from ipaddress import ip_address
from urllib.parse import urlsplit

from ebench.models.library import load_litellm, provider_of
from ebench.models.spec import Model

_OWN_DOMAINS = {
    "anthropic": "anthropic.com",
    "azure": "azure.com",
    "azure_ai": "azure.com",
    "bedrock": "amazonaws.com",
    "cerebras": "cerebras.ai",
    "deepseek": "deepseek.com",
    "gemini": "googleapis.com",
    "groq": "groq.com",
    "mistral": "mistral.ai",
    "openai": "openai.com",
    "openrouter": "openrouter.ai",
    "vertex_ai": "googleapis.com",
    "xai": "x.ai",
}
# In LiteLLM's order, where there is more to it than PROVIDER_API_KEY.
_VARIABLES: dict[str, tuple[str, ...]] = {
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "azure": ("AZURE_OPENAI_API_KEY", "AZURE_API_KEY"),
    "bedrock": ("AWS_BEARER_TOKEN_BEDROCK", "AWS_ACCESS_KEY_ID"),
    "gemini": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "ollama_chat": ("OLLAMA_API_KEY",),
}
# Without a key of their own, LiteLLM's other OpenAI-compatible providers are sent OpenAI's.
_NEVER_SENT_OPENAIS = (
    "deepseek",
    "fireworks_ai",
    "groq",
    "hosted_vllm",
    "llamafile",
    "lm_studio",
    "mistral",
    "together_ai",
    "xai",
)


def key_notice(model: Model) -> str | None:
    """One line, if a key will go to a host that is neither its provider's nor this machine."""
    if model.is_baseline or model.is_function or not (variable := key_variable(model)):
        return None
    provider = provider_of(model)
    addresses = (os.environ.get(f"{provider.upper()}_{name}") for name in ("BASE_URL", "API_BASE"))
    host = urlsplit(model.api_base or next(filter(None, addresses), "")).hostname or _OWN_DOMAINS.get(
        provider
    )
    is_openais = variable == "OPENAI_API_KEY" and not model.api_key_env
    own = _OWN_DOMAINS.get("openai" if is_openais else provider)
    if not host or is_loopback(host) or (own and f".{host}".endswith(f".{own}")):
        return None
    advice = "" if model.api_key_env else " To send another, name its variable in api_key_env."
    return f"{model.model}: the key in {variable} will be sent to {host}.{advice}"


def key_variable(model: Model) -> str | None:
    compatible, provider = load_litellm().openai_compatible_providers, provider_of(model)
    names = _VARIABLES.get(provider, (f"{provider.upper()}_API_KEY",))
    if model.api_key_env:
        names = (model.api_key_env,)
    elif provider in compatible and provider not in _NEVER_SENT_OPENAIS:
        names += ("OPENAI_API_KEY",)
    return next((name for name in names if os.environ.get(name)), None)


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
