"""Who may reach an HTTP server."""

import hmac
import re
from dataclasses import dataclass, field
from ipaddress import ip_address

from ebench.errors import InputError

TOKEN_VARIABLE = "EBENCH_TOKEN"


@dataclass(frozen=True)
class Access:
    host: str
    token: str | None = field(repr=False)

    @property
    def loopback(self) -> bool:
        try:
            return self.host == "localhost" or ip_address(self.host).is_loopback
        except ValueError:
            return False

    @property
    def url_host(self) -> str:
        return f"[{self.host}]" if ":" in self.host else self.host

    def admits(self, authorization: str) -> bool:
        """Whether a request with this Authorization header may pass."""
        if not self.token:
            return True
        scheme, _, given = authorization.partition(" ")
        return hmac.compare_digest(given.strip().encode(), self.token.encode()) and scheme.lower() == "bearer"

    def answers_to(self, host: str) -> bool:
        """Beyond loopback the server's names are unknown, and the token stops a rebound page."""
        return not self.loopback or self._is_own(host)

    def trusts(self, origin: str | None) -> bool:
        """Only a browser sends an Origin header."""
        scheme, _, host = (origin or "").lower().partition("://")
        return not origin or (scheme == "http" and self._is_own(host))

    def _is_own(self, host: str) -> bool:
        return re.sub(r":[0-9]+\Z", "", host.lower()) in ("127.0.0.1", "localhost", "[::1]", self.url_host)


def granted(host: str, token: str | None, *, real_data: bool) -> Access:
    """`real_data` says that the rows are real, and that the user has not let them leave."""
    access = Access(host.strip("[]").lower(), (token or "").strip() or None)
    if not access.host:
        raise InputError("--host is empty.\nGive an address, or leave it out for 127.0.0.1.")
    if access.token and not (access.token.isascii() and access.token.isprintable()):
        raise InputError(f"{TOKEN_VARIABLE} cannot go in an HTTP header.\nUse printable ASCII only.")
    if not access.loopback and not access.token:
        raise InputError(
            f"{host} is not a loopback address, so others could reach the server.\n"
            f"Set {TOKEN_VARIABLE} to a long secret, which clients send as a bearer token."
        )
    if not access.loopback and real_data:
        raise InputError(
            f"This build holds real rows, and {host} is not a loopback address. Nothing was served.\n"
            "To serve them there, pass --allow-real-data."
        )
    return access
