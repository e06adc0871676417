"""The files that the Your graph tab has received, kept in a temporary folder."""

import os
import re
import secrets
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory, mkdtemp
from typing import IO

from kgqa.errors import KgqaError

MAX_FILES = 1_000  # of one graph
_KEPT = 2 * MAX_FILES
_MAX_NAME = 200  # bytes
_MAX_DEPTH = 8  # folders


class UploadedFiles:
    """Files are stored under random keys. To be read, they are linked into a folder under the names that they had."""

    def __init__(self) -> None:
        self._temporary = TemporaryDirectory(prefix="kgqa-")
        self._folder = Path(self._temporary.name)
        self._names: dict[str, PurePosixPath] = {}
        self._lock = threading.Lock()

    @contextmanager
    def receiving(self, name: str) -> Iterator[tuple[str, IO[bytes]]]:
        """Yield a new key and the file to write. `name` has slashes if the file was chosen as part of a folder."""
        key = secrets.token_hex(8)
        try:
            with (self._folder / key).open("wb") as file:
                yield key, file
        except BaseException:
            (self._folder / key).unlink(missing_ok=True)
            raise
        with self._lock:
            self._names[key] = PurePosixPath(*map(_safe_name, name.split("/")[-_MAX_DEPTH:]))
            if len(self._names) > _KEPT:
                self._forget(next(iter(self._names)))

    def forget(self, keys: Sequence[str]) -> None:
        """Delete these files. A training that is reading them keeps its own links."""
        with self._lock:
            for key in self._names.keys() & set(keys):
                self._forget(key)

    @contextmanager
    def staged(self, keys: Sequence[str]) -> Iterator[list[Path]]:
        """Yield the paths of these files under their own names. A folder's files are given as that one folder."""
        stage = Path(mkdtemp(dir=self._folder))
        try:
            with self._lock:
                if not self._names.keys() >= set(keys):
                    raise KgqaError("The server no longer holds these files. Choose them again.")
                names = {key: self._names[key] for key in keys}
                for key, name in names.items():
                    try:
                        (stage / name).parent.mkdir(parents=True, exist_ok=True)
                        os.link(self._folder / key, stage / name)
                    except (FileExistsError, NotADirectoryError) as error:
                        raise KgqaError(f"Two of the files are called {name}. Rename one.") from error
            yield list(dict.fromkeys(stage / name.parts[0] for name in names.values()))
        finally:
            shutil.rmtree(stage, ignore_errors=True)

    def without_folders(self, text: str) -> str:
        """Return a text with each staged file named as the user knows it."""
        return re.sub(re.escape(str(self._folder)) + r"[/\\]\w+[/\\]", "", text)

    def _forget(self, key: str) -> None:
        del self._names[key]
        (self._folder / key).unlink()


def _safe_name(name: str) -> str:
    """Keep a name as it is wherever a file system allows, because a mapping refers to tables by their files' names."""
    name = re.sub(r'[\x00-\x1f<>:"\\|?*]', "_", name).encode(errors="replace")[-_MAX_NAME:].decode(errors="ignore")
    return name if name.strip(". ") else "graph"
