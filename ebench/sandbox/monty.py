"""Running a program of `subset.py` on Monty, which starts far sooner than CPython and needs no build."""

import atexit
import io
import os
import sys
import threading
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from ebench.errors import InputError
from ebench.sandbox.guest.tracebacks import Frame, formatted
from ebench.sandbox.limits import Calls, Functions, Limits, ProgramError

if TYPE_CHECKING:
    from pydantic_monty import Monty, MontyError, MontySession

# Monty cannot call a tool from inside a built-in, so keys are worked out first.
_PRELUDE = """
def _any_of(items, test):
    for item in items:
        if test(item):
            return True
    return False

def _keyed(usual, single):
    def pick(*values, key=None, **options):
        if key is None:
            return usual(*values, **options)
        items = list(values[0] if len(values) == 1 else values)
        if not items:
            return usual(items, **options)
        keys = [key(item) for item in items]
        found = usual(range(len(items)), key=lambda place: keys[place], **options)
        return items[found] if single else [items[place] for place in found]
    return pick

sorted, min, max = _keyed(sorted, False), _keyed(min, True), _keyed(max, True)
"""
_PROGRAM = "<python-input-1>"  # the prelude is input 0

_lock = threading.Lock()
_pools: dict[int, "Monty"] = {}  # by process, because a forked child must not talk to its parent's workers


def run_on_monty(
    code: str, written: str, inputs: dict[str, Any], functions: Functions, limits: Limits
) -> object:
    """`written` is the code as its author knows it, with the same line numbers."""
    from pydantic_monty import MontyError

    calls, state = Calls(functions, limits), _first_state(limits)
    with _checkout(limits) as worker:
        worker.load_session(state)
        try:
            return worker.feed_run(
                code,
                inputs=inputs,
                external_lookup={name: partial(calls.make, name) for name in functions if name in code},
            )
        except MontyError as error:
            failure = _traceback(error, written, limits)
    raise calls.fault or ProgramError(failure)


def _pool() -> "Monty":
    with _lock:
        if os.getpid() not in _pools:
            if _pools:  # Monty's threads do not survive a fork, and it would wait for them for ever
                raise InputError(
                    "This process was forked from one that had already drawn tasks, so it cannot draw any.\n"
                    'Start workers with "spawn" or "forkserver", or before the first task is taken.'
                )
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


def _checkout(limits: Limits) -> "MontySession":
    return _pool().checkout(
        limits={
            "max_feed_duration_secs": limits.seconds,
            "max_memory": limits.megabytes * 2**20,
            "max_suspensions": 3 * limits.calls + 1000,  # looking up a name counts too
        },
        assert_message_annotations=False,
    )


@cache
def _first_state(limits: Limits) -> bytes:
    with _checkout(limits) as worker:
        worker.feed_run(_PRELUDE)
        return worker.dump()


def _traceback(error: "MontyError", written: str, limits: Limits) -> str:
    """Without the prelude's frames, and without what the clock would vary."""
    from pydantic_monty import MontyCrashedError, MontyRuntimeError, MontySyntaxError

    message = error.display("type-msg") if isinstance(error, MontySyntaxError) else str(error)
    if (isinstance(error, MontyCrashedError) and error.timed_out) or message.startswith("TimeoutError: feed"):
        return limits.on_time
    if message.startswith("MemoryError: memory limit"):
        return limits.on_memory
    lines = io.StringIO(written, newline=None).readlines()
    frames = [
        Frame(frame.line, frame.function_name or "<module>", "".join(lines[frame.line - 1 : frame.line]))
        for frame in (error.traceback() if isinstance(error, MontyRuntimeError | MontySyntaxError) else ())
        if frame.filename == _PROGRAM
    ]
    return formatted(frames, message)
