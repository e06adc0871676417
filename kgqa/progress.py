"""Progress reports, which go to the terminal unless a caller listens for them."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from tqdm import tqdm

Item = TypeVar("Item")
Listener = Callable[[str, float | None], None]
"""A listener gets a step's description, and the share of it that is done where that is known."""


def _to_terminal(step: str, share: float | None) -> None:
    if sys.stderr.isatty():
        line = step + ("" if share is None else f": {share:.0%}")
        print(f"{line:70}", end="\r", file=sys.stderr, flush=True)


_listener: ContextVar[Listener] = ContextVar("listener", default=_to_terminal)


def report(step: str, share: float | None = None) -> None:
    """Report what is being done. An empty `step` says that the work has finished."""
    _listener.get()(step, share)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the reports that are made within the block to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def track(items: Iterable[Item], step: str, total: int | None = None) -> Iterable[Item]:
    """Iterate over `items` with a progress bar in a terminal, or with reports to the listener if there is one."""
    if _listener.get() is _to_terminal:
        return tqdm(items, step, total, leave=False, disable=None)
    return bar_for(step)(items, total=total, mininterval=0.25)


def bar_for(step: str) -> type[tqdm]:
    """Return a tqdm class that reports as `step`, from any thread."""
    listener = _listener.get()

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})

        def display(self, *_: Any, **__: Any) -> None:
            listener(step, min(self.n / self.total, 1.0) if self.total else None)

    return Bar
