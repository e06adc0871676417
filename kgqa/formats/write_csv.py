"""A graph as a CSV edge list, and the escape that keeps a spreadsheet from running a cell as a formula."""

import csv
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from kgqa.graph.graph import Graph
from kgqa.graph.values import EXACT_INTEGERS, NUMBER, plain_texts


def escape_formula(text: str) -> str:
    """Put the text on one line, with a `'` before whatever would start a formula.

    A spreadsheet that splits at semicolons ignores the quotes, so text after a semicolon is escaped too.
    """
    parts = " ".join(text.split()).split(";")
    starts = (unicodedata.normalize("NFKC", part).lstrip(' "')[:1] for part in parts)
    return ";".join("'" * (start in ("=", "+", "-", "@")) + part for start, part in zip(starts, parts, strict=True))


def write_edge_list(graph: Graph, path: Path) -> None:
    """Write head, relation and tail, then a column for each label of values on edges. Excel needs the mark of UTF-8."""
    labels = sorted({label for edge_values in graph.edge_values.values() for label in edge_values.columns})
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["head", "relation", "tail", *map(escape_formula, labels)])
        writer.writerows(_rows(graph, labels))


def _rows(graph: Graph, labels: list[str]) -> Iterator[tuple[str, ...]]:
    shown = zip(graph.names, graph.texts, graph.is_value.tolist(), strict=True)
    cells = np.array([*(escape_formula(text if is_value else name) for name, text, is_value in shown), ""], object)
    # A number is written plainly, which needs no escape, unless a float cannot hold all of its digits.
    numbers = np.flatnonzero((graph.entities.types == NUMBER) & (np.abs(graph.entities.numbers) < EXACT_INTEGERS))
    cells[numbers] = plain_texts(NUMBER, graph.entities.numbers[numbers]).to_pylist()
    for label in graph.relations:
        relation = graph.relation(label)
        edges = relation.edge_values or relation
        values, blank = relation.edge_values.columns if relation.edge_values else {}, np.full(len(edges.head), -1)
        columns = [cells[edges.tail], *(cells[values.get(name, blank)] for name in labels)]
        yield from zip(cells[edges.head], [escape_formula(label)] * len(blank), *columns, strict=True)
