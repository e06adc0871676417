"""The calls of the Ask tab's "Teach it" card. They exist only with --local, so that strangers save nothing."""

from typing import Any

from pydantic import BaseModel

from kgqa.answer.graph_workspace import GraphWorkspace
from kgqa.answer.options import ShortText
from kgqa.answer.prediction import QuestionInput, unreadable
from kgqa.answer.reader.query_prediction import with_names
from kgqa.answer.teaching.corrections import labels_in_catalog
from kgqa.answer.teaching.lessons import Lesson, draft_of, listed_readings, read_sketch
from kgqa.errors import KgqaError
from kgqa.query.english import describe
from kgqa.query.executor import run
from kgqa.query.sketch.canonical import canonical
from kgqa.query.sketch.compile import compile_sketch
from kgqa.query.sketch.edits import edit_lines, edited, for_editing
from kgqa.query.sketch.graph_catalog import GraphCatalog
from kgqa.query.sketch.notation import write_sketch
from kgqa.query.sketch.tree import Sketch
from kgqa.teaching import preview_draft, teachable
from kgqa.ui.server.calls import Call
from kgqa.ui.views.rendering import render
from kgqa.ui.workspace_registry import WorkspaceRegistry
from kgqa.workspace.corrections_file import CORRECTIONS


class CardRequest(BaseModel):
    workspace: str | None = None
    question: str = ""
    gold: list[str] = []
    lesson: dict[str, Any] = {}
    number: int = 0  # of the correction to forget


class EditRequest(CardRequest):
    sketch: str
    place: int | None = None  # of the control that was changed; without one, the editor is only opened
    choice: ShortText = ""


def calls(registry: WorkspaceRegistry, local: bool) -> list[Call]:
    card = TeachCard(registry)
    return [
        Call("teach_start", card.start, "slow", local_only=True),
        Call("teach_edit", card.edit, "slow", local_only=True),
        Call("teach_preview", card.preview, "slow", local_only=True),
        Call("teach_save", card.save, "slow", local_only=True),
        Call("teach_forget", card.forget, "slow", local_only=True),
        Call("teach_export", card.export, local_only=True),
    ]


class TeachCard:
    """Each public method takes a request's unchecked JSON body, and returns the HTML of some of the card's parts."""

    def __init__(self, registry: WorkspaceRegistry) -> None:
        self._registry = registry

    def start(self, body: Any) -> dict[str, Any]:
        """Offer the question's readings with their answers, and list the saved corrections."""
        request, workspace = self._open(body)
        catalog, offers = workspace.reader.catalog, dict[str, dict[str, Any]]()
        for sketch in [] if unreadable(request.question) else _sketches(workspace, request.question):
            offer = _offer(canonical(sketch), catalog)
            offers.setdefault(offer["text"], offer)
        context = {"offers": list(offers.values()), "labels": labels_in_catalog(catalog), "gold": request.gold}
        first = next((offer["sketch"] for offer in offers.values()), None)
        return {
            "html": {"ways": render("teach/ways", **context), "saved": _saved(workspace)},
            "sketch": first or write_sketch(Sketch(catalog.kinds[0]), catalog),
        }

    def edit(self, body: Any) -> dict[str, Any]:
        """Make one change in a reading, and give the controls for the next. A change that cannot run is refused."""
        request, (_, workspace) = EditRequest.model_validate(body), self._open(body)
        catalog = workspace.reader.catalog
        sketch = read_sketch(request.sketch, catalog)
        if request.place is None:
            sketch = for_editing(sketch)
        else:
            sketch = edited(sketch, catalog, request.question, request.place, request.choice)
        read_sketch(text := write_sketch(sketch, catalog), catalog)
        return {
            "html": {"editor": render("teach/editor", lines=edit_lines(sketch, catalog, request.question))},
            "sketch": text,
        }

    def preview(self, body: Any) -> dict[str, Any]:
        request, workspace = self._open(body)
        shown = preview_draft(workspace, draft_of(workspace, Lesson.parse(request.lesson)))
        return {"html": {"preview": render("teach/preview", preview=shown)}, "sketch": shown.sketch}

    def save(self, body: Any) -> dict[str, Any]:
        request, workspace = self._open(body)
        saved = workspace.teach(**dict(Lesson.parse(request.lesson)))
        return {"note": f"Saved as correction {saved.number}. It is in force."}

    def forget(self, body: Any) -> dict[str, Any]:
        request, workspace = self._open(body)
        workspace.corrections.forget(request.number)
        return {"note": f"Correction {request.number} is undone."}

    def export(self, body: Any) -> dict[str, Any]:
        return {"file": CORRECTIONS, "content": self._open(body)[1].corrections.stored.to_bytes().decode()}

    def _open(self, body: Any) -> tuple[CardRequest, GraphWorkspace]:
        request = CardRequest.model_validate(body)
        return request, teachable(self._registry.open(self._registry.resolve(request.workspace)))


def _sketches(workspace: GraphWorkspace, question: str) -> list[Sketch]:
    """The listed readings, and then the reader's, which differ from them where the hop head has answered."""
    by_reader = workspace.reader.predict(QuestionInput(question), workspace.switches()).readings
    return [reading.sketch for reading in (*listed_readings(workspace, question), *by_reader) if reading.sketch]


def _offer(sketch: Sketch, catalog: GraphCatalog) -> dict[str, Any]:
    query = compile_sketch(sketch, catalog)
    try:
        answers = run(with_names(query), catalog.graph).answers
    except KgqaError:  # it would need too many rows
        answers = None
    return {"sketch": write_sketch(sketch, catalog), "text": describe(query, catalog.graph).text, "answers": answers}


def _saved(workspace: GraphWorkspace) -> str:
    return render("teach/saved", corrections=list(workspace.corrections)[::-1])
