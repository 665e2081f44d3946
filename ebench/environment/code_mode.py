"""`exec_code`: the public tools as Python functions, with variables kept between calls."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from ebench.environment.arguments import Refusal, named_arguments
from ebench.environment.journal import Journal
from ebench.environment.toolbox import Schema, Toolbox, argument_names, function_schema
from ebench.sandbox import Limits, ProgramError, Session
from ebench.sandbox.guest.modules import AVAILABLE

EXEC_CODE = "exec_code"
LIMITS = Limits()

_DESCRIPTION = f"""\
Runs Python 3.14 (32-bit) and returns what it prints, and the value of a last expression. Each of the other tools \
is a function here, with the same name and arguments. It returns its result as dicts and lists, or \
raises ValueError. Variables are kept between runs. Tool calls made before an error stand.
{AVAILABLE}
Limits per run: {LIMITS.seconds:g} seconds, {LIMITS.megabytes} MB, {LIMITS.calls:,} tool calls, \
{LIMITS.characters:,} characters of output."""


def exec_code_schema() -> Schema:
    return function_schema(EXEC_CODE, _DESCRIPTION, code={"type": "string", "description": "Python source."})


class CodeSession:
    """One episode's runs of `exec_code`."""

    def __init__(self, tools: Toolbox, journal: Journal, now: str) -> None:
        self._tools, self._log = tools, journal.log
        self._session = Session(now, LIMITS)

    @cached_property
    def _functions(self) -> dict[str, Callable[..., Any]]:
        tools = self._tools  # a reference to `self` would leave the interpreter to the garbage collector

        def call(tool: str, names: list[str], /, *positional: Any, **named: Any) -> Any:
            return tools.call(tool, named_arguments(tool, names, positional, named))

        takes = argument_names(tools.schemas())
        return {tool: partial(call, tool, names) for tool, names in takes.items()}

    @property
    def calls(self) -> int:
        """Tool calls made by the code, refused ones included."""
        return self._session.calls

    def release(self) -> None:
        self._session.release()

    def run(self, given: dict[str, Any]) -> str:
        """What the code printed. If it fails, raises Refusal with the output so far and a traceback."""
        if set(given) != {"code"} or not isinstance(given["code"], str):
            raise Refusal(f"{EXEC_CODE} takes one argument, code, which is Python source as text.")
        start = len(self._log)
        try:
            self._session.run(given["code"], self._functions)
        except ProgramError as error:
            output = self._session.output
            end = "\n" if output and not output.endswith("\n") else ""
            raise Refusal(f"{output}{end}{error}") from None
        finally:
            for entry in self._log[start:]:
                entry.in_code = True
        return self._session.output
