"""A column of values inside the executor, and how it is compared, sorted and shown."""

import operator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kgqa.graph.arrays import Bools, Doubles, as_bools, sorted_codes
from kgqa.graph.edges import Ints
from kgqa.graph.nodes import Nodes
from kgqa.graph.values import DATE, NUMBER, TEXT, THING
from kgqa.query.scope import constant_type, period
from kgqa.query.tree import Constant, Date

MISSING = -1  # in place of a node

_COMPARISONS = {
    "equal": operator.eq,
    "less": operator.lt,
    "at_most": operator.le,
    "greater": operator.gt,
    "at_least": operator.ge,
}
_TEXT_COMPARISONS = {
    "equal": pc.equal,
    "less": pc.less,
    "at_most": pc.less_equal,
    "greater": pc.greater,
    "at_least": pc.greater_equal,
}
_SEARCHES = {"contains": pc.match_substring, "starts_with": pc.starts_with, "ends_with": pc.ends_with}


class Cells(NamedTuple):
    """Nodes of a graph, with -1 where one is missing; or else computed numbers, with NaN where one is."""

    store: Nodes
    values: NDArray[Any]

    @property
    def is_computed(self) -> bool:
        return self.values.dtype.kind == "f"

    def take(self, rows: NDArray[Any] | list[int]) -> "Cells":
        return Cells(self.store, self.values[rows])

    def present(self) -> Bools:
        return ~np.isnan(self.values) if self.is_computed else self.values >= 0

    def numbers(self, value_type: int) -> Doubles:
        """Return the stored number of each cell that has the type, and NaN for the others."""
        if self.is_computed:
            return self.values if value_type == NUMBER else np.full(len(self.values), np.nan)
        return self.store.numbers_of(value_type)[self.values]

    def keys(self) -> NDArray[Any]:
        """Return numbers that are equal where the cells are. Missing cells are equal too."""
        return np.nan_to_num(self.values, nan=np.inf) if self.is_computed else self.store.canonical[self.values]

    def sort_keys(self, value_type: int) -> Doubles:
        """Return numbers that sort as the cells of one type do, and NaN for the other cells."""
        if value_type != TEXT:
            return self.numbers(value_type)
        rows, texts = self._texts()
        keys = np.full(len(self.values), np.nan)
        keys[rows] = sorted_codes(texts)[0]
        return keys

    def compare(self, name: str, constant: Constant) -> Bools:
        """Compare each cell with a constant. A cell of another type fails every comparison."""
        if isinstance(constant, str):
            (rows, texts), passes = self._texts(), np.zeros(len(self.values), bool)
            if name in _SEARCHES:
                passes[rows] = as_bools(_SEARCHES[name](_lower(texts), constant.lower()))
            else:
                passes[rows] = as_bools(_TEXT_COMPARISONS[name](texts, pa.scalar(constant, pa.string())))
            return passes
        if isinstance(constant, Date):
            (first, after), seconds = period(constant), self.numbers(DATE)
            if name == "equal":
                return (seconds >= first) & (seconds < after)
            edge = first if name in ("less", "at_least") else after
            return seconds < edge if name in ("less", "at_most") else seconds >= edge
        if name == "in_month":
            seconds = self.numbers(DATE)
            months = np.nan_to_num(seconds).astype("datetime64[s]").astype("datetime64[M]").astype(np.int64) % 12 + 1
            return (months == constant) & ~np.isnan(seconds)
        return self.compare_numbers(name, constant_type(constant), float(constant))

    def compare_numbers(self, name: str, value_type: int, others: Doubles | float) -> Bools:
        """Compare the cells of one type with stored numbers. NaN on either side fails."""
        return _COMPARISONS[name](self.numbers(value_type), others)

    def equals(self, other: "Cells") -> Bools:
        """Return whether each cell equals the one beside it in `other`."""
        if self.is_computed or other.is_computed:
            return self.numbers(NUMBER) == other.numbers(NUMBER)
        return (self.keys() == other.keys()) & self.present()

    def among(self, other: "Cells") -> Bools:
        """Return whether each cell equals any of `other`."""
        if self.is_computed or other.is_computed:
            return np.isin(self.numbers(NUMBER), other.numbers(NUMBER))
        return np.isin(self.keys(), other.keys()) & self.present()

    def _texts(self) -> tuple[Ints, pa.Array]:
        """Return the rows that hold a text or a thing, and their texts."""
        if self.is_computed:
            return np.zeros(0, np.int64), pa.array([], pa.string())
        types = self.store.types[self.values]
        rows = np.flatnonzero(((types == TEXT) | (types == THING)) & (self.values >= 0))
        return rows, self.store.texts.take(self.values[rows])


def _lower(texts: pa.Array) -> pa.Array:
    """Lower the case as `str.lower` and SPARQL do. Arrow differs from them in a dotted İ and a final Σ."""
    special = pc.match_substring_regex(texts, "[İΣ]")
    if not special.true_count:
        return pc.utf8_lower(texts)
    lowered = pa.array([text.lower() for text in texts.filter(special).to_pylist()], pa.string())
    return pc.replace_with_mask(pc.utf8_lower(texts), special, lowered)
