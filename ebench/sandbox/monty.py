"""Running a program of `subset.py` on Monty, which starts far sooner than CPython and needs no build."""

import atexit
import io
import os
import sys
import threading
from functools import cache
from typing import TYPE_CHECKING, Any

from ebench.errors import InputError
from ebench.sandbox.guest.tracebacks import Frame, formatted
from ebench.sandbox.limits import Calls, Functions, Limits, ProgramError
from ebench.sandbox.subset import Plain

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

_unsent = []

def _send_calls():
    calls = list(_unsent)
    _unsent.clear()
    return _host(calls) if calls else None

def _of_host(name, may_wait):
    def call(*positional, **named):
        _unsent.append((name, positional, named))
        if not may_wait or positional or len(_unsent) == 100:
            return _send_calls()
        for value in named.values():
            if isinstance(value, (list, dict, tuple, set)):
                return _send_calls()
    return call
"""
_PROGRAM = "<python-input-1>"  # the prelude is input 0

_lock = threading.Lock()
_pools: dict[int, "Monty"] = {}  # by process, because a forked child must not talk to its parent's workers


def run_on_monty(
    plain: Plain, written: str, inputs: dict[str, Any], functions: Functions, limits: Limits
) -> object:
    """`written` is the code as its author knows it.

    A trip to the host costs more than most calls. So a call whose result nothing reads waits for the next
    trip, unless the program could still change its arguments. The host gets the same calls in the same order.
    If such a call raises, the message is its own, but the traceback's lines are those of the trip.
    """
    from pydantic_monty import MontyError

    calls, state = Calls(functions, limits), _first_state(limits)
    may_wait = {name: plain.ignores(name) for name in functions if plain.reads(name) and name not in inputs}
    first_line = "; ".join(f"{name} = _of_host({name!r}, {waits})" for name, waits in may_wait.items())
    host = {"_host": lambda sent: [calls.make(name, *given, **named) for name, given, named in sent][-1]}
    with _checkout(limits) as worker:
        worker.load_session(state)
        value, failure = None, None
        try:
            value = worker.feed_run(f"{first_line}\n{plain.code}", inputs=inputs, external_lookup=host)
        except MontyError as error:
            failure = _traceback(error, written, limits)
        try:
            if any(may_wait.values()) and failure not in (limits.on_time, limits.on_memory):
                worker.feed_run("_send_calls()", external_lookup=host)
        except MontyError as error:
            failure = _traceback(error, written, limits)
    if failure:
        raise calls.fault or ProgramError(failure)
    return value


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
            "max_suspensions": limits.calls + 1000,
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
    lines = ["", *io.StringIO(written, newline=None)]  # the first line is ours
    frames = [
        Frame(frame.line - 1, frame.function_name or "<module>", "".join(lines[frame.line - 1 : frame.line]))
        for frame in (error.traceback() if isinstance(error, MontyRuntimeError | MontySyntaxError) else ())
        if frame.filename == _PROGRAM
    ]
    return formatted(frames, message)
