"""The page's calls that read, save and list notes. Notes are a file of the server's, so they need --local."""

from typing import Any

from pydantic import BaseModel, Field

from kgqa.answer.options import MAX_QUESTION
from kgqa.evaluation.analysis.notes import NoteConflictError, Notes
from kgqa.ui.views.rendering import render
from kgqa.ui.workspace_registry import WorkspaceRegistry

LISTED = 100


class NoteContent(BaseModel):
    tags: str
    text: str


class NoteAddress(BaseModel):
    workspace: str
    question: str = Field(max_length=MAX_QUESTION)


class NoteEdit(NoteAddress, NoteContent):
    replaces: list[NoteContent]  # the versions that this browser tab has read or sent


class NoteSearch(BaseModel):
    workspace: str | None = None
    search: str = Field("", max_length=300)
    download: bool = False


class NoteCalls:
    def __init__(self, registry: WorkspaceRegistry, notes: Notes) -> None:
        self._registry, self._notes = registry, notes

    def read(self, body: Any) -> dict[str, Any]:
        return self._stored(NoteAddress.model_validate(body))

    def save(self, body: Any) -> dict[str, Any]:
        """Save a note. If it was changed elsewhere meanwhile, reply with that version as `newer` instead."""
        edit = NoteEdit.model_validate(body)
        seen = [(version.tags, version.text) for version in edit.replaces]
        try:
            self._notes.put(self._registry.resolve(edit.workspace), edit.question, edit.tags, edit.text, replaces=seen)
        except NoteConflictError:
            return {"newer": self._stored(edit)}
        return {}

    def search(self, body: Any) -> dict[str, Any]:
        """List a workspace's notes, newest first, whether or not their questions are in an analysis."""
        request = NoteSearch.model_validate(body)
        name = self._registry.resolve(request.workspace)
        if request.download:
            return {"file": f"{name}-notes.csv", "content": self._notes.csv(name)}
        found = self._notes.all(name, request.search)[::-1]
        return {"html": render("notes_list", notes=found[:LISTED], matching=len(found), search=request.search)}

    def _stored(self, address: NoteAddress) -> dict[str, Any]:
        note = self._notes.get(self._registry.resolve(address.workspace), address.question)
        return {"tags": ", ".join(note.tags), "text": note.text} if note else {"tags": "", "text": ""}
