"""The component's entry point. Its top level runs once, when the component is built."""

import ast
import builtins
import gc
import io
import linecache
import random
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import wit_world

from ebench.sandbox.guest import library, tracebacks
from ebench.sandbox.guest.wire import decode, encode

_ERRORS = {kind.__name__: kind for kind in (ValueError, TypeError, RuntimeError)}
_OUT_OF_MEMORY = encode({"out_of_memory": True})
_standing_time, _seed = time.time, random.seed


class _Output(io.TextIOBase):
    """Gives the host each line as it is printed, so that a run which is stopped still shows it."""

    encoding = "utf-8"

    def start(self, room: int) -> None:
        self._room, self._pending, self.cut = room, "", 0

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        kept = text[: self._room]
        self._room -= len(kept)
        self.cut += len(text) - len(kept)
        self._pending += kept
        if "\n" in kept:
            self.flush()
        return len(text)

    def flush(self) -> None:
        if self._pending:
            wit_world.write(encode(self._pending))
            self._pending = ""

    def close(self) -> None:
        """Later runs still need it."""


class WitWorld(wit_world.WitWorld):  # type: ignore[misc]
    def __init__(self) -> None:
        self._main = sys.modules["__main__"] = ModuleType("__main__")
        self._output = _Output()
        self._runs = 0
        self._reserve = bytes(2**18)  # given up when memory runs out, so that the guest can still say so

    def run(self, request: str) -> str:
        try:
            return encode(self._outcome(**decode(request)))
        except MemoryError:
            del self._reserve
            return _OUT_OF_MEMORY

    def _outcome(
        self, code: str, inputs: dict[str, Any], functions: list[str], characters: int, show: bool
    ) -> dict[str, Any]:
        scope = vars(self._main)
        if not self._runs:
            vars(random)["seed"] = _seed
        self._runs += 1
        scope |= {name: _hosted(name) for name in functions if name not in scope} | inputs
        self._output.start(characters)
        sys.stdout = sys.stderr = self._output
        _start_clock()
        file, value, failure = f"{tracebacks.RUN}{self._runs}>", None, None
        try:
            last = _evaluate(code, file, scope)
            if not show:
                value = decode(encode(last))
            elif last is not None:
                print(repr(last), file=self._output)
        except MemoryError:
            raise
        except BaseException as error:
            if not (isinstance(error, SystemExit) and error.code in (None, 0)):
                sys.setrecursionlimit(max(sys.getrecursionlimit(), 100))
                failure = tracebacks.report(error, file)
        self._output.flush()
        return {"value": value, "failure": failure, "cut": self._output.cut}


def _evaluate(code: str, file: str, scope: dict[str, Any]) -> object:
    """The value of the last statement, if that is an expression."""
    linecache.cache[file] = (len(code), None, io.StringIO(code, newline=None).readlines(), file)
    tree = compile(code, file, "exec", ast.PyCF_ONLY_AST)
    assert isinstance(tree, ast.Module)
    last: ast.expr = ast.Constant(None, lineno=1, col_offset=0)
    if tree.body and isinstance(statement := tree.body[-1], ast.Expr):
        last = statement.value
        tree.body[-1] = ast.copy_location(ast.Pass(), statement)
    statements, expression = compile(tree, file, "exec"), compile(ast.Expression(last), file, "eval")
    exec(statements, scope)
    return eval(expression, scope)


def _hosted(name: str) -> Callable[..., Any]:
    def call(*positional: Any, **named: Any) -> Any:
        error, value = decode(wit_world.call(encode([name, positional, named])))
        if error:
            raise _ERRORS[error](value)
        return value

    call.__name__ = call.__qualname__ = name
    return call


def _start_clock() -> None:
    """`datetime.now()` stands still, but `time.time()` gains each whole second that a run computes.

    Otherwise a search that gives itself five seconds would never end.
    """
    started = time.monotonic()
    time.time = lambda: _standing_time() + int(time.monotonic() - started)


library.load(Path(__file__).parent / "tzdata")
vars(time).update(sleep=lambda seconds: None, process_time=time.monotonic)
vars(builtins).update(exit=sys.exit, quit=sys.exit)
sys.stdin = io.StringIO()
sys.dont_write_bytecode = True
warnings.simplefilter("ignore", DeprecationWarning)
for _ in range(20):  # what a first run would set up and specialize is then shared by all sessions
    _evaluate(decode(encode("rows = [{'id': n} for n in range(3)]\nrepr(rows)")), "<warm-up>", {})
random.seed(0)
vars(random)["seed"] = lambda: None  # componentize-py calls what it finds here, before the first run
gc.set_threshold(100_000)  # at the usual 2,000, CPython 3.14.0 takes quadratic time to make many tuples
gc.collect()
gc.freeze()  # or a session's first collection would copy every page that it shares with the others
