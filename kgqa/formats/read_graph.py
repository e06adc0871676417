"""Reading files, data frames and NetworkX graphs as one graph, each with the reader of its format."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from pyoxigraph import RdfFormat

from kgqa.errors import KgqaError
from kgqa.formats import rdf
from kgqa.formats.columns import NodeColumns
from kgqa.formats.delimited import SAVE_AS_UTF8, delimited_rows
from kgqa.formats.draft import Draft
from kgqa.formats.edge_lists import Table
from kgqa.formats.inspection import Inspection
from kgqa.formats.naming import finish
from kgqa.formats.networks import read_graphml, read_network, xml_root
from kgqa.formats.tables import frame_rows, json_lines, json_rows, parquet_rows, sheets
from kgqa.formats.unpacking import Source, unpacked

_UNREAD = {
    **dict.fromkeys((".xls", ".ods", ".numbers"), "Save it as .xlsx or CSV."),
    **dict.fromkeys((".tar", ".tgz", ".7z", ".rar", ".zip"), "Unpack it, and give the files in it."),
    **dict.fromkeys((".gexf", ".gml", ".dot", ".pkl", ".pickle", ".gpickle"), "Export it as GraphML or CSV."),
}
_PROSE = ("readme", "license", "licence", "notice")
_LINKED = "linked to"


def inspect(given: Any, columns: str | Sequence[str] = ()) -> Inspection:
    """`given` is a path, a data frame or a NetworkX graph, or a list of them. `columns`: head, relation and tail."""
    titles = [str(own).strip() for own in (columns.split(",") if isinstance(columns, str) and columns else columns)]
    if titles and (len(titles) not in (2, 3) or len(set(titles)) < len(titles)):
        raise KgqaError("--columns takes HEAD,RELATION,TAIL or HEAD,TAIL: different titles, or numbers from 1.")
    draft, tables = Draft(), list[Table]()
    with ExitStack() as stack:
        for item in given if isinstance(given, list | tuple) and not isinstance(given, Source) else [given]:
            if isinstance(item, str | PathLike | Source):
                file = item if isinstance(item, Source) else Source(str(item), Path(item))
                for source in (sources := stack.enter_context(unpacked(file))):
                    if len(sources) > 1 and source.stem.lower() in _PROSE:
                        draft.notes.append(f"{source.name} is not read.")
                        continue
                    with _blamed(source.name):
                        tables += _open(source, draft, titles)
            elif hasattr(item, "is_multigraph"):
                read_network("The graph", _LINKED, item, draft)
            elif hasattr(item, "itertuples") or hasattr(item, "iter_rows"):
                tables.append(Table("The data frame", _LINKED, frame_rows(item), titles))
            else:
                raise KgqaError(
                    f"A graph is a file, a data frame or a NetworkX graph, and not a {type(item).__name__}."
                )
        for table in sorted(tables, key=lambda table: not isinstance(table.columns, NodeColumns)):
            with _blamed(table.name):
                table.read(draft)
    if not draft.rows or not len((graph := finish(draft)).triples):
        first = [f" {row.file}, line {row.line or 1} was skipped: {row.reason}." for row in draft.skipped[-1:]]
        raise KgqaError("No triples were found. A triple is a head, a relation and a tail." + "".join(first))
    return Inspection(graph, tuple(draft.skipped), tuple(draft.notes))


def _open(source: Source, draft: Draft, titles: Sequence[str]) -> list[Table]:
    """Tables are returned, and other formats read at once."""
    name, suffix = source.name, source.suffix
    if suffix in _UNREAD:
        raise KgqaError(f"{name}: a {suffix} file is not read here. {_UNREAD[suffix]}")
    if suffix in (".xlsx", ".xlsm"):
        return _sheets(source, draft, titles)
    if suffix in (".parquet", ".pq"):
        return [Table(name, source.stem, parquet_rows(source), titles)]
    with source.path.open("rb") as file:
        opening = file.read(4096).removeprefix(b"\xef\xbb\xbf").lstrip()
    if suffix in (".graphml", ".xml") or (suffix in (".rdf", ".owl") and re.match(rb"<[?!]|<[\w:]+\s", opening)):
        if (root := xml_root(source)) == "graphml":
            read_graphml(source, draft)
        elif root == "rdf":
            rdf.read_rdf(source, RdfFormat.RDF_XML, draft)
        else:
            raise KgqaError(f"{name} is XML, but its root is <{root}>. Export it as RDF/XML, Turtle or GraphML.")
    elif suffix in (".json", ".jsonl", ".ndjson") and (items := _json_items(source)) is not None:
        return [Table(name, source.stem, json_rows(name, items), titles)]
    elif suffix in rdf.FORMATS:
        rdf.read_rdf(source, rdf.FORMATS[suffix], draft)
    else:
        return [Table(name, source.stem, delimited_rows(source), titles)]
    return []


def _sheets(source: Source, draft: Draft, titles: Sequence[str]) -> list[Table]:
    """A sheet that holds no graph is noted, unless none does."""
    tables, failures = [], []
    for title, rows in sheets(source):
        try:
            tables.append(Table(f"{source.name}, sheet {title}", title, rows, titles))
        except KgqaError as error:
            failures.append(error)
    if failures and not tables:
        raise failures[0]
    draft.notes += [f"This sheet is not read. {error}" for error in failures]
    return tables


def _json_items(source: Source) -> Iterator[tuple[int, Any]] | None:
    """Those of JSON Lines or of one list; None for JSON-LD."""
    if source.suffix != ".json":
        return json_lines(source)
    try:
        whole = json.loads(source.path.read_text(encoding="utf-8-sig"), parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        return json_lines(source)
    first = whole[0] if isinstance(whole, list) and whole else whole
    if isinstance(first, dict) and any(key.startswith("@") for key in first):
        return None
    if not isinstance(whole, list):
        raise KgqaError(
            f"{source.name} is neither JSON-LD nor a list of triples. Write one triple a line, as JSON Lines."
        )
    return enumerate(whole, 1)


@contextmanager
def _blamed(name: str) -> Iterator[None]:
    try:
        yield
    except KgqaError:
        raise
    except json.JSONDecodeError as error:
        raise KgqaError(f"{name}, line {error.lineno}: this is not valid JSON: {error.msg}. Mend it.") from error
    except UnicodeError as error:
        raise KgqaError(f"{name} is not UTF-8 text. {SAVE_AS_UTF8}") from error
    except Exception as error:  # the parsers share no base class
        raise KgqaError(
            f"{name} is damaged, or not what its name says ({str(error)[:200]}). Export it again."
        ) from error
