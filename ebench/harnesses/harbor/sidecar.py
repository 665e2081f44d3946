"""Serves one episode over MCP, to every connection, and records its calls. It gives no verdict.

python -m ebench.harnesses.harbor.sidecar BUILD TASK CALLS HOST PORT
"""

import json
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import uvicorn
from mcp import types
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.routing import Route
from starlette.types import ASGIApp

from ebench.environment import Episode
from ebench.harnesses.replying import Replying
from ebench.messages import encodable
from ebench.serving.sdk import Context, listed, shown, tool_server
from ebench.store import Build


def application(episode: Episode, calls: Path) -> ASGIApp:
    playing = Replying(episode)
    calls.parent.mkdir(parents=True, exist_ok=True)
    calls.touch(exist_ok=False)  # earlier calls would be graded, though this episode never saw them

    async def list_tools(_: Context, __: Any) -> types.ListToolsResult:
        return listed([tool["function"] for tool in playing.tools])

    async def call_tool(_: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        """It never yields, so calls are recorded in the order in which they run."""
        call = encodable([params.name, params.arguments or {}])
        with calls.open("a", encoding="utf-8") as file:
            file.write(json.dumps(call) + "\n")
        return shown(playing.call(*call))

    server = tool_server("The tools for this task.", list_tools, call_tool)
    manager = StreamableHTTPSessionManager(server, stateless=True, json_response=True)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with manager.run():
            yield

    async def mcp(_: Request) -> ASGIApp:
        return manager.handle_request

    return Starlette(routes=[Route("/mcp", mcp, methods=["POST"])], lifespan=lifespan)


if __name__ == "__main__":
    build, task, calls, host, port = sys.argv[1:]
    served = application(Build(Path(build)).episode(task), Path(calls))
    uvicorn.run(served, host=host, port=int(port), ws="none", access_log=False)
