"""Lines of delimited text, as the benchmarks' publishers write them."""

from collections.abc import Iterator
from pathlib import Path

from kgqa.errors import KgqaError
from kgqa.formats.graph_folder import read_text
from kgqa.graph.graph import Graph, Triple


def read_triples(path: Path, separator: str) -> Graph:
    return Graph.build(
        Triple(head, label, tail) for head, label, tail in read_rows(path, separator, Triple._fields[:3])
    )


def read_rows(path: Path, separator: str, columns: tuple[str, ...], counted: bool = False) -> Iterator[list[str]]:
    """Yield each line's cells, split at `separator` or a tab. A `counted` file starts with its number of rows."""
    lines = read_text(path).replace("\t", separator).split("\n")
    for number, line in enumerate(lines[counted:], 1 + counted):
        if line := line.strip():
            cells = list(map(str.strip, line.split(separator)))
            if len(cells) != len(columns) or not all(cells):
                expected = separator.replace("\t", "<TAB>").join(columns)
                raise KgqaError(f"{path}, line {number}: expected {expected}. Restore the publisher's file.")
            yield cells
