"""An offer as an MCP server, and that server on stdio."""

from collections.abc import Callable
from typing import Any, Protocol

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from ebench.environment import Result
from ebench.environment.toolbox import Schema
from ebench.errors import InputError
from ebench.messages import encodable
from ebench.serving.connections import Connection, Offer
from ebench.serving.sdk import Context, listed, shown, tool_server


class Tools(Protocol):
    """What a client can call."""

    @property
    def schemas(self) -> list[Schema]: ...

    async def call(self, tool: str, arguments: dict[str, Any]) -> Result: ...


class Line:
    """A connection whose calls run in order of arrival, on a thread that no other connection waits for."""

    def __init__(self, offer: Offer) -> None:
        self.connection = Connection(offer)
        self._turn = anyio.CapacityLimiter(1)

    @property
    def schemas(self) -> list[Schema]:
        return self.connection.tools

    async def call(self, tool: str, arguments: dict[str, Any]) -> Result:
        return await anyio.to_thread.run_sync(self.connection.call, tool, arguments, limiter=self._turn)

    async def leave(self) -> None:
        async with self._turn:
            self.connection.leave()


def mcp_server(offer: Offer, tools_of: Callable[[Context], Tools]) -> Server:
    async def list_tools(context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        return listed(tools_of(context).schemas)

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        tools = tools_of(context)
        offered = tools.schemas if params.name == offer.opener else None
        try:
            result = await tools.call(params.name, params.arguments or {})
        except (InputError, OSError) as error:
            offer.say(str(error))
            cause = f"The server could not use its output folder; its log says why. Call {params.name} again."
            result = Result(False, error=cause)
        if offered is not None and tools.schemas != offered:
            await context.session.send_tool_list_changed()
        return shown(result)

    return tool_server(encodable(offer.instructions), list_tools, call_tool)


def serve_stdio(offer: Offer) -> None:
    """The process is the connection, so both eras of the protocol can be served."""

    async def run() -> None:
        line = Line(offer)
        server = mcp_server(offer, lambda _: line)
        try:
            async with stdio_server() as (reading, writing):
                await server.run(reading, writing, server.create_initialization_options())
        finally:
            line.connection.leave()

    anyio.run(run)
