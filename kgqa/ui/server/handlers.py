"""Everything behind the routes: the served workspaces, and what each call does with them."""

import json
import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from kgqa.datasets.catalogue import NEEDS, data_folder
from kgqa.errors import KgqaError
from kgqa.formats.limits import MAX_BYTES
from kgqa.model.precision import ALL_THREADS, use_threads
from kgqa.paths import ROOT
from kgqa.ui.requests import Ask, Batch, guarded
from kgqa.ui.server.calls import Call, FileUpload
from kgqa.ui.server.request_queues import RefusalError
from kgqa.ui.server.routes import MAX_UPLOAD
from kgqa.ui.tabs import ask_tab, errors_tab, upload_tab
from kgqa.ui.workspace_registry import WorkspaceRegistry
from kgqa.workspace.checkpoint import Manifest

MAX_BATCH = {True: 2_000, False: 200}  # questions in one request: with --local, and without
_PREDICTED_AHEAD = 1_000_000  # triples; a larger graph predicts its edges only when asked to


def _calls_of(tab: Any, registry: WorkspaceRegistry, local: bool) -> list[Call | FileUpload]:
    if hasattr(tab, "calls"):
        return list(tab.calls(registry, local))
    if tab is ask_tab:
        page = tab.Page(registry, local)
        return [
            Call("view", page.view, lambda state: "slow" if state.get("find_cut") else "quick"),
            Call("effects", page.effects, "slow"),
            Call("export_file", page.export, "slow"),
            Call("progress", page.progress),
            Call("workspaces", page.workspaces),
            Call("save_note", page.note, local_only=True),
            Call("fetch_data", page.fetch, local_only=True),
        ]
    if tab is errors_tab:
        errors = tab.ErrorsTab(registry, local, tab.Notes() if local else None)
        most = MAX_UPLOAD[local] * 4 // 3 + 1_000
        return [Call("bench", errors.view, "slow"), Call("upload_questions", errors.upload, "slow", max_bytes=most)]
    upload = tab.UploadTab(registry)
    return [
        Call("preview", upload.preview, local_only=True),
        Call("train", upload.train, local_only=True),
        Call("training", upload.watch, local_only=True),
        FileUpload(upload.receiving, MAX_BYTES),
    ]


class Handlers:
    def __init__(
        self, folders: Sequence[Path], local: bool, parser: str | None = None, trained: Sequence[Path] = ()
    ) -> None:
        """`trained` are those that the page made earlier. One that is damaged does not keep the others from opening."""
        self._local, self._registry = local, WorkspaceRegistry(folders, parser)
        for folder in trained:
            try:
                self._registry.add(folder)
            except KgqaError as error:
                print(f"kgqa: {error}", file=sys.stderr)
        declared = [call for tab in (ask_tab, errors_tab, upload_tab) for call in _calls_of(tab, self._registry, local)]
        self.calls = {call.name: call for call in declared if isinstance(call, Call) and (local or not call.local_only)}
        self.file_upload = next((call for call in declared if isinstance(call, FileUpload) and local), None)
        places = {*folders, ROOT, data_folder(), Path.home(), Path(sys.prefix), Path(tempfile.gettempdir())}
        paths = sorted(
            {str(form) for own in places for form in (own.absolute(), own.resolve()) if form.name}, reverse=True
        )
        self._places = re.compile(
            rf"(?:{'|'.join(map(re.escape, paths))})(?:[/\\][^\s/\\]+)*?(?=[/\\][^\s/\\]*(?:\s|$)|\W)"
        )

    def warm_up(self, ready: Callable[[], None], everything: bool) -> None:
        """`ready` is called once the first workspace can answer. A large encoder waits for its first visitor."""
        use_threads(1)
        registry = self._registry
        wanted = [
            name
            for name, manifest in registry.manifests.items()
            if (everything or (manifest.graph not in NEEDS and registry.is_shipped(name)))
            and not (manifest.choosing or registry.lacking(name))
        ]
        for name in wanted[:1]:
            registry.open(name)
        ready()
        for name in wanted:
            predicted = len(registry.open(name).graph.triples) < _PREDICTED_AHEAD
            for variant in registry.manifests[name].variants:
                state = {"question": "", "workspace": name, "fresh": True, "variant": variant, "predicted": predicted}
                self.call("view", state)

    def lane(self, name: str, given: Any) -> str:
        """Which of `RequestQueues` a request waits in. `given` has not been checked yet."""
        state = given if isinstance(given, dict) else {}
        queue = ("slow" if "questions" in state else "quick") if name == "ask" else self.calls[name].queue
        queue = queue(state) if callable(queue) else queue
        manifest = self._manifest(given)
        if queue == "quick" and manifest and not self._registry.is_open(manifest.name):
            return "waiting"
        return "choosing" if queue == "quick" and manifest and manifest.choosing else queue

    def call(self, name: str, given: Any) -> str:
        self._share_cores(given)
        reply = guarded(lambda: self.calls[name].run(given), self._local)
        return json.dumps(reply | {"error": self._public(reply["error"])} if reply.get("error") else reply)

    def ask(self, given: Any) -> str:
        """An explanation as JSON, or a list of them."""

        def answer() -> dict[str, Any]:
            asked = (Batch if isinstance(given, dict) and "questions" in given else Ask).model_validate(given)
            if self._registry.lacking(name := self._registry.resolve(asked.workspace)):
                cure = f"kgqa data fetch {self._registry.manifests[name].graph}"
                return {"error": f"The data of {name} is missing. Run `{cure}`.", "status": 503}
            if not isinstance(asked, Batch):
                return {"json": asked.answer(self._registry.open(name)).to_json()}
            most = MAX_BATCH[self._local] // (10 if self._registry.manifests[name].choosing else 1)
            if len(asked.questions) > most:
                return {"error": f"A batch for {name} holds at most {most:,} questions.", "status": 413}
            explanations = self._registry.open(name).ask_many(asked.questions, **asked.options)
            return {"json": f"[{', '.join(own.to_json() for own in explanations)}]"}

        self._share_cores(given)
        if "error" in (reply := guarded(answer, self._local)):
            raise RefusalError(reply.get("status", 400), self._public(reply["error"]))
        return str(reply["json"])

    def _manifest(self, given: Any) -> Manifest | None:
        name = given.get("workspace") if isinstance(given, dict) else None
        return self._registry.manifests.get(str(name or self._registry.resolve(None)))

    def _share_cores(self, given: Any) -> None:
        """Two small requests on a core each finish sooner than on both in turn. Only the large encoder needs all."""
        manifest = self._manifest(given)
        use_threads(ALL_THREADS if manifest and manifest.choosing else 1)

    def _public(self, message: str) -> str:
        """A stranger learns a file's name at most, and not where the server keeps it."""
        return message if self._local else self._places.sub("…", message)
