"""An episode's tools behind their faces."""

from collections.abc import Mapping
from typing import Any

from ebench.environment.arguments import BadArguments, NoSuchTool, NothingToChange, Refusal, as_mapping
from ebench.environment.faces import FacedTool
from ebench.environment.journal import Journal
from ebench.environment.toolbox import Schema, Toolbox
from ebench.errors import suggest
from ebench.grading import LoggedCall


class Faced:
    """The log holds the declared calls, which events and criteria are about."""

    def __init__(self, tools: Toolbox, journal: Journal, faces: Mapping[str, FacedTool]) -> None:
        self._tools, self._log, self._faces = tools, journal.log, faces
        self._names = {
            faces[name].name if name in faces else name: name
            for name in (schema["function"]["name"] for schema in tools.schemas())
        }

    def schemas(self) -> list[Schema]:
        faces = ((self._faces.get(each["function"]["name"]), each) for each in self._tools.schemas())
        return [face.schema() if face else schema for face, schema in faces]

    def call(self, tool: str, arguments: object) -> Any:
        if not isinstance(tool, str) or tool not in self._names:
            self._log.append(LoggedCall(str(tool), None, "invented"))
            raise NoSuchTool(f"There is no tool {tool!a}. {suggest(tool, self._names)}")
        if not (face := self._faces.get(self._names[tool])):
            return self._tools.call(tool, arguments)
        return face.reply(*self._through(face, arguments))

    def call_declared(self, tool: str, arguments: dict[str, Any]) -> Any:
        """Sends what the agent would have to, so that the schema and the mapping hold for a proof too."""
        face = self._faces[tool]
        return self._through(face, face.outward(arguments))[0]

    def _through(self, face: FacedTool, arguments: object) -> tuple[Any, dict[str, Any]]:
        sent = None
        try:
            given = face.inward(sent := as_mapping(arguments))
        except Refusal as refusal:
            tried = None if sent is None else face.readable(sent)
            self._log.append(
                LoggedCall(
                    face.tool.name, tried, "arguments" if isinstance(refusal, BadArguments) else "refused"
                )
            )
            raise
        try:
            return self._tools.call(face.tool.name, given), given
        except BadArguments as refusal:  # it starts with the argument's name
            first, _, rest = str(refusal).partition(" ")
            raise BadArguments(f"{face.face.path_of(first)} {rest}") from None
        except NothingToChange as refusal:
            raise NothingToChange(*map(face.face.path_of, refusal.args)) from None
