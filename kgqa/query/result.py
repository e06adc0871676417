"""The rows that a query gives."""

from functools import cached_property

import numpy as np

from kgqa.graph.edges import Ints
from kgqa.graph.graph import Graph
from kgqa.graph.values import BOOLEAN, DATE, EXACT_INTEGERS, NUMBER, THING, plain_texts
from kgqa.query.cells import Cells

Cell = str | int | float | bool | None


class Result:
    """A table of distinct rows. It holds arrays, and makes Python objects of them only when they are asked for."""

    def __init__(self, graph: Graph, columns: list[Cells], yes_or_no: bool = False) -> None:
        self._graph, self._columns, self._yes_or_no = graph, columns, yes_or_no

    def __len__(self) -> int:
        return 1 if self._yes_or_no else len(self._columns[0].values)

    def head(self, count: int) -> "Result":
        """Return the first `count` rows."""
        return Result(
            self._graph, [Cells(cells.store, cells.values[:count]) for cells in self._columns], self._yes_or_no
        )

    @cached_property
    def rows(self) -> tuple[tuple[Cell, ...], ...]:
        """The rows as JSON can hold them: names, texts, numbers, ISO dates, booleans, and None for a missing value."""
        if self._yes_or_no:
            return ((len(self._columns[0].values) > 0,),)
        return tuple(zip(*(plain_values(self._graph, cells.values) for cells in self._columns), strict=True))

    @cached_property
    def texts(self) -> tuple[tuple[str, ...], ...]:
        """The rows for people to read: values as their source wrote them, such as "15%", and "" for a missing one."""
        if self._yes_or_no:
            return (self.answers,)
        return tuple(zip(*map(self._shown, self._columns), strict=True))

    @cached_property
    def answers(self) -> tuple[str, ...]:
        """The distinct values of the first column: names, plain numbers such as "3449299", or "yes" or "no"."""
        return tuple(dict.fromkeys(cell_text(row[0]) for row in self.rows if row[0] is not None))

    def nodes(self, column: int = 0) -> Ints:
        """Return the graph's node in each row of a column, or -1. For a yes, these are the rows that make it so."""
        cells = self._columns[column]
        return np.full(len(cells.values), -1) if cells.is_computed else cells.values

    def _shown(self, cells: Cells) -> list[str]:
        if cells.is_computed:
            return list(map(cell_text, plain_values(self._graph, cells.values)))
        graph = self._graph
        return ["" if n < 0 else (graph.texts if graph.is_value[n] else graph.names)[n] for n in cells.values.tolist()]


def plain_values(graph: Graph, nodes: Ints) -> list[Cell]:
    """Return nodes as `Result.rows` holds them. An array of floats is taken as computed numbers instead."""
    if nodes.dtype.kind == "f":
        return [None if number != number else _number(number) for number in nodes.tolist()]
    names, types = graph.names, graph.entities.types[nodes]
    cells: list[Cell] = [names[node] if node >= 0 else None for node in nodes.tolist()]
    if not types.any():
        return cells
    texts, places = graph.texts, np.flatnonzero((types != THING) & (nodes >= 0))
    numbers, types = graph.entities.numbers[nodes[places]], types[places]
    dates = iter(plain_texts(DATE, numbers[types == DATE]).to_pylist() if DATE in types else ())
    for place, node, value_type, number in zip(
        places.tolist(), nodes[places].tolist(), types.tolist(), numbers.tolist(), strict=True
    ):
        if value_type == NUMBER:
            cells[place] = _number(number)
        elif value_type == DATE:  # one that is known only to the year or month stays so
            date = next(dates)
            cells[place] = texts[node] if date.startswith(texts[node] + "-") else date
        else:
            cells[place] = bool(number) if value_type == BOOLEAN else texts[node]
    return cells


def _number(number: float) -> int | float:
    return int(number) if number.is_integer() and abs(number) < EXACT_INTEGERS else number


def cell_text(cell: Cell) -> str:
    """Write a cell of `Result.rows` as `Result.answers` does."""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return "" if cell is None else str(cell)
