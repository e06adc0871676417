"""The workspaces that are exported, and what of each would become public."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from kgqa.datasets.catalogue import DATA_SETS, NEEDS, DataSet, require
from kgqa.errors import KgqaError
from kgqa.paths import CHECKPOINTS
from kgqa.workspace.corrections_file import CorrectionsFile, StoredCorrections, corrections_of_workspace
from kgqa.workspace.locations import find_workspace
from kgqa.workspace.sources_file import SOURCES, newer_rows
from kgqa.workspace.stored_files import GRAPH_FOLDER, read_manifest_json, verify_files, written_files

if TYPE_CHECKING:
    from kgqa.answer.source_rows import SourceRows

ATLAS = "GeoNames (CC BY 4.0), Unicode CLDR (Unicode License v3) and ISO codes through iso-codes (LGPL 2.1)"
UNKNOWN_LICENCE = " Licence: not known to kgqa; make sure that you may publish it."


@dataclass(frozen=True)
class ExportedWorkspace:
    folder: Path
    name: str
    graph: str
    encoder: tuple[str, str]  # its name and its revision
    examples: tuple[str, ...]

    @property
    def is_private(self) -> bool:
        """Whether the graph is a user's own, and not the atlas or a published benchmark's."""
        return self.graph == GRAPH_FOLDER

    @property
    def data_sets(self) -> list[DataSet]:
        return [DATA_SETS[name] for name in NEEDS.get(self.graph, ())]

    def files(self) -> list[Path]:
        """List the files that kgqa wrote, relative to the folder. Whatever else lies there stays private."""
        files = written_files(self.folder)
        for path in (self.folder / GRAPH_FOLDER, *(self.folder / file for file in files)):
            if path.is_symlink():
                raise KgqaError(f"{path} is a link, and what it points to would become public. Put the file there.")
        verify_files(self.folder, "")
        return files

    @cached_property
    def corrections(self) -> StoredCorrections:
        return CorrectionsFile(corrections_of_workspace(self.folder)).read()

    @cached_property
    def source_rows(self) -> "SourceRows | None":
        """The rows that the source files hold now, if those have changed. The files' paths stay private."""
        if not (self.folder / SOURCES).exists() and not newer_rows(self.folder):
            return None
        from kgqa.answer.source_rows import source_rows  # It needs PyTorch.
        from kgqa.workspace.checkpoint import read_manifest

        return source_rows(self.folder, read_manifest(self.folder))

    def public_data(self, static: bool, questions: int = 0) -> list[str]:
        """Say what an export makes public, and under which licence. `questions` counts those chosen for a gallery."""
        lines, count = self._public_graph(static, questions), len(self.corrections.corrections)
        if not static and self.source_rows and self.source_rows.graph:
            lines.append(f"{self.name}: the rows that it was made with, also those since removed from your files.")
        if count and static:
            lines.append(f"{self.name}: the words that your corrections teach, where an answer rests on them.")
        elif count:
            lines.append(f"{self.name}: your {count:,} correction{'s' * (count > 1)}, with questions and readings.")
        return lines

    def _public_graph(self, static: bool, questions: int) -> list[str]:
        if self.graph == "atlas" and self.folder.parent == CHECKPOINTS:
            return [f"the atlas, adapted from {ATLAS}."]
        if self.data_sets:
            return [f"{data_set.name}{', in part' * static}: {data_set.terms}" for data_set in self.data_sets]
        if not static:
            what = "its whole graph, its held-out questions and the words of its training questions"
        elif questions:
            what = f"your {questions} question{'s' * (questions > 1)}, the answers, and the edges that lead to them"
        else:
            what = f"its example questions, the answers, and the edges that lead to them ({'; '.join(self.examples)})"
        return [f"{self.name}: {what}.{UNKNOWN_LICENCE}"]


def exported_workspaces(names: Sequence[str | PathLike[str]]) -> list[ExportedWorkspace]:
    """Describe the named workspaces, and after them those of the atlas."""
    found: dict[str, ExportedWorkspace] = {}
    for folder in dict.fromkeys(find_workspace(name).resolve() for name in (*names, "atlas", "atlas-half")):
        stored = read_manifest_json(folder)
        name, encoder = stored["name"], (stored["encoder"], stored["encoder_revision"])
        examples = tuple(example["question"] for example in stored.get("examples", ()))
        if name in found and folder.parent != CHECKPOINTS:
            raise KgqaError(f"Two of the workspaces are named '{name}'. Export them apart.")
        require(stored["graph"])
        found.setdefault(name, ExportedWorkspace(folder, name, stored["graph"], encoder, examples))
    return list(found.values())
