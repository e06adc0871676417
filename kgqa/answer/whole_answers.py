"""Comparing a whole answer with gold: names in any case, numbers by value, yes or no, and "none".

A cell and a gold value each have a set of spellings, and they match if they share one.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from kgqa.graph.edges import Ints
from kgqa.graph.graph import Graph
from kgqa.query.result import Cell, Result, cell_text, plain_values
from kgqa.text.names import name_key
from kgqa.unicode import tidy

Spellings = frozenset[str]
Column = frozenset[Spellings]
"""The distinct values of one column."""

NONE = "none"  # the gold answer of a question whose right result is empty
_NUMBER = re.compile(r"[-+]?(\d{1,3}(,\d{3})+|\d+)(\.\d+)?([eE][-+]?\d{1,3})?")
_BOOLEANS = {True: ("yes", "true", "t", "y", "1"), False: ("no", "false", "f", "n", "0")}
_MAX_DECIMALS = 6  # to which a gold number may have been rounded


class Overlap(NamedTuple):
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)

    @property
    def is_whole(self) -> bool:
        """Whether every value is gold, and every gold value is there."""
        return self.precision == self.recall == 1


def overlap(given: Column, gold: Column) -> Overlap:
    """Compare two columns as sets. Two empty ones are equal."""

    def share_found(column: Column, among: Column) -> float:
        known = frozenset[str]().union(*among)
        return sum(not value.isdisjoint(known) for value in column) / len(column) if column else float(not among)

    return Overlap(share_found(given, gold), share_found(gold, given))


def has_columns(given: Sequence[Column], gold: Sequence[Column]) -> bool:
    """Whether each gold column is one of the given columns. Further columns and the order of rows do not count."""
    return all(any(overlap(column, wanted).is_whole for column in given) for wanted in gold)


def is_computed(gold: str) -> bool:
    """Whether a gold answer may be the result of a query, and so need not be in the graph."""
    return bool(_NUMBER.fullmatch(gold)) or gold.casefold() in ("yes", "no", "true", "false", NONE)


def gold_column(values: Iterable[Cell]) -> Column:
    """Spell gold values. Missing and empty ones are left out."""
    return frozenset(spellings(text) for value in values if (text := cell_text(value).strip()))


def result_columns(graph: Graph, result: Result) -> list[Column]:
    """Spell each column of a query's result. An empty result has one empty column."""
    columns = []
    for place, cells in enumerate(zip(*result.rows, strict=True)):
        nodes = result.nodes(place)
        computed = isinstance(cells[0], bool) or len(nodes) != len(cells) or (nodes < 0).all()
        columns.append(frozenset(map(cell_spellings, set(cells) - {None})) if computed else node_column(graph, nodes))
    return columns or [frozenset()]


def node_column(graph: Graph, nodes: Ints) -> Column:
    """Spell nodes by their plain value and by their source's text, which namesakes share."""
    nodes = np.unique(nodes[nodes >= 0])
    pairs = zip(nodes.tolist(), plain_values(graph, nodes), strict=True)
    return frozenset(
        cell_spellings(cell) | spellings(graph.texts[node]) | spellings(graph.names[node]) for node, cell in pairs
    )


def spellings(text: str) -> Spellings:
    """Spell a number by its value and as written, and any other text without regard to case or accents."""
    text = tidy(text).removesuffix(" 00:00:00")
    if _NUMBER.fullmatch(text):
        plain = text.replace(",", "")
        return frozenset(
            {plain, str(int(plain)) if plain.isdecimal() and len(plain) < 100 else _by_value(float(plain))}
        )
    return frozenset({f"'{name_key(text) or text}"})


def cell_spellings(cell: Cell) -> Spellings:
    """Spell a computed cell: a boolean in the usual words, and a fraction as it may have been rounded."""
    if isinstance(cell, bool):
        return frozenset[str]().union(*map(spellings, _BOOLEANS[cell]))
    if isinstance(cell, float):
        return frozenset({_by_value(cell), *(f"{cell:.{decimals}f}" for decimals in range(1, _MAX_DECIMALS + 1))})
    return spellings(cell_text(cell))


def _by_value(number: float) -> str:
    """Write a number so that the last digits of a sum or a mean, which depend on the order of adding, drop out."""
    return f"{number:.0f}" if number.is_integer() else f"{number:.10g}"
