"""The folder that a training run writes, and the folder `OUT.work` in which it keeps its progress.

In either folder, a run replaces or deletes only files that kgqa wrote, and never one of its own inputs.
"""

import json
import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from kgqa.errors import KgqaError
from kgqa.model.variants import VARIANTS
from kgqa.output_files import write_errors
from kgqa.workspace.locations import MANIFEST
from kgqa.workspace.management import remove_files
from kgqa.workspace.sources_file import forget_sources
from kgqa.workspace.stored_files import GRAPH_FOLDER, has_stored_name, is_workspace, written_files

DRAFT = "workspace"  # the folder within the work folder in which the workspace is assembled
_MARKER = "kgqa-training.json"  # marks a work folder as kgqa's, and holds the key of the run that it belongs to
_OLD_MARKER, _OLD_BACKUP = "recipe.json", "replaced"  # in the work folders of version 0.4
_OLD_FILES = (_OLD_MARKER, "question-words.txt", "dev.jsonl.gz", "test.jsonl.gz")
_LOCK = "lock"
_STAGES = "|".join(("prepared", "texts", "tables", "learned", "adapter", *VARIANTS))
_TEMPORARY = re.compile(r"\.kgqa-\w+\.\w+|\.tmp\w{6}")  # what a killed run may leave of an atomic write
_PROGRESS = re.compile(rf"({_STAGES})\.(safetensors|sha256|partial)")


class Destination:
    """Where a run puts its workspace. Creating one checks the place and writes nothing."""

    def __init__(self, out: Path, force: bool, inputs: Iterable[Path] = ()) -> None:
        """`force` allows a workspace to be replaced. `inputs` are the files and folders that the run reads."""
        self._given, self._force = out, force
        with write_errors(out):
            self._inputs = [path for path in inputs if _exists(path)]
            self.out = out.resolve()
            self._check_out()
            self.work = _work_folder(self.out)
            self._check_work()
        self._lock = _lock_of(self.work)

    def claim(self, key: str) -> None:
        """Lock the work folder. An earlier run's finished stages are kept only if it had the same `key`."""
        with write_errors(self._given):
            self._check_work()
            self.work.mkdir(parents=True, exist_ok=True)
            (self.work / _MARKER).touch()
            try:
                self._lock.acquire()
            except Timeout:
                raise KgqaError(
                    f"Another run is training into {self._given}. Wait for it, or give another --out."
                ) from None
            if (self.work / _OLD_BACKUP).is_dir() and not self.out.exists():  # 0.4 was killed while it replaced `out`
                (self.work / _OLD_BACKUP).rename(self.out)
                self._check_out()
            if (self.work / _MARKER).read_bytes() != key.encode():
                _clear(self.work)
                (self.work / _MARKER).write_bytes(key.encode())
            (self.work / DRAFT).mkdir(exist_ok=True)

    def publish(self) -> None:
        """Move the finished draft into place, and remove the work folder."""
        draft = self.work / DRAFT
        self._check_out()
        if self.out.exists():
            self._replace_files(draft)
        else:
            draft.rename(self.out)
        _remove_work(self.work, self._lock)

    def close(self) -> None:
        """Release the lock. The work folder stays, so that the same command can resume."""
        self._lock.release(force=True)

    def _replace_files(self, draft: Path) -> None:
        """Exchange kgqa's files one by one, so that the user's files, folders and links are never touched.

        The manifest goes first. If the run is killed here, its checksums show that, and the same command completes it.
        """
        old, new = self._replaced_files(), written_files(draft)
        self._refuse_clashes(new, old)
        forget_sources(self.out)
        remove_files(self.out, [name for name in old if name not in new])
        for name in reversed(new):
            (self.out / name).parent.mkdir(exist_ok=True)
            shutil.move(draft / name, self.out / name)

    def _replaced_files(self) -> list[Path]:
        return written_files(self.out) if is_workspace(self.out) else []

    def _check_out(self) -> None:
        given = self._given
        if not self.out.exists() or (self.out.is_dir() and not any(self.out.iterdir())):
            return
        if not is_workspace(self.out):
            cause = f" (its {MANIFEST} is another tool's, or damaged)" if _exists(self.out / MANIFEST) else ""
            raise KgqaError(f"{given} exists and is not a workspace{cause}. Give --out another folder.")
        if not self._force:
            raise KgqaError(f"{given} already holds a workspace. Pass --force to replace it, or give --out.")
        self._refuse_inputs(self.out / name for name in self._replaced_files())
        if (graph := self.out / GRAPH_FOLDER).is_symlink() or graph.is_file():
            raise KgqaError(f"Training would write into {graph}, which is not a plain folder. Move it away.")

    def _check_work(self) -> None:
        if self.work.exists() and not _is_work_folder(self.work) and (self.work.is_file() or any(self.work.iterdir())):
            raise KgqaError(f"Training keeps its progress in {self.work}, which holds other files. Move it away.")
        nearest = next(path for path in (self.work, *self.work.parents) if path.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise KgqaError(f"{self._given} cannot be written: {nearest} is not a folder that you may write to.")
        self._refuse_inputs(_progress_files(self.work))

    def _refuse_inputs(self, doomed: Iterable[Path]) -> None:
        for path in doomed:
            if any(given.samefile(place) for given in self._inputs for place in (path, path.parent)):
                raise KgqaError(f"{path} is an input of this run, which would replace it. Give --out another folder.")

    def _refuse_clashes(self, new: list[Path], old: list[Path]) -> None:
        for path in (self.out / name for name in new if name not in old):
            if path.exists() or path.is_symlink():
                raise KgqaError(
                    f"The new workspace has a file {path}, and kgqa did not write the one that is there. "
                    "Move it away, and the same command finishes without training again."
                )


def discard_progress(out: Path) -> None:
    """Delete what a stopped run into `out` left, unless a run is still using it."""
    work = _work_folder(out.resolve())
    with write_errors(work), suppress(Timeout):
        if _is_work_folder(work):
            with _lock_of(work) as lock:
                _remove_work(work, lock)


def _work_folder(out: Path) -> Path:
    return out.with_name(f"{out.name}.work")


def _lock_of(work: Path) -> FileLock:
    return FileLock(work / _LOCK, blocking=False, thread_local=False)


def _exists(path: Path) -> bool:
    """Whether the path exists. A name that is too long does not."""
    try:
        return path.exists()
    except OSError:
        return False


def _is_work_folder(work: Path) -> bool:
    return (work / _MARKER).is_file() or _has_old_marker(work)


def _has_old_marker(work: Path) -> bool:
    with suppress(OSError, ValueError, RecursionError):
        match json.loads((work / _OLD_MARKER).read_bytes()):
            case [{"name": str(), "encoder_revision": str(), "contrast_steps": int()}, str()]:
                return True
    return False


def _progress_files(work: Path) -> list[Path]:
    """The files that runs write into a work folder, apart from its marker and its lock."""
    draft = work / DRAFT
    found = [path for path in work.glob("*") if _PROGRESS.fullmatch(path.name) or _TEMPORARY.fullmatch(path.name)]
    found += [
        path for path in draft.rglob("*") if has_stored_name(path.relative_to(draft)) or _TEMPORARY.fullmatch(path.name)
    ]
    found += [work / name for name in _OLD_FILES if _has_old_marker(work)]
    return [path for path in found if path.is_file()]


def _clear(work: Path) -> None:
    """Delete the stages. The key is erased first, so that a run that is killed meanwhile trusts none of the rest."""
    (work / _MARKER).write_bytes(b"")
    for path in _progress_files(work):
        path.unlink()
    for folder in (work / DRAFT / GRAPH_FOLDER, work / DRAFT):
        with suppress(OSError):
            folder.rmdir()


def _remove_work(work: Path, lock: FileLock) -> None:
    """Remove a locked work folder. If the user has put files into it, it stays with those and its marker."""
    _clear(work)
    lock.release(force=True)
    with suppress(OSError):
        (work / _LOCK).unlink(missing_ok=True)
        if [path.name for path in work.iterdir()] == [_MARKER]:
            (work / _MARKER).unlink()
            work.rmdir()
