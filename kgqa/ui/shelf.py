"""The workspaces that are served. Each opens on first use, and is listed even when its data is missing."""

import threading
from collections.abc import Iterable

from kgqa.answer.base import Answerer
from kgqa.answer.opening import open_workspace
from kgqa.errors import KgqaError
from kgqa.graph.data.catalogue import DataSet, absent
from kgqa.graph.data.fetch import fetch
from kgqa.model.checkpoint import Manifest, read_manifest
from kgqa.paths import find_workspace
from kgqa.progress import listening


class Shelf:
    def __init__(self, names: Iterable[str]) -> None:
        self.manifests: dict[str, Manifest] = {}
        self._folders = {}
        for folder in map(find_workspace, dict.fromkeys(names)):
            manifest = read_manifest(folder)
            if manifest.name in self.manifests:
                raise KgqaError(f"Two of the workspaces are named '{manifest.name}'. Serve them apart.")
            self.manifests[manifest.name], self._folders[manifest.name] = manifest, folder
        self._opened: dict[str, Answerer] = {}
        self.progress: dict[str, tuple[str, float | None]] = {}  # the latest step of opening each
        self._opening, self._fetching = {name: threading.Lock() for name in self.manifests}, threading.Lock()

    def resolve(self, name: str | None) -> str:
        """No name stands for the first."""
        if name and name not in self.manifests:
            raise KgqaError(f"There is no workspace '{name}' here. There is: {', '.join(self.manifests)}.")
        return name or next(iter(self.manifests))

    def lacking(self, name: str) -> list[DataSet]:
        return [] if name in self._opened else absent(self.manifests[name].graph)

    def open(self, name: str) -> Answerer:
        if name not in self._opened:
            with self._opening[name], listening(lambda step, share: self.progress.update({name: (step, share)})):
                self._opened[name] = self._opened.get(name) or open_workspace(self._folders[name])
        return self._opened[name]

    def fetch(self, name: str) -> None:
        with self._fetching:
            for data_set in self.lacking(name):
                fetch(data_set)
