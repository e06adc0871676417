"""Arrays that take seconds to derive from a benchmark's data, kept in the user's cache folder between runs."""

import hashlib
import time
import uuid
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

WORTH_KEEPING = 1.0  # seconds of work

Arrays = Sequence[NDArray[Any]]


def derived(name: str, inputs: object, derive: Callable[[], Arrays]) -> Arrays:
    """One file for each `name`, replaced when `inputs` or kgqa's code differ. An unusable cache is ignored."""
    path = user_cache_path("kgqa") / "derived" / f"{hashlib.sha256(name.encode()).hexdigest()[:32]}.npz"
    key = hashlib.sha256(repr((inputs, _code())).encode()).hexdigest()
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile), np.load(path) as stored:
        if stored["key"] == key:
            return [stored[f"arr_{i}"] for i in range(len(stored) - 1)]
    started, arrays = time.monotonic(), derive()
    if time.monotonic() - started >= WORTH_KEEPING:
        partial = path.with_stem(uuid.uuid4().hex)
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                np.savez(partial, *arrays, key=key)
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
    return arrays


@cache
def _code() -> str:
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parents[1].rglob("*.py"))))).hexdigest()
