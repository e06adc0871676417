"""A database's catalog, made with the same guesses as a user's tables, and what each of its columns is there."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from kgqa.formats.inference import titles
from kgqa.formats.inference.guess import plan_tables
from kgqa.formats.inference.plan import Column, Plan
from kgqa.formats.mapping import Mapping, TableMapping
from kgqa.formats.report import Report
from kgqa.formats.tabular.cells import TEXT
from kgqa.formats.tabular.sqlite import read_database
from kgqa.formats.tabular.table import ForeignKey, Table, distinct_names
from kgqa.formats.unpacking import Source
from kgqa.query.sketch.catalog import Catalog, Field, FieldType, Link

_MAX_VALUES = 60  # of a category
_TYPES: dict[str | None, FieldType] = {"number": "number", "year": "date", "date": "date", "boolean": "boolean"}


class UnsupportedError(Exception):
    """The SQL says something that no sketch can. The message names the kind of thing."""


class Reference(NamedTuple):
    """A column whose cells are those of a column in another table."""

    link: Link
    table: str
    column: str


@dataclass
class SqlTable:
    """What a table and its columns are in the catalog. Names of tables and columns are in lower case."""

    kind: str
    columns: list[str]
    key: str | None
    names: list[str]
    unique: set[str]  # the columns that tell rows apart
    fields: dict[str, Field] = field(default_factory=dict)
    references: dict[str, Reference] = field(default_factory=dict)
    link: Link | None = None  # if its rows are only the edges of this link, between its two references


class Database(NamedTuple):
    catalog: Catalog
    tables: dict[str, SqlTable]


def read_schema(schema: dict[str, Any], path: Path) -> Database:
    """`schema` is an entry of Spider's tables.json, which stands in for the file where that is missing."""
    loaded = read_database(Source(path.name, path), Report()) if path.exists() else _empty_tables(schema)
    as_things = {table.name: TableMapping(role="things") for table in loaded}
    plans = plan_tables(
        [replace(table, declared=TableMapping()) for table in loaded], Mapping(tables=as_things), (), Report()
    )
    names = schema["table_names_original"]
    declared = {
        (names[table].lower(), title.lower()): sql_type
        for (table, title), sql_type in zip(schema["column_names_original"], schema["column_types"], strict=True)
    }
    kinds = distinct_names(plan.kind or plan.table.name.lower() for plan in plans)
    tables = {plan.table.name.lower(): _table(plan, kind) for plan, kind in zip(plans, kinds, strict=True)}
    pointed_at = {target for plan in plans for column in plan.columns if column.link for target in column.link.tables}
    for plan in plans:
        name = plan.table.name.lower()
        _add_columns(plan, tables[name], tables, {title: declared.get((name, title)) for title in tables[name].columns})
        if plan not in pointed_at:
            _fold_link_table(plan, tables[name])
    kept = [table for table in tables.values() if not table.link]
    links = [table.link for table in tables.values() if table.link]
    links += [reference.link for table in kept for reference in table.references.values()]
    fields = [each for table in kept for each in table.fields.values()]
    return Database(Catalog(tuple(t.kind for t in kept), tuple(dict.fromkeys(links)), tuple(fields)), tables)


def _empty_tables(schema: dict[str, Any]) -> list[Table]:
    names, columns = schema["table_names_original"], schema["column_names_original"]
    tables = []
    for number, name in enumerate(names):
        cells = {title: pa.array([], TEXT) for table, title in columns if table == number}
        pairs = [(columns[start], columns[end]) for start, end in schema["foreign_keys"] if columns[start][0] == number]
        keys = tuple(dict.fromkeys(ForeignKey((start[1],), names[end[0]], (end[1],)) for start, end in pairs))
        primary = tuple(columns[key][1] for key in schema["primary_keys"] if columns[key][0] == number)
        is_foreign = any(key.columns == primary for key in keys)  # tables.json gives only the first part of a key
        tables.append(
            replace(Table.of(name, name, cells), primary_key=() if is_foreign else primary, foreign_keys=keys)
        )
    return [table for table in tables if not table.name.startswith("sqlite_")]


def _table(plan: Plan, kind: str) -> SqlTable:
    key, names = plan.first("key"), [column.title.lower() for column in plan.having("name")]
    unique = {
        c.title.lower() for c in plan.columns if c.role in ("key", "name") or (c.size > 9 and c.distinct_share == 1)
    }
    return SqlTable(kind, [c.title.lower() for c in plan.columns], key.title.lower() if key else None, names, unique)


def _add_columns(plan: Plan, table: SqlTable, tables: dict[str, SqlTable], sql_types: dict[str, str | None]) -> None:
    labels = [column.label for column in plan.columns]
    for column in plan.columns:
        title = column.title.lower()
        label = (column.label if labels.count(column.label) == 1 else column.title).replace("`", "'")
        if column.link:
            target = column.link.tables[0]
            other = tables[name := target.table.name.lower()]
            link = Link(table.kind, titles.without_id(label), other.kind)
            for part, by in zip((column, *column.link.with_columns), column.link.by or other.names, strict=False):
                table.references.setdefault(part.title.lower(), Reference(link, name, by.lower()))
        elif column.is_fact or column.role in ("alias", "kind"):
            table.fields[title] = Field(table.kind, label, _field_type(column, sql_types[title]), _values(column))


def _field_type(column: Column, sql_type: str | None) -> FieldType:
    """Without cells, a column's type follows from its title and its declared type."""
    if column.filled:
        return _TYPES.get(column.type, "text")
    if sql_type == "time" or {"date", "year"}.intersection(column.words):
        return "date"
    return _TYPES.get(sql_type, "text")


def _values(column: Column) -> tuple[str, ...]:
    repeats = column.type == "category" and len(column.texts) <= min(_MAX_VALUES, 0.8 * column.filled)
    values = tuple(sorted(column.texts.to_pylist())) if repeats else ()
    return () if any(re.search(r'[]|"]|=>', value) for value in values) else values


def _fold_link_table(plan: Plan, table: SqlTable) -> None:
    """A table of two links and nothing else but its own key is one link."""
    ends = [reference.link for reference in table.references.values()]
    if len(set(ends)) == len(ends) == 2 and not table.names and table.fields.keys() <= {table.key}:
        words = {word for end in ends for word in end.tail.split()}
        is_only_ends = set(map(titles.singular, table.kind.split())) <= words
        table.link = Link(ends[0].tail, ends[1].label if is_only_ends else plan.table.name, ends[1].tail, many=True)
