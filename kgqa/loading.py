"""Opening a workspace as the kind that its manifest says it is."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

from kgqa.answer.answerer import Answerer
from kgqa.answer.graph_workspace import GraphWorkspace
from kgqa.answer.source_rows import source_rows
from kgqa.answer.traits import Traits, graph_traits
from kgqa.progress import report
from kgqa.workspace.checkpoint import Manifest, read_manifest
from kgqa.workspace.workspace_data import stored_graph


def open_workspace(folder: str | PathLike[str], parser: str | None = None) -> Answerer:
    """Open the workspace in a folder. `parser` names a spaCy pipeline to use instead of its own.

    Each kind is imported only when it is needed, because PyTorch Geometric takes a second to import.
    """
    folder = Path(folder)
    try:
        manifest = read_manifest(folder)
        if not manifest.variants:
            if graph := (rows := source_rows(folder, manifest)).graph:
                manifest = replace(manifest, fingerprint=graph.fingerprint, relations=graph.relations)
            return GraphWorkspace(folder, manifest, graph or stored_graph(folder, manifest), rows=rows)
        if manifest.choosing:
            from kgqa.choice.workspace import ChoiceWorkspace

            return ChoiceWorkspace(folder, parser)
        from kgqa.answer.workspace import Workspace

        return Workspace(folder, parser)
    finally:
        report("")


def traits_of(manifest: Manifest) -> Traits:
    """Return the traits that a workspace will have, without opening it."""
    if not manifest.choosing:
        return graph_traits(manifest)
    from kgqa.choice.workspace import choice_traits

    return choice_traits(manifest.choosing)
