"""ConceptNet (Speer et al. 2017): an edge list, or else the official assertions dump, streamed and cut to English."""

import gzip
import re
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from kgqa.datasets.catalogue import ASSERTIONS, DATA_SETS, EDGE_LIST
from kgqa.datasets.rows import read_rows
from kgqa.errors import KgqaError
from kgqa.graph.graph import Graph, Triple
from kgqa.progress import report

_BLOCK = 1 << 22  # bytes
_COLUMNS = Triple._fields[:3]
_ENGLISH = re.compile(rb"\t/r/([^\t\n]+)\t/c/en/([^/\t\n]+)[^\t\n]*\t/c/en/([^/\t\n]+)")  # a term's sense is dropped


def conceptnet_file(folder: Path | None = None) -> Path:
    folder = folder or DATA_SETS["conceptnet"].folder
    return folder / EDGE_LIST if (folder / EDGE_LIST).is_file() else folder / ASSERTIONS


def read_conceptnet(folder: Path | None = None) -> Graph:
    """Read ConceptNet with spaces for the underscores in its names, and without edges from a concept to itself."""
    path = conceptnet_file(folder)
    rows: Iterator[list[str]]
    if path.name == EDGE_LIST:
        rows = (row for row in read_rows(path, "\t", _COLUMNS) if tuple(map(str.lower, row)) != _COLUMNS)
    else:
        rows = _assertions(path, "Cutting ConceptNet to English, once")
    spaced, label = cache(lambda term: term.replace("_", " ")), cache(str)  # equal names share one string
    triples = [Triple(spaced(head), label(relation), spaced(tail)) for head, relation, tail in rows if head != tail]
    if not triples:
        raise KgqaError(f"{path} holds no edge between English concepts. Restore the publisher's file.")
    return Graph.build(triples)


def check_assertions(path: Path) -> None:
    """Read a downloaded dump to its end, so that gzip's checksum is tested. The publisher gives no other."""
    if not sum(1 for _ in _assertions(path, "Checking ConceptNet")):
        raise KgqaError(f"{path.name} holds no edge between English concepts.")


def _assertions(path: Path, step: str) -> Iterator[list[str]]:
    try:
        with path.open("rb") as packed, gzip.open(packed) as file:
            while block := file.read(_BLOCK) + file.readline(_BLOCK):
                report(step, packed.tell() / path.stat().st_size)
                for relation, head, tail in _ENGLISH.findall(block):
                    yield [head.decode(), relation.decode(), tail.decode()]
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        raise KgqaError(f"{path} cannot be read as gzip: {error}. Restore the publisher's file.") from error
