"""Small operations on NumPy and Arrow arrays that the graph and its queries share."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kgqa.graph.edges import Ints, firsts

Bools = NDArray[np.bool_]
Doubles = NDArray[np.float64]

_FEW_ROWS = 300


def as_array(values: Any, type: pa.DataType | None = None) -> pa.Array:
    """Return a list, a NumPy array or an Arrow column as one Arrow array, cast to `type` if that is given."""
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    if not isinstance(values, pa.Array):
        return pa.array(values, type)
    return values if type is None else values.cast(type)


def as_ints(values: pa.Array) -> Ints:
    """Return Arrow integers as a NumPy array, with -1 for null."""
    return np.asarray(values.cast(pa.int64()).fill_null(-1))


def as_bools(values: pa.Array) -> Bools:
    """Return Arrow booleans as a NumPy array, with false for null."""
    return np.asarray(values.fill_null(False))


def factorize(values: Any) -> tuple[Ints, pa.Array]:
    """Number the distinct values in order of appearance. Return each row's number (-1 for null), and the values."""
    encoded = pc.dictionary_encode(as_array(values))
    return as_ints(encoded.indices), encoded.dictionary


def sorted_codes(values: pa.Array) -> tuple[Ints, pa.Array]:
    """Number the distinct values in sorted order. Return each row's number (-1 for null), and the values."""
    codes, distinct = factorize(values)
    order = as_ints(pc.sort_indices(distinct))
    return np.append(inverse(order), -1)[codes], distinct.take(order)


def group_codes(first: NDArray[Any], *others: NDArray[Any]) -> tuple[Ints, int]:
    """Number the rows so that those equal in every column share a number. Return the numbers, and how many differ."""
    codes, distinct = factorize(first)
    for column in others:
        more, values = factorize(column)
        codes, distinct = factorize(codes * len(values) + more)
    return codes, len(distinct)


def distinct_rows(columns: Sequence[NDArray[Any]]) -> Ints:
    """Return the first of each set of rows that are equal in every column, in the sorted order of those rows."""
    order, is_first = _sorted_rows(columns)
    return order[is_first]


def ranked_groups(columns: Sequence[NDArray[Any]]) -> tuple[Ints, Ints]:
    """Number the distinct rows in sorted order. Return each row's number, and the first row that has each number."""
    order, is_first = _sorted_rows(columns)
    groups = np.empty_like(order)
    groups[order] = is_first.cumsum() - 1
    return groups, order[is_first]


def _sorted_rows(columns: Sequence[NDArray[Any]]) -> tuple[Ints, Bools]:
    """Sort rows stably by columns of floats, or of integers from -1 up. Also say which differ from the row before."""
    size = len(columns[0])
    if size > _FEW_ROWS and all(column.dtype.kind == "i" for column in columns):
        widths, row_bits = [(int(column.max()) + 1).bit_length() for column in columns], size.bit_length()
        if sum(widths) + row_bits < 64:  # NumPy sorts plain integers many times faster than it sorts indices
            packed, shift = np.arange(size), row_bits
            for column, width in zip(reversed(columns), reversed(widths), strict=True):
                packed |= (column + 1) << shift
                shift += width
            packed.sort()
            return packed & ((1 << row_bits) - 1), firsts(packed >> row_bits)
    order = np.lexsort(columns[::-1])
    return order, reduce(np.logical_or, [firsts(column[order]) for column in columns])


def first_rows(codes: Ints, count: int) -> Ints:
    """For each of the `count` codes, return the first row that has it."""
    rows = np.zeros(count, np.int64)
    rows[codes[::-1]] = np.arange(len(codes) - 1, -1, -1)
    return rows


def inverse(permutation: Ints) -> Ints:
    """Return the position at which each index stands in `permutation`."""
    positions = np.empty_like(permutation)
    positions[permutation] = np.arange(len(permutation))
    return positions


def positions_in_runs(values: Ints) -> Ints:
    """Count from 0 within each run of equal values."""
    rows = np.arange(len(values))
    return rows - np.maximum.accumulate(np.where(firsts(values), rows, 0))


def lists_by_owner(owners: Ints, items: pa.Array, count: int) -> pa.ListArray:
    """Gather `items` into `count` lists. `owners` is sorted, and gives the list that each item belongs to."""
    offsets = np.concatenate([[0], np.bincount(owners, minlength=count).cumsum()])
    return pa.ListArray.from_arrays(offsets.astype(np.int32), items)


def flatten_lists(lists: pa.Array) -> tuple[Ints, pa.Array]:
    """Return the row of each item in a column of lists, and the items."""
    sizes = as_ints(pc.list_value_length(lists)).clip(0)
    return np.arange(len(lists)).repeat(sizes), lists.flatten()
