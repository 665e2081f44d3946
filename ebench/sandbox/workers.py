"""The process-wide pool of Monty workers, and the only files that they can read."""

import atexit
import os
import sys
import threading
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic_monty import Monty

_lock = threading.Lock()
_pools: dict[int, "Monty"] = {}  # by process, because a forked child must not talk to its parent's workers


def pool() -> "Monty":
    with _lock:
        if os.getpid() not in _pools:
            from pydantic_monty import Monty

            _pools[os.getpid()] = Monty(
                max_processes=max(8, os.cpu_count() or 1),
                # On the CPU's clock, a busy machine does not change which programs finish.
                execution_clock="cpu" if sys.platform == "linux" else "wall",
                request_timeout=300,
            ).__enter__()
        return _pools[os.getpid()]


@atexit.register
def _close() -> None:
    if started := _pools.pop(os.getpid(), None):
        started.__exit__(None, None, None)


@cache
def shims() -> dict[str, str]:
    """Source for the modules that Monty lacks, by the path where it looks for them."""
    folder = files(__package__) / "shims"
    return {
        f"/{file.name.removesuffix('.monty')}.py": file.read_text(encoding="utf-8")
        for file in folder.iterdir()
        if file.name.endswith(".monty")
    }


def serve_shims(*, name: str, args: tuple[Any, ...], **_: object) -> Any:
    """Answers every request for the operating system. All but the import of a shim are refused."""
    from pydantic_monty import NOT_HANDLED

    return shims().get(str(args[0]), NOT_HANDLED) if name == "Path.read_text" else NOT_HANDLED
