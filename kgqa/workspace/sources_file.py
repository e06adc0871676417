"""`sources.json`, which says from which files a workspace was made, and the copy of the rows that they last held.

It has paths of the owner's machine, so the manifest does not list it and no export holds it. The graph that the
workspace was made with is never changed: newer rows go into a folder `rows-DIGEST` beside it.
"""

import hashlib
import json
import logging
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from platformdirs import user_state_path
from pydantic import BaseModel, ConfigDict, Field

from kgqa.errors import KgqaError
from kgqa.formats.graph_folder import write_graph
from kgqa.formats.limits import MAX_TABLES
from kgqa.formats.mapping import Mapping, MappingLike
from kgqa.formats.sources import SUFFIXES, walk_folder
from kgqa.formats.unpacking import Source
from kgqa.graph.graph import Graph
from kgqa.output_files import checksum, replacing, write_errors
from kgqa.workspace.corrections_file import CORRECTIONS, CorrectionsFile, StoredCorrections, corrections_of_files

log = logging.getLogger(__name__)

SOURCES = "sources.json"
_NOT_FOLLOWED = "kgqa: %s was edited, or written for another user, so the workspace takes no new rows from its files."
_ROWS = re.compile(r"rows-[0-9a-f]{16}")


class Sources(BaseModel):
    """The files and folders that a graph was read from, and how they were read."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    version: Literal[1] = 1
    files: tuple[str, ...]  # absolute paths
    columns: str | tuple[str, ...] = ()
    mapping: str | Mapping | None = None  # the path of its file, or its content
    digest: str = ""  # of their content when the workspace was made; empty if that is not known
    first_signature: Any = Field(default=None, exclude=True)  # from before they were read
    folder: str = ""  # where the workspace was then
    temporary: bool = False  # the workspace only stands in for the files, and shares their corrections

    @classmethod
    def of(cls, graph: Any, columns: str | Sequence[str], mapping: MappingLike) -> "Sources | None":
        """Describe what `inspect` is about to read. There is nothing to describe unless all of it is on disk."""
        given: Sequence[Any] = graph if isinstance(graph, list | tuple) else [graph]
        if not given or not all(isinstance(item, str | PathLike) for item in given):
            return None
        with suppress(OSError, ValueError):  # reading the graph will name the cause
            sources = cls(
                files=tuple(_absolute(item) for item in given),
                columns=columns if isinstance(columns, str) else tuple(map(str, columns)),
                mapping=_absolute(mapping) if isinstance(mapping, str | PathLike) else Mapping.of(mapping),
            )
            if all(map(_is_stored, sources.paths)):
                return sources.model_copy(update={"first_signature": sources.signature()})
        return None

    @property
    def paths(self) -> list[Path]:
        """The files and folders that were given, with the mapping's file."""
        return [Path(path) for path in (*self.files, self.mapping) if isinstance(path, str)]

    def current_digest(self) -> str:
        """Hash the content of the files as they are now."""
        return hashlib.sha256(repr([(file.name, checksum(file)) for file in self._files()]).encode()).hexdigest()[:16]

    def signature(self) -> object:
        """Return the files' sizes and times, which are far cheaper to compare than their content."""
        try:
            return [(file, (status := file.stat()).st_size, status.st_mtime_ns) for file in self._files()]
        except (OSError, KgqaError):
            return None

    def _files(self) -> list[Path]:
        """SQLite keeps its newest rows in a file beside the database."""
        files = []
        for path in self.paths:
            inside = islice(walk_folder(Source(path.name, path)), MAX_TABLES + 1) if path.is_dir() else None
            files += [source.path for source in inside if source.suffix in SUFFIXES] if inside else [path]
        journals = (Path(f"{file}-wal") for file in files)
        return [*files, *(journal for journal in journals if journal.is_file() and journal.stat().st_size)]


def read_sources(folder: Path) -> Sources | None:
    """Read a workspace's sources. If it was moved or copied together with them, they are found at their new place.

    Only a record that kgqa wrote for this user is followed, so a stranger's workspace cannot have any file read.
    """
    if not (folder / SOURCES).is_file():
        return None
    content = (folder / SOURCES).read_bytes()
    if not _receipt(content).exists() or not (sources := _parse(content)):
        log.warning(_NOT_FOLLOWED, folder / SOURCES)
        return None

    def moved(path: str) -> str:
        return os.path.normpath(folder.resolve() / os.path.relpath(path, sources.folder or folder))

    with suppress(ValueError):  # on Windows, no relative path leads to another drive
        mapping = moved(sources.mapping) if isinstance(sources.mapping, str) else sources.mapping
        beside = sources.model_copy(update={"files": tuple(map(moved, sources.files)), "mapping": mapping})
        if all(map(_is_stored, beside.paths)):
            return beside
    return sources


def record_sources(folder: Path, sources: Sources | None) -> None:
    """Note what a new workspace was made from."""
    if not sources:
        return
    if not sources.digest and sources.first_signature and sources.signature() == sources.first_signature:
        sources = sources.model_copy(update={"digest": sources.current_digest()})
    content = sources.model_dump(exclude_defaults=True) | {"folder": str(folder.resolve())}
    text = f"{json.dumps({'version': sources.version} | content, indent=2)}\n".encode()
    if (folder / SOURCES).exists():  # kgqa's own is gone by now, so this is another tool's
        log.warning(_NOT_FOLLOWED, folder / SOURCES)
        return
    with suppress(OSError):  # opening the workspace will then say that it does not follow its files
        _receipt(text).parent.mkdir(parents=True, exist_ok=True)
        _receipt(text).touch()
    with write_errors(folder / SOURCES), replacing(folder / SOURCES) as temporary:
        temporary.write_bytes(text)


def adopt_corrections(folder: Path, sources: Sources) -> None:
    """Copy the corrections of bare files into a workspace that was trained on them, after any that training made."""
    taught = CorrectionsFile(corrections_of_files(sources.files)).read().corrections
    questions = {each.question for each in taught}

    def with_taught(content: StoredCorrections) -> StoredCorrections:
        kept = [each for each in content.corrections if each.question not in questions]
        copies = (each.model_copy(update={"number": n}) for n, each in enumerate(taught, content.next_number))
        return content.holding([*kept, *copies])

    if taught:
        CorrectionsFile(folder / CORRECTIONS).change(with_taught)


def forget_sources(folder: Path) -> None:
    """Remove the record and the newer rows, before the workspace is replaced or deleted."""
    if (folder / SOURCES).is_file() and _parse((folder / SOURCES).read_bytes()):  # or else it is another tool's
        (folder / SOURCES).unlink()
    remove_rows(folder)


def newer_rows(folder: Path) -> str:
    """Return the digest of the rows that were last taken from the sources. It is empty if there are none."""
    newest = max(_rows_folders(folder), key=lambda path: path.stat().st_mtime_ns, default=None)
    return newest.name.removeprefix("rows-") if newest else ""


def rows_folder(folder: Path, digest: str) -> Path:
    return folder / f"rows-{digest}"


def write_rows(folder: Path, digest: str, graph: Graph) -> None:
    """Keep newer rows. Their folder appears whole or not at all, and only then are the earlier ones removed."""
    with TemporaryDirectory(prefix=".kgqa-", dir=folder) as temporary:
        (draft := Path(temporary, "rows")).mkdir()
        write_graph(graph, draft)
        draft.rename(rows_folder(folder, digest))
    remove_rows(folder, rows_folder(folder, digest))


def remove_rows(folder: Path, kept: Path | None = None) -> None:
    for path in _rows_folders(folder):
        if path != kept:
            shutil.rmtree(path, ignore_errors=True)


def _parse(content: bytes) -> Sources | None:
    with suppress(ValueError, RecursionError):
        return Sources.model_validate(json.loads(content))
    return None


def _receipt(content: bytes) -> Path:
    """An empty file that exists if kgqa wrote this record for this user."""
    return user_state_path("kgqa") / "sources" / hashlib.sha256(content).hexdigest()


def _rows_folders(folder: Path) -> list[Path]:
    return [path for path in folder.glob("rows-*") if _ROWS.fullmatch(path.name) and not path.is_symlink()]


def _absolute(path: str | PathLike[str]) -> str:
    """A link to a file stays a link, since it may later point to a newer file."""
    path = Path(path)
    return str(path.resolve() if path.is_dir() else path.parent.resolve() / path.name)


def _is_stored(path: Path) -> bool:
    """Whether the path will lead to the same file later, as /dev/stdin and pipes do not."""
    is_device = path.parent == Path("/dev") or path.parent.name == "fd"
    return not is_device and (os.path.isfile(path) or os.path.isdir(path))  # noqa: PTH112, PTH113 (they never raise)
