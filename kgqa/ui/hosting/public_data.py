"""The workspaces that are exported, and what of each would become public."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from kgqa.datasets.catalogue import DATA_SETS, NEEDS, DataSet, require
from kgqa.errors import KgqaError
from kgqa.paths import CHECKPOINTS
from kgqa.workspace.locations import MANIFEST, find_workspace, is_workspace_file

ATLAS = "GeoNames (CC BY 4.0), Unicode CLDR (Unicode License v3) and ISO codes through iso-codes (LGPL 2.1)"


@dataclass(frozen=True)
class Exhibit:
    folder: Path
    name: str
    graph: str
    encoder: tuple[str, str]  # its name and its revision

    @property
    def data_sets(self) -> list[DataSet]:
        return [DATA_SETS[name] for name in NEEDS.get(self.graph, ())]

    @property
    def files(self) -> list[Path]:
        """Those that training wrote, relative to the folder. Whatever else lies there stays private."""
        found = [path for path in sorted(self.folder.rglob("*")) if is_workspace_file(path.relative_to(self.folder))]
        if linked := [path for path in (self.folder / "graph", *found) if path.is_symlink()]:
            raise KgqaError(f"{linked[0]} is a link, and what it points to would become public. Put the file there.")
        return [path.relative_to(self.folder) for path in found]

    def terms(self, static: bool) -> list[str]:
        if self.graph == "atlas" and self.folder.parent == CHECKPOINTS:
            return [f"the atlas, adapted from {ATLAS}."]
        if self.data_sets:
            return [f"{own.name}{', in part' * static}: {own.terms}" for own in self.data_sets]
        part = (
            "its example questions, with the names and edges in their explanations"
            if static
            else ("its whole graph, its held-out questions and the words of its training questions")
        )
        return [f"{self.name}: {part}. Licence: not known to kgqa; make sure that you may publish it."]


def exhibits(names: Sequence[str | PathLike[str]]) -> list[Exhibit]:
    """Those named, and then the atlas."""
    found: dict[str, Exhibit] = {}
    for folder in dict.fromkeys(find_workspace(name).resolve() for name in (*names, "atlas", "atlas-half")):
        try:
            stored = json.loads((folder / MANIFEST).read_bytes())
            own = Exhibit(folder, stored["name"], stored["graph"], (stored["encoder"], stored["encoder_revision"]))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise KgqaError(f"{folder} is not a workspace: its {MANIFEST} cannot be read.") from error
        if own.name in found and folder.parent != CHECKPOINTS:
            raise KgqaError(f"Two of the workspaces are named '{own.name}'. Export them apart.")
        require(own.graph)
        found.setdefault(own.name, own)
    return list(found.values())
