"""Downloading a data set. Its files reach their folder only when all of them are whole and checked."""

import hashlib
import shutil
import tempfile
import zipfile
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import pooch
import requests

from kgqa.datasets.catalogue import ASSERTIONS, DataSet, Download
from kgqa.datasets.conceptnet import check_assertions
from kgqa.datasets.fb15k import read_fb15k
from kgqa.errors import KgqaError

TIMEOUT = 30  # seconds without a byte


def fetch(data_set: DataSet) -> None:
    """Get the files that are missing. One that is already there is never replaced."""
    missing, folder = data_set.missing, data_set.folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{data_set.name}-", dir=folder.parent) as name:
            staging = Path(name)
            for download in data_set.downloads:
                if missing and (data_set.content or set(download.files) & set(missing)):
                    _download(download, staging)
            if missing and data_set.content and read_fb15k(staging)[0].fingerprint != data_set.content:
                raise ValueError("the files do not hold the expected graph")
            for file in missing:
                (folder / file).parent.mkdir(parents=True, exist_ok=True)
                (staging / file).chmod(0o644)
                shutil.move(staging / file, folder / file)
    except (OSError, ValueError, zipfile.BadZipFile, KgqaError) as error:
        cause = " ".join(str(error).split())[:300].rstrip(".")
        raise KgqaError(f"{data_set.name} could not be fetched: {cause}. {data_set.by_hand}") from error


def _download(download: Download, staging: Path) -> None:
    path = staging / download.path
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT, chunk_size=1 << 16)(download.url, str(path), None)
    except (requests.ConnectionError, requests.Timeout) as error:
        raise OSError(f"{urlsplit(download.url).netloc} does not answer; check the network") from error
    if download.checksum and download.checksum not in _checksums(path.read_bytes()):
        raise ValueError(f"{download.url} does not have the expected checksum")
    if download.path == ASSERTIONS:
        check_assertions(path)
    if download.members:
        with zipfile.ZipFile(path) as archive:
            inside = {PurePosixPath(name).name: name for name in archive.namelist()}
            for member in download.members:
                if member not in inside:
                    raise ValueError(f"{download.url} does not hold {member}")
                (staging / member).write_bytes(archive.read(inside[member]))


def _checksums(content: bytes) -> tuple[str, str]:
    blob = hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False)
    return f"sha256:{hashlib.sha256(content).hexdigest()}", f"git:{blob.hexdigest()}"
