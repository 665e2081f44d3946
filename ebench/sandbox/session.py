"""Running a program within limits, and saying what went wrong."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any

from ebench.sandbox.gaps import is_gap
from ebench.sandbox.rewriting import Source, rewrite, rewrite_sparingly
from ebench.sandbox.workers import pool, serve_shims

if TYPE_CHECKING:
    from pydantic_monty import MontyError, MontySession

Functions = Mapping[str, Callable[..., Any]]
_REPLACED = ("callable", "exit", "filter", "map", "max", "min", "next", "sorted")
_PRELUDE = "\n".join(["import _gaps", *(f"{name} = _gaps.{name}_" for name in _REPLACED), "quit = exit"])


@dataclass(frozen=True)
class Limits:
    """What one run may use. Time spent in host functions is not counted."""

    seconds: float = 10
    megabytes: int = 256
    calls: int = 5_000
    characters: int = 30_000


class ProgramError(Exception):
    """A program failed. The message is a traceback in the program's own lines."""

    def __init__(self, message: str, *, gap: bool = False) -> None:
        super().__init__(message)
        self.gap = gap
        """Whether it failed on valid Python that the sandbox lacks."""


def run_program(code: str, *, inputs: dict[str, Any], functions: Functions, now: str) -> object:
    """The value of the program's last expression. Raises ProgramError.

    A ValueError or TypeError from a function is raised inside the program; any other ends it, and is
    raised here.
    """
    source = rewrite_sparingly(code)
    return Session(now, Limits(calls=20_000))._feed(source, inputs, functions, keep=False)


class Session:
    """Programs that share their variables. Between runs it is only bytes, and holds no worker."""

    def __init__(self, now: str, limits: Limits) -> None:
        self._now = now
        self._limits = limits
        self._state: bytes | None = None
        self._sources: list[Source] = []
        self._printed: list[str] = []
        self._length = 0
        self.calls = 0
        """Calls of host functions, in all runs."""

    @property
    def output(self) -> str:
        """What the last run printed, even if it failed."""
        text, cut = "".join(self._printed), self._length - self._limits.characters
        return text if cut <= 0 else f"{text}\n[{cut:,} more characters were cut. Print less.]\n"

    def run(self, code: str, functions: Functions) -> None:
        """Runs code, and prints the value of a last expression as a notebook does. Raises ProgramError."""
        self._printed, self._length = [], 0
        if (value := self._feed(rewrite(code, show=True), {}, functions, keep=True)) is not None:
            self._print("stdout", f"{value!r}\n")

    def _print(self, _stream: str, text: str) -> None:
        if (room := self._limits.characters - self._length) > 0:
            self._printed.append(text[:room])
        self._length += len(text)

    def _feed(self, source: Source, inputs: dict[str, Any], functions: Functions, *, keep: bool) -> object:
        from pydantic_monty import MontyError, MontyRuntimeError, MontySyntaxError

        ceiling = self.calls + self._limits.calls
        faults: list[BaseException] = []

        def hosted(function: Callable[..., Any]) -> Callable[..., Any]:
            def call(*positional: Any, **named: Any) -> Any:
                if faults or self.calls >= ceiling:
                    raise RuntimeError(f"One run may make at most {self._limits.calls:,} tool calls.")
                self.calls += 1
                try:
                    return function(*positional, **named)
                except (ValueError, TypeError):
                    raise
                except BaseException as fault:  # our bug or an interrupt, which must not pass for theirs
                    faults.append(fault)
                    raise SystemExit from None

            return call

        value, failure = None, None
        sources = [*self._sources, source]
        state = self._state or _first_state(self._now, self._limits)
        with _checkout(self._now, self._limits) as worker:
            worker.load_session(state)
            try:
                value = worker.feed_run(
                    source.runnable.encode(errors="backslashreplace").decode(),
                    inputs=inputs,
                    external_lookup={name: hosted(function) for name, function in functions.items()},
                    print_callback=self._print,
                    os=serve_shims,
                )
            except MontyError as error:
                failure = error
            if faults:
                raise faults[0]
            cause = failure.exception() if isinstance(failure, MontyRuntimeError) else failure
            # A limit stops the interpreter halfway through an operation, so its heap cannot be trusted.
            lost = keep and isinstance(cause, TimeoutError | MemoryError | MontyError)
            if keep and not lost:
                try:
                    self._state, self._sources = worker.dump(), sources
                except MontyError as error:
                    failure, lost = failure or error, True
        if failure and not (isinstance(cause, SystemExit) and str(cause) in ("", "0", "None")):
            text = _traceback(failure, sources, self._limits)
            if lost and not isinstance(failure, MontySyntaxError):
                text += "\nVariables are as they were before this run. Its tool calls stand."
            raise ProgramError(text, gap=is_gap(str(failure), source))
        return value


def _checkout(now: str, limits: Limits) -> "MontySession":
    return pool().checkout(
        limits={
            "max_feed_duration_secs": limits.seconds,
            "max_memory": limits.megabytes * 2**20,
            # Looking up a name and importing count too. This stops code that swallows the error on calls.
            "max_suspensions": 3 * limits.calls + 1000,
        },
        os_policy={"datetime": datetime.fromisoformat(now), "sleep": "zero", "random_start": {"seed": 0}},
        assert_message_annotations=False,
    )


@cache
def _first_state(now: str, limits: Limits) -> bytes:
    with _checkout(now, limits) as worker:
        worker.feed_run(_PRELUDE, os=serve_shims)
        return worker.dump()


def _traceback(error: "MontyError", sources: list[Source], limits: Limits) -> str:
    """Python's usual report, without the frames of shims and without what the clock would vary."""
    from pydantic_monty import MontyCrashedError, MontyRuntimeError, MontySyntaxError

    message = str(error)[:2000]
    if isinstance(error, MontySyntaxError):
        message = error.display("type-msg")
    if (isinstance(error, MontyCrashedError) and error.timed_out) or message.startswith("TimeoutError: feed"):
        return f"TimeoutError: One run may compute for at most {limits.seconds:g} seconds."
    if message.startswith("MemoryError: memory limit"):
        return f"MemoryError: One run may use at most {limits.megabytes} MB."
    if message.startswith("RuntimeError: suspension limit"):
        return f"RuntimeError: One run may make at most {limits.calls:,} tool calls."
    frames: list[str] = []
    for frame in error.traceback() if isinstance(error, MontyRuntimeError | MontySyntaxError) else ():
        if fed := re.fullmatch(r"<python-input-(\d+)>", frame.filename):
            index = min(int(fed[1]), len(sources)) - 1  # the prelude is input 0
            number, text = sources[index].line(frame.line)
            earlier = "" if index == len(sources) - 1 else " of an earlier run"
            name = frame.function_name
            inside = f", in {name}" if name and not name.startswith("<") else ""
            if (shown := f"  line {number}{earlier}{inside}\n    {text[:200]}") not in frames[-1:]:
                frames.append(shown)
    heading = ["Traceback (most recent call last):"] if frames else []
    return "\n".join([*heading, *frames[-8:], message])
