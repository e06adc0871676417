"""The rows that a query gives."""

from functools import cached_property

import numpy as np

from kgqa.graph.edges import Ints
from kgqa.graph.graph import Graph
from kgqa.graph.values import BOOLEAN, DATE, EXACT_INTEGERS, NUMBER, THING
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
    names, places = graph.names, nodes.tolist()
    cells: list[Cell] = [names[node] if node >= 0 else None for node in places]
    types = graph.entities.types[nodes].tolist()
    if not any(types):
        return cells
    texts, numbers = graph.texts, graph.entities.numbers[nodes]
    dates = iter(numbers[np.equal(types, DATE)].astype("datetime64[s]").astype(str).tolist() if DATE in types else ())
    for row, (node, node_type, number) in enumerate(zip(places, types, numbers.tolist(), strict=True)):
        if node_type == NUMBER:
            cell: Cell = _number(number)
        elif node_type == DATE:  # one that is known only to the year or month stays so
            date = next(dates).replace("T", " ").removesuffix(" 00:00:00")
            cell = texts[node] if date.startswith(texts[node] + "-") else date
        elif node_type != THING:
            cell = bool(number) if node_type == BOOLEAN else texts[node]
        else:
            continue
        cells[row] = cell if node >= 0 else None
    return cells


def _number(number: float) -> int | float:
    return int(number) if number.is_integer() and abs(number) < EXACT_INTEGERS else number


def cell_text(cell: Cell) -> str:
    """Write a cell of `Result.rows` as `Result.answers` does."""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return "" if cell is None else str(cell)
