"""A graph as a folder: `triples.tsv`, and `entities.tsv` for kinds, prominence and aliases."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from kgqa.errors import KgqaError
from kgqa.graph.graph import Entity, Graph, Triple
from kgqa.paths import ASSETS

BUILT_IN = {"atlas": ASSETS / "atlas"}


def read_graph(folder: Path) -> Graph:
    try:
        entities = [
            Entity(name, kind, tuple(filter(None, aliases.split("|"))), float(prominence))
            for name, kind, prominence, aliases in _rows(folder / "entities.tsv")
        ]
        triples = [Triple(head, label, tail, int(order)) for head, label, tail, order in _rows(folder / "triples.tsv")]
    except (OSError, ValueError) as error:
        raise KgqaError(f"The graph in {folder} cannot be read ({error}). Restore its files.") from error
    return Graph.build(triples, entities)


def write_graph(graph: Graph, folder: Path) -> None:
    entities = ((e.name, e.kind, f"{e.prominence:.12g}", "|".join(e.aliases)) for e in graph.entities)
    triples = ((graph.names[h], graph.relations[r], graph.names[t], order) for h, r, t, order in graph.triples.tolist())
    _write(folder / "entities.tsv", ("name", "kind", "prominence", "aliases"), entities)
    _write(folder / "triples.tsv", Triple._fields, triples)


def _rows(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [row for row in csv.reader(file, delimiter="\t") if row][1:]


def _write(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows([header, *rows])
