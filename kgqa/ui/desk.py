"""Everything behind the routes: the served workspaces, and what each call does with them."""

import json
import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from kgqa.errors import KgqaError
from kgqa.graph.data.catalogue import NEEDS, data_folder
from kgqa.model.checkpoint import Manifest
from kgqa.model.precision import ALL_THREADS, use_threads
from kgqa.paths import ROOT
from kgqa.ui.bench import Bench
from kgqa.ui.lanes import RefusalError
from kgqa.ui.page import Page
from kgqa.ui.requests import Ask, Batch, guarded
from kgqa.ui.shelf import Shelf
from kgqa.ui.studio import Studio

MAX_BATCH = {True: 2_000, False: 200}  # questions in one request: with --local, and without
_SLOW = ("effects", "export_file", "bench", "upload_questions")


class Desk:
    def __init__(
        self, folders: Sequence[Path], local: bool, parser: str | None = None, trained: Sequence[Path] = ()
    ) -> None:
        """`trained` are those that the page made earlier. One that is damaged does not keep the others from opening."""
        self._local, self._shelf = local, Shelf(folders, parser)
        for folder in trained:
            try:
                self._shelf.add(folder)
            except KgqaError as error:
                print(f"kgqa: {error}", file=sys.stderr)
        self._page = page = Page(self._shelf, local)
        bench, self.studio = Bench(self._shelf, local, page.notes), Studio(self._shelf) if local else None
        self.calls: dict[str, Callable[[Any], dict[str, Any]]] = {
            "view": page.view,
            "effects": page.effects,
            "export_file": page.export,
            "progress": page.progress,
            "workspaces": page.workspaces,
            "bench": bench.view,
            "upload_questions": bench.upload,
        }
        if self.studio:
            own = {"preview": self.studio.preview, "train": self.studio.train, "training": self.studio.watch}
            self.calls |= {"save_note": page.note, "fetch_data": page.fetch, **own}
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
        shelf = self._shelf
        wanted = [
            name
            for name, manifest in shelf.manifests.items()
            if (everything or (manifest.graph not in NEEDS and shelf.is_shipped(name)))
            and not (manifest.choosing or shelf.lacking(name))
        ]
        for name in wanted[:1]:
            shelf.open(name)
        ready()
        for name in wanted:
            self._page.warm_up(name)

    def lane(self, name: str, given: Any) -> str:
        """Which of `Lanes` a request waits in. `given` has not been checked yet."""
        if name not in ("ask", "view", *_SLOW):
            return "waiting"
        state = given if isinstance(given, dict) else {}
        manifest = self._manifest(given)
        if manifest and name in ("ask", "view") and not self._shelf.is_open(manifest.name):
            return "waiting"
        slow = name in _SLOW or state.get("find_cut") or "questions" in state
        return "slow" if slow else "choosing" if manifest and manifest.choosing else "quick"

    def call(self, name: str, given: Any) -> str:
        self._share_cores(given)
        reply = self.calls[name](given)
        return json.dumps(reply | {"error": self._public(reply["error"])} if reply.get("error") else reply)

    def ask(self, given: Any) -> str:
        """An explanation as JSON, or a list of them."""

        def answer() -> dict[str, Any]:
            asked = (Batch if isinstance(given, dict) and "questions" in given else Ask).model_validate(given)
            if self._shelf.lacking(name := self._shelf.resolve(asked.workspace)):
                cure = f"kgqa data fetch {self._shelf.manifests[name].graph}"
                return {"error": f"The data of {name} is missing. Run `{cure}`.", "status": 503}
            if not isinstance(asked, Batch):
                return {"json": asked.answer(self._shelf.open(name)).to_json()}
            most = MAX_BATCH[self._local] // (10 if self._shelf.manifests[name].choosing else 1)
            if len(asked.questions) > most:
                return {"error": f"A batch for {name} holds at most {most:,} questions.", "status": 413}
            explanations = self._shelf.open(name).ask_many(asked.questions, **asked.options)
            return {"json": f"[{', '.join(own.to_json() for own in explanations)}]"}

        self._share_cores(given)
        if "error" in (reply := guarded(answer, self._local)):
            raise RefusalError(reply.get("status", 400), self._public(reply["error"]))
        return str(reply["json"])

    def _manifest(self, given: Any) -> Manifest | None:
        name = given.get("workspace") if isinstance(given, dict) else None
        return self._shelf.manifests.get(str(name or self._shelf.resolve(None)))

    def _share_cores(self, given: Any) -> None:
        """Two small requests on a core each finish sooner than on both in turn. Only the large encoder needs all."""
        manifest = self._manifest(given)
        use_threads(ALL_THREADS if manifest and manifest.choosing else 1)

    def _public(self, message: str) -> str:
        """A stranger learns a file's name at most, and not where the server keeps it."""
        return message if self._local else self._places.sub("…", message)
