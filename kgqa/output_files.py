"""Writing files without losing any: the guard behind every output option, and atomic replacement.

An output may replace only a file that kgqa itself wrote at that path, and that has not changed since. To recognise
those, kgqa keeps the checksum of each output in the user's state folder.
"""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path

from platformdirs import user_state_path

from kgqa.errors import KgqaError

FilePath = str | PathLike[str]


def check_output(path: FilePath, inputs: Iterable[FilePath | None] = ()) -> None:
    """Refuse an output path at which writing would fail or lose a file. Call it before slow work, to fail early."""
    path = Path(path)
    with write_errors(path):
        if _is_stream(path):
            return
        if path.is_dir():
            raise KgqaError(f"{path} is a folder. Give the name of a file.")
        if not path.exists():
            if not path.resolve().parent.is_dir():
                raise KgqaError(f"{path} cannot be written: there is no folder {path.parent}.")
        elif any(given and Path(given).exists() and path.samefile(given) for given in inputs):
            raise KgqaError(f"{path} is an input of this command, so it is not overwritten. Give another name.")
        elif path.stat().st_size and not _is_earlier_output(path):
            raise KgqaError(
                f"{path} exists, and kgqa did not write it or it has changed since. Give another name, or delete it."
            )


@contextmanager
def output_file(path: FilePath, inputs: Iterable[FilePath | None] = ()) -> Iterator[Path]:
    """Yield a temporary path to write to. It takes the place of `path` when the block ends without an error."""
    path, inputs = Path(path), list(inputs)
    check_output(path, inputs)
    with write_errors(path):
        if _is_stream(path):
            yield path
            return
        with replacing(path) as temporary:
            yield temporary
            check_output(path, inputs)  # a file may have appeared meanwhile
    with suppress(OSError):  # without the record, the next run only refuses to replace the file
        record = _record_of(path)
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_bytes(checksum(path).encode())


def write_output(path: FilePath, content: str | bytes, inputs: Iterable[FilePath | None] = ()) -> None:
    """Write a whole output file. Text is written as UTF-8, with its line endings unchanged."""
    with output_file(path, inputs) as temporary:
        temporary.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that then replaces `path` atomically. It has no guard, so it is for kgqa's own files."""
    path = path.resolve()
    temporary = path.with_name(f".kgqa-{uuid.uuid4().hex}{path.suffix}")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def write_errors(path: FilePath) -> Iterator[None]:
    """Turn an error of the operating system, such as a full disk, into a message that names `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise KgqaError(f"{path} cannot be written: {error.strerror or error}.") from error


def checksum(path: Path) -> str:
    """The SHA-256 of a file's content, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_stream(path: Path) -> bool:
    """Whether the path is a device or a pipe, such as /dev/stdout, which can be written to but not replaced."""
    return path.exists() and not path.is_dir() and (not path.is_file() or str(path.parent) in ("/dev", "/dev/fd"))


def _is_earlier_output(path: Path) -> bool:
    try:
        return _record_of(path).read_bytes() == checksum(path).encode()
    except OSError:
        return False


def _record_of(path: Path) -> Path:
    return user_state_path("kgqa") / "outputs" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()
