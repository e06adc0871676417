"""The Errors tab's calls: uploading questions or predictions, and turning the tab's state into what it shows."""

import secrets
from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from pydantic import Base64Bytes, BaseModel, Field

from kgqa.answer.answerer import Answerer
from kgqa.answer.options import SwitchOptions
from kgqa.answer.switches import Switches
from kgqa.errors import KgqaError
from kgqa.evaluation.analysis.analysis import Analysis
from kgqa.evaluation.analysis.csv_export import records_csv
from kgqa.evaluation.analysis.listing import Filters, select
from kgqa.evaluation.analysis.notes import Notes
from kgqa.evaluation.analysis.predictions import analyse_predictions, on_same_questions
from kgqa.evaluation.analysis.run import Progress, run_analysis
from kgqa.evaluation.question_set import QuestionSet, links_by_default
from kgqa.formats.prediction_files import Predictions, read_predictions
from kgqa.formats.question_files import MAX_ANSWERS, read_questions
from kgqa.formats.questions import NATURAL, Question
from kgqa.model.precision import use_threads
from kgqa.ui.figures.files import figure_download
from kgqa.ui.server.calls import Call, current_visitor
from kgqa.ui.tabs.background_jobs import MAX_WAITING, Job, Jobs, Watcher, Work
from kgqa.ui.tabs.errors_notes import NoteCalls
from kgqa.ui.tabs.errors_store import BoundedStore
from kgqa.ui.views.rendering import render
from kgqa.ui.views.report import analysis_context, report
from kgqa.ui.workspace_registry import WorkspaceRegistry

PAGE_SIZE = 15
MB = 10**6
OWN_ANSWERS = "kgqa"  # stands for kgqa where the key of a file of predictions is expected
_PREVIEWED = 30  # natural questions, which are shown while the rest are asked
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

    @property
    def of_a_file(self) -> tuple[int, int, int]:
        """The limits as the readers of files take them: the bytes, one question's answers, and the questions."""
        return self.unpacked_bytes, min(self.answers, MAX_ANSWERS), self.questions


PUBLIC_LIMITS = Limits(5 * MB, 5 * MB, 50_000, 1_500, 200_000, (40 * MB, 10 * MB), (140 * MB, 50 * MB), 2)
LOCAL_LIMITS = Limits(20 * MB, 200 * MB, 500_000, 500_000, 20 * MB, (100 * MB,) * 2, (1_500 * MB,) * 2, MAX_WAITING)


class Upload(BaseModel):
    name: str = Field(max_length=300)
    content: Base64Bytes
    predictions: bool = False  # it holds another system's answers


class ErrorsState(BaseModel):
    tab: str = Field(max_length=100)  # a random name of the browser tab
    workspace: str | None = None
    split: str | None = Field(None, max_length=100)  # by default the natural questions, or else the test split
    upload: str | None = Field(None, max_length=100)  # in place of the split: the key that `ErrorsTab.upload` gave
    system: str = Field(OWN_ANSWERS, max_length=100)  # whose answers are analysed: the key of uploaded predictions
    against: str | None = Field(None, max_length=100)  # whose they are compared with; by default kgqa's baseline
    link: bool | None = None  # by default, as for the workspace's stored results; and off for an upload
    switches: SwitchOptions = SwitchOptions.parse({})
    baseline: SwitchOptions = SwitchOptions.parse({})
    # Without `start`, only a finished analysis is shown, and this browser tab's running ones end.
    start: bool | None = None  # by default, only the natural questions start by themselves
    filters: Filters = Filters()
    page: int = Field(0, ge=0)
    download: str | None = Field(None, max_length=30)  # "csv", "report", or a figure or table such as "slices.pdf"

    @property
    def files(self) -> tuple[str, ...]:
        """The keys of the files of predictions that are analysed."""
        return tuple(key for key in dict.fromkeys((self.system, self.against)) if key and key != OWN_ANSWERS)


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
        self._finished: BoundedStore[Job] = BoundedStore(*limits.kept_analyses)
        self._jobs = Jobs(self._finished, limits.waiting_analyses)

    def upload(self, body: Any) -> dict[str, Any]:
        """Check a file of questions or predictions, and keep its bytes under a key that only the uploader is told."""
        file, key = Upload.model_validate(body), secrets.token_hex(16)
        given = self._read_predictions(file) if file.predictions else None
        count = len(given.rows if given else self._read_questions(file))
        self.uploads.put(key, file, max(len(file.content), _MIN_UPLOAD_BYTES), current_visitor.get())
        return {"key": key, "questions": count, "has_gold": not given or given.has_gold}

    def view(self, body: Any) -> dict[str, Any]:
        """Reply with the progress of the state's analyses or, once they are done, with their HTML or a download."""
        state = ErrorsState.model_validate(body)
        name = self._registry.resolve(state.workspace)
        if self._registry.lacking(name):
            raise KgqaError(f"The data of {name} is missing.")
        workspace = self._registry.open(name)
        state.split = state.split or (NATURAL if NATURAL in workspace.splits else "test")
        is_own_split = not (state.upload or state.files)
        is_natural = is_own_split and state.split == NATURAL
        state.link = is_own_split and links_by_default(workspace, state.split) if state.link is None else state.link
        start = is_natural if state.start is None else state.start
        toolbar = {
            "splits": workspace.splits,
            "split": state.split,
            "link": state.link,
            "max_bytes": self.limits.file_bytes,
        }
        if is_own_split and not workspace.splits:
            return toolbar
        asked = (workspace, workspace.revision, state.upload or state.split, state.files, state.link)
        sides = self._sides(workspace, state)
        wanted: dict[Hashable, Work] = {
            (*asked, side): partial(self._analyse, workspace, state, side) for side in sides
        }
        watcher = Watcher(current_visitor.get(), state.tab)
        previews = is_natural and len(sides) == 1 and start and not any(map(self._finished.get, wanted))
        if previews:
            wanted = {
                (*asked, *sides, _PREVIEWED): partial(self._analyse, workspace, state, sides[0], most=_PREVIEWED),
                **wanted,
            }
        jobs = [job for job in self._jobs.watch(watcher, wanted, start) if job]
        for job in jobs:
            if job.error:
                raise job.error
        done = [job.result for job in jobs if job.result is not None]
        if len(done) == len(wanted):
            return toolbar | self._show(workspace, state, *done[previews:])
        preview = self._show(workspace, state, done[0]) if previews and done and not state.download else {}
        return toolbar | preview | {"running": start, "share": sum(job.share for job in jobs[previews:]) / len(sides)}

    @staticmethod
    def _sides(workspace: Answerer, state: ErrorsState) -> list[Switches | str]:
        """List what is analysed, and then what it is compared with: kgqa's switches, or the key of a file."""
        now, baseline = (workspace.switches(**options.switch_keywords) for options in (state.switches, state.baseline))
        if not state.files:
            return list(dict.fromkeys((now, baseline)))
        return [now if key == OWN_ANSWERS else key for key in dict.fromkeys((state.system, state.against)) if key]

    def _read_questions(self, file: Upload) -> list[Question]:
        questions = read_questions(file.name, file.content, *self.limits.of_a_file)
        self._check_answers(file, sum(len(question.answers) + len(question.choices) for question in questions))
        return questions

    def _read_predictions(self, file: Upload) -> Predictions:
        given = read_predictions(file.name, file.content, *self.limits.of_a_file)
        self._check_answers(file, sum(len(row.question.answers) + len(row.question.choices) for row in given.rows))
        return given

    def _check_answers(self, file: Upload, count: int) -> None:
        if count > self.limits.answers:
            raise KgqaError(f"{file.name} has {count:,} answers, and the limit is {self.limits.answers:,}. Split it.")

    def _uploaded(self, key: str) -> Upload:
        if not (file := self.uploads.get(key)):
            raise KgqaError("The server no longer holds that file. Upload it again.")
        return file

    def _chosen_questions(self, workspace: Answerer, state: ErrorsState) -> QuestionSet:
        if not state.upload:
            return QuestionSet.held_out(workspace, state.split or "test", state.link)
        file = self._uploaded(state.upload)
        return QuestionSet(self._read_questions(file), file.name)

    def _analyse(
        self, workspace: Answerer, state: ErrorsState, side: Switches | str, progress: Progress, most: int = 0
    ) -> Analysis:
        """Analyse one of `_sides`. With `most`, only that many of the first questions are asked."""
        use_threads()
        chosen = partial(self._chosen_questions, workspace, state)
        files = [self._read_predictions(self._uploaded(key)) for key in state.files]
        files, asked = on_same_questions(files, chosen) if files else ([], chosen())
        if isinstance(side, str):
            return analyse_predictions(workspace, files[state.files.index(side)], progress)
        is_uploaded, limit = bool(state.upload or files), self.limits.slow_questions
        if is_uploaded and workspace.traits.large_encoder and len(asked.questions) > limit:
            raise KgqaError(f"For {workspace.name}, a file may have at most {limit:,} questions.")
        asked = replace(asked, questions=asked.questions[: most or None], link=bool(state.link))
        cache = self._local or not is_uploaded  # a stranger's questions stay off the disk
        analysis = run_analysis(workspace, asked, side, progress, cache)
        return replace(analysis, title=f"{analysis.title}, so far") if most else analysis

    def _show(
        self, workspace: Answerer, state: ErrorsState, analysis: Analysis, baseline: Analysis | None = None
    ) -> dict[str, Any]:
        if state.download == "report":
            return {"file": f"{workspace.name}-report.html", "content": report(workspace, analysis, baseline)}
        filters = state.filters
        if baseline is None and filters.show in ("fixed", "broken"):  # the switches are back at the baseline
            filters = filters.model_copy(update={"show": "wrong"})
        selection = select(analysis, filters, baseline, self._notes.all(workspace.name) if self._notes else ())
        if state.download == "csv":
            return {"file": f"{workspace.name}-{filters.show}.csv", "content": records_csv(selection.rows)}
        if state.download:
            return figure_download(selection, state.download, workspace)
        page = min(state.page, max(len(selection.rows) - 1, 0) // PAGE_SIZE)
        context = analysis_context(workspace, selection)
        html = render("errors_analysis", filters=filters, page=page, page_size=PAGE_SIZE, local=self._local, **context)
        return {"html": html}
