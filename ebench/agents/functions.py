"""An agent that is a user's Python function, which is given an episode and brings its own loop."""

from __future__ import annotations

import asyncio
import hashlib
import importlib
import inspect
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import replace
from importlib.machinery import PathFinder
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ebench.agents.outside import Attempt, finished, ran_out, stopped
from ebench.agents.spec import Agent
from ebench.agents.trial import Trial
from ebench.errors import InputError, suggest
from ebench.messages import Stop
from ebench.models.keys import without_keys
from ebench.models.spec import PYTHON, Model

if TYPE_CHECKING:
    from ebench.environment import Episode

Function = Callable[[Any], Any]
_Ending = tuple[Any, BaseException | None]
"""What a function returned or raised. A future that is given StopIteration as its exception never ends."""
_FROM_SOURCE = "source-"


def source_revision(model: Model) -> str:
    """A hash of the function's module, which is found without running any of the user's code."""
    module = model.model.removeprefix(PYTHON).partition(":")[0]
    places, origin = [str(Path.cwd()), *sys.path], None
    for part in module.split("."):
        importlib.invalidate_caches()
        found = PathFinder.find_spec(part, places)
        places, origin = list(found.submodule_search_locations or ()) if found else [], found and found.origin
    if not origin:
        raise InputError(
            f"{model.model}: there is no module {module} in {Path.cwd()} or on Python's path.\n"
            "If it is found in another way, give the agent a `revision` in benchmark.yaml."
        )
    return _FROM_SOURCE + hashlib.sha256(Path(origin).read_bytes()).hexdigest()[:8]


def load_function(agent: Agent) -> Function:
    if agent.revision.startswith(_FROM_SOURCE) and agent.revision != source_revision(agent):
        raise InputError(
            f"{agent.model} was edited after this run was planned, so it is another agent.\nRun again."
        )
    module, _, name = agent.model.removeprefix(PYTHON).partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    try:
        names = vars(importlib.import_module(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{agent.model} cannot be imported: {_cause(error, agent)}") from None
    if not callable(function := names.get(name)):
        known = [key for key, value in names.items() if inspect.isfunction(value)]
        raise InputError(f'{module} has no function "{name}". {suggest(name, known)}')
    return function  # type: ignore[no-any-return]


async def play_function(
    agent: Agent,
    function: Function,
    episode: Episode,
    task_id: str,
    number: int,
    charge: Callable[[float], None],
) -> Trial:
    """What the function returns is its message to the user. It is called again for each reply.

    An exception may be a provider's outage, so it leaves the trial not evaluated.
    """
    attempt, started = Attempt(episode, limit=agent.turn_limit, charge=charge), time.monotonic()
    stop: Stop = "finished"
    error = None
    try:
        while True:
            returned, fault = await _in_thread(function, attempt)
            returned = await returned if inspect.isawaitable(returned) else returned
            if fault is not None or ran_out(attempt) or stopped(attempt, _words(returned)) is None:
                break
    except BaseException as raised:
        if _stops_the_run(raised):
            raise
        fault = raised
    if ran_out(attempt):  # whatever the agent's framework made of OutOfTurns
        stop = "turn_limit"
    elif fault is not None:
        stop, error = "provider_fault", f"The agent raised {_cause(fault, agent)}"
    trial = finished(attempt, task_id, stop)
    return replace(trial, number=number, error=error, seconds=time.monotonic() - started)


def _words(returned: object) -> str:
    """Text, or a chat message whose content is text or blocks of it. Anything else says nothing."""
    content = _member(returned, "content") or returned
    texts = [_member(block, "text") for block in content] if isinstance(content, list) else [content]
    return "\n".join(text for text in texts if isinstance(text, str)).strip()


def _member(holder: object, name: str) -> object:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)


def _stops_the_run(error: BaseException) -> bool:
    """A CancelledError may also come from a task that the agent cancelled itself."""
    if isinstance(error, asyncio.CancelledError):
        return bool((task := asyncio.current_task()) and task.cancelling())
    return isinstance(error, KeyboardInterrupt | GeneratorExit)


def _in_thread(function: Function, argument: object) -> asyncio.Future[_Ending]:
    """A thread of its own: a pool would cap the concurrency, and Ctrl-C would wait for it."""
    future: Future[_Ending] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result((function(argument), None))
            except BaseException as error:
                future.set_result((None, error))

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(future)


def _cause(error: BaseException, agent: Agent) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    place = f" ({Path(frames[-1].filename).name}:{frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {' '.join(without_keys(str(error), agent).split())[:500]}{place}"
