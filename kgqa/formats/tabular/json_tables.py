"""JSON, JSON Lines and Python's dictionaries as tables."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from kgqa.errors import KgqaError
from kgqa.formats.limits import MAX_LINE
from kgqa.formats.report import Report
from kgqa.formats.tabular.cells import TEXT, as_text
from kgqa.formats.tabular.table import Table, check_shape

_NAMING = ("name", "label", "title", "id")
_DEPTH = 5  # objects within objects


def read_json(text: str, name: str, source: str, report: Report) -> list[Table]:
    """Read JSON Lines, a list of rows, or an object whose lists of objects are one table each."""
    try:
        whole = json.loads(text)
    except json.JSONDecodeError as error:
        if not text.strip():
            raise KgqaError(f"{source} is empty.") from error
        if error.msg != "Extra data":
            raise KgqaError(f"{source}, line {error.lineno}: this is not valid JSON: {error.msg}. Mend it.") from error
        lines, rows = zip(*_json_lines(text, source), strict=True)
        table = _table(name, source, rows, report)
        return [replace(table, lines=np.array(lines)[table.lines - 1], header_line=table.header_line and lines[0])]
    if isinstance(whole, list):
        return [_table(name, source, whole if isinstance(next(iter(whole), []), dict | list) else [whole], report)]
    if not isinstance(whole, dict):
        raise KgqaError(f"{source} holds a single value. Give a list of objects, or one object a line.")
    if whole.get("type") == "FeatureCollection":
        return [_features_table(name, source, whole["features"], report)]
    lists = {key: rows for key, rows in whole.items() if isinstance(rows, list) and rows and _are_rows(rows)}
    if not lists or whole.keys() & {"head", "subject"}:
        return [records_table(name, source, [whole], report)]
    if others := whole.keys() - lists.keys():
        report.note(f"{source}: these parts are no lists of objects, and are left out: {', '.join(sorted(others))}.")
    return [
        replace(_table(key, f"{source}, {key}", rows, report), other_name=name * (len(lists) == 1))
        for key, rows in lists.items()
    ]


def records_table(name: str, source: str, records: Sequence[Mapping[Any, Any]], report: Report) -> Table:
    """Make a column of each key. The keys of an object within an object become titles such as "address.city"."""
    titles: dict[str, str] = {}  # by their lower case
    cells: dict[str, dict[int, Any]] = {}
    for row, record in enumerate(records):
        for key, value in _flattened(record):
            if (title := titles.setdefault(key.lower(), key)) not in cells:
                check_shape(source, len(records), len(titles))
                cells[title] = {}
            cells[title][row] = value
    for title, values in cells.items():
        objects = (item for value in values.values() if isinstance(value, list) for item in value)
        if lost := {key for item in objects if isinstance(item, dict) for key in item if key != _naming_key(item)}:
            fields = ", ".join(sorted(map(str, lost)))
            report.note(f"{source}: the objects in {title} are read by their names, without these fields: {fields}.")
    columns = {title: column_of(map(values.get, range(len(records)))) for title, values in cells.items()}
    return replace(Table.of(name, source, columns), lines=np.arange(1, len(records) + 1))


def column_of(values: Iterable[Any]) -> pa.Array:
    """Make a column of Python's values. It has their type if they share one, and else holds text or lists of text."""
    cells = list(values)
    types = set(map(type, cells)) - {type(None)}
    if any(issubclass(kind, list | tuple | set | np.ndarray) for kind in types):
        lists = (cell if isinstance(cell, list | tuple | set | np.ndarray) else [cell] for cell in cells)
        return pa.array([[_text(item) for item in items] for items in lists], pa.large_list(TEXT))
    if types == {str}:
        return pa.array([cell and cell.encode(errors="replace") for cell in cells], pa.large_binary()).cast(TEXT)
    if types in ({bool}, {float}) or (types <= {int, float} and all(abs(cell or 0) < 2**53 for cell in cells)):
        return pa.array(cells, None if types else TEXT, from_pandas=True)
    return pa.array(map(_text, cells), TEXT)


def _features_table(name: str, source: str, features: list[dict[str, Any]], report: Report) -> Table:
    """A GeoJSON feature is a row of its properties. A point adds its longitude and its latitude."""
    records = []
    for feature in features:
        geometry, place = feature.get("geometry") or {}, {}
        if geometry.get("type") == "Point":
            place = dict(zip(("longitude", "latitude"), geometry["coordinates"], strict=False))
        elif geometry:
            report.note(f"{source}: the lines and areas are left out, and only their properties are read.")
        records.append(
            {key: feature[key] for key in feature.keys() & {"id"}} | (feature.get("properties") or {}) | place
        )
    return records_table(name, source, records, report)


def _are_rows(items: list[Any]) -> bool:
    return all(isinstance(item, dict | list) for item in items)


def _table(name: str, source: str, rows: Sequence[Any], report: Report) -> Table:
    if all(isinstance(row, dict) for row in rows):
        return records_table(name, source, rows, report)
    if stray := [number for number, row in enumerate(rows, 1) if not isinstance(row, list)]:
        raise KgqaError(f"{source}, row {stray[0]}: its rows must be all objects, or all lists.")
    table = records_table(name, source, [dict(enumerate(row)) for row in rows], report)
    if len(rows) > 1 and all(isinstance(cell, str) for cell in rows[0]) and len(rows[0]) == len(table.header):
        return replace(table.take(np.arange(1, len(rows))), header=tuple(rows[0]), header_line=1)
    return table.without_header()


def _json_lines(text: str, source: str) -> Iterator[tuple[int, Any]]:
    check_shape(source, text.count("\n"), 1)
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) >= MAX_LINE:
            raise KgqaError(f"{source}, line {number}: it passes the limit of {MAX_LINE:,} characters.")
        if line.strip():
            try:
                yield number, json.loads(line)
            except (ValueError, RecursionError) as error:
                raise KgqaError(f"{source}, line {number}: JSON Lines needs one whole object a line.") from error


def _flattened(record: Mapping[Any, Any], prefix: str = "", depth: int = _DEPTH) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and depth:
            yield from _flattened(value, f"{prefix}{key}.", depth - 1)
        else:
            yield f"{prefix}{key}".strip(), value


def _naming_key(item: dict[Any, Any]) -> Any:
    return next((key for key in _NAMING if key in item), next(iter(item), None))


def _text(value: Any) -> str:
    """An object goes by its name, and a list within a list is written out."""
    if isinstance(value, dict):
        value = value.get(_naming_key(value))
    text = ", ".join(map(as_text, value)) if isinstance(value, list | tuple) else as_text(value)
    return text.encode(errors="replace").decode()
