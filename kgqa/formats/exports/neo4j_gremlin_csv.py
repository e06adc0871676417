"""The CSV files of Neo4j's bulk importer and of Gremlin's loader, whose headers mark ids, labels and types."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from kgqa.errors import KgqaError
from kgqa.formats.exports.property_graph import (
    LEFT_OUT,
    NODE_IDS,
    edge_table,
    filled,
    find_title,
    node_tables,
    split_cells,
    with_columns,
)
from kgqa.formats.limits import MAX_COLUMNS
from kgqa.formats.mapping import ColumnMapping
from kgqa.formats.report import Report
from kgqa.formats.tabular.cells import TEXT, clean, is_list, matches, texts_of
from kgqa.formats.tabular.table import Table, distinct_names

_GREMLIN_MARKS = {"~id": "id", "~label": "label", "~from": "start_id", "~to": "end_id"}
_MARKS = ("id", "label", "start_id", "end_id", "type", "ignore", "action")
_NUMBERS = ("int", "integer", "long", "short", "byte", "float", "double")
_DATES = ("date", "datetime", "localdatetime")
_OTHER_TYPES = ("string", "char", "bool", "boolean", "point", "time", "localtime", "duration", "vector")
_FIELD = re.compile(
    r"(?P<name>.*?)(?<!\\):(?P<type>\w+)(\((?P<space>[^)]*)\))?(?P<array>\[\])?(?P<options>\{.*\})?", re.DOTALL
)


class Field(NamedTuple):
    """A column's header, such as `personId:ID(Person){label:Person}` or `skill:String[]`."""

    name: str
    type: str  # in lower case: one of the marks, a value type, or empty
    id_space: str = ""
    is_array: bool = False
    label: str = ""


def translate_bulk_import(tables: list[Table], report: Report) -> list[Table]:
    """Declare the tables that have Neo4j's or Gremlin's headers, and return the others as they are."""
    fields = {table: _fields(table.header) for table in tables}
    id_spaces = {field.id_space for found in fields.values() if _is_nodes(found) for field in _marked(found, "id")}
    translated = []
    for table in tables:
        if _is_edges(fields[table]):
            translated.append(_edges(table, fields[table], id_spaces, report))
        elif _is_nodes(fields[table]):
            translated += _nodes(table, fields[table])
        else:
            translated.append(table)
    return translated


def is_import_header(titles: Sequence[str]) -> bool:
    """Whether the titles mark a column of node ids, or the two ends of edges."""
    return _is_nodes(fields := _fields(titles[:MAX_COLUMNS])) or _is_edges(fields)


def _parse_field(title: str) -> Field:
    title = title.strip()[:1_000]
    if title.lower() in _GREMLIN_MARKS:
        return Field("", _GREMLIN_MARKS[title.lower()])
    found = _FIELD.fullmatch(title)
    if not found or found["type"].lower() not in (*_MARKS, *_NUMBERS, *_DATES, *_OTHER_TYPES):
        return Field(title.replace("\\:", ":"), "")
    label = re.search(r"\blabel\s*:\s*['\"]?([^,'\"}]+)", found["options"] or "")
    name, space = found["name"].replace("\\:", ":").strip(), found["space"] or ""
    return Field(name, found["type"].lower(), space, bool(found["array"]), label[1].strip() if label else "")


def _fields(header: Sequence[str]) -> list[Field]:
    """Parse the header. A title such as `dc:type` or `rdfs:label` is a mark only where nothing else has that role."""
    fields = list(map(_parse_field, header))
    for index, (title, field) in enumerate(zip(header, fields, strict=True)):
        if field.name and field.type in _MARKS and f":{field.type.upper()}" not in title:
            rivals = [other for other in fields if other.type == field.type and other is not field]
            if rivals or field.type in ("type", "label"):
                fields[index] = Field(title, "")
    return fields


def _marked(fields: Sequence[Field], mark: str) -> list[Field]:
    return [field for field in fields if field.type == mark]


def _is_edges(fields: Sequence[Field]) -> bool:
    return bool(_marked(fields, "start_id") and _marked(fields, "end_id"))


def _is_nodes(fields: Sequence[Field]) -> bool:
    return bool(_marked(fields, "id")) and not _is_edges(fields)


def _split_columns(
    table: Table, fields: Sequence[Field]
) -> tuple[dict[str, list[pa.Array]], dict[str, pa.Array], dict[str, ColumnMapping]]:
    """Return the marked columns by their marks, the properties by their names, and how the properties are typed."""
    marked, properties, declared = defaultdict(list), {}, {}
    names = distinct_names(clean(field.name)[:200] or title for field, title in zip(fields, table.titles, strict=True))
    for name, field, column in zip(names, fields, table.columns, strict=True):
        if field.type in ("ignore", "action", "vector"):
            properties[name], declared[name] = column, LEFT_OUT
        elif field.type in _MARKS:
            marked[field.type].append(column)
        else:
            properties[name] = split_cells(column) if field.is_array else column
            if not field.is_array and not is_list(column) and matches(texts_of(column), r"\\;").any():
                properties[name] = pc.replace_substring(column, "\\;", ";")
            if mapping := _declared_type(field, column):
                declared[name] = mapping
    return marked, properties, declared


def _declared_type(field: Field, column: pa.Array) -> ColumnMapping | None:
    if field.type in _NUMBERS:  # whether it is a year is still guessed
        return ColumnMapping(role="value", format="decimal point")
    if field.type in _DATES:
        return ColumnMapping(role="value", type="date")
    if field.type in ("bool", "boolean"):
        return ColumnMapping(role="value", type="boolean")
    if field.type == "string" and not is_list(column):
        if (matches(texts_of(column), r"^\d+$") == filled(column)).all():  # such as postcodes
            return ColumnMapping(type="text")
        return None if field.is_array else ColumnMapping(separator="")
    return None


def _joined(columns: Sequence[pa.Array], separator: str) -> pa.Array:
    texts = [texts_of(column).fill_null("") for column in columns]
    return pc.binary_join_element_wise(*texts, pa.scalar(separator, TEXT))


def _nodes(table: Table, fields: Sequence[Field]) -> list[Table]:
    marked, columns, declared = _split_columns(table, fields)
    ids = _marked(fields, "id")
    key = ":ID"
    if (
        len(ids) == 1
        and ids[0].name
        and not find_title([ids[0].name], "name title label")
        and ids[0].name not in columns
    ):
        key = clean(ids[0].name)[:200]
    else:  # a named id is also a property, and may be the name
        columns |= {clean(field.name): column for field, column in zip(ids, marked["id"], strict=True) if field.name}
    columns = {key: _joined(marked["id"], " ")} | columns
    labels = [*marked["label"], *(pa.repeat(field.label, len(table)) for field in ids if field.label)]
    if labels:
        columns[":LABEL"] = split_cells(_joined(labels, ";"), ";:")
    space = ids[0].id_space
    kinds = ":LABEL" if labels else None
    return node_tables(with_columns(table, columns), key, kinds, _id_space(space), declared, space[:200] or None)


def _edges(table: Table, fields: Sequence[Field], id_spaces: set[str], report: Report) -> Table:
    marked, columns, declared = _split_columns(table, fields)
    ends = {":START_ID": _joined(marked["start_id"], " "), ":END_ID": _joined(marked["end_id"], " ")}
    spaces = [_marked(fields, mark)[0].id_space for mark in ("start_id", "end_id")]
    if not id_spaces:
        report.note(f"{table.source} refers to nodes by id. Give the node files too, so that they have names.")
    elif missing := [space for space in spaces if space not in id_spaces]:
        header = f":ID({missing[0]})" if missing[0] else ":ID without an id space"
        raise KgqaError(f"{table.source} points at nodes with the header {header}. Give the file of those nodes too.")
    relations = marked["type"] or marked["label"]
    table = with_columns(table, ends | ({":TYPE": relations[0]} if relations else {}) | columns)
    targets = [_id_space(space) if id_spaces else None for space in spaces]
    return edge_table(table, list(ends), ":TYPE" if relations else None, targets, declared)


def _id_space(space: str) -> str:
    return f"{space} ids" if space else NODE_IDS
