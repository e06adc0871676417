"""A graph as a folder, in one of two forms.

Workspaces store Parquet files, which hold everything typed. The text form, `entities.tsv` and `triples.tsv`, has only
things with a kind, a prominence and aliases. It is the form of the atlas, of recipes' graphs, and of workspaces
written by version 0.4.
"""

import csv
import json
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from kgqa.errors import KgqaError
from kgqa.formats.tabular.delimited import split_rows
from kgqa.graph.arrays import as_array
from kgqa.graph.builder import GraphBuilder
from kgqa.graph.edges import EdgeValues, Ints
from kgqa.graph.graph import Entity, Graph, Triple
from kgqa.graph.nodes import Nodes
from kgqa.graph.values import TYPES
from kgqa.paths import ASSETS

BUILT_IN = {"atlas": ASSETS / "atlas"}
FORMAT_VERSION = 1  # of the Parquet form
_NODES, _TRIPLES, _EDGE_VALUES = "nodes.parquet", "triples.parquet", "edge_values.parquet"
_VALUES = "values.tsv"
_METADATA = b"kgqa"
_ENTITY_COLUMNS = ("name", "kind", "prominence", "aliases")

Row = TypeVar("Row")


def read_graph(folder: Path) -> Graph:
    """Read a graph in whichever form the folder has. A damaged file is refused, by name."""
    if any((folder / name).exists() for name in (_NODES, _TRIPLES, _EDGE_VALUES)):
        return _read_parquet_graph(folder)
    return _read_tsv_graph(folder)


def with_values(graph: Graph, folder: Path) -> Graph:
    """Return an untyped graph with the numbers of a folder's `values.tsv`, for queries. It is numbered afresh.

    Things keep their names, kinds, aliases and prominence. A row about a thing that the graph lacks is skipped.
    """
    if not (folder / _VALUES).exists():
        return graph
    rows = _read_tsv(
        folder / _VALUES, ("head", "relation", "number"), lambda h, r, n: (graph.ids.get(h, -1), r, float(n))
    )
    if not rows:
        return graph
    owners, labels, numbers = zip(*rows, strict=True)
    builder, column = GraphBuilder(), graph.entities.column
    things = np.append(builder.add_things(column("name"), column("kind"), aliases=column("aliases")), -1)
    head, relation, tail, order = graph.triples.T
    builder.add_edges(things[head], pa.array(graph.relations).take(relation), things[tail], orders=order)
    builder.add_edges(things[list(owners)], labels, builder.add_values(pa.array(numbers)))
    extended = builder.build()
    prominence = extended.prominence.copy()
    prominence[[extended.ids[name] for name in graph.names]] = graph.prominence
    return extended.with_entities(extended.entities.with_columns(prominence=prominence))


def write_graph(graph: Graph, folder: Path) -> None:
    """Write a graph as Parquet files into a folder that exists."""
    nodes = graph.entities.table
    if graph.keys:
        nodes = nodes.append_column("key", pa.array(graph.keys))
    blocks, index = [np.zeros((3, 0), np.int64)], []  # a block of rows for each label of each relation
    for relation, edge_values in graph.edge_values.items():
        for label, column in edge_values.columns.items():
            index.append((relation, label, len(column)))
            blocks.append(np.stack([edge_values.head, edge_values.tail, column]))
    about = {"version": FORMAT_VERSION, "relations": graph.relations, "nodes": len(nodes), "edge_values": index}
    _write_parquet(nodes, folder / _NODES)
    triples = _integer_table(Triple._fields, graph.triples.T)
    _write_parquet(triples.replace_schema_metadata({_METADATA: json.dumps(about)}), folder / _TRIPLES)
    _write_parquet(_integer_table(("head", "tail", "value"), np.concatenate(blocks, axis=1)), folder / _EDGE_VALUES)


def _integer_table(titles: Sequence[str], columns: Ints) -> pa.Table:
    return pa.table(dict(zip(titles, columns, strict=True)))


def _write_parquet(table: pa.Table, path: Path) -> None:
    with path.open("wb") as file:
        pq.write_table(table, file, compression="zstd", use_dictionary=["kind"], write_page_checksum=True)


def _read_parquet_graph(folder: Path) -> Graph:
    def read(name: str) -> pa.Table:
        with (folder / name).open("rb") as file:
            table = pq.ParquetFile(file, page_checksum_verification=True).read()
        table.validate(full=True)
        return table

    def integers(column: pa.ChunkedArray, low: int, high: int) -> Ints:
        numbers = as_array(column, pa.int64()).to_numpy()
        if len(numbers) and not low <= numbers.min() <= numbers.max() < high:
            raise ValueError("it refers to rows that do not exist")
        return numbers

    try:
        table = read(name := _TRIPLES)
        about = json.loads((table.schema.metadata or {})[_METADATA])
        if about["version"] > FORMAT_VERSION:
            raise KgqaError(f"The graph in {folder} was written by a later version of kgqa. Upgrade kgqa.")
        size, relations = about["nodes"], tuple(about["relations"])
        limits = zip(Triple._fields, (size, len(relations), size, 2**62), strict=True)
        triples = np.stack([integers(table[title], 0, limit) for title, limit in limits], 1)

        table = read(name := _NODES)
        nodes, keys = Nodes(table), tuple(table["key"].to_pylist()) if "key" in table.column_names else ()
        if len(integers(table["type"], 0, len(TYPES))) != size:
            raise ValueError(f"it should have {size:,} rows")

        table, start = read(name := _EDGE_VALUES), 0
        rows = np.stack([integers(table[title], -(title == "value"), size) for title in ("head", "tail", "value")])
        edge_values: dict[int, EdgeValues] = {}
        for relation, label, count in about["edge_values"]:
            head, tail, column = rows[:, start : (start := start + count)]
            earlier = edge_values[relation].columns if relation in edge_values else {}
            edge_values[relation] = EdgeValues(head, tail, {**earlier, label: column})
        if start != len(table):
            raise ValueError(f"it should have {start:,} rows")
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())[:200].rstrip(".")
        raise KgqaError(f"{folder / name} is damaged or missing ({cause}). Restore it, or train again.") from error
    return Graph(nodes, relations, triples, keys, edge_values)


def _read_tsv_graph(folder: Path) -> Graph:
    def entity(name: str, kind: str, prominence: str, aliases: str) -> Entity:
        return Entity(name, kind or Entity.kind, tuple(filter(None, aliases.split("|"))), float(prominence or 0))

    def triple(head: str, relation: str, tail: str, order: str) -> Triple:
        if not (relation and tail):
            raise ValueError("a triple needs a relation and a tail")
        return Triple(head, relation, tail, int(order or 0))

    triples = _read_tsv(folder / "triples.tsv", Triple._fields, triple)
    if not triples:
        raise KgqaError(f"{folder / 'triples.tsv'} holds no triples.")
    return Graph.build(triples, _read_tsv(folder / "entities.tsv", _ENTITY_COLUMNS, entity))


def write_tsv_graph(graph: Graph, folder: Path) -> None:
    """Write the text form, which leaves out types, further kinds, source ids and the values on edges."""
    entities = ((e.name, e.kind, f"{e.prominence:.12g}", "|".join(e.aliases)) for e in graph.entities)
    triples = ((graph.names[h], graph.relations[r], graph.names[t], order) for h, r, t, order in graph.triples.tolist())
    _write_tsv(folder / "entities.tsv", _ENTITY_COLUMNS, entities)
    _write_tsv(folder / "triples.tsv", Triple._fields, triples)


def read_text(path: Path) -> str:
    """Read a UTF-8 file that kgqa or a benchmark's publisher wrote."""
    try:
        return unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeError) as error:
        raise KgqaError(f"{path} cannot be read as UTF-8 text: {error}") from error


def _read_tsv(path: Path, columns: Sequence[str], make: Callable[..., Row]) -> list[Row]:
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


def _write_tsv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows(chain([header], rows))
