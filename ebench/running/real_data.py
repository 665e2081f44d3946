"""Real rows stay on this machine unless the user says otherwise."""

from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from ebench.errors import InputError
from ebench.models.destinations import is_loopback
from ebench.models.spec import Model
from ebench.store.builds import Build

# Other providers may ignore api_base and call their own service.
_SERVED_AT_API_BASE = "openai anthropic gemini hosted_vllm ollama ollama_chat lm_studio llamafile"


def build_label(build: Build) -> str:
    return f"build {build.id}{', real data' * build.real_data}"


def refuse_remote(domain: str, agent: Model) -> None:
    """For a domain with real rows, where the user has not allowed them to leave."""
    if not agent.is_baseline and not is_local(agent):
        raise InputError(
            f"{domain} holds real data, and {agent.model} is not known to run on this machine. Nothing was sent.\n"
            "To send it, pass --allow-real-data, or set `allow_real_data: true` in benchmark.yaml. "
            "For a local model, give a loopback --api-base that no proxy intercepts."
        )


def refuse_export(build: Build) -> None:
    """An archive of results, or a Harbor task, is made to be handed on."""
    if build.real_data:
        raise InputError(
            f"{build.name} holds real data, and the export would hold every row. Nothing was written.\n"
            "To write it, pass --allow-real-data, or set `allow_real_data: true` in benchmark.yaml."
        )


def refuse_remote_scheduler(scheduler: str) -> None:
    if not is_loopback(urlsplit(f"//{scheduler.rpartition('/')[2]}").hostname or ""):
        raise InputError(
            f"This domain holds real data, and the Dask scheduler {scheduler} is not on this machine. "
            "Nothing was sent.\nTo send it, pass --allow-real-data."
        )


def is_local(agent: Model) -> bool:
    address = urlsplit(agent.api_base or "")
    host = address.hostname or ""
    if (
        agent.model.partition("/")[0] not in _SERVED_AT_API_BASE.split()
        or "custom_llm_provider" in agent.parameters
    ):
        return False
    proxies = getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    return is_loopback(host) and (not proxy or bool(proxy_bypass(host)))
