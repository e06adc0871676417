"""Parquet files, and the data frames of pandas, Polars and Arrow, as tables."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgqa.formats.limits import ANY_RATIO, MAX_RATIO, check_size
from kgqa.formats.report import Report
from kgqa.formats.tabular.cells import TEXT, is_list
from kgqa.formats.tabular.json_tables import column_of, records_table
from kgqa.formats.tabular.table import Table, check_shape
from kgqa.formats.unpacking import Source

FRAME = "The data frame"
_BATCH = 65_536  # rows
_VECTOR = 16  # a list of more numbers than this is an embedding


def read_parquet(source: Source, report: Report) -> Table:
    """Measure what the file expands to before expanding it: a small one can repeat a long text millions of times."""
    from pyarrow.parquet import ParquetFile, read_metadata

    about, packed = read_metadata(source.path), source.path.stat().st_size
    check_shape(source.name, about.num_rows, about.num_columns)
    groups = [about.row_group(group) for group in range(about.num_row_groups)]
    chunks = [group.column(column) for group in groups for column in range(about.num_columns)]
    stored = sum(chunk.total_uncompressed_size for chunk in chunks)
    check_size(source.name, max(stored, 4 * sum(chunk.num_values for chunk in chunks)), packed)
    # Texts are kept as dictionaries until they are measured. Those of the delta encodings cannot be, so a batch is
    # small enough that it stays near the limit even if each of its rows were as large as all that the file stores.
    delta = {chunk.path_in_schema for chunk in chunks if any(code.startswith("DELTA") for code in chunk.encodings)}
    texts = {chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"} - delta
    fixed = any(chunk.physical_type == "FIXED_LEN_BYTE_ARRAY" for chunk in chunks)
    rows = max(ANY_RATIO, MAX_RATIO * packed) // max(stored, 1) if delta or fixed else _BATCH
    batches, size = [], 0
    with ParquetFile(source.path, read_dictionary=sorted(texts)) as file:
        for batch in file.iter_batches(min(max(rows, 1), _BATCH)):
            check_size(source.name, size := size + sum(map(_expanded_size, batch.columns)), packed)
            batches.append(batch)
        table = pa.Table.from_batches(batches) if batches else file.schema_arrow.empty_table()
    return _table(source.stem, source.name, zip(table.column_names, table.columns, strict=True), report)


def is_frame(item: Any) -> bool:
    return isinstance(item, pa.Table) or hasattr(item, "itertuples") or hasattr(item, "iter_rows")


def read_frame(frame: Any, name: str, report: Report) -> Table:
    """A pandas index is a column if it has a name or holds text. Columns that were never named have no titles."""
    check_shape(FRAME, *frame.shape)
    if not hasattr(frame, "itertuples"):
        table = frame if isinstance(frame, pa.Table) else frame.to_arrow()
        return _table(name, FRAME, zip(table.column_names, table.columns, strict=True), report)
    if any(frame.index.names) or frame.index.inferred_type == "string":
        frame = frame.reset_index(allow_duplicates=True, names=[title or "name" for title in frame.index.names])
    unnamed = list(frame.columns) == list(range(frame.shape[1]))
    columns: list[tuple[str, pa.Array]] = []
    for title, series in frame.items():
        title = " ".join(map(str, title)) if isinstance(title, tuple) else "" if unnamed else str(title)
        try:
            columns.append((title, pa.array(series, from_pandas=True)))
        except (pa.ArrowException, OverflowError):  # its cells are of several types
            columns.append((title, column_of(series)))
    return _table(name, FRAME, columns, report)


def _expanded_size(values: pa.Array) -> int:
    if pa.types.is_dictionary(values.type):
        return int(pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0) + 4 * len(values)
    if pa.types.is_struct(values.type):
        return sum(map(_expanded_size, values.flatten()))
    return _expanded_size(values.values) if pa.types.is_nested(values.type) else int(values.nbytes)


def _table(name: str, source: str, columns: Iterable[tuple[str, Any]], report: Report) -> Table:
    simple = [part for title, values in columns for part in _simple_columns(title, values, source, report)]
    header, arrays = tuple(title for title, _ in simple), tuple(values for _, values in simple)
    lines = np.arange(1, 1 + max(map(len, arrays), default=0))
    return replace(Table.of(name, source, {}), header=header, columns=arrays, lines=lines)


def _simple_columns(title: str, values: Any, source: str, report: Report) -> Iterator[tuple[str, pa.Array]]:
    """Turn a column into ones that hold simple values or lists of them, or note why it is left out."""
    if pa.types.is_dictionary(values.type):
        plain = values.type.value_type
        values = values.cast(TEXT if pa.types.is_string(plain) else plain)
    values = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    kind = values.type
    if pa.types.is_struct(kind):
        for field, part in zip(kind, values.flatten(), strict=True):
            yield from _simple_columns(f"{title}.{field.name}", part, source, report)
    elif pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_fixed_size_binary(kind):
        try:
            yield title, values.cast(TEXT)
        except pa.ArrowException:
            report.note(f"{source}: the column {title} holds binary data, and is left out.")
    elif not pa.types.is_nested(kind):
        yield title, values
    elif pa.types.is_map(kind):
        flat = records_table("", source, [{title: dict(pairs or ())} for pairs in values.to_pylist()], report)
        yield from zip(flat.header, flat.columns, strict=True)
    elif pa.types.is_floating(kind.value_type) and len(values.flatten()) > _VECTOR * len(values):
        report.note(f"{source}: the column {title} holds vectors of numbers, and is left out.")
    elif is_list(values) and not pa.types.is_nested(kind.value_type):
        yield title, values.cast(pa.large_list(TEXT)) if pa.types.is_dictionary(kind.value_type) else values
    else:
        yield title, records_table("", source, [{title: cell} for cell in values.to_pylist()], report)[title]
