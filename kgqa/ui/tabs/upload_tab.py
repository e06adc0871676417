"""The Your graph tab: preview uploaded files, correct their reading, save or train, and manage the workspaces.

It exists only with --local.
"""

import atexit
import re
import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from pydantic import BaseModel, Field

from kgqa.errors import KgqaError
from kgqa.evaluation.analysis.notes import Notes
from kgqa.formats.inspection import ReadingError
from kgqa.formats.limits import MAX_BYTES
from kgqa.formats.mapping import Mapping
from kgqa.formats.question_files import read_questions
from kgqa.formats.read_graph import inspect
from kgqa.ui.figures.files import figure_download
from kgqa.ui.server.calls import Call, FileUpload
from kgqa.ui.tabs.upload_files import MAX_FILES, UploadedFiles
from kgqa.ui.tabs.upload_saving import save_untrained
from kgqa.ui.tabs.upload_training import Training
from kgqa.ui.views.rendering import render
from kgqa.ui.views.schema_views import LISTED, columns_html, preview_html
from kgqa.ui.workspace_registry import WorkspaceRegistry
from kgqa.workspace.locations import MANIFEST, workspaces_folder
from kgqa.workspace.management import delete_workspace, rename_workspace

_MAX_BODY_BYTES = 5_000_000  # a mapping travels in the body
_PAGE_WORDS = (
    (r"\bwith --columns HEAD,RELATION,TAIL", "in the Columns box"),
    (r"--columns ([\w,]+\d)", r"\1 in the Columns box"),
    (r"^--columns\b", "The Columns box"),
    (r"(?<![\w-])--columns\b", "the Columns box"),
    (r'([Ss])et format = ("[\w ]+"(?: or "[\w ]+")?) in a mapping', r"\1elect \2 under “Tables and columns”"),
    (r"(?<!give it a role )\bin (a|the) mapping\b(, as to = \"TABLE\")?", "under “Tables and columns”"),
    (r"\b([Gg])ive (--out another folder|another --out)", r"\1ive the workspace another name"),
    (r"`kgqa inspect`", "the download"),
)
"""The readers' messages name options of the command line. These are the page's controls for the same."""


class Upload(BaseModel):
    """The chosen files, by the keys that their uploads got, and how the user wants them read."""

    graph: list[str] = Field(min_length=1, max_length=MAX_FILES)
    questions: str | None = None
    phrases: str | None = None
    columns: str = ""
    mapping: dict[str, Any] = {}


class PreviewRequest(Upload):
    download: Literal["report", "mapping", "schema.svg", "schema.pdf"] | None = None


class WorkspaceRequest(Upload):
    name: str
    all_variants: bool = False
    replace: str | None = None  # the name of the one workspace that the user has agreed to replace


class UploadKeys(BaseModel):
    keys: list[str]


class WorkspaceChange(BaseModel):
    name: str = Field(min_length=1)
    new_name: str = ""


def calls(registry: WorkspaceRegistry, local: bool) -> list[Call | FileUpload]:
    """Return the tab's calls, of which there are none without --local."""
    if not local:
        return []
    tab = UploadTab(registry)
    handlers = {
        "preview": tab.preview,
        "read_mapping": tab.read_mapping,
        "forget_uploads": lambda given: tab.files.forget(UploadKeys.model_validate(given).keys),
        "save_graph": tab.save,
        "train": tab.train,
        "training": tab.training,
        "my_workspaces": tab.workspaces,
        "rename_workspace": tab.rename,
        "delete_workspace": tab.delete,
    }
    declared = [
        Call(name, tab.in_page_words(handler), local_only=True, max_bytes=_MAX_BODY_BYTES)
        for name, handler in handlers.items()
    ]
    return [*declared, FileUpload(tab.files.receiving, MAX_BYTES)]


class UploadTab:
    def __init__(self, registry: WorkspaceRegistry) -> None:
        self.files = UploadedFiles()
        self._registry = registry
        self._training: Training | None = None
        self._untrained: dict[str, list[str]] = {}  # for each workspace that `save` wrote, the keys of its files
        self._lock = threading.Lock()  # for saving, starting a training, renaming and deleting

    def in_page_words(self, handler: Callable[[Any], Any]) -> Callable[[Any], Any]:
        """Wrap a handler so that its errors name the page's controls and the user's files."""

        def run(given: Any) -> Any:
            try:
                return handler(given)
            except KgqaError as error:
                raise KgqaError(self._reworded(str(error))) from error

        return run

    def _reworded(self, message: str) -> str:
        for pattern, words in _PAGE_WORDS:
            message = re.sub(pattern, words, message)
        return self.files.without_folders(message)

    def preview(self, given: Any) -> dict[str, Any]:
        """Read the files. The columns can be edited even if the reading fails, where editing them may be the cure."""
        request = PreviewRequest.model_validate(given)
        mapping = Mapping.of(request.mapping)
        if request.download == "mapping":
            return {"file": "mapping.toml", "content": mapping.to_toml()}
        with self.files.staged(request.graph) as paths:
            try:
                found = inspect(paths, request.columns, mapping)
            except ReadingError as error:
                editor = self.files.without_folders(columns_html(error.tables, error.mapping, mapping))
                return {"error": self._reworded(str(error)), "columns": editor}
        if request.download not in (None, "report"):
            return figure_download(found, str(request.download))
        if request.download:
            return {"file": "inspection.txt", "content": self.files.without_folders(f"{found}\n")}
        with self.files.staged([request.questions] if request.questions else []) as paths:
            questions = sum(len(read_questions(str(path))) for path in paths)
        views = {
            "html": preview_html(found, questions, self._reworded),
            "columns": columns_html(found.tables, found.mapping, mapping),
        }
        return {name: self.files.without_folders(html) for name, html in views.items()}

    def read_mapping(self, given: Any) -> dict[str, Any]:
        """Return the content of an uploaded mapping file, for the page to go on editing."""
        with self.files.staged(UploadKeys.model_validate(given).keys[:1]) as paths:
            return {"mapping": Mapping.of(next(iter(paths), None)).given()}

    def save(self, given: Any) -> dict[str, Any]:
        """Store and serve the graph without training; or reply `exists` if that would replace a workspace unasked."""
        request = WorkspaceRequest.model_validate(given)
        with self._lock:
            self._refuse_if_training((out := self._folder_for(request.name)).name)
            if self._needs_consent(out, request):
                return {"exists": out.name}
            with self.files.staged(request.graph) as paths:
                save_untrained(inspect(paths, request.columns, request.mapping).graph, out)
            self._forget(name := self._registry.add(out))
            self._untrained[name] = request.graph
        return {"saved": name, "html": render("upload_saved", name=name, folder=out)}

    def _needs_consent(self, out: Path, request: WorkspaceRequest) -> bool:
        """Whether a workspace is in the way. One that was only just saved from these same files is no loss."""
        return (
            (out / MANIFEST).exists() and request.replace != out.name and self._untrained.get(out.name) != request.graph
        )

    def _add_trained(self, folder: Path) -> None:
        self._untrained.pop(self._registry.add(folder), None)

    def train(self, given: Any) -> dict[str, Any]:
        """Start a training and return its status; or reply `exists` if it would replace a workspace unasked."""
        request = WorkspaceRequest.model_validate(given)
        with self._lock, ExitStack() as inputs:
            if self._is_training():
                return self.training({})
            out = self._folder_for(request.name)
            if self._needs_consent(out, request):
                return {"exists": out.name}
            arguments = [*["--force"] * (out / MANIFEST).exists(), *self._arguments(request, inputs)]
            self._training = Training(out, arguments, inputs.pop_all(), self._add_trained)
            atexit.register(self._training.cancel)
        return self.training({})

    def _arguments(self, request: WorkspaceRequest, inputs: ExitStack) -> list[str]:
        """Return the options of `kgqa train`. The files that they name last until `inputs` is closed."""
        arguments = [f"--columns={request.columns}", *["--variants=all"] * request.all_variants]
        for option, key in {"questions": request.questions, "phrases": request.phrases}.items():
            if key:
                arguments.append(f"--{option}={inputs.enter_context(self.files.staged([key]))[0]}")
        if (mapping := Mapping.of(request.mapping)).tables:
            path = Path(inputs.enter_context(TemporaryDirectory(prefix="kgqa-")), "mapping.toml")
            path.write_text(mapping.to_toml(), encoding="utf-8")
            arguments.append(f"--mapping={path}")
        return [*arguments, "--graph", *map(str, inputs.enter_context(self.files.staged(request.graph)))]

    def training(self, given: Any) -> dict[str, Any]:
        """Return the status of the latest training. `{"cancel": its id}` ends it first."""
        if not (training := self._training):
            return {"state": "idle"}
        if isinstance(given, dict) and given.get("cancel") == training.id:
            training.cancel()
        status = {"id": training.id, "name": training.name, "state": (state := training.state)}
        if state == "running":
            return status | {"steps": training.steps, "share": training.share}
        context = {"name": training.name, "failure": self._reworded(training.failure), **training.result}
        return status | {"html": render("upload_trained", state=state, listed=LISTED, **context)}

    def workspaces(self, _: Any = None) -> dict[str, Any]:
        """List the served workspaces that lie in the user's own folder of workspaces."""
        names = sorted(filter(self._is_users, self._registry.manifests), key=str.casefold)
        return {"html": render("upload_workspaces", names=names, folder=workspaces_folder())}

    def rename(self, given: Any) -> dict[str, Any]:
        change = WorkspaceChange.model_validate(given)
        with self._lock:
            folder, new_name = self._changeable(change.name), self._folder_for(change.new_name).name
            if new_name != change.name:
                self._refuse_if_training(new_name)
                renamed = rename_workspace(folder, new_name)
                try:
                    Notes().rename_workspace(change.name, new_name)
                except KgqaError:
                    rename_workspace(renamed, change.name)
                    raise
                self._registry.rename(change.name, renamed)
                self._forget(change.name)
        return self.workspaces()

    def delete(self, given: Any) -> dict[str, Any]:
        """Delete the files that kgqa wrote. Any others in the workspace's folder are kept, and named in the reply."""
        name = WorkspaceChange.model_validate(given).name
        with self._lock:
            folder = self._changeable(name)
            self._registry.remove(name)
            kept = delete_workspace(folder)
            self._forget(name)
        others = f" Files that kgqa did not write are still in {folder}: {', '.join(path.name for path in kept[:10])}."
        return self.workspaces() | {"note": f"{name} is deleted.{others if kept else ''}"}

    def _is_training(self) -> bool:
        return self._training is not None and self._training.state == "running"

    def _is_users(self, name: str) -> bool:
        return self._registry.folder(name).parent == workspaces_folder().resolve()

    def _refuse_if_training(self, name: str) -> None:
        if self._training and self._is_training() and self._training.name == name:
            raise KgqaError(f"{name} is being trained. Wait for it, or cancel it.")

    def _forget(self, name: str) -> None:
        """Forget how the workspace that had this name was made."""
        self._untrained.pop(name, None)
        if self._training and self._training.name == name:
            self._training = None

    def _changeable(self, name: str) -> Path:
        if not self._is_users(name):
            raise KgqaError(f"{name} is not in {workspaces_folder()}, so this page does not change it.")
        self._refuse_if_training(name)
        return self._registry.folder(name)

    def _folder_for(self, name: str) -> Path:
        if not re.fullmatch(r"\w[\w -]{0,39}", name := name.strip()):
            raise KgqaError("Give the workspace a name of up to 40 letters, digits, spaces and hyphens.")
        if not self._registry.is_free(name, folder := workspaces_folder() / name):
            raise KgqaError(f"Another workspace is called {name}. Choose another name.")
        return folder
