"""The workspaces that are served. Each opens on first use, and is listed even when its data is missing."""

import threading
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from kgqa.answer.answerer import Answerer
from kgqa.datasets.catalogue import DataSet, absent
from kgqa.datasets.fetch import fetch
from kgqa.errors import KgqaError
from kgqa.loading import open_workspace
from kgqa.paths import CHECKPOINTS
from kgqa.progress import listening
from kgqa.workspace.checkpoint import Manifest, read_manifest
from kgqa.workspace.locations import find_workspace


class WorkspaceRegistry:
    def __init__(self, names: Iterable[str | PathLike[str]], parser: str | None = None) -> None:
        self.manifests: dict[str, Manifest] = {}
        self.progress: dict[str, tuple[str, float | None]] = {}  # the latest step of opening each
        self._folders: dict[str, Path] = {}
        self._opened: dict[str, Answerer] = {}
        self._opening: dict[str, threading.Lock] = {}
        self._parser, self._fetching = parser, threading.Lock()
        for folder in map(find_workspace, names):
            self.add(folder)

    def add(self, folder: Path) -> str:
        """Serve the workspace in a folder, and return its name. One that is served already is opened afresh."""
        manifest = read_manifest(folder := folder.resolve())
        if not self.is_free(name := manifest.name, folder):
            raise KgqaError(f"Two of the workspaces are named '{name}'. Serve them apart.")
        with self._opening.setdefault(name, threading.Lock()):
            self._folders[name], self.manifests = folder, self.manifests | {name: manifest}
            self._opened.pop(name, None)
        return name

    def remove(self, name: str) -> None:
        """Stop serving a workspace. Its folder is left as it is, and requests that are using it still finish."""
        name = self.resolve(name)
        if len(self.manifests) == 1:
            raise KgqaError(f"{name} is the only workspace that is being served, so it has to stay.")
        with self._opening[name]:
            self.manifests = {other: manifest for other, manifest in self.manifests.items() if other != name}
            del self._folders[name]
            self._opened.pop(name, None)
            self.progress.pop(name, None)

    def rename(self, name: str, folder: Path) -> str:
        """Follow a workspace that was renamed on disk and now lies in `folder`, and return its new name."""
        new_name = self.add(folder)
        if new_name != name:
            self.remove(name)
        return new_name

    def folder(self, name: str) -> Path:
        return self._folders[self.resolve(name)]

    def is_free(self, name: str, folder: Path) -> bool:
        """Tell whether the workspace in `folder` could be served under `name`."""
        return name not in self._folders or self._folders[name] == folder.resolve()

    def is_shipped(self, name: str) -> bool:
        return self._folders[name].parent == CHECKPOINTS

    def is_open(self, name: str) -> bool:
        return name in self._opened

    def resolve(self, name: str | None) -> str:
        """Check that a workspace of this name is served. Without a name, give that of the first."""
        if name and name not in self.manifests:
            raise KgqaError(f"There is no workspace '{name}' here. These are served: {', '.join(self.manifests)}.")
        return name or next(iter(self.manifests))

    def lacking(self, name: str) -> list[DataSet]:
        """List the data sets that must be downloaded before the workspace can open."""
        return [] if name in self._opened else absent(self.manifests[name].graph)

    def open(self, name: str) -> Answerer:
        """Return the workspace, which is opened afresh if its source files have changed."""
        if (known := self._opened.get(name)) and not known.is_outdated():
            return known
        with self._opening[name], listening(lambda step, share: self.progress.update({name: (step, share)})):
            if self._opened.get(name) in (None, known):
                self._opened[name] = open_workspace(self.folder(name), self._parser)
            return self._opened[name]

    def fetch(self, name: str) -> None:
        """Download the data sets that the workspace lacks."""
        with self._fetching:
            for data_set in self.lacking(name):
                fetch(data_set)
