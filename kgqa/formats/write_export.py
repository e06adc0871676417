"""Writes a graph for other tools, in the format that the file's name asks for."""

from collections.abc import Callable
from pathlib import Path

from kgqa.errors import KgqaError
from kgqa.formats.write_csv import write_edge_list
from kgqa.formats.write_graphml import write_graphml
from kgqa.formats.write_rdf import write_ntriples, write_turtle
from kgqa.graph.graph import Graph

Writer = Callable[[Graph, Path], None]

WRITERS: dict[str, Writer] = {
    ".nt": write_ntriples,
    ".ttl": write_turtle,
    ".graphml": write_graphml,
    ".csv": write_edge_list,
}


def writer_for(path: Path) -> Writer:
    """Return the function that writes the format which the path's ending names."""
    if path.suffix.lower() not in WRITERS:
        raise KgqaError(f"The ending of {path} names no format of graph. Use one of: {', '.join(WRITERS)}.")
    return WRITERS[path.suffix.lower()]
