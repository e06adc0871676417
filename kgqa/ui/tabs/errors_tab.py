"""The Errors tab: from its state to what it shows."""

import secrets
import threading
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from cachetools import LRUCache, cached
from pydantic import Base64Bytes, BaseModel, Field

from kgqa.answer.answerer import Answerer
from kgqa.answer.switches import Switches
from kgqa.errors import KgqaError
from kgqa.evaluation.analysis.notes import Notes, note_key
from kgqa.evaluation.analysis.run import Progress, run_analysis
from kgqa.evaluation.analysis.selection import Analysis
from kgqa.evaluation.analysis.sheets import records_csv
from kgqa.formats.question_files import read_questions
from kgqa.formats.questions import Question
from kgqa.model.precision import use_threads
from kgqa.ui.requests import Switching, guarded
from kgqa.ui.tabs.background_jobs import Jobs
from kgqa.ui.views.rendering import render
from kgqa.ui.views.report import analysis_context, report
from kgqa.ui.workspace_registry import WorkspaceRegistry

PAGE_SIZE = 15
_MOST_QUESTIONS = {True: 500_000, False: 50_000}  # in an uploaded file: with --local, and without
_MOST_CHOOSING = 1_500  # for the large encoder, without --local


class Upload(BaseModel):
    name: str = Field(max_length=300)
    content: Base64Bytes


class Filters(BaseModel):
    search: str = Field(default="", max_length=300)
    hops: int | None = None
    chain: str | None = None
    cause: str | None = None
    confidence: tuple[float, float] | None = None
    show: Literal["wrong", "right", "all", "fixed", "broken", "noted"] = "wrong"

    def narrow(self, analysis: Analysis) -> Analysis:
        """By all that does not depend on being right, so that accuracy still means something."""
        return analysis.where(self.search, self.hops, self.chain, None, None, *self.confidence or (0, 1))


class ErrorsState(BaseModel):
    visitor: str = Field(max_length=100)
    workspace: str | None = None
    split: str = "test"
    upload: str | None = None  # in place of the split: the key that `ErrorsTab.upload` gave
    link: bool = False
    switches: Switching = Switching()
    baseline: Switching = Switching()
    start: bool = False  # without it, only a finished analysis is shown, and this visitor's running ones end
    filters: Filters = Filters()
    page: int = Field(0, ge=0)
    download: Literal["csv", "report", "notes"] | None = None


def _narrowing(_: Answerer, whole: Analysis, baseline: Analysis | None, filters: Filters) -> Hashable:
    return whole, baseline, filters.search, filters.hops, filters.chain, filters.confidence


@cached(LRUCache(8), _narrowing, threading.Lock())
def _context(workspace: Answerer, whole: Analysis, baseline: Analysis | None, filters: Filters) -> dict[str, Any]:
    """Choosing a cause, a kind of list or a page changes none of this."""
    narrowed = filters.narrow(whole)
    return analysis_context(workspace, narrowed, whole.against(baseline, narrowed) if baseline else None) | {
        "hop_counts": sorted(filter(None, {record.hops for record in whole})),
        "chains": sorted(filter(None, {record.chain for record in whole})),
    }


class ErrorsTab:
    def __init__(self, registry: WorkspaceRegistry, local: bool, notes: Notes | None) -> None:
        self._registry, self._local, self._notes, self._jobs = registry, local, notes, Jobs()
        self._uploads: LRUCache[str, list[Question]] = LRUCache(4 * _MOST_QUESTIONS[local], lambda own: len(own) + 500)
        self._lock = threading.Lock()

    def upload(self, given: Any) -> dict[str, Any]:
        """The questions stay in memory, under a key that only the uploader is told."""

        def keep() -> dict[str, Any]:
            file = Upload.model_validate(given)
            questions = read_questions(file.name, file.content)
            if len(questions) > (most := _MOST_QUESTIONS[self._local]):
                raise KgqaError(f"{file.name} has {len(questions):,} questions, and the limit is {most:,}.")
            with self._lock:
                self._uploads[key := secrets.token_hex(16)] = questions
            return {"key": key, "questions": len(questions)}

        return guarded(keep, self._local)

    def view(self, given: Any) -> dict[str, Any]:
        return guarded(lambda: self._view(ErrorsState.model_validate(given)), self._local)

    def _view(self, state: ErrorsState) -> dict[str, Any]:
        name = self._registry.resolve(state.workspace)
        if self._registry.lacking(name):
            raise KgqaError(f"The data of {name} is missing.")
        workspace = self._registry.open(name)
        settings = dict.fromkeys(workspace.switches(**own.options) for own in (state.switches, state.baseline))
        wanted: dict[Hashable, Callable[[Progress], Analysis]] = {
            (workspace, state.upload or state.split, state.link, own): partial(self._analyse, workspace, state, own)
            for own in settings
        }
        jobs = [job for job in self._jobs.watch(state.visitor, wanted, state.start) if job]
        for job in jobs:
            if job.error:
                raise job.error
        done = [job.result for job in jobs if job.result is not None]
        if len(done) < len(wanted):
            share = sum(1.0 if job.result else job.share for job in jobs) / len(wanted)
            return {"splits": workspace.splits, "running": state.start, "share": share}
        return {"splits": workspace.splits} | self._shown(workspace, state, *done)

    def _analyse(self, workspace: Answerer, state: ErrorsState, switches: Switches, progress: Progress) -> Analysis:
        use_threads()
        with self._lock:
            uploaded = self._uploads.get(state.upload or "")
        if state.upload and not uploaded:
            raise KgqaError("The server no longer holds that file. Upload it again.")
        questions = uploaded or workspace.questions(state.split)
        if uploaded and workspace.manifest.choosing and not self._local and len(uploaded) > _MOST_CHOOSING:
            raise KgqaError(f"For {workspace.name}, a file may have at most {_MOST_CHOOSING:,} questions.")
        analysis = run_analysis(workspace, questions, state.link, switches, progress, keep=self._local or not uploaded)
        return replace(analysis, source="an uploaded file" if uploaded else f"the {state.split} split")

    def _shown(
        self, workspace: Answerer, state: ErrorsState, whole: Analysis, baseline: Analysis | None = None
    ) -> dict[str, Any]:
        filters, notes = state.filters, self._notes.by_key(workspace.name) if self._notes else {}
        if state.download == "report":
            return {"file": f"{workspace.name}-report.html", "content": report(workspace, whole, baseline)}
        if state.download == "notes" and self._notes:
            return {"file": f"{workspace.name}-notes.csv", "content": self._notes.csv(workspace.name)}
        context = _context(workspace, whole, baseline, filters)
        listed = context["analysis"].listing(filters.show, filters.cause, context["difference"])
        if filters.show == "noted":
            listed = [pair for pair in listed if note_key(pair[0].question) in notes] if notes else []
        if state.download:
            return {"file": f"{workspace.name}-{filters.show}.csv", "content": records_csv(now for now, _ in listed)}
        page = min(state.page, max(len(listed) - 1, 0) // PAGE_SIZE)
        html = render(
            "bench",
            title=whole.title,
            baseline_title=baseline.title if baseline else "",
            total=len(whole),
            filters=filters,
            rows=listed[page * PAGE_SIZE : (page + 1) * PAGE_SIZE],
            matching=len(listed),
            page=page,
            page_size=PAGE_SIZE,
            notes=notes,
            keeps_notes=bool(self._notes),
            **context,
        )
        return {"html": html}
