"""The routes that only the page uses: the calls that its tabs declare, and the upload of a graph's files."""

import json

from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from kgqa.errors import KgqaError
from kgqa.ui.server.backend import Backend
from kgqa.ui.server.bodies import copy_body, parse_json, read_body
from kgqa.ui.server.calls import MAX_BODY_BYTES, current_visitor
from kgqa.ui.server.refusals import RefusalError
from kgqa.ui.server.visitors import RateLimits


def page_routes(backend: Backend) -> list[BaseRoute]:
    rates = RateLimits()

    async def call(request: Request) -> Response:
        if not (declared := backend.calls.get(request.path_params["name"])):
            raise RefusalError(404, "The page can do that only when it is served with --local.")
        body = await read_body(request, declared.max_bytes)
        if "unprompted" in request.query_params and backend.is_busy():
            return JSONResponse({})
        if declared.max_bytes > MAX_BODY_BYTES and not backend.local:
            rates.count("uploads", current_visitor.get())
            reply = await backend.run("upload", None, lambda: json.dumps(backend.call(declared, parse_json(body))))
        else:
            given = parse_json(body)
            fields = given if isinstance(given, dict) else {}
            queue = declared.queue(fields) if callable(declared.queue) else declared.queue
            reply = await backend.run(queue, fields.get("workspace"), lambda: json.dumps(backend.call(declared, given)))
        return Response(reply, media_type="application/json")

    async def upload(request: Request) -> Response:
        if not backend.file_upload:
            raise RefusalError(404, "Graphs are uploaded only when the page is served with --local.")
        try:
            with backend.file_upload.receive(request.query_params.get("name", "")) as (key, file):
                await copy_body(request, backend.file_upload.max_bytes, file.write)
        except KgqaError as error:
            raise RefusalError(400, str(error)) from None
        except OSError as error:
            raise RefusalError(507, f"The file cannot be stored: {error.strerror}.") from None
        return JSONResponse({"key": key})

    compressed = [Middleware(GZipMiddleware, compresslevel=2)]
    return [
        Route("/kgqa/call/{name}", call, methods=["POST"], middleware=compressed),
        Route("/kgqa/upload", upload, methods=["PUT"]),
    ]
