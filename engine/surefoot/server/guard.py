"""Who may talk to the engine. It is decided from a request's head, before any route runs or any body is read."""

import secrets

from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from ..core.errors import SurefootError
from ..core.protocol import HOST_NAMES, VERSION_HEADER, check_versions
from ..core.version import VERSION

_BROWSER_HEADERS = ("origin", "sec-fetch-site")
"""A browser adds them to a page's requests, and the page cannot take them out."""


class AccessGuard:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._authorization = app, f"Bearer {token}".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (refusal := self._refusal(Headers(scope=scope))):
            await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    def _refusal(self, headers: Headers) -> tuple[int, str] | None:
        if any(name in headers for name in _BROWSER_HEADERS):
            return 403, "The engine does not serve web pages."
        # A page whose own name has been pointed at this computer still sends that name. A tunnel changes the port.
        if headers.get("host", "").lower().partition(":")[0] not in HOST_NAMES:
            return 403, "The engine answers only to localhost. Reach it through an SSH tunnel."
        if not secrets.compare_digest(headers.get("authorization", "").encode(), self._authorization):
            return 401, "The engine refused the token. Copy it again from the file that `surefoot serve` names."
        try:
            check_versions(headers.get(VERSION_HEADER, VERSION), VERSION)
        except SurefootError as error:
            return 412, str(error)
        return None
