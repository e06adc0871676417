"""What a request must pass before it reaches a route."""

import hmac
import ipaddress
import re
from urllib.parse import unquote_to_bytes, urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_OURS = re.compile(r"/(api/ask|kgqa/(call/\w+|upload))")
_OPEN = re.compile(
    r"/?|/(assets|static)/[\w./@~-]+|/(theme\.css|favicon\.ico|manifest\.json|robots\.txt|config)"
    r"|/kgqa/[\w.-]+\.js|/gradio_api/startup-events"
)
"""All that the page loads. Gradio's routes for files, uploads, proxying and events are never reached."""


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


class AccessControl:
    def __init__(self, app: ASGIApp, local: bool, password: str) -> None:
        self._app, self._local, self._password = app, local, password.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (refusal := self._refusal(scope)):
            await JSONResponse({"error": refusal[1]}, refusal[0])(scope, receive, send)
        elif scope["type"] != "websocket":
            await self._app(scope, receive, send)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers, path = Headers(scope=scope), scope["path"]
        if path.startswith((root := scope.get("root_path", "")) + "/") or path == root:
            path = path.removeprefix(root)
        if self._local and not _is_own(headers):
            return 403, "With --local, only the page on this machine is answered, and not through a proxy."
        if _OURS.fullmatch(path):
            given = unquote_to_bytes(headers.get("x-password", "").encode("latin-1"))
            if self._password and not hmac.compare_digest(given, self._password):
                return 401, "That is not the password." if given else "This needs a password, in the header X-Password."
            return None
        allowed = scope["method"] in ("GET", "HEAD") and _OPEN.fullmatch(path) and "/../" not in path
        return None if allowed else (404, "There is nothing here.")


def _is_own(headers: Headers) -> bool:
    """Another site can make the user's browser call loopback, under its own name or from its own origin."""
    host = headers.get("host", "")
    forwarded = any(name.startswith(("x-forwarded-", "forwarded")) for name in headers)
    origin = urlsplit(headers.get("origin", f"//{host}")).netloc
    return is_loopback(re.sub(r":\d+$", "", host)) and origin == host and not forwarded
