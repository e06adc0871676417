"""The folder of an export. A list in it tells the files that the export wrote from any that a user put there."""

import glob
import os
import re
import shlex
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from kgqa.errors import KgqaError
from kgqa.output_files import checksum

FILE_LIST = ".kgqa-space"
_LINE = re.compile(r"(?:([0-9a-f]{64})  )?(.+)")  # a checksum and a path; release 0.4.0 wrote the paths alone
_HOLDING_DATA = ("kgqa/*", "assets/*", "checkpoints/*", "data/*", "views/*", "page.js")  # in either kind of export
_NEVER_UPLOADED = (".git", "__pycache__")


def check_folder(folder: Path, force: bool) -> None:
    """Refuse a folder that is neither new, empty, nor an unchanged earlier export that may be replaced."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not (folder / FILE_LIST).is_file():
        raise KgqaError(f"{folder} exists and is not an exported Space. Give another folder.")
    if not force:
        raise KgqaError(f"{folder} already holds a Space. Pass --force to replace it.")
    listed = _listed(folder)
    for name in _files_in(folder):
        if listed.get(name) and not ((folder / name).is_file() and checksum(folder / name) == listed[name]):
            raise KgqaError(f"{folder / name} has changed since it was exported. Move it away, or delete it.")


def replace_export(draft: Path, folder: Path) -> None:
    """Move the files of `draft` into `folder`, and remove those of an earlier export. No other file is touched."""
    present = set(_files_in(folder))
    earlier, written = (
        present.intersection(_listed(folder)),
        {name: checksum(draft / name) for name in _files_in(draft)},
    )
    needed = {*written, *(parent.as_posix() for name in written for parent in PurePosixPath(name).parents)}
    if in_the_way := sorted((present - earlier) & needed):
        raise KgqaError(f"{folder / in_the_way[0]} is in the export's way, and kgqa did not write it. Move it away.")
    folder.mkdir(parents=True, exist_ok=True)
    _write_list(folder, dict.fromkeys((*earlier, *written), ""))  # An export that is cut short can be replaced too.
    for name in earlier:
        (folder / name).unlink()
        for parent in PurePosixPath(name).parents[:-1]:
            with suppress(OSError):  # It is not empty.
                (folder / parent).rmdir()
    for name in written:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).replace(folder / name)
    _write_list(folder, written)


def other_files(folder: Path) -> list[str]:
    """List the files in an export's folder that the export did not write."""
    return sorted(set(_files_in(folder)).difference(_listed(folder)))


def upload_command(folder: Path) -> str:
    """Write an `hf upload` command that sends only the export's files, and deletes only an earlier export's."""
    included = sorted({re.sub("/.*", "/*", name) for name in _listed(folder)})
    inside = [name for name in other_files(folder) if any(fnmatchcase(name, pattern) for pattern in included)]
    patterns = {"include": included, "exclude": ["*.pyc", *map(glob.escape, inside)], "delete": _HOLDING_DATA}
    options = [word for option, values in patterns.items() for value in values for word in (f"--{option}", value)]
    path = f"./{folder}" if str(folder).startswith("-") else str(folder)
    return shlex.join(["hf", "upload", "USER/kgqa", path, ".", "--type", "space", *options])


def _files_in(folder: Path) -> list[str]:
    """A link counts as a file, also when it leads to a folder, and is not followed."""
    found = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name not in _NEVER_UPLOADED]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        found += [Path(parent, name).relative_to(folder).as_posix() for name in (*files, *links)]
    return sorted(set(found) - {FILE_LIST})


def _listed(folder: Path) -> dict[str, str]:
    """Map the paths that the last export wrote to their checksums, which are empty if none were recorded."""
    path = folder / FILE_LIST
    lines = path.read_text(encoding="utf-8", errors="replace").splitlines() if path.is_file() else []
    return {found[2]: found[1] or "" for found in map(_LINE.fullmatch, lines) if found}


def _write_list(folder: Path, checksums: dict[str, str]) -> None:
    lines = (f"{digest}  {name}\n".lstrip() for name, digest in sorted(checksums.items()))
    (folder / FILE_LIST).write_text("".join(lines), encoding="utf-8")
