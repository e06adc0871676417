"""The HTTP API's typed routes. `docs/reference/http.md` describes them."""

import asyncio
import json
import time
from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Security
from fastapi.exceptions import RequestValidationError
from fastapi.security import APIKeyHeader
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, Response

from kgqa.answer.answerer import Answerer
from kgqa.answer.explanation import Explanation
from kgqa.answer.options import Options, SwitchOptions, describe_problems
from kgqa.answer.probes.cuts import SmallestCut, smallest_cut
from kgqa.answer.probes.why_not import WhyNot, why_not
from kgqa.answer.probes.words import word_effects
from kgqa.answer.teaching.corrections import SavedCorrection
from kgqa.answer.teaching.lessons import Lesson
from kgqa.evaluation.analysis.analysis import Analysis
from kgqa.evaluation.analysis.listing import select
from kgqa.evaluation.analysis.run import analyse
from kgqa.evaluation.analysis.summary import summary
from kgqa.teaching import Preview, preview
from kgqa.ui.server.api_docs import docs_page
from kgqa.ui.server.api_models import (
    AnalyseRequest,
    AskRequest,
    ForgetRequest,
    ProbeRequest,
    Refusal,
    ServedWorkspace,
    TeachRequest,
    WhyNotRequest,
)
from kgqa.ui.server.backend import Backend, ServerQueue
from kgqa.ui.server.bodies import JsonRoute
from kgqa.ui.server.page_routes import page_routes
from kgqa.ui.server.refusals import RefusalError, refusal_response

MAX_BATCH = {True: 2_000, False: 200}  # questions in one request: with --local, and without
MAX_BATCH_SECONDS = 120  # for a stranger
_REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Refusal, "description": "400: a bad request. 401: no password. 413: too large. 429: too many."},
    "5XX": {"model": Refusal, "description": "503: the workspace's data is missing, or the queue is full."},
}
_BODIES: dict[str, type[BaseModel]] = {"teach": TeachRequest, "forget": ForgetRequest}  # the others take `Options`
_PASSWORD = APIKeyHeader(name="X-Password", auto_error=False, description="Needed if the server has KGQA_PASSWORD.")


def create_api(backend: Backend) -> FastAPI:
    """Build the application that answers the API's routes, its description, and the page's calls."""
    api = FastAPI(
        title="kgqa",
        summary="Ask a knowledge graph a question in plain English, and see why it answered as it did.",
        version="1",
        routes=page_routes(backend),
        docs_url=None,  # FastAPI's own pages load their scripts from another host.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    api.include_router(_routes(backend))

    @api.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return HTMLResponse(docs_page(api.openapi()))

    @api.exception_handler(HTTPException)
    async def refuse(_: Request, refusal: HTTPException) -> Response:
        return refusal_response(refusal)

    @api.exception_handler(RequestValidationError)
    async def refuse_invalid(request: Request, error: RequestValidationError) -> Response:
        model = _BODIES.get(request.url.path.rpartition("/")[2], Options)
        return refusal_response(RefusalError(400, describe_problems(error.errors(), model)))

    return api


def _routes(backend: Backend) -> APIRouter:
    router = APIRouter(prefix="/api", route_class=JsonRoute, responses=_REFUSALS, dependencies=[Security(_PASSWORD)])

    async def reply(queue: ServerQueue, name: str | None, write: Callable[[Answerer], str]) -> Response:
        """Reply with the JSON that `write` gives for the named workspace."""

        def work() -> str:
            outcome = backend.guarded(lambda: {"json": write(backend.open(name))})
            if "error" in outcome:
                raise RefusalError(outcome.get("status", 400), outcome["error"])
            return str(outcome["json"])

        return Response(await backend.run(queue, name, work), media_type="application/json")

    async def probe(body: ProbeRequest, function: Callable[..., object], *arguments: str) -> Response:
        def write(workspace: Answerer) -> str:
            found = function(workspace, body.question, *arguments, **body.keywords)
            return json.dumps(found, default=vars, allow_nan=False)

        return await reply("slow", body.workspace, write)

    @router.post("/ask", response_model=Explanation | list[Explanation])
    async def ask(body: AskRequest) -> Response:
        """Answer a question and explain the answer. With `questions`, give a list of explanations in their order."""
        if body.questions is not None:
            if body.question:
                raise RefusalError(400, "Give either question or questions, not both.")
            return await reply("slow", body.workspace, lambda workspace: _answer_batch(backend, workspace, body))
        if (question := body.question) is None:
            raise RefusalError(400, "question: Field required.")
        return await reply("quick", body.workspace, lambda it: it.ask(question, **body.keywords).to_json())

    @router.post("/why-not", response_model=WhyNot, name="why_not")
    async def explain_absence(body: WhyNotRequest) -> Response:
        """Say why `name` is not the answer: its place at each stage, where its path breaks, and what would mend it."""
        return await probe(body, why_not, body.name)

    @router.post("/smallest-cut", response_model=SmallestCut, name="smallest_cut")
    async def find_cut(body: ProbeRequest) -> Response:
        """Find the fewest edges without which the answer changes."""
        return await probe(body, smallest_cut)

    @router.post("/word-effects", response_model=dict[str, float], name="word_effects")
    async def measure_words(body: ProbeRequest) -> Response:
        """For each word, give the share of its score that the first candidate loses without that word."""
        return await probe(body, word_effects)

    @router.post("/analyse", response_model=dict[str, Any], name="analyse")
    async def analyse_errors(body: AnalyseRequest, request: Request) -> Response:
        """Give accuracy, the causes of errors and the worst slices, as `kgqa analyse --json` does."""
        hung_up = asyncio.ensure_future(request.receive())  # After the body, the only message is a disconnection.
        try:
            return await reply("analysis", body.workspace, lambda workspace: _analyse(workspace, body, hung_up.done))
        finally:
            hung_up.cancel()

    async def for_owner(name: str | None, action: Callable[[Answerer], object]) -> Response:
        if not backend.local:
            raise RefusalError(403, "Corrections are read and saved only when the server runs with --local.")
        return await reply("slow", name, lambda workspace: json.dumps(action(workspace), default=vars))

    @router.post("/teach", response_model=SavedCorrection | Preview)
    async def teach(body: TeachRequest) -> Response:
        """Save a correction, which is in force at once; or with `preview`, show what it would change. Needs --local."""
        lesson = body.model_dump(include=set(Lesson.model_fields))
        return await for_owner(body.workspace, lambda it: preview(it, **lesson) if body.preview else it.teach(**lesson))

    @router.get("/corrections", response_model=list[SavedCorrection])
    async def corrections(workspace: str | None = None) -> Response:
        """List the saved corrections, the oldest first. Needs --local."""
        return await for_owner(workspace, lambda it: list(it.corrections))

    @router.post("/forget", response_model=SavedCorrection)
    async def forget(body: ForgetRequest) -> Response:
        """Undo a correction, and give it. Needs --local."""
        return await for_owner(body.workspace, lambda it: it.corrections.forget(body.number)[0])

    @router.get("/workspaces")
    def workspaces() -> list[ServedWorkspace]:
        """List the workspaces that are served. The first is the default."""
        return [
            ServedWorkspace(
                name=name,
                description=manifest.description,
                variants=list(manifest.variants),
                has_data=not backend.registry.lacking(name),
            )
            for name, manifest in backend.registry.manifests.items()
        ]

    return router


def _analyse(workspace: Answerer, body: AnalyseRequest, is_abandoned: Callable[[], bool]) -> str:
    """Only a split's analysis is cached. A visitor's own questions stay off the disk."""
    questions = [given.as_question() for given in body.questions or ()]

    def stop_if_abandoned(_: float) -> None:
        if is_abandoned():
            raise RefusalError(400, "The connection was closed before the analysis ended.")

    def run(switches: SwitchOptions) -> Analysis:
        stop_if_abandoned(0)
        settings = {
            "link": body.link,
            "progress": stop_if_abandoned,
            "cache": not questions,
            **switches.switch_keywords,
        }
        return analyse(workspace, body.split, questions=questions or None, **settings)

    selection = select(run(body), body.filters, run(body.against) if body.against else None)
    return json.dumps(summary(selection, body.limit), allow_nan=False)


def _answer_batch(backend: Backend, workspace: Answerer, body: AskRequest) -> str:
    """Stop as soon as a stranger's batch has taken too many bytes or seconds."""
    questions = body.questions or []
    most = MAX_BATCH[backend.local] // (10 if backend.has_large_encoder(workspace.name) else 1)
    if len(questions) > most:
        raise RefusalError(413, f"A batch for {workspace.name} holds at most {most:,} questions.")
    explanations, size, deadline = list[str](), 0, time.monotonic() + MAX_BATCH_SECONDS
    for explanation in workspace.ask_many(questions, **body.keywords):
        explanations.append(explanation.to_json())
        backend.check_reply_size(size := size + len(explanations[-1]))
        if time.monotonic() > deadline and not backend.local:
            raise RefusalError(413, f"The batch took more than {MAX_BATCH_SECONDS} seconds. Ask for less at once.")
    return f"[{', '.join(explanations)}]"
