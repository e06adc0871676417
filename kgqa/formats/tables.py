"""Spreadsheets, JSON, Parquet and data frames as numbered rows of text."""

import datetime
import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from kgqa.errors import KgqaError
from kgqa.formats.delimited import Row, lines_of
from kgqa.formats.limits import MAX_TRIPLES, check_size, too_many
from kgqa.formats.unpacking import Source

_SAMPLE = 1_000  # objects whose keys make the header
_MAX_COLUMNS = 500  # of a sheet
_BATCH = 4_096  # rows


def as_text(value: Any) -> str:
    """A value as a person would type it: 1984 and not 1984.0, and a date without its midnight."""
    if isinstance(value, str):
        return value.strip()
    if value is None or type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, float) and value != value):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def sheets(source: Source) -> list[tuple[str, Iterator[Row]]]:
    """Each sheet's title and rows."""
    from openpyxl import load_workbook

    def shown(cell: Any) -> str:
        padded = isinstance(cell.value, int) and set(cell.number_format) == {"0"}  # 7 that is shown as 007
        return str(cell.value).zfill(len(cell.number_format)) if padded else as_text(cell.value)

    def rows(sheet: Any) -> Iterator[Row]:
        sheet.reset_dimensions()  # those that a file states are often wrong
        for number, row in enumerate(sheet.iter_rows(), 1):
            if number > MAX_TRIPLES:
                raise too_many("rows", MAX_TRIPLES)
            if len(row) > _MAX_COLUMNS:
                raise KgqaError(f"{source.name}, row {number}: it passes the limit of {_MAX_COLUMNS} columns.")
            if any(cells := list(map(shown, row))):
                yield number, cells

    try:
        book = load_workbook(io.BytesIO(source.path.read_bytes()), read_only=True, data_only=True)
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise KgqaError(f"{source.name} is not a workbook that can be read ({error}). Save it again.") from error
    return [(sheet.title, rows(sheet)) for sheet in book.worksheets]


def parquet_rows(source: Source) -> Iterator[Row]:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(source.path) as file:
        about, size = file.metadata, 0
        if about.num_rows > MAX_TRIPLES:
            raise too_many("rows", MAX_TRIPLES)
        packed = source.path.stat().st_size
        check_size(source.name, sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)), packed)
        yield 0, file.schema_arrow.names
        for place, batch in enumerate(file.iter_batches(_BATCH)):
            check_size(source.name, size := size + batch.nbytes, packed)
            yield from _numbered(zip(*(column.to_pylist() for column in batch), strict=True), 1 + place * _BATCH)


def frame_rows(frame: Any) -> Iterator[Row]:
    """Of pandas or Polars. Columns that were never named are numbers, and no header."""
    if all(isinstance(title, str) for title in frame.columns):
        yield 0, list(frame.columns)
    yield from _numbered(frame.iter_rows() if hasattr(frame, "iter_rows") else frame.itertuples(index=False), 1)


def json_lines(source: Source) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines_of(source), 1):
        if line.strip():
            try:
                yield number, json.loads(line, parse_int=str, parse_float=str)
            except (ValueError, RecursionError) as error:
                raise KgqaError(f"{source.name}, line {number}: JSON Lines needs one whole object a line.") from error


def json_rows(name: str, items: Iterator[tuple[int, Any]]) -> Iterator[Row]:
    """Objects, under a header of their keys; or lists. A value that is a list gives a row for each of its items."""
    sample = list(islice(items, _SAMPLE))
    keys = list(dict.fromkeys(key.strip().lower() for _, item in sample if isinstance(item, dict) for key in item))
    if keys:
        yield 0, keys
    for number, item in chain(sample, items):
        if not isinstance(item, dict | list):
            raise KgqaError(
                f'{name}, row {number}: expected an object, such as {{"head": …, "relation": …, "tail": …}}.'
            )
        if isinstance(item, dict):
            item = list(map({key.strip().lower(): value for key, value in item.items()}.get, keys))
        yield from _numbered([item], number)


def _numbered(rows: Iterable[Iterable[Any]], first: int) -> Iterator[Row]:
    for number, row in enumerate(map(list, rows), first):
        several = next((place for place, value in enumerate(row) if isinstance(value, list) and value), None)
        for value in [None] if several is None else row[several]:
            if several is not None:
                row[several] = value
            if any(cells := [as_text(_named(value)) for value in row]):
                yield number, cells


def _named(value: Any) -> Any:
    """An entity that is given as an object goes by its name."""
    if isinstance(value, dict):
        return next((value[key] for key in ("name", "label", "title", "id") if key in value), None)
    return ", ".join(map(as_text, value)) if isinstance(value, list) else value
