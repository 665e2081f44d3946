"""What a run may use, and how it calls the host, on either interpreter."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

Functions = Mapping[str, Callable[..., Any]]
_WARNINGS = 100  # calls beyond the limit that get an error, before code that swallows it is stopped


@dataclass(frozen=True)
class Limits:
    """What one run may use. Time spent in host functions is not counted."""

    seconds: float = 10
    megabytes: int = 256
    calls: int = 5_000
    characters: int = 30_000

    @property
    def on_time(self) -> str:
        return f"TimeoutError: One run may compute for at most {self.seconds:g} seconds."

    @property
    def on_memory(self) -> str:
        return f"MemoryError: One run may use at most {self.megabytes} MB."

    @property
    def on_calls(self) -> str:
        return f"One run may make at most {self.calls:,} tool calls."


class ProgramError(Exception):
    """A program failed. The message is a traceback in the program's own lines."""


class Stopped(Exception):
    """A run was ended from outside, halfway through an operation. The message says why."""


class Calls:
    """One run's calls of host functions."""

    def __init__(self, functions: Functions, limits: Limits) -> None:
        self._functions, self._limits = functions, limits
        self._beyond = 0
        self.made = 0
        self.fault: BaseException | None = None
        """Our bug or an interrupt, which must not pass for the program's error."""

    def make(self, name: str, /, *positional: Any, **named: Any) -> Any:
        """Raises Stopped to end the run. Any other error is for the program."""
        if self.fault or self._beyond == _WARNINGS:
            raise Stopped(f"RuntimeError: {self._limits.on_calls}")
        if self.made == self._limits.calls:
            self._beyond += 1
            raise RuntimeError(self._limits.on_calls)
        self.made += 1
        try:
            return self._functions[name](*positional, **named)
        except (ValueError, TypeError):
            raise
        except BaseException as fault:
            self.fault = fault
            raise Stopped from None
