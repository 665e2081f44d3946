"""A domain's tools and some look-alikes, behind a search and a way to call what it finds."""

from math import ceil
from random import Random
from typing import Any

from ebench.domain.names import as_json
from ebench.environment.arguments import (
    Argument,
    BadArguments,
    NoSuchTool,
    Refusal,
    as_mapping,
    read_arguments,
)
from ebench.environment.look_alikes import LookAlike, look_alike
from ebench.environment.modes.search.index import PAGE, index_of
from ebench.environment.modes.spec import Seat
from ebench.environment.toolbox import Schema, function_schema, logged
from ebench.grading import LoggedCall

SEARCH_TOOLS, CALL_TOOL = "search_tools", "call_tool"
_LOOK_ALIKE_SHARE = 0.25
_MAX_QUERY = 1000  # characters


class Searching:
    """The scenario's own tools stay on offer. Any other may be called by its name too, found or not."""

    def __init__(self, seat: Seat) -> None:
        self.seat, self._tools, self._journal = seat, seat.tools, seat.journal
        own = {seat.shown(schema["function"]["name"]) for schema in seat.scenario.tools}
        every = {schema["function"]["name"]: schema for schema in seat.tools.schemas()}
        self._offered = own & every.keys()
        self._real = set(every)
        self._look_alikes: dict[str, LookAlike] = {}
        hidden = [schema["function"] for name, schema in every.items() if name not in own]
        for original, kind in _imitated(seat):
            name, function = kind.named(original, camel=not original.islower()), every[original]["function"]
            if name not in {*every, *self._look_alikes, *seat.environment.tools}:
                self._look_alikes[name] = kind
                hidden.append(
                    function | {"name": name, "description": kind.described(function["description"])}
                )
        self.index = index_of(hidden)
        taken = {*every, *seat.environment.tools}
        self.search, self.use = _free(SEARCH_TOOLS, taken), _free(CALL_TOOL, taken)

    def schemas(self) -> list[Schema]:
        search = function_schema(
            self.search,
            f"Finds tools by keywords. Returns the {PAGE} best matches, each with its description and parameters.",
            query={"type": "string", "description": "A few words for what you want to do, or a tool's name."},
        )
        page = {"type": "integer", "description": "For further matches. Default: 1."}
        search["function"]["parameters"]["properties"]["page"] = page
        use = function_schema(
            self.use,
            f"Calls a tool that {self.search} found, and returns its result.",
            name={"type": "string", "description": "The tool's name."},
            # Text, because some providers refuse an object whose properties are not listed.
            arguments={"type": "string", "description": "Its arguments, as a JSON object."},
        )
        return [search, use, *(s for s in self._tools.schemas() if s["function"]["name"] in self._offered)]

    def call(self, tool: str, arguments: object) -> Any:
        if tool == self.use:
            tool, arguments = self._unwrapped(arguments)
        if tool == self.search:
            return logged(self._journal, tool, arguments, self._search)
        if isinstance(tool, str) and tool in self._look_alikes:
            return self._look_alikes[tool].call(self._journal, tool)
        if isinstance(tool, str) and tool in self._real:
            return self._tools.call(tool, arguments)
        self._journal.log.append(LoggedCall(str(tool), None, "invented"))
        raise NoSuchTool(f"There is no tool {tool!a}. Find one with {self.search}.")

    def wrapped(self, tool: str, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        """A call as it is made with the tools on offer."""
        if tool not in self.index:
            return tool, arguments
        return self.use, {"name": tool, "arguments": as_json(arguments)}

    def _unwrapped(self, arguments: object) -> tuple[str, object]:
        """The log holds the inner call in its place, unless there is none."""
        try:
            given = as_mapping(arguments)
            if given.keys() - {"name", "arguments"} or not isinstance(given.get("name"), str):
                raise BadArguments(
                    f"{self.use} takes a tool's name, and all of that tool's own in arguments."
                )
        except Refusal:
            self._journal.log.append(LoggedCall(self.use, None, "arguments"))
            raise
        return given["name"], given.get("arguments")

    def _search(self, given: dict[str, Any]) -> dict[str, Any]:
        values = read_arguments([Argument("query", "text"), Argument("page", "integer", False)], given)
        query, page = str(values["query"]), int(1 if values.get("page") is None else values["page"] or 0)
        if page < 1:
            raise BadArguments("page must be 1 or more.")
        if len(query) > _MAX_QUERY:
            raise BadArguments(f"query must have at most {_MAX_QUERY:,} characters.")
        if not (found := self.index.ranked(query)):
            return {"tools": [], "has_more": False, "note": "No tool has any of these words. Try others."}
        shown = found[(page - 1) * PAGE : page * PAGE]
        return {"tools": [*map(self.index.function, shown)], "has_more": page * PAGE < len(found)}


def _imitated(seat: Seat) -> list[tuple[str, LookAlike]]:
    """The same tools in every task of a domain, so that a look-alike is no hint."""
    domain = seat.environment.domain
    names = [schema["function"]["name"] for schema in seat.environment.interface.tools]
    # Not by the domain's name, since a renamed domain keeps its trials.
    chosen = Random(" ".join(names)).sample(names, ceil(_LOOK_ALIKE_SHARE * len(names)))
    return [(seat.shown(name), look_alike(writes=domain.tools[name].writes)) for name in chosen]


def _free(name: str, taken: set[str]) -> str:
    """The domain's tools keep their names."""
    return _free(f"ebench_{name}", taken) if name in taken else name
