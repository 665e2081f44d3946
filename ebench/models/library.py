"""LiteLLM, and what its table says of a model. None of this uses the network."""

import io
import os
import warnings
from pathlib import Path
from types import ModuleType
from typing import Any

from dotenv import load_dotenv

from ebench.domain import read_text
from ebench.models.spec import Model


def load_litellm() -> ModuleType:
    """LiteLLM, set to stay offline and quiet, with the keys of ./.env in the environment."""
    load_dotenv(stream=dotenv_file())
    # Otherwise the import downloads files, and looks for a .env above site-packages.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS", "True")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    # A NAT gateway drops a connection that is silent for the minutes that a model may think.
    os.environ.setdefault("AIOHTTP_SO_KEEPALIVE", "True")
    import litellm

    warnings.filterwarnings("ignore", message=".*`ReadOnly` qualifier", category=UserWarning)
    litellm.suppress_debug_info = True
    litellm.disable_hf_tokenizer_download = True
    return litellm


def dotenv_file() -> io.StringIO:
    """The text of ./.env, which is empty if there is none. That name may also be a virtual environment's."""
    file = Path(".env")
    return io.StringIO(read_text(file) if file.is_file() or file.is_fifo() else "")


def table_entry(model: Model) -> dict[str, Any]:
    """Under the model's name, or else under the longest ending of it. Empty if it is not listed."""
    table, parts = load_litellm().model_cost, model.model.split("/")
    endings = ("/".join(parts[start:]) for start in range(len(parts)))
    return next((table[ending] for ending in endings if ending in table), {})


def provider_of(model: Model) -> str:
    provider, slash, _ = model.model.partition("/")
    if not slash:
        provider = table_entry(model).get("litellm_provider", "").removesuffix("_converse")
    return str(model.parameters.get("custom_llm_provider") or provider)
