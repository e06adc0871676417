"""`corrections.json`, in which a graph's owner has said what questions and words mean.

The manifest does not list it, so training never replaces it, and it may be edited or copied. Nothing here imports
PyTorch.
"""

import hashlib
import json
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Literal, Self

from filelock import FileLock
from platformdirs import user_data_path
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from kgqa.errors import KgqaError
from kgqa.output_files import replacing, write_errors
from kgqa.paths import CHECKPOINTS

CORRECTIONS = "corrections.json"
_LOCK_SECONDS = 10


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class StoredSynonym(_Stored):
    """Some words, and the kind or relation (`label`) or the thing or text (`name`) that they stand for."""

    words: str = Field(min_length=1)
    label: str = ""
    name: str = ""

    def __str__(self) -> str:
        return f"“{self.words}” means {self.label or self.name}"


class StoredCorrection(_Stored):
    """A question with the reading that it should get and the words that this teaches, or a synonym alone."""

    number: int = Field(ge=1)
    saved: str = ""  # the day, for people to read
    question: str = ""
    read_as: str = ""  # the sketch in English, for people to read
    sketch: str = ""
    synonyms: tuple[StoredSynonym, ...] = ()


class StoredCorrections(_Stored):
    """The content of the file. The number of a correction that was forgotten is never given again."""

    version: Literal[1] = 1
    last_number: int = 0
    corrections: tuple[StoredCorrection, ...] = ()

    @model_validator(mode="after")
    def _check_numbers(self) -> Self:
        if len({each.number for each in self.corrections}) < len(self.corrections):
            raise ValueError("two corrections have the same number")
        return self

    @property
    def next_number(self) -> int:
        return 1 + max([self.last_number, *(each.number for each in self.corrections)])

    def holding(self, corrections: Sequence[StoredCorrection]) -> "StoredCorrections":
        """Return the content with these corrections in place of the present ones."""
        last = max([self.next_number - 1, *(each.number for each in corrections)])
        return StoredCorrections(last_number=last, corrections=tuple(corrections))

    def to_bytes(self) -> bytes:
        fields = {"corrections": self.model_dump(exclude_defaults=True).get("corrections", ())}
        text = json.dumps(self.model_dump() | fields, indent=2, ensure_ascii=False)
        return f"{text}\n".encode(errors="replace")


class CorrectionsFile:
    """Reads and changes the file at `path`. Without a path, the corrections last only as long as this object."""

    def __init__(self, path: Path | None, content: StoredCorrections | None = None) -> None:
        self.path, self._lock = path and path.absolute(), threading.Lock()
        self._latest: tuple[bytes | None, StoredCorrections] = None, content or StoredCorrections()

    def read(self) -> StoredCorrections:
        """Return the content as it is now. It is the same object for as long as the file is unchanged."""
        known, content = self._latest
        if self.path and (found := _read_bytes(self.path)) != known:
            self._latest = _, content = found, StoredCorrections() if found is None else _parse(self.path, found)
        return content

    def change(self, changed: Callable[[StoredCorrections], StoredCorrections]) -> StoredCorrections:
        """Replace the content atomically by what `changed` makes of it. No other thread or process writes meanwhile."""
        with self._lock, write_errors(self.path or CORRECTIONS), self._file_lock():
            content = changed(self.read())
            if not self.path:
                self._latest = None, content
                return content
            with replacing(self.path) as temporary:
                temporary.write_bytes(content.to_bytes())
            return content

    def delete(self) -> None:
        for path in (self.path, _lock_path(self.path)) if self.path else ():
            path.unlink(missing_ok=True)

    def _file_lock(self) -> AbstractContextManager[object]:
        if not self.path:
            return nullcontext()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(_lock_path(self.path), timeout=_LOCK_SECONDS)


def corrections_of_workspace(folder: Path) -> Path:
    """Return where a workspace's corrections are kept. A shipped one's folder is replaced by every upgrade."""
    folder = folder.resolve()
    if folder.parent == CHECKPOINTS and not (folder / CORRECTIONS).exists():
        return _users_folder() / f"{folder.name}.json"
    return folder / CORRECTIONS


def corrections_of_files(files: Sequence[str]) -> Path:
    """Return where the corrections of a graph that is read straight from these absolute paths are kept."""
    key = hashlib.sha256(b"\0".join(map(os.fsencode, sorted(set(files))))).hexdigest()[:16]
    return _users_folder() / "files" / f"{Path(min(files)).name[:40]}-{key}.json"


def _users_folder() -> Path:
    return user_data_path("kgqa") / "corrections"


def _lock_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.lock")


def _read_bytes(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise KgqaError(f"The corrections in {path} cannot be read: {error.strerror}.") from error


def _parse(path: Path, content: bytes) -> StoredCorrections:
    try:
        return StoredCorrections.model_validate(json.loads(content))
    except ValidationError as error:
        problems = {".".join(map(str, problem["loc"])): problem["msg"] for problem in error.errors()}
        if "version" in problems:
            raise KgqaError(f"The corrections in {path} have a version other than 1. Upgrade kgqa.") from error
        cause = ": ".join(filter(None, next(iter(problems.items()))))
    except (ValueError, RecursionError) as error:
        cause = str(error)
    raise KgqaError(f"The corrections in {path} are damaged ({cause}). Mend the file, or move it away.")
