"""From what a user gives to tables: files, folders, archives, data frames and NetworkX graphs."""

from collections.abc import Container, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from kgqa.errors import KgqaError
from kgqa.formats import exports, limits
from kgqa.formats.report import Report
from kgqa.formats.tabular.columnar import is_frame, read_frame, read_parquet
from kgqa.formats.tabular.decoding import decode
from kgqa.formats.tabular.delimited import read_rows
from kgqa.formats.tabular.json_tables import read_json
from kgqa.formats.tabular.rows import table_from_rows
from kgqa.formats.tabular.sqlite import SIGNATURE, read_database
from kgqa.formats.tabular.table import Table, check_table_count
from kgqa.formats.tabular.workbooks import read_sheets
from kgqa.formats.unpacking import Source, unpacked
from kgqa.graph.builder import GraphBuilder

_WORKBOOKS, _PARQUET, _JSON = (".xlsx", ".xlsm"), (".parquet", ".pq"), (".json", ".jsonl", ".ndjson", ".geojson")
_DATABASES = (".sqlite", ".sqlite3", ".db", ".db3")
_TEXT = (".csv", ".tsv", ".tab", ".psv", ".txt", ".triples", ".edges", ".edgelist")
SUFFIXES = frozenset((*_TEXT, *_WORKBOOKS, *_PARQUET, *_JSON, *_DATABASES, ".zip", *exports.SUFFIXES))
"""The endings of the files that are read from a folder."""

_UNREAD = {
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "Save it as .xlsx or CSV."),
    **dict.fromkeys((".tar", ".tgz", ".7z", ".rar", ".zip"), "Unpack it, and give the files in it."),
    **dict.fromkeys((".gml", ".dot", ".pkl", ".pickle", ".gpickle"), "Export it as GraphML or CSV."),
    **dict.fromkeys((".pdf", ".docx", ".html", ".mdb", ".accdb", ".duckdb"), "Export its tables as CSV."),
    ".sql": "Load it into a database first: sqlite3 data.sqlite < FILE.",
}
_PROSE = ("readme", "license", "licence", "notice", "changelog", "citation", "datapackage", "dataset-metadata")


def load_tables(given: Any, views: Container[str], builder: GraphBuilder, report: Report) -> list[Table]:
    """Load everything that is given. RDF goes straight to the builder. `views` are the databases' views to read."""
    tables, sources = list[Table](), list[Source]()
    with ExitStack() as stack:
        for item in given if isinstance(given, list | tuple) and not isinstance(given, Source) else [given]:
            if isinstance(item, str | PathLike | Source):
                file = item if isinstance(item, Source) else Source(str(item), Path(item))
                sources += _plain_files(file, stack, report)
            elif isinstance(item, dict) and item and all(map(is_frame, item.values())):
                tables += [read_frame(frame, str(name), report) for name, frame in item.items()]
            elif hasattr(item, "is_multigraph"):
                tables += exports.network_tables(item, report)
            elif is_frame(item):
                tables.append(read_frame(item, "", report))
            else:
                kind = type(item).__name__
                raise KgqaError(f"A graph is a file, a folder, a data frame or a NetworkX graph, and not a {kind}.")
        declared, others = exports.read_documents(list(dict.fromkeys(sources)), builder, report)
        tables += declared
        for source in others:
            with source.reading():
                tables += _tables_of(source, views, report)
            check_table_count("The input", len(tables))
            if sum(len(table) * len(table.columns) for table in tables) > limits.MAX_CELLS:
                raise limits.too_many("cells", limits.MAX_CELLS)
    return exports.translate(tables, report)


def _plain_files(file: Source, stack: ExitStack, report: Report) -> list[Source]:
    """The files of a folder or an archive that hold data, or the file itself."""
    if not (is_folder := file.path.is_dir()):
        files = stack.enter_context(unpacked(file))
    else:
        files = list(islice(walk_folder(file), limits.MAX_TABLES + 1))
        if len(files) > limits.MAX_TABLES:
            raise KgqaError(f"{file.name} holds more than {limits.MAX_TABLES:,} files, which is the limit.")
    if len(files) == 1 and not is_folder:
        return files
    known = [source for source in files if source.stem.lower() not in _PROSE]
    if is_folder or any(source.suffix in SUFFIXES for source in known):
        known = [source for source in known if source.suffix in SUFFIXES]
    if not known:
        raise KgqaError(f"{file.name} holds no file that is read here, such as .csv, .xlsx, .sqlite or .ttl.")
    if others := [
        source.name for source in files if source not in known and not source.name.endswith(("-wal", "-shm"))
    ]:
        report.note(f"These files are not read: {', '.join(others[:20])}{' and more' * (len(others) > 20)}.")
    return [plain for source in known for plain in _plain_files(source, stack, report)] if is_folder else known


def walk_folder(folder: Source) -> Iterator[Source]:
    """A folder's files, without hidden ones, Office's lock files, links to folders, and workspaces."""
    try:
        paths = sorted(folder.path.iterdir())
    except OSError as error:
        raise KgqaError(f"{folder.name} cannot be read: {error.strerror}.") from error
    for path in paths:
        source = Source(f"{folder.name.rstrip('/')}/{path.name}", path)
        if path.name.startswith((".", "~$", "__")):
            continue
        if path.is_file():
            yield source
        elif (
            path.is_dir()
            and not path.is_symlink()
            and path.suffix != ".work"
            and not (path / "workspace.json").exists()
        ):
            yield from walk_folder(source)


def _tables_of(source: Source, views: Container[str], report: Report) -> list[Table]:
    with source.path.open("rb") as file:
        is_database = file.read(len(SIGNATURE)) == SIGNATURE
    if is_database or source.suffix in _DATABASES:
        return read_database(source, report, views)
    if source.suffix in _UNREAD:
        raise KgqaError(f"{source.name}: a {source.suffix} file is not read here. {_UNREAD[source.suffix]}")
    if source.suffix in _WORKBOOKS:
        return _sheets(source, report)
    if source.suffix in _PARQUET:
        return [read_parquet(source, report)]
    text = decode(source.path.read_bytes(), source.name)
    if source.suffix in _JSON:
        return read_json(text, source.stem, source.name, report)
    return [table_from_rows(read_rows(text, source.name), source.stem, source.name, report)]


def _sheets(source: Source, report: Report) -> list[Table]:
    """Beside sheets with tables, one that only holds lines of text is taken for notes."""
    sheets = [(title, rows) for title, rows in read_sheets(source, report) if len(rows)]
    if not sheets:
        raise KgqaError(f"{source.name} is empty, or all its cells are hidden.")
    tables = []
    for title, rows in sheets:
        name = f"{source.name}, sheet {title}"
        is_prose = (
            title.lower().replace(" ", "") in (*_PROSE, "notes", "instructions", "about") and rows.widths.max() < 3
        )
        is_prose |= rows.widths.max() == 1 and rows[0][0].count(" ") > 3
        if len(sheets) > 1 and (is_prose or (len(rows) == 1 and rows.widths[0] < 3)):
            report.note(f"{name} holds no table, and is left out.")
        else:
            tables.append(table_from_rows(rows, title, name, report, decimal_mark="."))
    return [replace(table, other_name=source.stem) for table in tables] if len(tables) == 1 else tables
