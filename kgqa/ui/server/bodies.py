"""Reading a request's body up to a limit, and as JSON whatever its content type says."""

import json
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi.routing import APIRoute
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from kgqa.ui.server.calls import MAX_BODY_BYTES
from kgqa.ui.server.refusals import RefusalError


async def copy_body(request: Request, max_bytes: int, write: Callable[[bytes], object]) -> None:
    too_large = RefusalError(413, f"The request is larger than {max_bytes:,} bytes, which is the limit.")
    if int(request.headers.get("content-length", 0)) > max_bytes:
        raise too_large
    size = 0
    try:
        async for chunk in request.stream():
            if (size := size + len(chunk)) > max_bytes:
                raise too_large
            write(chunk)
    except ClientDisconnect:
        raise RefusalError(400, "The request ended before its body did.") from None


async def read_body(request: Request, max_bytes: int) -> bytes:
    chunks: list[bytes] = []
    await copy_body(request, max_bytes, chunks.append)
    return b"".join(chunks)


def parse_json(body: bytes) -> Any:
    """A large body may hold long texts but not very many values, each of which takes far more memory than bytes."""
    if sum(map(body.count, (b",", b"[", b"{"))) > MAX_BODY_BYTES:
        raise RefusalError(413, f"The request has more than {MAX_BODY_BYTES:,} values, which is the limit.")
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise RefusalError(400, "Invalid JSON: the body must be one object.") from None


class _JsonRequest(Request):
    async def body(self) -> bytes:
        if not hasattr(self, "_body"):
            self._body = await read_body(self, MAX_BODY_BYTES)
        return self._body

    async def json(self) -> dict[str, Any]:
        if not isinstance(value := parse_json(await self.body()), dict):
            raise RefusalError(400, "Invalid JSON: the body must be one object.")
        return value


class JsonRoute(APIRoute):
    """A typed route that limits its body, and takes it for JSON even when it is sent as a form, as `curl -d` does."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_as_json(request: Request) -> Response:
            MutableHeaders(scope=request.scope)["content-type"] = "application/json"
            return await handle(_JsonRequest(request.scope, request.receive))

        return handle_as_json
