"""The tools of one episode, which others may add to or disguise."""

from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn, Protocol

from ebench.environment.arguments import BadArguments, NoSuchTool, Refusal, as_mapping
from ebench.environment.journal import Journal
from ebench.errors import suggest
from ebench.grading import LoggedCall

if TYPE_CHECKING:
    from ebench.environment.environment import Environment

Schema = dict[str, Any]


class Toolbox(Protocol):
    def schemas(self) -> list[Schema]:
        """OpenAI function schemas. Code may give the arguments by position, in their order here."""

    def call(self, tool: str, arguments: object) -> Any:
        """Raises Refusal."""


Outfit = Callable[[Toolbox, Journal], Toolbox]
"""Gives an episode other tools than the public ones as they are."""


def logged(journal: Journal, tool: str, arguments: object, run: Callable[[dict[str, Any]], Any]) -> Any:
    """Makes a call, and enters it in the log with how it went."""
    entry = LoggedCall(str(tool), None, "refused")
    journal.log.append(entry)
    try:
        entry.arguments = as_mapping(arguments)
        result = run(entry.arguments)
    except (NoSuchTool, BadArguments) as refusal:
        entry.fault = "invented" if isinstance(refusal, NoSuchTool) else "arguments"
        raise
    entry.fault = None
    return result


@dataclass(frozen=True)
class PublicTools:
    environment: "Environment"
    journal: Journal
    added: Mapping[str, Schema] = field(default_factory=dict)
    """By name, those of the domain's tools that only this scenario offers."""

    def schemas(self) -> list[Schema]:
        return [*self.environment.interface.schemas(), *map(deepcopy, self.added.values())]

    def call(self, tool: str, arguments: object) -> Any:
        if not (isinstance(tool, str) and self._offers(tool)):
            return logged(self.journal, tool, None, partial(self._refuse, tool))  # whatever the arguments are
        return logged(self.journal, tool, arguments, partial(self.environment.call, self.journal, tool))

    def _offers(self, tool: str) -> bool:
        spec = self.environment.domain.tools.get(tool)
        return spec is not None and (not spec.only_for or tool in self.added)

    def _refuse(self, tool: str, _: object) -> NoReturn:
        offered = filter(self._offers, self.environment.tools)
        raise NoSuchTool(f"There is no tool {tool!a}. {suggest(tool, offered)}")


@dataclass(frozen=True)
class Extra:
    schema: Schema
    run: Callable[[dict[str, Any]], Any]


@dataclass(frozen=True)
class Extended:
    """A toolbox with one more tool."""

    tools: Toolbox
    journal: Journal
    extra: Extra

    def schemas(self) -> list[Schema]:
        return [*self.tools.schemas(), deepcopy(self.extra.schema)]

    def call(self, tool: str, arguments: object) -> Any:
        if tool == self.extra.schema["function"]["name"]:
            return logged(self.journal, tool, arguments, self.extra.run)
        return self.tools.call(tool, arguments)


def function_schema(name: str, description: str, /, **arguments: dict[str, Any]) -> Schema:
    """A tool whose arguments are all required."""
    parameters = {"type": "object", "properties": arguments, "required": list(arguments)}
    return {
        "type": "function",
        "function": {"name": name, "description": description, "parameters": parameters},
    }


def argument_names(schemas: Iterable[Schema]) -> dict[str, list[str]]:
    """For each tool, its arguments in the order in which code may give them by position."""
    functions = (schema["function"] for schema in schemas)
    return {function["name"]: list(function["parameters"].get("properties", ())) for function in functions}


def call_key(tool: object, arguments: object) -> str:
    """Equal for a call and its retry, however the arguments are ordered or spaced."""
    try:
        given = as_mapping(arguments)
    except Refusal:
        return ascii((tool, arguments))
    kept = (item for item in given.items() if item[1] is not None and item != ("page", 1))
    return ascii((tool, sorted((str(name), str(value)) for name, value in kept)))
