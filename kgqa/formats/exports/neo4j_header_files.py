"""Neo4j's separate header files: `people_header.csv` holds the titles for `people.csv` and `people-part2.csv`."""

import re
from dataclasses import replace

from kgqa.errors import KgqaError
from kgqa.formats.exports.neo4j_gremlin_csv import is_import_header
from kgqa.formats.report import Report
from kgqa.formats.tabular.decoding import decode
from kgqa.formats.tabular.delimited import read_rows
from kgqa.formats.tabular.rows import table_from_rows
from kgqa.formats.tabular.table import Table
from kgqa.formats.unpacking import Source

_TEXT = (".csv", ".tsv", ".psv", ".txt", ".header")
_MAX_HEADER = 100_000  # bytes


def read_with_header_files(sources: list[Source], report: Report) -> tuple[list[Table], list[Source]]:
    """Return a table for each file that is named after a header file, and the files that have no part in this."""
    texts = [source for source in sources if source.suffix in _TEXT]
    if len(texts) < 2:
        return [], sources
    first_lines = {source: source.opening(_MAX_HEADER).partition("\n")[0].strip() for source in texts}
    marked = [
        source for source in texts if is_import_header(re.split(r"[,;|\t]", first_lines[source].replace('"', "")))
    ]
    headers = [source for source in marked if _is_one_line(source)]
    tables, used = [], set()
    for source in texts:
        named = [header for header in headers if _words(source)[: len(_words(header))] == _words(header)]
        if named and source not in marked:
            header = max(named, key=lambda header: len(_words(header)))
            if sum(_words(other) == _words(header) for other in named) > 1:
                raise KgqaError(f"Several header files are named like {source.name}. Give each pair a name of its own.")
            rows = read_rows(f"{first_lines[header]}\n{decode(source.path.read_bytes(), source.name)}", source.name)
            tables.append(table_from_rows(replace(rows, lines=rows.lines - 1), source.stem, source.name, report))
            used |= {header, source}
    if len(texts) > len(marked) + len(tables) and (unused := [header for header in headers if header not in used]):
        raise KgqaError(
            f"{unused[0].name} holds only a header, and no data file is named after it. Name the files alike, as "
            "people_header.csv and people.csv, or put the header on the data file's first line."
        )
    return tables, [source for source in sources if source not in used]


def _is_one_line(source: Source) -> bool:
    return source.path.stat().st_size < _MAX_HEADER and "\n" not in source.opening(_MAX_HEADER).strip()


def _words(source: Source) -> list[str]:
    """Return the words of a file's name in lower case, without the word "header"."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+", source.stem)
    return [word.lower() for word in words if word.lower() not in ("header", "headers")]
