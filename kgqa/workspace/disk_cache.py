"""Arrays that take seconds to derive from a benchmark's data, kept in the user's cache folder between runs."""

import hashlib
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from kgqa.output_files import checksum

WORTH_KEEPING = 1.0  # seconds; arrays that are derived more quickly are not cached

Arrays = Sequence[NDArray[Any]]


def derived(name: str, inputs: object, derive: Callable[[], Arrays]) -> Arrays:
    """Return the cached arrays of `name`, or derive them again if `inputs` or kgqa's code differ.

    A file's name ends in the checksum of its content. A cache that is damaged or cannot be written is ignored.
    """
    folder, prefix = user_cache_path("kgqa") / "derived", _digest(name)
    key = f"{prefix}-{_digest(repr((inputs, _code())))}"
    with suppress(OSError):
        for path in folder.glob(f"{key}-*.npz"):
            if path.stem.endswith(checksum(path)):
                with np.load(path) as stored:
                    return [stored[f"arr_{i}"] for i in range(len(stored))]
    started, arrays = time.monotonic(), derive()
    if time.monotonic() - started >= WORTH_KEEPING:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            for outdated in folder.glob(f"{prefix}*.npz"):
                outdated.unlink()
            partial = folder / f"{prefix}-{uuid.uuid4().hex}.npz"
            try:
                np.savez(partial, *arrays)
                partial.replace(folder / f"{key}-{checksum(partial)}.npz")
            finally:
                partial.unlink(missing_ok=True)
    return arrays


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


@cache
def _code() -> str:
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parents[1].rglob("*.py"))))).hexdigest()
