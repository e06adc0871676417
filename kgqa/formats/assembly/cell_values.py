"""Turning a column's cells into typed values and categories."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgqa.formats.assembly.collector import Collector
from kgqa.formats.inference.plan import Column
from kgqa.formats.inference.titles import kind_of_values
from kgqa.formats.inference.value_types import first_cell
from kgqa.formats.report import Report
from kgqa.formats.tabular.cells import Mask, integers, look_up, mask, matches, nulled
from kgqa.formats.tabular.table import Table
from kgqa.formats.values.words import is_placeholder, read_booleans
from kgqa.graph.arrays import factorize, first_rows
from kgqa.graph.edges import Ints

MAX_NAME = 200  # characters
MAX_TEXT = 2_000  # characters
TYPED = ("number", "year", "date", "boolean")
_TOO_LONG = f"the cell has more than {MAX_TEXT:,} characters; the rest of its row is read"


def value_nodes(column: Column, table: Table, collector: Collector, report: Report) -> Ints:
    """Return a node for each of the column's texts, or -1. A cell that does not fit the type is kept as text."""
    texts, lengths = column.texts, integers(pc.utf8_length(column.texts))
    nodes, rest = np.full(len(texts), -1), lengths <= MAX_TEXT
    table.skip(report, column.rows_with(~rest), _TOO_LONG, column.title)
    if column.type in TYPED:
        nodes = typed_nodes(column, collector)
        if (rest := rest & (nodes == -1)).any():
            rest[rest] = ~is_placeholder(texts.filter(rest))
            _note_misfits(column, rest, table, report)
    elif column.type == "category":
        nodes = category_nodes(column, lengths <= MAX_NAME, collector)
        rest &= nodes == -1
    if rest.any():
        nodes[rest] = collector.builder.add_values(texts.filter(rest))
    return nodes


def typed_nodes(column: Column, collector: Collector, as_written: bool = False) -> Ints:
    """Return a value for each text that fits the column's type, and -1 for the others."""
    texts = column.texts
    if column.type == "boolean":
        values, shown = read_booleans(texts), None
    elif column.type == "number":
        values = pa.array(column.numbers.read(column.format), from_pandas=True)
        has_unit = column.numbers.has_unit
        shown = nulled(texts, ~has_unit) if has_unit.any() else None
    else:
        values, shown = _dates(column)
    return collector.builder.add_values(values, texts if as_written else shown)


def _dates(column: Column) -> tuple[pa.Array, pa.Array | None]:
    """A bare year or month is the date on which it starts, and is shown as far as it is known."""
    moments, is_year = column.dates.read(column.format), matches(column.texts, r"^\d{3,4}(\.0)?$")
    if not is_year.any() and not column.dates.lacks_day.any():
        return moments, None
    years = pc.replace_substring(nulled(column.texts, ~is_year), ".0", "")
    starts = (integers(years.cast(pa.int64())) - 1970).astype("datetime64[Y]").astype("datetime64[s]")
    months = nulled(pc.utf8_slice_codeunits(moments.cast(years.type), 0, 7), ~column.dates.lacks_day)
    return pc.if_else(is_year, pa.array(starts), moments), pc.coalesce(years, months)


def category_nodes(column: Column, chosen: Mask, collector: Collector) -> Ints:
    """Return a thing for each chosen text. Sales and sales are one, in the commoner spelling. Co and CO are two."""
    indices = np.flatnonzero(chosen)
    texts = column.texts.take(indices)
    folded = pc.utf8_rtrim(pc.utf8_lower(texts), ".")
    groups, distinct = factorize(pc.if_else(pc.greater(pc.utf8_length(folded), 3), folded, texts))
    if len(distinct) < len(texts):
        ranks = pa.table({"count": -column.counts[indices], "plain": mask(pc.utf8_is_upper(texts)), "text": texts})
        order = integers(pc.sort_indices(ranks, [(name, "ascending") for name in ranks.column_names]).cast(pa.int64()))
        texts = texts.take(order[first_rows(groups[order], len(distinct))])
    things, nodes = collector.add_names(texts), np.full(len(chosen), -1)
    collector.add_kinds(things, kind_of_values(column.label))
    nodes[indices] = look_up(things, groups)
    return nodes


def _note_misfits(column: Column, misfits: Mask, table: Table, report: Report) -> None:
    if column.type in ("number", "date") and not column.format:  # these have a note of their own
        misfits = misfits & ~(column.numbers if column.type == "number" else column.dates).ambiguous
    if count := int(column.counts[misfits].sum()):
        others = f" So are {count - 1:,} more of its cells." * (count > 1)
        report.note(f"{first_cell(table, column, misfits)[1]} is no {column.type}, and is kept as text.{others}")
