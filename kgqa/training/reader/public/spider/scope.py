"""The tables of one SELECT as a tree of things, joined by the catalog's links."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise
from typing import NamedTuple

from sqlglot import exp

from kgqa.query.sketch.catalog import Field, Hop, Path
from kgqa.query.sketch.tree import Condition, Related
from kgqa.training.reader.public.spider.database import Database, SqlTable, UnsupportedError

Node = Hashable
"""A table's alias; or a node with one of its links, for the thing that the link leads to."""


class Cell(NamedTuple):
    """A column of the table that a node's rows come from."""

    node: Node
    table: SqlTable
    column: str

    @property
    def field(self) -> Field | None:
        """None stands for the thing itself."""
        return self.table.fields.get(self.column)

    @property
    def is_identity(self) -> bool:
        return self.column == self.table.key or self.column in self.table.names or self.field is None


class Scope:
    def __init__(self, select: exp.Select, database: Database) -> None:
        self._database = database
        self._aliases: dict[str, SqlTable] = {}
        self._tables: dict[Node, SqlTable] = {}
        self._same: dict[Node, Node] = {}
        self._edges: list[tuple[Node, Hop, Node]] = []
        self.conditions: dict[Node, list[Condition]] = defaultdict(list)
        for source in (select.args.get("from_"), *select.args.get("joins", ())):
            if source is None or not isinstance(source.this, exp.Table):
                raise UnsupportedError("a subquery in FROM")
            if (table := database.tables.get(source.this.name.lower())) is None:
                raise UnsupportedError("an unknown table")
            self._aliases[alias := source.this.alias_or_name.lower()] = table
            if table.link:
                head, tail = (self._meanings(alias, table, column)[0].node for column in table.references)
                self._edges.append((head, Hop(table.link), tail))
            else:
                self._tables[alias] = table

    def is_column(self, expression: exp.Expr) -> bool:
        """Spider writes texts in double quotes, which SQL keeps for names."""
        if not isinstance(expression, exp.Column) or isinstance(expression.this, exp.Star):
            return False
        return bool(expression.table) or not expression.this.quoted

    def cell(self, expression: exp.Expr) -> Cell:
        """What a column stands for. A foreign key stands for the column that it refers to."""
        meanings = self._cells(expression)
        for before, after in pairwise(meanings):
            self._connect(before, after)
        return meanings[-1]._replace(node=self._find(meanings[-1].node))

    def join(self, left: exp.Expr, right: exp.Expr) -> None:
        """Make one node of the two things whose keys are said to be equal."""
        lefts, rights = self._cells(left), self._cells(right)
        for i, a in enumerate(lefts):
            for j, b in enumerate(rights):
                is_referred_to = i or j or a.is_identity or a.column not in a.table.fields
                if a.table is b.table and a.column == b.column and is_referred_to:
                    for chain in (lefts[: i + 1], rights[: j + 1]):
                        for before, after in pairwise(chain):
                            self._connect(before, after)
                    if (first := self._find(a.node)) != (second := self._find(b.node)):
                        self._same[first] = second
                    return
        raise UnsupportedError("a join that is no link")

    def kind(self, node: Node) -> str:
        return self._tables[node].kind

    def paths(self, root: Node) -> dict[Node, Path]:
        """The path from the root to every node."""
        found: dict[Node, Path] = {root: ()}
        waiting, edges = [root], self._both_ways()
        for node in waiting:
            for start, hop, end in edges:
                if start == node and end not in found:
                    found[end] = (*found[node], hop)
                    waiting.append(end)
        if len(found) < len(self._nodes()) or len(edges) != 2 * (len(found) - 1):
            raise UnsupportedError("joins that are no tree")
        return found

    def counted(self, group: Node | None) -> Node:
        """The things that count(*) counts: those that no row of the join repeats for being pointed at."""
        targets = {end for _, hop, end in self._both_ways() if not hop.reversed and not hop.link.many}
        finest = [node for node in self._nodes() if node not in targets] or self._nodes()
        if group is not None:
            paths = self.paths(group)
            return max(finest, key=lambda node: (node != group, not self.conditions[node], -len(paths[node])))
        return min(finest, key=lambda node: len(self._conditions_near(node)))

    def conditions_from(self, node: Node, came_from: Node = None) -> tuple[Condition, ...]:
        """A node's conditions, with those of the nodes beyond it. A join that only fetches a column is no condition."""
        found = list(self.conditions[node])
        for start, hop, end in self._both_ways():
            if start == node and end != came_from:
                inner = self.conditions_from(end, node)
                if inner or hop.reversed or hop.link.many:
                    found.append(Related(hop, inner))
        return tuple(found)

    def _conditions_near(self, node: Node) -> list[Condition]:
        near = [
            end for start, hop, end in self._both_ways() if start == node and not hop.reversed and not hop.link.many
        ]
        return [condition for each in (node, *near) for condition in self.conditions[each]]

    def _nodes(self) -> list[Node]:
        ends = [node for start, _, end in self._edges for node in (start, end)]
        return list(dict.fromkeys(map(self._find, [*(a for a in self._aliases if a in self._tables), *ends])))

    def _both_ways(self) -> list[tuple[Node, Hop, Node]]:
        edges = dict.fromkeys((self._find(start), hop, self._find(end)) for start, hop, end in self._edges)
        return [*edges, *((end, hop.opposite, start) for start, hop, end in edges)]

    def _find(self, node: Node) -> Node:
        while node in self._same:
            node = self._same[node]
        return node

    def _connect(self, before: Cell, after: Cell) -> None:
        self._edges.append((before.node, Hop(before.table.references[before.column].link), after.node))

    def _cells(self, expression: exp.Expr) -> list[Cell]:
        if not self.is_column(expression):
            raise UnsupportedError("arithmetic, or a function")
        column, alias = expression.name.lower(), expression.text("table").lower()
        for name, table in self._aliases.items():
            if alias in ("", name) and column in table.columns:
                return self._meanings(name, table, column)
        raise UnsupportedError("a column of an outer query")

    def _meanings(self, node: Node, table: SqlTable, column: str) -> list[Cell]:
        """The column itself, and then each one that it refers to in turn."""
        cells = list(self._chain(Cell(node, table, column)))[bool(table.link) :]
        if not cells:
            raise UnsupportedError("the key of a link")
        return cells

    def _chain(self, cell: Cell, depth: int = 3) -> Iterator[Cell]:
        yield cell
        if (reference := cell.table.references.get(cell.column)) and depth:
            node, table = (cell.node, reference.link), self._database.tables[reference.table]
            self._tables[node] = table
            yield from self._chain(Cell(node, table, reference.column), depth - 1)
