"""Taking the rows that a workspace's source files hold now, without training again."""

import copy
import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from kgqa.errors import KgqaError
from kgqa.formats.graph_folder import read_graph
from kgqa.formats.read_graph import inspect
from kgqa.graph.graph import Entity, Graph
from kgqa.graph.steps import Step
from kgqa.progress import report
from kgqa.text.encoder import Pretrained, load_encoder
from kgqa.text.phrasing.kind_names import with_named_kinds, with_short_names
from kgqa.text.phrasing.kind_words import kind_words
from kgqa.text.phrasing.kinds import with_kinds
from kgqa.text.phrasing.samples import meanings_of
from kgqa.workspace.checkpoint import Manifest
from kgqa.workspace.sources_file import Sources, newer_rows, read_sources, remove_rows, rows_folder, write_rows
from kgqa.workspace.workspace_data import WorkspaceData

log = logging.getLogger(__name__)

_OUTDATED = "The source files were changed after this workspace was opened. Open it again to take their new rows."
_UNREAD = "The source files have changed and could not be read, so this rests on the rows that they held before."


@dataclass(frozen=True)
class SourceRows:
    """What a workspace's source files held when it was opened."""

    sources: Sources | None = None
    signature: object = None
    graph: Graph | None = None  # None while the rows are those that the workspace was made with
    revision: str = ""  # the digest of the files that `graph` was read from
    are_unread: bool = False  # the files have changed, and `graph` is from before that

    def is_outdated(self) -> bool:
        """Whether the files have been written to since. Files that are gone hold no newer rows."""
        return self.sources is not None and self.sources.signature() not in (self.signature, None)

    @property
    def notes(self) -> tuple[str, ...]:
        """The warning that every answer needs while these are not the rows that the files hold."""
        return (_OUTDATED,) if self.is_outdated() else (_UNREAD,) if self.are_unread else ()


def source_rows(folder: Path, manifest: Manifest) -> SourceRows:
    """Read a workspace's source files again if they have changed. Without the files, it keeps the last rows."""
    sources = read_sources(folder)
    signature, are_unread = sources and sources.signature(), False
    if sources and any(path.exists() for path in sources.paths):
        try:
            if (digest := sources.current_digest()) == sources.digest:
                remove_rows(folder)
                return SourceRows(sources, signature)
            return SourceRows(sources, signature, _changed_graph(folder, manifest, sources, digest), digest)
        except (KgqaError, OSError) as error:
            log.warning("kgqa: %s keeps its earlier rows, as its source files cannot be read. %s", manifest.name, error)
            are_unread = True
    digest = newer_rows(folder)
    graph = read_graph(rows_folder(folder, digest)) if digest else None
    return SourceRows(sources, signature, graph, digest, are_unread)


def with_guessed_kinds(graph: Graph, encoder_name: str, revision: str, short_names: bool = False) -> Graph:
    """Give a kind to the things that have none, since questions speak of kinds. Training also adds `short_names`."""
    if Entity.kind not in graph.things and not short_names:
        return graph
    encoder, meanings = load_encoder(encoder_name, revision), meanings_of(graph)
    assert isinstance(encoder, Pretrained)
    graph = with_named_kinds(with_kinds(graph, meanings), meanings, encoder)
    return with_short_names(graph, kind_words(graph, encoder)) if short_names else graph


def _changed_graph(folder: Path, manifest: Manifest, sources: Sources, digest: str) -> Graph:
    with suppress(KgqaError):  # a damaged copy is made again
        if rows_folder(folder, digest).is_dir():
            return read_graph(rows_folder(folder, digest))
    report("Reading the changed source files")
    graph = inspect(list(sources.files), sources.columns, sources.mapping).graph
    if 2 * len(set(manifest.relations).intersection(graph.relations)) < len(manifest.relations):
        raise KgqaError("They have lost most of their relations, so they hold other data. Make the workspace again.")
    graph = with_guessed_kinds(graph, manifest.encoder, manifest.encoder_revision, short_names=bool(manifest.sha256))
    with suppress(OSError):  # the folder is read-only, or another process has just stored the same rows
        write_rows(folder, digest, graph)
    return graph


def carried_over(
    data: WorkspaceData, tables: Mapping[str, Tensor], graph: Graph
) -> tuple[WorkspaceData, dict[str, Tensor]]:
    """Fit what was trained on `data.graph` to a newer graph. No network has a weight of any one relation or thing.

    Things and relations keep their vectors, and new ones get the mean. The learned edges are dropped, because the
    training answers that implied them may no longer hold.
    """
    old, updated = data.graph, copy.copy(data)
    updated.graph = graph
    if graph.fingerprint != old.fingerprint:  # a file that was only saved again has the same facts
        updated.learned = data.learned[np.zeros(0, np.int64)]
    if data.taught_words is not None:
        chains = ((_renumbered(chain, old, graph), words) for chain, words in data.taught_words.items())
        updated.taught_words = {chain: words for chain, words in chains if chain}

    def rows(table: Tensor, old_ids: Mapping[str, int], names: tuple[str, ...]) -> Tensor:
        return torch.cat([table, table.mean(0, keepdim=True)])[[old_ids.get(name, -1) for name in names]]

    return updated, {
        "entities": rows(tables["entities"], old.ids, graph.names),
        "relations": rows(tables["relations"], old.relation_ids, graph.relations),
    }


def _renumbered(chain: str, old: Graph, new: Graph) -> str:
    """Write a chain of steps, as `taught_words` has it, in the new graph's numbers. It is empty if a step is gone."""
    steps = []
    for step in map(Step, map(int, chain.split())):
        if (relation := new.relation_ids.get(old.relations[step.relation])) is None:
            return ""
        steps.append(Step.of(relation, step.reversed and not new.symmetric[relation]))
    return " ".join(str(int(step)) for step in steps)
