"""Access control. It looks only at a request's headers, before any route runs or any body is read."""

import secrets

from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from ..core.errors import SurefootError
from ..core.protocol import HOST_NAMES, VERSION_HEADER, check_versions
from ..core.version import VERSION

_BROWSER_HEADERS = ("origin", "sec-fetch-site")
"""A browser adds these to a web page's requests, and the page cannot remove them."""


class AccessGuard:
    """ASGI middleware that refuses web pages, other host names, wrong tokens and other versions."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._authorization = app, f"Bearer {token}".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (refusal := self._find_refusal(Headers(scope=scope))):
            await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    def _find_refusal(self, headers: Headers) -> tuple[int, str] | None:
        """The HTTP status and message, or None if the request may pass."""
        if any(name in headers for name in _BROWSER_HEADERS):
            return 403, "The engine does not serve web pages."
        # This stops DNS rebinding: the page still sends its own host name. The port is free, since a tunnel changes it.
        if headers.get("host", "").lower().partition(":")[0] not in HOST_NAMES:
            return 403, "The engine answers only to localhost. Reach it through an SSH tunnel."
        if not secrets.compare_digest(headers.get("authorization", "").encode(), self._authorization):
            return 401, "The engine refused the token. Copy it again from the file that `surefoot serve` names."
        try:
            check_versions(headers.get(VERSION_HEADER, VERSION), VERSION)
        except SurefootError as error:
            return 412, str(error)
        return None
