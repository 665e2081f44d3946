"""CPython as a WebAssembly component, built on first use and cached by all that it is made from."""

import hashlib
import platform
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path
from wasmtime import Engine, WasmtimeError
from wasmtime.component import Component

from ebench.errors import Unfinished
from ebench.sandbox import compiling
from ebench.sandbox.cache import Unusable, cached


def load_component(engine: Engine) -> Component:
    def load(file: Path) -> Component:
        try:
            return Component.deserialize_file(engine, str(file))
        except WasmtimeError as error:  # such as code for another processor, in a shared home folder
            raise Unusable(error) from None

    return cached(user_cache_path("ebench") / f"sandbox-{_content_hash()}", _build, load)


def _content_hash() -> str:
    sources = [Path(compiling.__file__), *sorted(compiling.GUEST.glob("*.*"))]
    parts = [sys.platform, platform.machine(), *map(version, compiling.PACKAGES)]
    parts += [file.read_text(encoding="utf-8") for file in sources]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _build(target: Path) -> None:
    print("Building the Python sandbox. This takes about a minute, once.", file=sys.stderr, flush=True)
    command = [sys.executable, "-P", compiling.__file__, str(target)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode:
        cause = done.stderr.partition("Stack backtrace")[0].strip()[-2000:] or f"exit code {done.returncode}"
        raise Unfinished(f"The Python sandbox could not be built: {cause}")
