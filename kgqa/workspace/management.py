"""Deleting and renaming a trained workspace, without touching any file that kgqa did not write."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from kgqa.errors import KgqaError
from kgqa.output_files import write_errors
from kgqa.paths import CHECKPOINTS
from kgqa.workspace.corrections_file import CORRECTIONS, CorrectionsFile
from kgqa.workspace.sources_file import forget_sources
from kgqa.workspace.stored_files import (
    GRAPH_FOLDER,
    is_workspace,
    read_manifest_json,
    write_manifest_json,
    written_files,
)


def delete_workspace(folder: Path, keep_corrections: bool = False) -> list[Path]:
    """Delete the files that kgqa wrote, and return what remains in the folder. An empty folder is removed.

    If `folder` is a link, only the link is removed.
    """
    _require_trained(folder)
    with write_errors(folder):
        if folder.is_symlink():
            folder.unlink()
            return []
        forget_sources(folder)
        remove_files(folder, written_files(folder))
        if not keep_corrections:
            CorrectionsFile(folder / CORRECTIONS).delete()
        if not (remaining := sorted(folder.iterdir())):
            folder.rmdir()
    return remaining


def rename_workspace(folder: Path, name: str) -> Path:
    """Give the workspace and its folder another name, and return the new folder. Nothing is replaced."""
    _require_trained(folder)
    if not name.strip(". ") or Path(name).name != name or not name.isprintable():
        raise KgqaError(f"{name!r} cannot be the name of a folder.")
    stored, target = read_manifest_json(folder), folder.with_name(name)
    with write_errors(target):
        if target.exists() and not target.samefile(folder):  # on some disks, a change of case names the same folder
            raise KgqaError(f"{target} already exists. Choose another name.")
        folder.rename(target)
        try:
            write_manifest_json(target, stored | {"name": name})
        except OSError:
            target.rename(folder)
            raise
    return target


def remove_files(folder: Path, names: Iterable[Path]) -> None:
    """Delete these files of a workspace, and its graph's folder if that leaves it empty. No link is followed."""
    for name in names:
        if name.parent == Path() or not (folder / name.parent).is_symlink():
            (folder / name).unlink(missing_ok=True)
        if name.parent == Path(GRAPH_FOLDER):
            with suppress(OSError):
                (folder / GRAPH_FOLDER).rmdir()


def _require_trained(folder: Path) -> None:
    if not is_workspace(folder):
        raise KgqaError(f"{folder} is not a workspace that kgqa can read, so it is left as it is.")
    if folder.parent.resolve() == CHECKPOINTS:
        raise KgqaError(f"{folder.name} is shipped with kgqa, so it is left as it is.")
