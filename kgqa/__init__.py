"""Ask a knowledge graph a question in plain English, and see why it answered as it did."""

import os
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgqa.errors import KgqaError
from kgqa.workspace.locations import find_workspace

if TYPE_CHECKING:
    from kgqa.answer.answerer import Answerer
    from kgqa.answer.graph_workspace import GraphWorkspace
    from kgqa.formats.inspection import Inspection
    from kgqa.formats.mapping import MappingLike
    from kgqa.training.train_graph import Trained

__all__ = ["KgqaError", "export_space", "from_graph", "inspect", "load", "train"]


def load(workspace: str | PathLike[str] = "atlas", *, parser: str | None = None) -> "Answerer":
    """Open a shipped workspace by name, or a folder. `parser` names a spaCy pipeline to use instead of its own."""
    folder = find_workspace(workspace)
    from kgqa.loading import open_workspace  # PyTorch and spaCy take seconds to import

    return open_workspace(folder, parser)


def from_graph(
    graph: Any, columns: str | Sequence[str] = (), mapping: "MappingLike" = None, *, name: str | None = None
) -> "GraphWorkspace":
    """Read a graph as `inspect` does, into a workspace that answers without training. It is named after its file."""
    from kgqa.answer.graph_workspace import GraphWorkspace
    from kgqa.workspace.sources_file import Sources

    sources = Sources.of(graph, columns, mapping)  # before reading, so that a change meanwhile is noticed later
    first = graph[0] if isinstance(graph, list | tuple) and graph else graph
    stem = Path(first).resolve().name.partition(".")[0] if isinstance(first, str | PathLike) else ""
    return GraphWorkspace.of(inspect(graph, columns, mapping).graph, name or stem or "graph", sources)


def inspect(graph: Any, columns: str | Sequence[str] = (), mapping: "MappingLike" = None) -> "Inspection":
    """Show how a file, a data frame or a NetworkX graph reads, or a list of them.

    `columns` names an edge list's head, relation and tail. `mapping` corrects what is guessed about tables.
    """
    from kgqa.formats import read_graph

    return read_graph.inspect(graph, columns, mapping)


def export_space(out: str | PathLike[str], workspaces: Sequence[str | PathLike[str]] = (), **options: Any) -> list[str]:
    """Write a Space, and return the data that it would make public. The keywords: `static`, `questions`, `force`."""
    from kgqa.ui.hosting import space

    return space.export_space(out, workspaces, **options)


def train(graph: Any, out: str | PathLike[str], **options: Any) -> "Trained":
    """Train a workspace on a graph, in the folder `out`. The keywords are those of `train_graph.train`."""
    from kgqa.training import train_graph
    from kgqa.workspace.corrections_file import CORRECTIONS
    from kgqa.workspace.sources_file import Sources, adopt_corrections, record_sources

    sources = Sources.of(graph, options.get("columns", ()), options.get("mapping"))
    has_corrections = os.path.exists(Path(out, CORRECTIONS))  # noqa: PTH110 (it never raises)
    trained = train_graph.train(graph, out, **options)
    record_sources(trained.folder, sources)
    if sources and not has_corrections:
        adopt_corrections(trained.folder, sources)
    return trained
