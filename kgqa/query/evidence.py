"""Why a query's rows are what they are: the facts behind them, the near misses, and why a given thing is not one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, zip_longest

import numpy as np

from kgqa.errors import KgqaError
from kgqa.graph.arrays import distinct_rows
from kgqa.graph.edges import Ints
from kgqa.graph.graph import Graph
from kgqa.graph.values import DATE, NUMBER
from kgqa.query.cells import Cells
from kgqa.query.english import Describer
from kgqa.query.executor import Executor, NamedTriples
from kgqa.query.phrases import join
from kgqa.query.scope import Place, Scope, period
from kgqa.query.tree import OPPOSITE, Column, Compare, Date, Edge, Node, Query
from kgqa.query.validation import validate
from kgqa.query.witnesses import MAX_FACTS, Check, Fact, Walk, Witnesses, by_prominence, without, worded

_PINNED = "pinned"  # the id of a node that has a name only to tie it to one match
_ORDERINGS = ("less", "at_most", "greater", "at_least", "between")


@dataclass(frozen=True)
class Support:
    """The facts about one entity."""

    name: str
    paths: tuple[Walk, ...]  # each ends at the entity, and those from a named thing come first
    checks: tuple[Check, ...]  # conditions on it and on the entities of its paths

    @property
    def failed(self) -> tuple[Check, ...]:
        return tuple(check for check in self.checks if not check.met)

    @property
    def facts(self) -> tuple[Fact, ...]:
        """Every distinct triple of the paths and the checks."""
        facts = chain(*self.paths, *(check.facts for check in self.checks))
        return tuple(dict.fromkeys(fact._replace(reversed=False) for fact in facts))


class Evidence:
    """Explains one query, on the stated facts less the `cut` triples and with the `added` ones."""

    def __init__(self, query: Query, graph: Graph, cut: NamedTriples = (), added: NamedTriples = ()) -> None:
        validate(query, graph)
        self._query, self._graph, self._scope = query, graph, Scope(query, graph)
        self._executor, self._describer = Executor.of(graph, cut, added), Describer(query, graph)
        self._matcher, self._witnesses = self._executor.matcher, Witnesses(self._executor.matcher, self._describer)
        # The column that the evidence is about: the first that is shown and no aggregate, or else what is aggregated.
        self._subject = next((column for column in query.columns if not column.aggregate), query.columns[0])

    def supports(self, most: int = 10) -> list[Support]:
        """Return the support of the first answers in their order; or, for a lone total, of things that it takes in."""
        query, subject = self._query, self._subject
        sources = [column.source for column in query.all_columns if column.relation or not column.on_edge]
        columns = tuple(dict.fromkeys([*sources, *(Column(column.node) for column in query.all_columns)]))
        # A match has the node in each column, and the node that each column is of.
        matching = Query(query.root, columns) if self._is_grouped else replace(query, columns=columns)
        table = {column: cells.values for column, cells in zip(columns, self._executor.columns(matching), strict=True)}
        entities = table[Column(subject.node) if subject.aggregate or subject.on_edge else subject]
        rows = self._rows_of_groups(table, most) if self._is_grouped else np.arange(len(entities))
        rows = rows[entities[rows] >= 0]
        keys, supports = self._graph.entities.canonical[entities[rows]], []
        for first in np.sort(distinct_rows([keys]))[:most]:
            chosen = rows[keys == keys[first]][:MAX_FACTS]
            matches = [{column: int(nodes[row]) for column, nodes in table.items()} for row in chosen]
            supports.append(self._support(int(entities[rows[first]]), matches))
        return supports

    def deciding(self) -> Support | None:
        """Return what decides a yes or no: the first match, or else the named thing or nearest miss that fails."""
        if supports := self.supports(1):
            return supports[0]
        if self._query.root.names:
            return self._tried(self._scope.places[""], self._graph.ids[self._query.root.names[0]])
        return next(iter(self.near_misses(1)), None)

    def near_misses(self, most: int = 5) -> list[Support]:
        """Return entities that fail exactly one condition, the closest first, after the runners-up of a ranking."""
        node, back = self._query.root, tuple[Edge, ...]()
        # Conditions often stand further down, as in "the suppliers of cheap red plants".
        while len(node.conditions) == 1 and isinstance(edge := node.conditions[0], Edge) and not node.names:
            if not edge.is_required or not edge.node.conditions:
                break
            node, back = edge.node, (Edge(edge.relation, Node(node.kind), OPPOSITE[edge.direction]),)
        misses = self._misses(replace(node, conditions=node.conditions + back), len(node.conditions), most)
        return self._with_runners_up(misses, most)

    def why_not(self, name: str) -> Support:
        """Try the query's conditions on an entity, given by its unique name. If none fails, it is an answer."""
        if name not in self._graph.ids:
            raise KgqaError(f"The graph has nothing named '{name}'.")
        entity, subject = self._graph.ids[name], self._subject
        place = self._scope.places[subject.node]
        if subject.relation and not subject.on_edge and not subject.aggregate:
            holders = Edge(subject.relation, Node(), "backward")
            if self._matcher.meets(holders, np.array([entity]))[0]:  # it is a value of the column, as Rome is a city
                node = Node(conditions=(replace(holders, node=self._rooted_at(place)),))
                return self._selected(Support(name, (), tuple(self._witnesses.checks(node, entity))), subject, None)
        fitting = (each for each in (place, *self._scope.places.values()) if self._has_kind(each.node, entity))
        return self._tried(next(fitting, place), entity)

    def _tried(self, place: Place, entity: int) -> Support:
        checks = tuple(self._witnesses.checks(self._rooted_at(place), entity))
        column = Column(place.node.id if place.path else "")
        return self._selected(Support(self._graph.names[entity], (), checks), column, place)

    def _selected(self, support: Support, column: Column, place: Place | None) -> Support:
        """Add the check that an entity which meets every condition may still fail: `having`, or the limit."""
        query, entity = self._query, self._graph.ids[support.name]
        used = {Column(each.node) for each in query.all_columns} | set(query.all_columns)
        if support.failed or not (query.having or query.is_cut) or column not in used:
            return support
        if self._is_grouped and column not in query.all_columns:
            return support
        kept = self._executor.columns(replace(query, columns=(column, *query.all_columns)))[0]
        met = bool(Cells(self._graph.entities, np.array([entity])).among(kept)[0])
        labels = [c.relation for c in query.all_columns if c.relation and not c.on_edge and c.node == column.node]
        facts = tuple(fact for label in labels if place for fact in self._witnesses.values(label, entity))
        _, *rest = self._describer.selection()
        if query.having:
            text = join("for which ", rest)
        else:  # "the 3 with the highest" becomes "with the highest", and the number follows in parentheses
            amount, joint, end = rest[0].text.partition("with the")
            note = "" if amount.strip() in ("the one", "those") else f" ({amount.strip().replace('the', 'the first')})"
            text = join(replace(rest[0], text=joint + end), rest[1:], note)
        return replace(support, checks=(*support.checks, worded(support.name, text, met, facts)))

    @cached_property
    def _is_grouped(self) -> bool:
        return any(column.aggregate for column in self._query.all_columns)

    def _has_kind(self, node: Node, entity: int) -> bool:
        kinds = {self._graph.kind_of[self._graph.ids[name]] for name in node.names}
        if kinds and node.kind is None:
            return self._graph.kind_of[entity] in kinds
        return bool(len(self._matcher.kept(Node(node.kind), np.array([entity]))))

    def _rooted_at(self, place: Place) -> Node:
        """Return the query's tree as seen from one of its nodes."""
        node, back = self._query.root, tuple[Edge, ...]()
        for index, edge in zip(place.route, place.path, strict=True):
            rest = without(node, index)
            rest = replace(rest, conditions=rest.conditions + back)
            node, back = edge.node, (replace(edge, node=rest, direction=OPPOSITE[edge.direction], optional=False),)
        return replace(node, conditions=node.conditions + back)

    def _rows_of_groups(self, table: Mapping[Column, Ints], most: int) -> Ints:
        """Return the matches behind the first groups. Behind a lone least or greatest are only those that have it."""
        query, subject, store = self._query, self._subject, self._graph.entities
        keys = [column for column in query.all_columns if not column.aggregate]
        shown = tuple(dict.fromkeys([*query.columns, *keys]))
        groups = dict(zip(shown, self._executor.columns(replace(query, columns=shown)), strict=True))
        held, rows = [store.canonical[table[key]] for key in keys], [np.zeros(0, np.int64)]
        for group in range(min(most, len(groups[subject].values))):
            tests = [nodes == groups[key].take([group]).keys() for nodes, key in zip(held, keys, strict=True)]
            if subject.aggregate:
                cells = Cells(store, table.get(subject.source, table[Column(subject.node)]))
                is_extreme = subject.aggregate in ("least", "greatest")
                tests.append(cells.among(groups[subject].take([group])) if is_extreme else cells.present())
            rows.append(np.logical_and.reduce(tests).nonzero()[0])
        return np.concatenate(rows)

    def _support(self, entity: int, matches: Sequence[Mapping[Column, int]]) -> Support:
        paths: dict[Walk, bool] = {}  # with whether each starts at a named thing
        checks: list[Check] = []
        for match in matches:
            pinned, target = self._pinned(self._query.root, {"", self._query.root.id}, match)
            steps = list(self._witnesses.proof(pinned, int(self._matcher.roots(pinned)[0])))
            home = next(walk for walk, part in steps if part is target)
            for walk, part in steps:
                if isinstance(part, Check):
                    checks.append(part)
                    continue
                is_named = bool(part.names) and part.id != _PINNED
                is_leaf = not any(other[: len(walk)] == walk != other for other, _ in steps)
                if is_named or is_leaf or not walk:
                    paths[_between(walk, home)] = is_named or paths.get(_between(walk, home), False)
        for path in list(paths):  # a path that only repeats the end of a longer one says nothing more
            if not paths[path] and any(other != path and other[len(other) - len(path) :] == path for other in paths):
                del paths[path]
        ordered = sorted(filter(None, paths), key=lambda path: not paths[path])
        return Support(self._graph.names[entity], tuple(ordered), tuple(dict.fromkeys(checks)))

    def _pinned(self, node: Node, ids: set[str], match: Mapping[Column, int]) -> tuple[Node, Node | None]:
        """Return a node tied to the entities of one match, with an edge to each value of its columns.

        `ids` are those by which columns refer to it. Also return the node within it that stands for the subject.
        """
        names, subject, target = self._graph.names, self._subject, None
        conditions = list(node.conditions)
        for index, edge in enumerate(conditions):
            if isinstance(edge, Edge) and not edge.count:
                inner, found = self._pinned(edge.node, {edge.node.id} - {""}, match)
                is_optional = edge.optional and inner == edge.node  # an edge that leads to the match must be taken
                conditions[index], target = replace(edge, node=inner, optional=is_optional), target or found
        for column, value in match.items():
            if column.node in ids and column.relation and not column.on_edge and value >= 0:
                conditions.append(Edge(column.relation, end := Node(names=(names[value],), id=_PINNED)))
                target = end if column == subject else target
        pinned = replace(node, conditions=tuple(conditions))
        if (entity := max((match.get(Column(each), -1) for each in ids), default=-1)) >= 0:
            pinned = replace(pinned, names=(names[entity],), id="" if node.names else _PINNED)
        return pinned, target or (pinned if subject.node in ids else None)

    def _misses(self, node: Node, count: int, most: int) -> list[Support]:
        """Return the entities that fail just one of a node's first `count` conditions, taking those in turn."""
        lists = []
        for index, condition in enumerate(node.conditions[:count]):
            if isinstance(condition, Edge) and condition.optional:
                continue
            rest, is_ordering = (
                without(node, index),
                isinstance(condition, Compare) and condition.operator in _ORDERINGS,
            )
            if not (is_ordering or node.names or any(map(_narrows, rest.conditions[: count - 1]))):
                continue  # every other thing would be a near miss
            entities = self._matcher.roots(rest)
            entities = entities[~self._matcher.meets(condition, entities)]
            closest = self._closest(condition, entities, most) if isinstance(condition, Compare) else []
            chosen = closest or by_prominence(self._graph.prominence, entities, most)
            lists.append([(entity, rest, condition) for entity in chosen])
        misses = []
        for entity, rest, condition in islice(filter(None, chain(*zip_longest(*lists))), most):
            steps = list(self._witnesses.proof(rest, entity))
            paths = (_between(walk, ()) for walk, part in steps if isinstance(part, Node) and part.names and walk)
            checks = (self._witnesses.check(condition, entity), *(part for _, part in steps if isinstance(part, Check)))
            misses.append(Support(self._graph.names[entity], tuple(dict.fromkeys(paths)), checks))
        return misses

    def _closest(self, test: Compare, entities: Ints, most: int) -> list[int]:
        """Return the entities whose number or date lies nearest to what a comparison asks for."""
        bounds = []
        for bound in (test.value, test.upper):
            if isinstance(bound, Query):
                cells = self._executor.columns(bound)[0]
                bounds += [(held, number) for held in (NUMBER, DATE) for number in cells.numbers(held)[:1]]
            elif isinstance(bound, Date):
                bounds += [(DATE, second) for second in period(bound)]
            elif isinstance(bound, int | float) and test.operator != "in_month":
                bounds.append((NUMBER, bound))
        if not bounds or not isinstance(test.subject, str):
            return []
        origins, ends, _ = self._matcher.links(Edge(test.subject, Node()), entities)
        values = Cells(self._graph.entities, ends)
        gaps = np.fmin.reduce([np.abs(values.numbers(held) - float(number)) for held, number in bounds])
        return list(dict.fromkeys(entities[origins[gaps.argsort(kind="stable")[:most]]].tolist()))

    def _with_runners_up(self, misses: list[Support], most: int) -> list[Support]:
        query, subject = self._query, self._subject
        if query.limit is None or subject.aggregate or subject.relation or subject.on_edge:
            return misses
        kept = self._executor.columns(replace(query, columns=(subject, *query.all_columns)))[0].values
        wider = replace(query, columns=(subject, *query.all_columns), limit=len(kept) + most)
        others = self._executor.columns(wider)[0].values
        place, room = self._scope.places[subject.node], most - min(len(misses), most // 2)
        runners_up = [
            self._tried(place, entity)
            for entity in dict.fromkeys(others[~np.isin(others, [*kept, -1])][:room].tolist())
        ]
        return [*runners_up, *misses][:most]


def _between(start: Walk, end: Walk) -> Walk:
    """Return the path between the ends of two walks that both leave the root."""
    shared = next((i for i, (a, b) in enumerate(zip(start, end, strict=False)) if a != b), min(len(start), len(end)))
    return (*(fact.turned() for fact in reversed(start[shared:])), *end[shared:])


def _narrows(condition: object) -> bool:
    return not isinstance(condition, Edge) or not (condition.optional or condition.node.is_unconstrained)
