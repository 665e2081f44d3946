"""An offer as an MCP server, and that server on stdio."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any, Protocol

import anyio
from mcp import types
from mcp.server import NotificationOptions, Server, ServerRequestContext
from mcp.server.models import InitializationOptions
from mcp.server.stdio import stdio_server

from ebench.environment import Result
from ebench.environment.toolbox import Schema
from ebench.errors import InputError
from ebench.messages import encodable
from ebench.serving.connections import Connection, Offer

Context = ServerRequestContext[Any]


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


class _Server(Server[Any]):
    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        """Each task has its own tools. The HTTP transport takes no argument with which to say so."""
        return super().create_initialization_options(NotificationOptions(tools_changed=True))


def mcp_server(offer: Offer, tools_of: Callable[[Context], Tools]) -> Server[Any]:
    async def list_tools(context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=tool["name"], description=tool["description"], input_schema=tool["parameters"]
                )
                for tool in tools_of(context).schemas
            ]
        )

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
        text = types.TextContent(type="text", text=encodable(result.text))
        return types.CallToolResult(content=[text], is_error=not result.ok)

    return _Server(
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
