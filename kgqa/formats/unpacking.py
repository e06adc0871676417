"""Unpacking compressed files and zip archives into a temporary folder.

Nothing is unpacked past the size limits, and no path inside an archive is used as a path on disk.
"""

import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

from xopen import xopen

from kgqa.errors import KgqaError
from kgqa.formats.limits import check_size
from kgqa.formats.tabular.decoding import decode

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_CHUNK = 1 << 20
_MAX_MEMBERS = 1_000


class Source(NamedTuple):
    """A file to read, with the name by which the user knows it."""

    name: str  # for messages, and its ending tells the format
    path: Path

    @property
    def suffix(self) -> str:
        return PurePath(self._plain_name).suffix.lower()

    @property
    def stem(self) -> str:
        return PurePath(self._plain_name).stem

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turn whatever a parser raises into an error that names this file."""
        try:
            yield
        except KgqaError:
            raise
        except Exception as error:  # the parsers share no base class, and JSON may have any shape
            raise KgqaError(
                f"{self.name} is damaged, or not what its name says ({str(error)[:200]}). Export it again."
            ) from error

    def opening(self, size: int) -> str:
        """Return the text of the file's first bytes."""
        with self.path.open("rb") as file:
            return decode(file.read(size), self.name)

    @property
    def _plain_name(self) -> str:
        return self.name.rpartition(".")[0] if self.name.lower().endswith(_COMPRESSED) else self.name


@contextmanager
def unpacked(file: Source, max_bytes: int | None = None) -> Iterator[list[Source]]:
    """Yield the plain files that `file` holds. `max_bytes` lowers the limit on their size, a workbook's included."""
    with TemporaryDirectory(prefix="kgqa-") as folder:
        try:
            sources = list(_unpack(file, Path(folder), max_bytes))
        except KgqaError:
            raise
        except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
            raise KgqaError(f"{file.name} cannot be read: {error.strerror}.") from error
        except Exception as error:  # each decompressor has errors of its own
            raise KgqaError(
                f"{file.name} cannot be unpacked ({error}). Is it whole, and what its name says?"
            ) from error
        yield sources


def _unpack(file: Source, folder: Path, max_bytes: int | None) -> Iterator[Source]:
    if file.path.is_fifo():  # a pipe can be read only once
        with file.path.open("rb") as pipe, (folder / "piped").open("wb") as plain:
            _copy(file.name, pipe, plain, plain, max_bytes)
        file = Source(file.name, folder / "piped")
    with file.path.open("rb") as raw:
        check_size(file.name, size := os.fstat(raw.fileno()).st_size, size, max_bytes)
        if file.name.lower().endswith(_COMPRESSED):
            with xopen(raw, "rb", threads=0) as packed, (folder / "plain").open("wb") as plain:
                _copy(file.name, packed, plain, raw, max_bytes)
            file = Source(file.name, folder / "plain")
    if file.suffix not in (".zip", ".xlsx", ".xlsm"):
        yield file
        return
    with file.path.open("rb") as raw, zipfile.ZipFile(raw) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        stated_size = sum(member.file_size for member in members)  # zipfile reads no more than this
        check_size(file.name, stated_size, size, max_bytes)
        if file.suffix != ".zip":
            yield file
            return
        if len(members) > _MAX_MEMBERS:
            raise KgqaError(f"{file.name} holds more than {_MAX_MEMBERS:,} files, which is the limit.")
        total_size = 0
        for number, member in enumerate(members):
            if not any(part.startswith((".", "__MACOSX")) for part in PurePath(member.filename).parts):
                with archive.open(member) as packed, (folder / str(number)).open("wb") as plain:
                    _copy(file.name, packed, plain, raw, max_bytes)
                inner = Source(f"{file.name}/{member.filename}", folder / str(number))
                if inner.suffix == ".zip":  # the reader refuses it; unpacking it would multiply the limits
                    yield inner
                    continue
                (inner_folder := folder / f"{number}.unpacked").mkdir()
                for source in _unpack(inner, inner_folder, max_bytes):
                    total_size += source.path.stat().st_size
                    check_size(file.name, total_size, size, max_bytes)
                    yield source


def _copy(name: str, packed: IO[bytes], plain: IO[bytes], raw: IO[bytes], max_bytes: int | None) -> None:
    while chunk := packed.read(_CHUNK):
        check_size(name, plain.tell() + len(chunk), raw.tell(), max_bytes)
        plain.write(chunk)
