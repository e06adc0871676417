"""What a request must pass before it reaches a route: the list of open paths, the rate limits and the password."""

import asyncio
import hmac
import ipaddress
import logging
import re
from contextlib import suppress
from urllib.parse import unquote_to_bytes, urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgqa.ui.server.calls import LOCAL_VISITOR, current_visitor
from kgqa.ui.server.refusals import RefusalError, refusal_response
from kgqa.ui.server.request_queues import RequestQueue
from kgqa.ui.server.visitors import RateLimits, visitor_of

log = logging.getLogger(__name__)

_CALLS = re.compile(r"/(api/[\w-]+|kgqa/(call/\w+|upload))")
_DESCRIPTIONS = re.compile(r"/(docs|openapi\.json)")
_FILES = re.compile(
    r"/?|/(assets|static/(fonts|img|js))/[\w./@~-]+|/(theme\.css|favicon\.ico|manifest\.json|robots\.txt|config)"
    r"|/kgqa/[\w.-]+\.js"
)
"""All that the page loads. Gradio's routes for files, uploads, proxying and its queue are never reached."""
_REFUSAL_PAUSE = 0.01  # seconds between the refusals of a visitor who is over a limit


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


class AccessControl:
    """An ASGI middleware. It also sets `current_visitor`."""

    def __init__(self, app: ASGIApp, local: bool, password: str) -> None:
        self._app, self._local, self._password = app, local, password.encode()
        self._rates, self._warned_of_proxy = RateLimits(), False
        self._files, self._refusals = RequestQueue(8, 1_000), RequestQueue(2, 2_000)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        current_visitor.set(LOCAL_VISITOR if self._local else visitor_of(scope))
        try:
            await self._admit(scope, receive, send)
        except RefusalError as refusal:
            if refusal.status_code in (404, 429) and not self._local:
                await self._slow_down()
            await refusal_response(refusal)(scope, receive, send)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, path = Headers(scope=scope), scope["path"]
        if path.startswith((root := scope.get("root_path", "")) + "/") or path == root:
            path = path.removeprefix(root)
        if self._local and not _is_from_this_machine(headers):
            raise RefusalError(403, "With --local, only the page on this machine is answered, and not through a proxy.")
        self._warn_of_unknown_proxy(scope, headers)
        if _CALLS.fullmatch(path):
            self._count("requests")
            self._check_password(unquote_to_bytes(headers.get("x-password", "").encode("latin-1")))
            await self._app(scope, receive, send)
        elif scope["method"] in ("GET", "HEAD") and _DESCRIPTIONS.fullmatch(path):
            self._count("requests")
            await self._app(scope, receive, send)
        elif scope["method"] in ("GET", "HEAD") and _FILES.fullmatch(path) and "/../" not in path:
            self._count("requests for the page's files")
            await self._send_file(scope, receive, send)
        else:
            raise RefusalError(404, "There is nothing here.")

    def _count(self, kind: str) -> None:
        if not self._local:
            self._rates.count(kind, current_visitor.get())

    def _check_password(self, given: bytes) -> None:
        if not self._password:
            return
        self._rates.check("wrong passwords", current_visitor.get())  # Even the right one, or guessing could go on.
        if not given:
            raise RefusalError(401, "This needs a password, in the header X-Password.")
        if not hmac.compare_digest(given, self._password):
            self._count("wrong passwords")
            raise RefusalError(401, "That is not the password.")

    async def _send_file(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Prepare the whole reply before sending any, so that no slow reader keeps a file and a compressor open."""
        messages: list[Message] = []

        async def collect(message: Message) -> None:
            messages.append(message)

        async with self._files.turn():
            await self._app(scope, receive, collect)
        if messages:
            await send(messages.pop(0))
            body = b"".join(message.get("body", b"") for message in messages)
            messages.clear()
            await send({"type": "http.response.body", "body": body})

    async def _slow_down(self) -> None:
        """Refuse each visitor at a fixed pace. A client that retries at once would otherwise keep a core busy."""
        with suppress(RefusalError):
            async with self._refusals.turn():
                await asyncio.sleep(_REFUSAL_PAUSE)

    def _warn_of_unknown_proxy(self, scope: Scope, headers: Headers) -> None:
        forwarded, sender = headers.getlist("x-forwarded-for"), (scope.get("client") or [""])[0]
        if forwarded and sender not in ",".join(forwarded) and not self._warned_of_proxy:
            self._warned_of_proxy = True
            advice = "If that is your proxy, put it in KGQA_PROXIES: until then, its visitors share one rate limit."
            log.warning("kgqa: X-Forwarded-For from %s is ignored. %s", sender, advice)


def _is_from_this_machine(headers: Headers) -> bool:
    """Another site can make the user's browser call loopback, under that site's name or from its origin."""
    host = headers.get("host", "")
    forwarded = any(name.startswith(("x-forwarded-", "forwarded")) for name in headers)
    origin = urlsplit(headers.get("origin", f"//{host}")).netloc
    return is_loopback(re.sub(r":\d+$", "", host)) and origin == host and not forwarded
