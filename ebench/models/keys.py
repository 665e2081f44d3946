"""Keys: read from the environment for each request, and removed from whatever is kept."""

import json
import os
import re
from urllib.parse import quote

from ebench.models.protocol import NoReply
from ebench.models.spec import Model

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD")


def key_of(model: Model) -> str | None:
    """None leaves it to LiteLLM, which reads the provider's usual variable."""
    if name := model.api_key_env:
        key = os.environ.get(name, "").strip()
        if not key:
            raise NoReply("provider_fault", f"{name} is not set. Export it, or put it in .env.", fatal=True)
        if not (key.isascii() and key.isprintable()):
            cause = f"{name} holds a line break or another character that no key has. Copy the key again."
            raise NoReply("provider_fault", cause, fatal=True)
        return key
    # A local server needs no key, but OpenAI's client will not start without one.
    keyless = model.api_base and model.model.startswith("openai/") and not os.environ.get("OPENAI_API_KEY")
    return "none" if keyless else None


def without_keys(text: str, model: Model) -> str:
    """Servers echo the key that they refuse, sometimes escaped."""
    # Longest first, or a secret that begins another would leave the rest of it showing.
    for name, value in sorted(os.environ.items(), key=lambda item: -len(item[1])):
        secret, is_own = value.strip(), name == model.api_key_env
        if len(secret) >= 8 and (is_own or _SECRET_NAME.search(name)):
            escaped = json.dumps(secret)[1:-1]
            in_url = quote(secret, safe="", errors="replace")
            for spelling in (secret, escaped, escaped.replace("/", r"\/"), in_url):
                text = text.replace(spelling, f"${name}")
        elif secret and is_own:
            text = re.sub(rf"(?<![\w$]){re.escape(secret)}(?!\w)", f"${name}", text)
    return text
