"""A graph as a folder: `triples.tsv`, and `entities.tsv` for kinds, prominence and aliases."""

import csv
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import TypeVar

from kgqa.errors import KgqaError
from kgqa.formats.tabular.delimited import split_rows
from kgqa.graph.graph import Entity, Graph, Triple
from kgqa.paths import ASSETS

BUILT_IN = {"atlas": ASSETS / "atlas"}
_ENTITY_COLUMNS = ("name", "kind", "prominence", "aliases")

Row = TypeVar("Row")


def read_graph(folder: Path) -> Graph:
    def entity(name: str, kind: str, prominence: str, aliases: str) -> Entity:
        return Entity(name, kind or Entity.kind, tuple(filter(None, aliases.split("|"))), float(prominence or 0))

    def triple(head: str, relation: str, tail: str, order: str) -> Triple:
        if not (relation and tail):
            raise ValueError("a triple needs a relation and a tail")
        return Triple(head, relation, tail, int(order or 0))

    triples = _read(folder / "triples.tsv", Triple._fields, triple)
    if not triples:
        raise KgqaError(f"{folder / 'triples.tsv'} holds no triples.")
    return Graph.build(triples, _read(folder / "entities.tsv", _ENTITY_COLUMNS, entity))


def write_graph(graph: Graph, folder: Path) -> None:
    entities = ((e.name, e.kind, f"{e.prominence:.12g}", "|".join(e.aliases)) for e in graph.entities)
    triples = ((graph.names[h], graph.relations[r], graph.names[t], order) for h, r, t, order in graph.triples.tolist())
    _write(folder / "entities.tsv", _ENTITY_COLUMNS, entities)
    _write(folder / "triples.tsv", Triple._fields, triples)


def read_text(path: Path) -> str:
    try:
        return unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeError) as error:
        raise KgqaError(f"{path} cannot be read as UTF-8 text: {error}") from error


def _read(path: Path, columns: Sequence[str], make: Callable[..., Row]) -> list[Row]:
    made, header = [], None
    for number, cells in split_rows(str(path), read_text(path).split("\n"), "\t"):
        try:
            if cells[0].lower() == columns[0] and [cell.lower() for cell in cells if cell] == list(columns):
                header = number
            elif header is None or any(cells[len(columns) :]) or not cells[0]:
                raise ValueError(f"expected {'values for' if header else 'the header'} {'<TAB>'.join(columns)}")
            else:
                made.append(make(*(cells + [""] * 3)[: len(columns)]))
        except ValueError as error:
            raise KgqaError(f"{path}, line {number}: {error}.") from error
    return made


def _write(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows(chain([header], rows))
