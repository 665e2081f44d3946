"""Episodes for the protocol that has no sessions: each has a handle, which the client passes back."""

import secrets
from dataclasses import replace
from typing import Any

from ebench.environment import Result
from ebench.environment.toolbox import Schema
from ebench.serving.connections import Offer
from ebench.serving.open_lines import OpenLines
from ebench.serving.protocol import Line

_MAX_EPISODES = 10_000


class Handles:
    """A handle stands for one episode only, so that a late or repeated call cannot reach the next."""

    def __init__(self, offer: Offer, idle: float) -> None:
        self._offer = offer
        self.lines = OpenLines(offer, idle)
        self._plain = offer.tools(None)
        self._argument = "episode"
        while any(self._argument in tool["parameters"].get("properties", ()) for tool in self._plain):
            self._argument = f"ebench_{self._argument}"
        self.schemas = [self._with_handle(tool) for tool in self._plain]

    async def call(self, tool: str, arguments: dict[str, Any]) -> Result:
        arguments, opener = dict(arguments), self._offer.opener
        handle = str(arguments.pop(self._argument, None) or "")
        line = self.lines.get(handle)
        if tool == opener and (not handle or (line and line.connection.finished and self._offer.queue)):
            return await self._open(arguments)
        if not line:
            cause = "is unknown, or was idle for too long" if handle else "is missing"
            advice = f"Pass the one that {opener} returned, or call {opener} without it to start afresh."
            return Result(False, error=f"The handle in {self._argument} {cause}. {advice}")
        return await self._on(handle, line, tool, arguments)

    async def _open(self, arguments: dict[str, Any]) -> Result:
        if self.lines.unfinished >= _MAX_EPISODES:
            return Result(False, error="Too many episodes are open. Finish one, or try again later.")
        handle = secrets.token_hex(12)
        result = await self._on(handle, self.lines.open(handle), self._offer.opener, arguments)
        if not (result.ok and self._argument in result.value):
            await self.lines.end(handle)
        return result

    async def _on(self, handle: str, line: Line, tool: str, arguments: dict[str, Any]) -> Result:
        with self.lines.in_use(handle):
            result = await line.call(tool, arguments)
        if tool != self._offer.opener or not result.ok or result.value.get("done"):
            return result
        opened = {self._argument: handle, **result.value}
        if line.schemas != self._plain:  # the list of tools is the same for every client
            opened["tools"] = [tool["name"] for tool in line.schemas]
            opened["schemas"] = [self._with_handle(tool) for tool in line.schemas if tool not in self._plain]
        return replace(result, value=opened)

    def _with_handle(self, tool: Schema) -> Schema:
        opens, parameters = tool["name"] == self._offer.opener, tool["parameters"]
        description = (
            "Leave it out to start an episode. Every other tool needs the handle that this returns."
            if opens
            else f"The handle that {self._offer.opener} returned."
        )
        properties = {self._argument: {"type": "string", "description": description}}
        required = [*([] if opens else properties), *parameters.get("required", ())]
        extended = {"properties": properties | parameters.get("properties", {}), "required": required}
        return tool | {"parameters": parameters | extended}
