"""All that differs between versions 1 and 2 of the MCP SDK. OpenEnv and NeMo Gym need the first."""

import logging
from collections.abc import Awaitable, Callable, Iterable
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from anyio import ClosedResourceError
from mcp import types
from mcp.server import NotificationOptions, Server
from mcp.server.models import InitializationOptions

from ebench.environment import Result
from ebench.environment.toolbox import Schema
from ebench.messages import encodable

_SECOND = not version("mcp").startswith("1.")

if TYPE_CHECKING or _SECOND:
    from mcp.server import ServerRequestContext as Context
    from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
else:
    from mcp.shared.context import RequestContext as Context
    from mcp.shared.version import SUPPORTED_PROTOCOL_VERSIONS as HANDSHAKE_PROTOCOL_VERSIONS

    # It logs a traceback whenever a client ends its session.
    logging.getLogger("mcp.server.streamable_http").addFilter(
        lambda record: not (record.exc_info and record.exc_info[0] is ClosedResourceError)
    )

__all__ = ["HANDSHAKE_PROTOCOL_VERSIONS", "Context", "in_session", "listed", "shown", "tool_server"]


class _Server(Server):
    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        """Each task has its own tools. The HTTP transport takes no argument with which to say so."""
        return super().create_initialization_options(NotificationOptions(tools_changed=True))


def tool_server(
    instructions: str,
    list_tools: Callable[[Context, Any], Awaitable[types.ListToolsResult]],
    call_tool: Callable[[Context, types.CallToolRequestParams], Awaitable[types.CallToolResult]],
) -> Server:
    about: dict[str, Any] = {"version": version("open-ebench"), "instructions": instructions}
    if TYPE_CHECKING or _SECOND:
        return _Server("ebench", **about, on_list_tools=list_tools, on_call_tool=call_tool)
    server = _Server("ebench", **about)

    def handler(respond: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
        async def handle(request: Any) -> Any:
            return types.ServerResult(await respond(server.request_context, request.params))

        return handle

    # Not by its decorators, which check arguments in their own words, against tools listed to any client.
    server.request_handlers[types.ListToolsRequest] = handler(list_tools)
    server.request_handlers[types.CallToolRequest] = handler(call_tool)
    return server


def in_session(context: Context) -> bool:
    """Version 1 knows only the protocol that has sessions."""
    return not _SECOND or context.protocol_version in HANDSHAKE_PROTOCOL_VERSIONS


def listed(functions: Iterable[Schema]) -> types.ListToolsResult:
    """Results are given in the protocol's own names, on which the SDK's versions agree."""
    tools = [
        {"name": tool["name"], "description": tool["description"], "inputSchema": tool["parameters"]}
        for tool in functions
    ]
    return types.ListToolsResult.model_validate({"tools": tools})


def shown(result: Result) -> types.CallToolResult:
    text = {"type": "text", "text": encodable(result.text)}
    return types.CallToolResult.model_validate({"content": [text], "isError": not result.ok})
