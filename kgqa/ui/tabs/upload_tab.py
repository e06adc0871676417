"""The Your graph tab: upload, preview, and training in a process of its own. It exists only with --local."""

import json
import re
import secrets
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

from pydantic import BaseModel, Field

import kgqa
from kgqa.errors import KgqaError
from kgqa.formats.question_files import read_questions
from kgqa.ui.requests import guarded
from kgqa.ui.views.rendering import render
from kgqa.ui.workspace_registry import WorkspaceRegistry
from kgqa.workspace.locations import MANIFEST, workspaces_folder

LISTED = 200  # relations, skipped rows for each reason, and unmatched questions; a download has them all
_KEPT = 64  # uploads


class Order(BaseModel):
    """Files go by the keys that their uploads got."""

    graph: list[str] = Field(min_length=1)
    questions: str | None = None
    phrases: str | None = None
    columns: str = ""
    name: str = ""
    all_variants: bool = False
    replace: bool = False
    download: bool = False


@dataclass
class Training:
    name: str
    process: subprocess.Popen[str]
    steps: list[str] = field(default_factory=list)
    share: float | None = None
    cancelled: bool = False
    outcome: dict[str, Any] | None = None


class UploadTab:
    def __init__(self, registry: WorkspaceRegistry) -> None:
        self._registry, self._folder = registry, TemporaryDirectory(prefix="kgqa-")
        self._files: dict[str, Path] = {}
        self._training: Training | None = None
        self._lock = threading.Lock()

    @contextmanager
    def receiving(self, name: str) -> Iterator[tuple[str, IO[bytes]]]:
        """A key, and the file to write. Only the end of its `name` is used, which tells the format."""
        key = secrets.token_hex(8)
        path = Path(self._folder.name, key, re.sub(r"[^\w .()+-]", "_", name)[-60:].lstrip(". ") or "graph")
        path.parent.mkdir()
        try:
            with path.open("wb") as file:
                yield key, file
        except BaseException:
            shutil.rmtree(path.parent)
            raise
        self._files[key] = path
        if len(self._files) > _KEPT:
            shutil.rmtree(self._files.pop(next(iter(self._files))).parent)

    def preview(self, given: Any) -> dict[str, Any]:
        def read() -> dict[str, Any]:
            order = Order.model_validate(given)
            found = kgqa.inspect(list(map(self._path, order.graph)), order.columns)
            if order.download:
                return {"file": "inspection.txt", "content": f"{found}\n"}
            questions = read_questions(str(self._path(order.questions))) if order.questions else []
            return {"html": render("preview", found=found, questions=len(questions), listed=LISTED)}

        return self._without_folders(guarded(read, local=True))

    def train(self, given: Any) -> dict[str, Any]:
        def start() -> None:
            order = Order.model_validate(given)
            if self._training and not self._training.outcome:
                raise KgqaError(f"{self._training.name} is still training. Wait for it, or cancel it.")
            out = self._destination(order)
            command = [sys.executable, "-m", "kgqa", "train", "--json", "--out", str(out), f"--columns={order.columns}"]
            command += [
                f"--{part}={self._path(key)}" for part in ("questions", "phrases") if (key := getattr(order, part))
            ]
            command += [*["--force"] * order.replace, *["--variants=all"] * order.all_variants]
            command += ["--graph", *(str(self._path(key)) for key in order.graph)]
            errors = TemporaryFile("w+", encoding="utf-8", errors="replace")  # noqa: SIM115
            process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True)
            self._training = Training(out.name, process)
            threading.Thread(target=self._follow, args=(self._training, out, errors), daemon=True).start()

        with self._lock:
            return guarded(start, local=True) or self.watch({})

    def watch(self, given: Any) -> dict[str, Any]:
        """The latest training, which `{"cancel": true}` ends."""
        if not (training := self._training):
            return {}
        if isinstance(given, dict) and given.get("cancel") and training.process.poll() is None:
            training.cancelled = True
            training.process.kill()
        return training.outcome or {"running": training.name, "steps": training.steps, "share": training.share}

    def _follow(self, training: Training, out: Path, errors: IO[str]) -> None:
        def finish() -> dict[str, Any]:
            result = None
            for event in map(json.loads, training.process.stdout or ()):
                result = event if "folder" in event else result
                if event.get("step"):
                    training.steps, training.share = (
                        list(dict.fromkeys([*training.steps, event["step"]])),
                        event["share"],
                    )
            training.process.wait()
            if result:
                name = self._registry.add(out)
                return {"html": render("trained", name=name, listed=LISTED, **result)}
            if training.cancelled:
                return {"html": render("trained", name=None)}
            errors.seek(0)
            last = errors.read().strip().rpartition("\n")[2]
            raise KgqaError(
                last.removeprefix("kgqa: ") if last.startswith("kgqa: ") else f"Training stopped early. {last}"
            )

        with errors:
            training.outcome = self._without_folders(guarded(finish, local=True))

    def _destination(self, order: Order) -> Path:
        if not re.fullmatch(r"\w[\w -]{0,39}", name := order.name.strip()):
            raise KgqaError("Give the workspace a name of up to 40 letters, digits, spaces and hyphens.")
        out = workspaces_folder() / name
        if not self._registry.is_free(name, out):
            raise KgqaError(f"Another workspace is called {name}. Choose another name.")
        if (out / MANIFEST).exists() and not order.replace:
            raise KgqaError(f"You have a workspace called {name}. Choose another name, or tick “replace it”.")
        return out

    def _path(self, key: str) -> Path:
        if key not in self._files:
            raise KgqaError("The server no longer holds that file. Upload it again.")
        return self._files[key]

    def _without_folders(self, reply: dict[str, Any]) -> dict[str, Any]:
        """A message names a file as the user knows it."""
        folders = re.compile(re.escape(self._folder.name) + r"[/\\]\w+[/\\]")
        return {key: folders.sub("", own) if isinstance(own, str) else own for key, own in reply.items()}
