"""Ask a knowledge graph a question in plain English, and see why it answered as it did."""

from os import PathLike
from typing import TYPE_CHECKING

from kgqa.errors import KgqaError
from kgqa.paths import find_workspace

if TYPE_CHECKING:
    from kgqa.answer.base import Answerer

__all__ = ["KgqaError", "load"]


def load(workspace: str | PathLike[str] = "atlas", *, parser: str | None = None) -> "Answerer":
    """Open a shipped workspace by name, or a folder. `parser` names a spaCy pipeline to use instead of its own."""
    folder = find_workspace(workspace)
    from kgqa.answer.opening import open_workspace  # PyTorch and spaCy take seconds to import

    return open_workspace(folder, parser)
