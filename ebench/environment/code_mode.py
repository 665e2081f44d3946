"""`exec_code`: the public tools as Python functions, with variables kept between calls."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from ebench.environment.arguments import Refusal, named_arguments
from ebench.environment.journal import Journal
from ebench.environment.toolbox import Schema, Toolbox, argument_names, function_schema
from ebench.sandbox import Limits, ProgramError, Session

EXEC_CODE = "exec_code"
LIMITS = Limits()

_DESCRIPTION = f"""\
Runs Python and returns what it prints, and the value of a last expression. Each of the other tools \
is a function here, with the same name and arguments. It returns its result as dicts and lists, or \
raises ValueError. Variables are kept between runs. Tool calls made before an error stand.
There are no files, network or packages. Modules: bisect, calendar, collections, copy, csv, dataclasses, \
datetime, decimal, functools, heapq, itertools, json, math, operator, pprint, random, re, statistics, \
string, textwrap, time, typing.
Not supported: subclasses of built-in types or exceptions, super(), method decorators, operators and \
len() on your own classes, globals(), dir(), vars(), and tool calls from a defaultdict's factory or an \
itertools callback. Generators, map and filter run to their end at once, except a generator expression \
directly inside any, all or next.
Limits per run: {LIMITS.seconds:g} seconds, {LIMITS.megabytes} MB, {LIMITS.calls:,} tool calls, \
{LIMITS.characters:,} characters of output."""


def exec_code_schema() -> Schema:
    return function_schema(EXEC_CODE, _DESCRIPTION, code={"type": "string", "description": "Python source."})


class CodeSession:
    """One episode's runs of `exec_code`."""

    def __init__(self, tools: Toolbox, journal: Journal, now: str) -> None:
        self._tools, self._log = tools, journal.log
        self._session = Session(now, LIMITS)
        self.gaps = 0
        """Runs that failed on valid Python which the sandbox lacks."""

    @cached_property
    def _functions(self) -> dict[str, Callable[..., Any]]:
        def call(tool: str, names: list[str], /, *positional: Any, **named: Any) -> Any:
            return self._tools.call(tool, named_arguments(tool, names, positional, named))

        takes = argument_names(self._tools.schemas())
        return {tool: partial(call, tool, names) for tool, names in takes.items()}

    @property
    def calls(self) -> int:
        """Tool calls made by the code, refused ones included."""
        return self._session.calls

    def run(self, given: dict[str, Any]) -> str:
        """What the code printed. If it fails, raises Refusal with the output so far and a traceback."""
        if set(given) != {"code"} or not isinstance(given["code"], str):
            raise Refusal(f"{EXEC_CODE} takes one argument, code, which is Python source as text.")
        start = len(self._log)
        try:
            self._session.run(given["code"], self._functions)
        except ProgramError as error:
            self.gaps += error.gap
            output = self._session.output
            note = "\nThis sandbox lacks that part of Python. Write it another way." if error.gap else ""
            end = "\n" if output and not output.endswith("\n") else ""
            raise Refusal(f"{output}{end}{error}{note}") from None
        finally:
            for entry in self._log[start:]:
                entry.in_code = True
        return self._session.output
