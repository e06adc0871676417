"""From a path to the plain files in it. Nothing is unpacked past the limits, or under a name that the file chose."""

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

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_CHUNK = 1 << 20
_MAX_MEMBERS = 1_000


class Source(NamedTuple):
    name: str  # for messages, and its ending tells the format
    path: Path

    @property
    def suffix(self) -> str:
        return PurePath(self._plain_name).suffix.lower()

    @property
    def stem(self) -> str:
        return PurePath(self._plain_name).stem

    @property
    def _plain_name(self) -> str:
        return self.name.rpartition(".")[0] if self.name.lower().endswith(_COMPRESSED) else self.name


@contextmanager
def unpacked(file: Source) -> Iterator[list[Source]]:
    with TemporaryDirectory(prefix="kgqa-") as folder:
        try:
            sources = list(_unpack(file, Path(folder)))
        except KgqaError:
            raise
        except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
            raise KgqaError(f"{file.name} cannot be read: {error.strerror}.") from error
        except Exception as error:  # each decompressor has errors of its own
            raise KgqaError(
                f"{file.name} cannot be unpacked ({error}). Is it whole, and what its name says?"
            ) from error
        yield sources


def _unpack(file: Source, folder: Path) -> Iterator[Source]:
    if file.path.is_fifo():  # a pipe can be read only once
        with file.path.open("rb") as pipe, (folder / "piped").open("wb") as plain:
            _copy(file.name, pipe, plain, plain)
        file = Source(file.name, folder / "piped")
    with file.path.open("rb") as raw:
        check_size(file.name, size := os.fstat(raw.fileno()).st_size, size)
        if file.name.lower().endswith(_COMPRESSED):
            with xopen(raw, "rb", threads=0) as packed, (folder / "plain").open("wb") as plain:
                _copy(file.name, packed, plain, raw)
            file = Source(file.name, folder / "plain")
    if file.suffix not in (".zip", ".xlsx", ".xlsm"):
        yield file
        return
    with file.path.open("rb") as raw, zipfile.ZipFile(raw) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        check_size(file.name, sum(member.file_size for member in members), size)  # zipfile reads no more than that
        if file.suffix != ".zip":
            yield file
            return
        if len(members) > _MAX_MEMBERS:
            raise KgqaError(f"{file.name} holds more than {_MAX_MEMBERS:,} files, which is the limit.")
        for number, member in enumerate(members):
            if not any(part.startswith((".", "__MACOSX")) for part in PurePath(member.filename).parts):
                with archive.open(member) as packed, (folder / str(number)).open("wb") as plain:
                    _copy(file.name, packed, plain, raw)
                yield Source(f"{file.name}/{member.filename}", folder / str(number))


def _copy(name: str, packed: IO[bytes], plain: IO[bytes], raw: IO[bytes]) -> None:
    while chunk := packed.read(_CHUNK):
        check_size(name, plain.tell() + len(chunk), raw.tell())
        plain.write(chunk)
