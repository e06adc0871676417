"""Declaring tables of nodes and edges, which is the form in which every property graph is read.

The readers of other tools' exports only say which column is what. Naming the rows and typing the cells is then done
as for any other table, and a user's mapping can correct either.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgqa.formats.inference.titles import plain
from kgqa.formats.mapping import ColumnMapping, TableMapping
from kgqa.formats.tabular.cells import TEXT, Mask, as_text, integers, is_list, mask, matches, nulled, texts_of
from kgqa.formats.tabular.table import Table

NODE_IDS = "nodes"  # the id space of nodes for which an export names none
LEFT_OUT = ColumnMapping(role="left out")
_MAX_SPLIT = 100  # kinds of node, up to which each gets a table of its own


def find_title(titles: Iterable[str], wanted: str) -> str | None:
    """Return the title that is the earliest of the space-separated `wanted`, whatever its case and punctuation."""
    by_key = {plain(title): title for title in reversed(list(titles))}
    return next((by_key[key] for key in wanted.split() if key in by_key), None)


def left_out(titles: Iterable[str], unwanted: str) -> dict[str, ColumnMapping]:
    """Return the declarations that leave out each title among the space-separated `unwanted`."""
    return {title: LEFT_OUT for title in titles if plain(title) in unwanted.split()}


def with_columns(table: Table, columns: Mapping[str, pa.Array]) -> Table:
    """Return a table with the same rows and source, but with these columns."""
    return replace(table, header=tuple(columns), columns=tuple(columns.values()), header_line=None, decimal_mark=".")


def columns_of(table: Table) -> dict[str, pa.Array]:
    return dict(zip(table.titles, table.columns, strict=True))


def filled(column: pa.Array) -> Mask:
    """Return whether each cell holds anything."""
    if is_list(column):
        return mask(pc.greater(pc.list_value_length(column), 0))
    return mask(pc.not_equal(texts_of(column), ""))


def split_cells(column: pa.Array, separators: str = ";") -> pa.Array:
    """Split each cell into a list at any of the `separators`, except at one that follows a backslash."""
    texts = nulled(texts_of(column), ~filled(column))
    if not matches(texts, r"\\").any():
        return pc.split_pattern_regex(pc.utf8_trim(texts, separators), f"[{separators}]+")
    separator, escaped = re.compile(rf"(?<!\\)[{separators}]"), re.compile(rf"\\([{separators}])")
    lists = [text and [escaped.sub(r"\1", item) for item in separator.split(text)] for text in texts.to_pylist()]
    return pa.array(lists, pa.list_(TEXT))


def json_lists(column: pa.Array) -> pa.Array:
    """Return a column whose cells are JSON lists as a column of lists, and any other column as it is."""
    if is_list(column) or not matches(texts := texts_of(column), r'^\[(["\d\]-].*)?\]$').any():
        return column

    def items(text: str | None) -> list[str]:
        with suppress(ValueError, RecursionError):
            if text and text.startswith("["):
                return list(map(as_text, json.loads(text)))
        return [text] if text else []

    return pa.array(map(items, texts.to_pylist()), pa.list_(TEXT))


def node_tables(
    table: Table,
    key: str,
    kinds: str | None,
    id_space: str = NODE_IDS,
    columns: Mapping[str, ColumnMapping] | None = None,
    kind: str | None = None,
) -> list[Table]:
    """Declare a table of nodes, whose ids are in the column `key` and whose kinds are in the column `kinds`.

    Kinds that have different properties get a table each, because a film may be named by `title` and a person by
    `name`. `kind` is that of the rows that state none.
    """
    declared = {**(columns or {}), key: ColumnMapping(role="key")}
    if kinds is not None:
        labels = _joined_texts(table[kinds])
        repeats = (title for title in table.titles if title != key and _joined_texts(table[title]).equals(labels))
        declared |= dict.fromkeys(repeats, LEFT_OUT) | {kinds: ColumnMapping(role="kind")}
    parts = [(table, kind)] if kinds is None else _split_by_kind(table, kinds, kind)
    return [
        _declared(part, TableMapping(role="things", kind=part_kind, id_space=id_space), declared)
        for part, part_kind in parts
    ]


def edge_table(
    table: Table,
    ends: Sequence[str],
    relation: str | None,
    id_spaces: Sequence[str | None] = (NODE_IDS, NODE_IDS),
    columns: Mapping[str, ColumnMapping] | None = None,
    default_relation: str | None = None,
) -> Table:
    """Declare a table of edges from the titles of its two `ends` and its `relation`. Other columns are edge values."""
    declared = {title: ColumnMapping(role="value") for title in table.titles} | dict(columns or {})
    declared[ends[0]] = ColumnMapping(role="head", to=id_spaces[0])
    declared[ends[1]] = ColumnMapping(role="tail", to=id_spaces[1])
    if relation is not None:
        declared[relation] = ColumnMapping(role="relation")
    return _declared(table, TableMapping(role="edges", relation=default_relation), declared)


def with_reversed(table: Table, ends: Sequence[str], rows: Mask) -> Table:
    """Return the table with a copy of each selected row in which the two `ends` are swapped."""
    if not rows.any():
        return table
    head, tail = (texts_of(table[end]) for end in ends)
    doubled = table.take(np.concatenate([np.arange(len(table)), np.flatnonzero(rows)]))
    swapped = {
        ends[0]: pa.concat_arrays([head, tail.filter(rows)]),
        ends[1]: pa.concat_arrays([tail, head.filter(rows)]),
    }
    return with_columns(doubled, columns_of(doubled) | swapped)


def _without_empty_columns(table: Table) -> Table:
    return with_columns(table, {title: cells for title, cells in columns_of(table).items() if filled(cells).any()})


def _declared(table: Table, mapping: TableMapping, columns: Mapping[str, ColumnMapping]) -> Table:
    present = {title: column for title, column in columns.items() if title in table.titles}
    return replace(table, declared=mapping.model_copy(update={"columns": present}), header_line=None)


def _joined_texts(column: pa.Array) -> pa.Array:
    texts = pc.binary_join(column.cast(pa.list_(pa.string())), ", ") if is_list(column) else column
    return texts_of(texts).fill_null("")


def _split_by_kind(table: Table, title: str, default: str | None) -> list[tuple[Table, str | None]]:
    """Return the parts of a table of nodes, each with the kind of its rows where they share one."""
    encoded = pc.dictionary_encode(_joined_texts(table[title]))
    names, numbers = encoded.dictionary.to_pylist(), integers(encoded.indices)
    if not 1 < len(names) <= _MAX_SPLIT:
        return [(table, names[0][:200] or default if len(names) == 1 else default)]
    used = [np.bincount(numbers[filled(column)], minlength=len(names)) > 0 for column in table.columns]
    if all(by_kind.all() or not by_kind.any() for by_kind in used):
        return [(table, default)]
    return [
        (
            replace(
                _without_empty_columns(table.take(numbers == names.index(name))), name=f"{table.name} {name}".strip()
            ),
            name[:200] or default or "thing",
        )
        for name in sorted(names)
    ]
