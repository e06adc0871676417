"""Storing a graph as a workspace that answers without training."""

from pathlib import Path
from tempfile import TemporaryDirectory

from kgqa.answer.graph_workspace import GraphWorkspace
from kgqa.errors import KgqaError
from kgqa.graph.graph import Graph
from kgqa.output_files import write_errors
from kgqa.workspace.management import delete_workspace
from kgqa.workspace.stored_files import is_workspace, written_files


def save_untrained(graph: Graph, folder: Path) -> None:
    """Write the workspace. One that is in `folder` already is replaced, but not its corrections or the user's files."""
    workspace = GraphWorkspace.of(graph, folder.name)
    if not is_workspace(folder):
        workspace.save(folder)
        return
    with write_errors(folder), TemporaryDirectory(prefix=".kgqa-", dir=folder.parent) as temporary:
        workspace.save(draft := Path(temporary, "workspace"))
        new_files, old_files = list(written_files(draft)), set(written_files(folder))
        if in_the_way := [name for name in new_files if name not in old_files and (folder / name).exists()]:
            raise KgqaError(f"{folder / in_the_way[0]} was not written by kgqa. Move it away, or choose another name.")
        delete_workspace(folder, keep_corrections=True)
        for name in new_files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(folder / name)
