"""The routes: `POST /api/ask`, the calls that the page makes, and the one script that it loads."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from kgqa.ui.server.request_queues import RefusalError, RequestQueue, RequestQueues

if TYPE_CHECKING:
    from kgqa.ui.server.handlers import Handlers

MAX_BODY = 100_000  # bytes
MAX_UPLOAD = {True: 20_000_000, False: 5_000_000}  # of questions to analyse: with --local, and without
VIS_NETWORK = "kgqa/vis-network.min.js"
VIS_FILE = Path(str(getattr(find_spec("pyvis"), "origin", ""))).parent / "lib" / "vis-9.1.2" / "vis-network.min.js"
_BUSY = 2  # quick requests in hand, from which on the page is spared what it asks for unprompted


def routes(opening: "Future[Handlers]", local: bool) -> list[Route]:
    lanes, packing = RequestQueues(), [Middleware(GZipMiddleware, compresslevel=2)]

    def lane_for(handlers: "Handlers", name: str, given: Any) -> RequestQueue:
        return getattr(lanes, handlers.lane(name, given))

    async def ask(request: Request, handlers: "Handlers") -> Response:
        given = await _json(request, MAX_BODY)
        return Response(
            await lane_for(handlers, "ask", given).run(lambda: handlers.ask(given)), media_type="application/json"
        )

    async def call(request: Request, handlers: "Handlers") -> Response:
        if (name := request.path_params["name"]) not in handlers.calls:
            raise RefusalError(404, "The page can do that only when it is served with --local.")
        given = await _json(request, handlers.calls[name].max_bytes)
        if name == "effects" and "unprompted" in request.query_params and (lanes.quick.held > _BUSY or lanes.slow.held):
            return JSONResponse({})
        return Response(
            await lane_for(handlers, name, given).run(lambda: handlers.call(name, given)), media_type="application/json"
        )

    async def upload(request: Request, handlers: "Handlers") -> Response:
        if not handlers.file_upload:
            raise RefusalError(404, "Graphs are uploaded only when the page is served with --local.")
        with handlers.file_upload.receive(request.query_params.get("name", "")) as (key, file):
            await _receive(request, handlers.file_upload.max_bytes, file.write)
        return JSONResponse({"key": key})

    def answering(
        route: Callable[[Request, "Handlers"], Awaitable[Response]],
    ) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            try:
                return await route(request, await asyncio.shield(asyncio.wrap_future(opening)))
            except RefusalError as refusal:
                content = json.dumps({"error": str(refusal)})
                return Response(
                    content, refusal.status, {"Retry-After": "2"} if refusal.status == 503 else {}, "application/json"
                )
            except ClientDisconnect:
                return Response(status_code=400)

        return endpoint

    return [
        Route("/api/ask", answering(ask), methods=["POST"]),
        Route("/kgqa/call/{name}", answering(call), methods=["POST"], middleware=packing),
        Route("/kgqa/upload", answering(upload), methods=["PUT"]),
        Route(f"/{VIS_NETWORK}", lambda _: FileResponse(VIS_FILE, headers={"Cache-Control": "max-age=86400"})),
    ]


async def _receive(request: Request, limit: int, write: Callable[[bytes], object]) -> None:
    size = 0
    async for chunk in request.stream():
        size += len(chunk)
        if max(size, int(request.headers.get("content-length", 0))) > limit:
            raise RefusalError(413, f"The request is larger than {limit:,} bytes, which is the limit.")
        write(chunk)


async def _json(request: Request, limit: int) -> Any:
    body = bytearray()
    await _receive(request, limit, body.extend)
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        raise RefusalError(400, "Invalid JSON: the body must be one object.") from error
