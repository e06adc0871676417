"""`POST /api/ask`, and the one script that the page loads."""

from importlib.resources import files

from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from kgqa.errors import KgqaError
from kgqa.ui.requests import Ask, complaint
from kgqa.ui.shelf import Shelf

MAX_BODY = 100_000  # bytes
VIS_NETWORK = "kgqa/vis-network.min.js"


def routes(shelf: Shelf) -> list[Route]:
    async def ask(request: Request) -> Response:
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY:
                return JSONResponse({"error": f"The request is larger than {MAX_BODY:,} bytes."}, 413)
        try:
            asked = Ask.model_validate_json(body)
            if shelf.lacking(name := shelf.resolve(asked.workspace)):
                cure = f"kgqa data fetch {shelf.manifests[name].graph}"
                return JSONResponse({"error": f"The data of {name} is missing. Run `{cure}`."}, 503)
            explanation = await run_in_threadpool(lambda: asked.answer(shelf.open(name)))
        except (ValidationError, KgqaError) as error:
            return JSONResponse({"error": complaint(error)}, 400)
        return Response(explanation.to_json(), media_type="application/json")

    def vis_network(_: Request) -> Response:
        path = files("pyvis") / "lib" / "vis-9.1.2" / "vis-network.min.js"
        return FileResponse(str(path), headers={"Cache-Control": "max-age=86400"})

    return [Route("/api/ask", ask, methods=["POST"]), Route(f"/{VIS_NETWORK}", vis_network)]
