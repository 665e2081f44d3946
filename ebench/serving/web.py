"""The server on streamable HTTP, where a connection is an MCP session."""

import socket

import uvicorn
from mcp import types
from mcp.server.transport_security import TransportSecuritySettings
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.datastructures import Headers
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ebench.errors import InputError
from ebench.serving.access import TOKEN_VARIABLE, Access
from ebench.serving.connections import Offer
from ebench.serving.protocol import Context, Line, mcp_server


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
        offer.say(f"Serving {offer} at http://{access.url_host}:{listener.getsockname()[1]}/mcp")
        uvicorn.Server(config).run([listener])


def application(offer: Offer, access: Access, idle: float) -> ASGIApp:
    def line_of(context: Context) -> Line:
        # The SDK keeps state and clean-up for each connection, but gives a low-level handler no public way there.
        connection = context.session._connection
        if "line" not in connection.state:
            connection.state["line"] = opened = Line(offer)
            connection.exit_stack.callback(opened.connection.leave)
        line: Line = connection.state["line"]
        return line

    names = ("127.0.0.1", "localhost", "[::1]", access.url_host)
    hosts = [name + port for name in names for port in ("", ":*")]
    # Beyond loopback the server's names are unknown, and the token stops a rebound page.
    security = TransportSecuritySettings(
        validate_host=access.loopback,
        allowed_hosts=hosts,
        allowed_origins=[f"http://{host}" for host in hosts],
    )
    inner = mcp_server(offer, line_of).streamable_http_app(
        transport_security=security, session_idle_timeout=idle
    )

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = _refusal(access, Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal or inner)(scope, receive, send)

    return guarded


def _refusal(access: Access, headers: Headers) -> Response | None:
    if not access.admits(headers.get("authorization", "")):
        advice = f"Send the server's {TOKEN_VARIABLE} as a bearer token."
        return PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})
    asked = headers.get("mcp-protocol-version")
    if asked is None or asked in HANDSHAKE_PROTOCOL_VERSIONS:
        return None
    # Later versions have no sessions, so nothing would tell clients apart. On this error they fall back.
    error = {
        "code": types.UNSUPPORTED_PROTOCOL_VERSION,
        "message": "An episode needs a session. Connect with the initialize handshake.",
        "data": {"supported": list(HANDSHAKE_PROTOCOL_VERSIONS), "requested": asked},
    }
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, 400)
