"""Running code in CPython, one snippet after another."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, TypeAdapter

from ebench.sandbox.guest.wire import decode, encode
from ebench.sandbox.limits import Calls, Functions, Limits, ProgramError, Stopped

if TYPE_CHECKING:
    from ebench.sandbox.instance import Instance

_RESTORED = "Variables are as they were before this run. Its tool calls stand."
_CALL = TypeAdapter(tuple[str, list[Any], dict[str, Any]])


class _Outcome(BaseModel):
    value: Any = None
    failure: str | None = None
    cut: int = 0
    out_of_memory: bool = False


@dataclass(frozen=True)
class _Exchange:
    """A run, and the replies to its calls."""

    request: str
    replies: list[str] = field(default_factory=list)


class Session:
    """Programs that share their variables.

    A run that is stopped ruins the interpreter. The next run then starts a new one, and brings it to where the
    old one was by running the earlier programs again, on the replies that they got.
    """

    def __init__(self, now: str, limits: Limits) -> None:
        self._now, self._limits = now, limits
        self._instance: Instance | None = None
        self._history: list[_Exchange] = []
        self._printed, self._cut = "", 0
        self.calls = 0
        """Calls of host functions, in all runs."""

    @property
    def output(self) -> str:
        """What the last run printed, even if it failed."""
        note = f"\n[{self._cut:,} more characters were cut. Print less.]\n" if self._cut else ""
        return self._printed + note

    def run(self, code: str, functions: Functions) -> None:
        """Runs code, and prints the value of a last expression as a notebook does. Raises ProgramError."""
        try:
            self._run(code, {}, functions, show=True)
        except Stopped as cause:
            raise ProgramError(f"{cause}\n{_RESTORED}") from None

    def evaluate(self, code: str, inputs: dict[str, Any], functions: Functions) -> object:
        """The value of the code's last expression, as a tool would be given it. Raises ProgramError."""
        try:
            return self._run(code, inputs, functions, show=False)
        except Stopped as cause:
            raise ProgramError(str(cause)) from None

    def release(self) -> None:
        """Gives back the interpreter's memory. A later run restores it."""
        self._instance = None

    def _run(self, code: str, inputs: dict[str, Any], functions: Functions, *, show: bool) -> object:
        self._printed, self._cut = "", 0
        request = {"code": _printable(code), "inputs": inputs, "functions": list(functions)}
        exchange = _Exchange(encode(request | {"characters": self._limits.characters, "show": show}))
        calls = Calls(functions, self._limits)

        def call(message: str) -> str:
            exchange.replies.append(_reply(message, functions, calls))
            return exchange.replies[-1]

        instance, self._instance = self._instance or self._restored(), None
        try:
            outcome = _Outcome(**decode(instance.run(exchange.request, call, self._write)))
        except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError):
            raise Stopped("RuntimeError: The code broke the sandbox's own modules.") from None
        finally:
            self.calls += calls.made
            if calls.fault:
                raise calls.fault
        if outcome.out_of_memory:
            raise Stopped(self._limits.on_memory)
        self._instance, self._cut = instance, outcome.cut
        self._history.append(exchange)
        if outcome.failure is not None:
            raise ProgramError(_printable(outcome.failure[: max(self._limits.characters, 10_000)]))
        return outcome.value

    def _write(self, message: str) -> None:
        self._printed += _printable(
            str(decode(message))[: max(0, self._limits.characters - len(self._printed))]
        )

    def _restored(self) -> "Instance":
        from ebench.sandbox.instance import Instance  # loading wasmtime takes a while

        instance = Instance(self._now, self._limits)
        for exchange in self._history:
            _replay(exchange, instance)
        return instance


def _replay(exchange: _Exchange, instance: "Instance") -> None:
    replies = iter(exchange.replies)
    instance.run(exchange.request, lambda _: next(replies), lambda _: None)


def _reply(message: str, functions: Functions, calls: Calls) -> str:
    try:
        name, positional, named = _CALL.validate_python(decode(message))
        if name not in functions:
            raise TypeError(f"There is no tool {name!a}.")
        return encode([None, calls.make(name, *positional, **named)])
    except (ValueError, TypeError, RuntimeError) as error:
        kind = next(kind for kind in (ValueError, TypeError, RuntimeError) if isinstance(error, kind))
        return encode([kind.__name__, str(error)])


def _printable(text: str) -> str:
    """Half of a surrogate pair cannot be compiled or stored."""
    return text.encode(errors="backslashreplace").decode()
