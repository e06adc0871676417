"""Which files of a folder kgqa wrote, and whether they are still as it wrote them.

From format 4, `workspace.json` holds a checksum of every other file, and one of its own content. Formats 1 to 3 have
checksums of the weights only, so their other files are known by their names. Nothing here imports PyTorch.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from kgqa.errors import KgqaError
from kgqa.output_files import checksum, replacing
from kgqa.workspace.locations import MANIFEST

FORMAT_VERSION = 5  # unlike 4, its manifest may list a fine-tuned reader, and weights for predicted edges
GRAPH_FOLDER = "graph"
RESULTS = "results.json"
_FIRST_WITH_CHECKSUMS = 4
_OLD_GRAPH_FILES = ("graph/entities.tsv", "graph/triples.tsv")
_OLD_SPLITS = ("dev.jsonl.gz", "test.jsonl.gz", "generated.jsonl.gz")
_STORED_NAME = re.compile(r"(results|reader)\.json|[\w-]+\.(safetensors|jsonl\.gz)|graph/\w[\w.-]*")
_REQUIRED = {"format_version": int, "fingerprint": str, "encoder_revision": str, "graph": str, "sha256": dict}


def read_manifest_json(folder: Path) -> dict[str, Any]:
    """Read `workspace.json` as plain data, and refuse it if it is damaged."""
    stored = _parse_manifest(folder)
    recorded = stored.pop("checksum", "" if stored["format_version"] >= _FIRST_WITH_CHECKSUMS else None)
    if recorded not in (None, _content_checksum(stored)):
        raise damaged(folder / MANIFEST, 'it has changed; if you edited it on purpose, set its "checksum" to null')
    return stored


def write_manifest_json(folder: Path, stored: dict[str, Any]) -> None:
    """Write `workspace.json` atomically, with its checksum if its format has one."""
    if stored["format_version"] >= _FIRST_WITH_CHECKSUMS:
        stored = stored | {"checksum": _content_checksum(stored)}
    with replacing(folder / MANIFEST) as temporary:
        temporary.write_text(json.dumps(stored, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def file_checksums(folder: Path) -> dict[str, str]:
    """The checksums of a workspace's files other than weights. An older format has none, so they are computed."""
    stored = read_manifest_json(folder)
    if stored["format_version"] >= _FIRST_WITH_CHECKSUMS:
        return dict(stored.get("files", {}))
    return {name: _file_checksum(folder / name) for name in _other_files(stored) if (folder / name).is_file()}


def record_files(folder: Path, paths: Iterable[Path]) -> None:
    """Enter files that kgqa has just written into the folder's manifest, which brings it to the current format."""
    written = {path.relative_to(folder).as_posix(): _file_checksum(path) for path in paths}
    files = dict(sorted((file_checksums(folder) | written).items()))
    write_manifest_json(folder, read_manifest_json(folder) | {"files": files, "format_version": FORMAT_VERSION})


def verify_files(folder: Path, prefix: str) -> bool:
    """Refuse a recorded file whose path starts with `prefix` if it has changed. Return whether any is recorded."""
    recorded = read_manifest_json(folder).get("files", {})
    expected = {name: digest for name, digest in recorded.items() if name.startswith(prefix)}
    for name, digest in expected.items():
        try:
            if _file_checksum(folder / name) != digest:
                raise damaged(folder / name, f"its checksum is not the one in {MANIFEST}")
        except OSError as error:
            raise damaged(folder / name, str(error.strerror)) from error
    return bool(expected)


def lists_file(folder: Path, name: str) -> bool:
    """Whether a workspace has an optional file, or should have it because the manifest lists it."""
    return (folder / name).exists() or name in read_manifest_json(folder).get("files", {})


def written_files(folder: Path) -> list[Path]:
    """The files that kgqa wrote into a workspace, relative to its folder, with the manifest last.

    Damaged files are listed too, so that a damaged workspace can be replaced or deleted.
    """
    stored = _parse_manifest(folder)
    names = {*(f"{name}.safetensors" for name in stored["sha256"]), *_other_files(stored)}
    return [*(Path(name) for name in sorted(names) if (folder / name).is_file()), Path(MANIFEST)]


def is_workspace(folder: Path) -> bool:
    """Whether the folder has a `workspace.json` that kgqa wrote. Other tools use that file name too."""
    try:
        _parse_manifest(folder)
    except KgqaError:
        return False
    return True


def has_stored_name(relative: Path) -> bool:
    """Whether a path within a workspace has the form of those that training writes."""
    return relative == Path(MANIFEST) or bool(_STORED_NAME.fullmatch(relative.as_posix()))


def damaged(path: Path, cause: str) -> KgqaError:
    """The error for a stored file that cannot be trusted."""
    return KgqaError(
        f"The checkpoint file {path} is damaged or missing ({cause}). Restore it by reinstalling kgqa or from "
        "your copy, or make it again with `kgqa train`."
    )


def _parse_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    try:
        stored = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise damaged(path, getattr(error, "strerror", None) or str(error)) from error
    version = stored.get("format_version") if isinstance(stored, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise KgqaError(f"{folder} has format {version}, and this kgqa reads up to {FORMAT_VERSION}. Upgrade kgqa.")
    if not version or not all(isinstance(stored.get(key), kind) for key, kind in _REQUIRED.items()):
        raise damaged(path, "it is not a manifest that kgqa wrote")
    files = stored.get("files", {})
    if not isinstance(files, dict) or not all(
        map(_STORED_NAME.fullmatch, [*files, *(f"{name}.safetensors" for name in stored["sha256"])])
    ):
        raise damaged(path, "it lists a file that kgqa does not write")
    return dict(stored)


def _other_files(stored: dict[str, Any]) -> list[str]:
    """The paths of the files that are neither weights nor the manifest."""
    if stored["format_version"] >= _FIRST_WITH_CHECKSUMS:
        return list(stored.get("files", {}))
    splits = _OLD_SPLITS if stored.get("relations") else ()  # a benchmark's workspace has neither
    return [RESULTS, *splits, *(_OLD_GRAPH_FILES if stored["graph"] == GRAPH_FOLDER else ())]


def _file_checksum(path: Path) -> str:
    """A JSON file is hashed with Unix line endings, because version control may convert them."""
    if path.suffix == ".json":
        return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    return checksum(path)


def _content_checksum(stored: dict[str, Any]) -> str:
    """The checksum of a manifest's content, whatever its layout."""
    return hashlib.sha256(json.dumps(stored, sort_keys=True).encode()).hexdigest()
