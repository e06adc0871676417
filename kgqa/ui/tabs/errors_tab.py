"""The Errors tab's calls: uploading questions, and turning the tab's state into what it shows."""

import secrets
from collections.abc import Hashable
from functools import partial
from typing import Any, Literal, NamedTuple

from pydantic import Base64Bytes, BaseModel, Field

from kgqa.answer.answerer import Answerer
from kgqa.answer.options import SwitchOptions
from kgqa.answer.switches import Switches
from kgqa.errors import KgqaError
from kgqa.evaluation.analysis.analysis import Analysis
from kgqa.evaluation.analysis.csv_export import records_csv
from kgqa.evaluation.analysis.listing import Filters, select
from kgqa.evaluation.analysis.notes import Notes
from kgqa.evaluation.analysis.run import Progress, run_analysis
from kgqa.evaluation.question_set import QuestionSet, links_by_default
from kgqa.formats.question_files import MAX_ANSWERS, read_questions
from kgqa.formats.questions import Question
from kgqa.model.precision import use_threads
from kgqa.ui.server.calls import Call, current_visitor
from kgqa.ui.tabs.background_jobs import MAX_WAITING, Jobs, Watcher, Work
from kgqa.ui.tabs.errors_notes import NoteCalls
from kgqa.ui.tabs.errors_store import BoundedStore
from kgqa.ui.views.rendering import render
from kgqa.ui.views.report import analysis_context, report
from kgqa.ui.workspace_registry import WorkspaceRegistry

PAGE_SIZE = 15
MB = 10**6
_MIN_UPLOAD_BYTES = 50_000  # what even a tiny upload counts for, which bounds their number too


class Limits(NamedTuple):
    """What one uploaded file may hold, and what the tab keeps in memory."""

    file_bytes: int
    unpacked_bytes: int
    questions: int
    slow_questions: int  # for a workspace with a large encoder
    answers: int  # of all its questions together
    kept_uploads: tuple[int, int]  # bytes in all, and for one visitor
    kept_analyses: tuple[int, int]
    waiting_analyses: int  # for one visitor


PUBLIC_LIMITS = Limits(5 * MB, 5 * MB, 50_000, 1_500, 200_000, (40 * MB, 10 * MB), (140 * MB, 50 * MB), 2)
LOCAL_LIMITS = Limits(20 * MB, 200 * MB, 500_000, 500_000, 20 * MB, (100 * MB,) * 2, (1_500 * MB,) * 2, MAX_WAITING)


class Upload(BaseModel):
    name: str = Field(max_length=300)
    content: Base64Bytes


class ErrorsState(BaseModel):
    tab: str = Field(max_length=100)  # a random name of the browser tab
    workspace: str | None = None
    split: str = Field("test", max_length=100)
    upload: str | None = Field(None, max_length=100)  # in place of the split: the key that `ErrorsTab.upload` gave
    link: bool | None = None  # by default, as for the workspace's stored results; and off for an upload
    switches: SwitchOptions = SwitchOptions.parse({})
    baseline: SwitchOptions = SwitchOptions.parse({})
    start: bool = False  # without it, only a finished analysis is shown, and this browser tab's running ones end
    filters: Filters = Filters()
    page: int = Field(0, ge=0)
    download: Literal["csv", "report"] | None = None


def calls(registry: WorkspaceRegistry, local: bool) -> list[Call]:
    tab, notes = ErrorsTab(registry, local), NoteCalls(registry, Notes())
    return [
        Call("analysis", tab.view, "slow"),
        Call("upload_questions", tab.upload, "slow", max_bytes=tab.limits.file_bytes * 4 // 3 + 2_000),
        Call("note", notes.read, local_only=True),
        Call("save_note", notes.save, local_only=True),
        Call("search_notes", notes.search, local_only=True),
    ]


class ErrorsTab:
    def __init__(self, registry: WorkspaceRegistry, local: bool) -> None:
        self._registry, self._local, self._notes = registry, local, Notes() if local else None
        self.limits = limits = LOCAL_LIMITS if local else PUBLIC_LIMITS
        self.uploads: BoundedStore[Upload] = BoundedStore(*limits.kept_uploads)
        self._jobs = Jobs(BoundedStore(*limits.kept_analyses), limits.waiting_analyses)

    def upload(self, body: Any) -> dict[str, Any]:
        """Check a question file, and keep its bytes under a key that only the uploader is told."""
        file, key = Upload.model_validate(body), secrets.token_hex(16)
        count = len(self._read(file))
        self.uploads.put(key, file, max(len(file.content), _MIN_UPLOAD_BYTES), current_visitor.get())
        return {"key": key, "questions": count}

    def view(self, body: Any) -> dict[str, Any]:
        """Reply with the progress of the state's analyses or, once they are done, with their HTML or a download."""
        state = ErrorsState.model_validate(body)
        name = self._registry.resolve(state.workspace)
        if self._registry.lacking(name):
            raise KgqaError(f"The data of {name} is missing.")
        workspace = self._registry.open(name)
        if state.link is None:
            state.link = not state.upload and links_by_default(workspace, state.split)
        toolbar = {"splits": workspace.splits, "link": state.link, "max_bytes": self.limits.file_bytes}
        if not state.upload and not workspace.splits:
            return toolbar
        settings = (workspace.switches(**options.switch_keywords) for options in (state.switches, state.baseline))
        wanted: dict[Hashable, Work] = {
            (workspace, state.upload or state.split, state.link, switches): partial(
                self._analyse, workspace, state, switches
            )
            for switches in settings
        }
        jobs = [job for job in self._jobs.watch(Watcher(current_visitor.get(), state.tab), wanted, state.start) if job]
        for job in jobs:
            if job.error:
                raise job.error
        done = [job.result for job in jobs if job.result is not None]
        if len(done) < len(wanted):
            return toolbar | {"running": state.start, "share": sum(job.share for job in jobs) / len(wanted)}
        return toolbar | self._show(workspace, state, *done)

    def _read(self, file: Upload) -> list[Question]:
        limits = self.limits
        most_answers = min(limits.answers, MAX_ANSWERS)  # of one question
        questions = read_questions(file.name, file.content, limits.unpacked_bytes, most_answers, limits.questions)
        if (answers := sum(len(question.answers) + len(question.choices) for question in questions)) > limits.answers:
            raise KgqaError(f"{file.name} has {answers:,} answers, and the limit is {limits.answers:,}. Split it.")
        return questions

    def _analyse(self, workspace: Answerer, state: ErrorsState, switches: Switches, progress: Progress) -> Analysis:
        use_threads()
        if not state.upload:
            return run_analysis(workspace, QuestionSet.held_out(workspace, state.split, state.link), switches, progress)
        if not (file := self.uploads.get(state.upload)):
            raise KgqaError("The server no longer holds that file. Upload it again.")
        questions, limit = self._read(file), self.limits.slow_questions
        if workspace.traits.large_encoder and len(questions) > limit:
            raise KgqaError(f"For {workspace.name}, a file may have at most {limit:,} questions.")
        uploaded = QuestionSet(questions, file.name, bool(state.link))
        return run_analysis(
            workspace, uploaded, switches, progress, cache=self._local
        )  # a stranger's stay off the disk

    def _show(
        self, workspace: Answerer, state: ErrorsState, analysis: Analysis, baseline: Analysis | None = None
    ) -> dict[str, Any]:
        if state.download == "report":
            return {"file": f"{workspace.name}-report.html", "content": report(workspace, analysis, baseline)}
        filters = state.filters
        if baseline is None and filters.show in ("fixed", "broken"):  # the switches are back at the baseline
            filters = filters.model_copy(update={"show": "wrong"})
        selection = select(analysis, filters, baseline, self._notes.all(workspace.name) if self._notes else ())
        if state.download:
            return {"file": f"{workspace.name}-{filters.show}.csv", "content": records_csv(selection.rows)}
        page = min(state.page, max(len(selection.rows) - 1, 0) // PAGE_SIZE)
        context = analysis_context(workspace, selection)
        html = render("errors_analysis", filters=filters, page=page, page_size=PAGE_SIZE, local=self._local, **context)
        return {"html": html}
