"""An offer as an MCP server, and that server on stdio."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import anyio
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from ebench.environment import Result
from ebench.errors import InputError
from ebench.models.messages import encodable
from ebench.serving.connections import Connection, Offer

Context = ServerRequestContext[Any]


class Line:
    """A connection whose calls run in order of arrival, on a thread that no other connection waits for."""

    def __init__(self, offer: Offer) -> None:
        self.connection = Connection(offer)
        self._turn = anyio.CapacityLimiter(1)

    async def call(self, tool: str, arguments: dict[str, Any]) -> Result:
        return await anyio.to_thread.run_sync(self.connection.call, tool, arguments, limiter=self._turn)


def mcp_server(offer: Offer, line_of: Callable[[Context], Line]) -> Server[Any]:
    tools = [
        types.Tool(name=tool["name"], description=tool["description"], input_schema=tool["parameters"])
        for tool in offer.tools
    ]

    async def list_tools(_: Context, __: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            result = await line_of(context).call(params.name, params.arguments or {})
        except (InputError, OSError) as error:
            offer.say(str(error))
            cause = f"The server could not use its output folder; its log says why. Call {params.name} again."
            result = Result(False, error=cause)
        text = types.TextContent(type="text", text=encodable(result.text))
        return types.CallToolResult(content=[text], is_error=not result.ok)

    return Server(
        "ebench",
        version=version("open-ebench"),
        instructions=encodable(offer.instructions),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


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
