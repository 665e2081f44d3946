"""The server on streamable HTTP, where a connection is an MCP session or the handle of an episode."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
import uvicorn
from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ebench.errors import InputError
from ebench.serving.access import TOKEN_VARIABLE, Access
from ebench.serving.connections import Offer
from ebench.serving.handles import Handles
from ebench.serving.open_lines import SWEEP_SECONDS, OpenLines
from ebench.serving.protocol import Tools, mcp_server
from ebench.serving.sdk import HANDSHAKE_PROTOCOL_VERSIONS, Context, in_session

_PATH = "/mcp"
_STATELESS = "stateless"
_UNSUPPORTED_PROTOCOL_VERSION = -32022


def serve_http(offer: Offer, access: Access, port: int, idle: float) -> None:
    family = socket.AF_INET6 if ":" in access.host else socket.AF_INET
    try:
        listener = socket.create_server((access.host, port), family=family)
    except (OSError, TypeError) as error:  # TypeError is for a name that cannot be encoded
        raise InputError(
            f"Cannot listen on {access.url_host}:{port}: {error}\nChoose another --http port or --host."
        ) from None
    with listener:
        # Without this, each small reply waits for the client's delayed acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # A client's event stream never ends by itself, so stopping cannot wait for it.
        config = uvicorn.Config(
            application(offer, access, idle), log_level="warning", ws="none", timeout_graceful_shutdown=2
        )
        offer.say(f"Serving {offer} at http://{access.url_host}:{listener.getsockname()[1]}{_PATH}")
        uvicorn.Server(config).run([listener])


def application(offer: Offer, access: Access, idle: float) -> ASGIApp:
    # The SDK ends an idle session first, so that no client goes on in one whose episode is gone.
    sessions, handles = OpenLines(offer, idle + SWEEP_SECONDS), Handles(offer, idle)

    def tools_of(context: Context) -> Tools:
        if not in_session(context) or context.request is None:
            return handles
        session = context.request.headers[MCP_SESSION_ID_HEADER]
        return sessions.get(session) or sessions.open(session)

    manager = StreamableHTTPSessionManager(mcp_server(offer, tools_of), session_idle_timeout=idle)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with anyio.create_task_group() as sweeping, manager.run():
            sweeping.start_soon(sessions.sweep)
            sweeping.start_soon(handles.lines.sweep)
            yield
            sweeping.cancel_scope.cancel()

    async def guarded(request: Request) -> ASGIApp:
        return _refusal(access, request) or _watched(manager.handle_request, sessions)

    return Starlette(routes=[Route(_PATH, guarded, methods=["GET", "POST", "DELETE"])], lifespan=lifespan)


def _watched(inner: ASGIApp, sessions: OpenLines) -> ASGIApp:
    """The SDK tells a handler nothing of a session's end, so that is read from the requests."""

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        session = Request(scope).headers.get(MCP_SESSION_ID_HEADER, "")

        async def sending(message: Message) -> None:
            if scope["method"] == "DELETE" and message.get("status") == 200:
                await sessions.end(session)
            await send(message)

        with sessions.in_use(session):
            await inner(scope, receive, sending)

    return respond


def _refusal(access: Access, request: Request) -> Response | None:
    if not access.admits(request.headers.get("authorization", "")):
        advice = f"Send the server's {TOKEN_VARIABLE} as a bearer token."
        return PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})
    if not access.answers_to(request.headers.get("host", "")):
        return PlainTextResponse("Invalid Host header", 421)
    if not access.trusts(request.headers.get("origin")):
        return PlainTextResponse("Invalid Origin header", 403)
    if request.headers.get("mcp-method") != "server/discover" or _STATELESS in request.query_params:
        return None
    # On this error, a client that knows both eras takes a session. Its user's code may know of no handle.
    error = {
        "code": _UNSUPPORTED_PROTOCOL_VERSION,
        "message": f"Connect with the initialize handshake, or add ?{_STATELESS} to the URL.",
        "data": {
            "supported": list(HANDSHAKE_PROTOCOL_VERSIONS),
            "requested": request.headers.get("mcp-protocol-version"),
        },
    }
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, 400)
