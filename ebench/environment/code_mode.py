"""`exec_code`: the public tools as Python functions, with variables kept between calls."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from ebench.domain import Domain
from ebench.domain.faces import python_name
from ebench.domain.names import as_json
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


def names_in_code(domain: Domain) -> dict[str, str]:
    """For the tools whose own name Python cannot call."""
    names = (tool.face.name or name for name, tool in domain.tools.items() if tool.face)
    return {name: python_name(name) for name in names if python_name(name) != name}


def exec_code_schema(domain: Domain) -> Schema:
    notes = [_DESCRIPTION]
    if domain.has_faces:
        notes.append('Arguments may also be given as one dict, as they must be for a name such as "from".')
    if renamed := names_in_code(domain):
        notes.append(f"Here {', '.join(f'{name} is {new}' for name, new in renamed.items())}.")
    return function_schema(
        EXEC_CODE, "\n".join(notes), code={"type": "string", "description": "Python source."}
    )


class CodeSession:
    """One episode's runs of `exec_code`."""

    def __init__(self, tools: Toolbox, journal: Journal, domain: Domain, *, faces: bool = True) -> None:
        self._tools, self._log, self._error = tools, journal.log, domain.error
        self._names = names_in_code(domain) if faces else {}
        self._session = Session(domain.now, LIMITS)

    @cached_property
    def _functions(self) -> dict[str, Callable[..., Any]]:
        # A reference to `self` would leave the interpreter to the garbage collector.
        tools, error = self._tools, self._error

        def call(tool: str, names: list[str], /, *positional: Any, **named: Any) -> Any:
            try:
                return tools.call(tool, named_arguments(tool, names, positional, named))
            except Refusal as refusal:
                if error is None:
                    raise
                raise Refusal(as_json(refusal.shaped(error))) from None

        takes = argument_names(tools.schemas())
        return {self._names.get(tool, tool): partial(call, tool, names) for tool, names in takes.items()}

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
