"""The facts by which one entity meets, or fails, the conditions of a query's node."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from kgqa.graph.edges import Ints
from kgqa.query.cells import Cells
from kgqa.query.english import Describer
from kgqa.query.labels import plural, words_of
from kgqa.query.matching import Matcher
from kgqa.query.phrases import Phrases
from kgqa.query.tree import AllOf, AnyOf, Compare, Condition, Edge, Node, Not, Query

MAX_FACTS = 3  # of one entity, for one condition


class Fact(NamedTuple):
    """A triple by its names. `reversed` says that a path walks it from tail to head."""

    head: str
    relation: str
    tail: str
    reversed: bool = False
    added: bool = False  # the user added it, and the graph does not state it

    def turned(self) -> "Fact":
        return self._replace(reversed=not self.reversed)


Walk = tuple[Fact, ...]


@dataclass(frozen=True)
class Check:
    """One condition, tried on one entity."""

    name: str
    text: str  # a clause that can follow "those", such as "whose price is less than 15"
    met: bool
    facts: tuple[Fact, ...] = ()  # what the graph states on the matter, such as the entity's price
    words: tuple[int, ...] = ()  # the places of the question's tokens that say the condition

    @property
    def sentence(self) -> str:
        return f"{self.name} is {'' if self.met else 'not '}among those {self.text}."


class Witnesses:
    def __init__(self, matcher: Matcher, describer: Describer) -> None:
        self._matcher, self._describer, self._graph = matcher, describer, matcher.graph

    def proof(self, node: Node, entity: int, walk: Walk = ()) -> Iterator[tuple[Walk, Node | Check]]:
        """Show how an entity matches a node. Yield each node and each check, with the walk that leads to it."""
        yield walk, node
        for condition in node.conditions:
            yield from self._proof_of(condition, entity, walk)

    def _proof_of(self, condition: Condition, entity: int, walk: Walk) -> Iterator[tuple[Walk, Node | Check]]:
        if isinstance(condition, AnyOf | AllOf):
            for part in condition.conditions:
                if self._meets(part, entity):
                    yield from self._proof_of(part, entity, walk)
        elif isinstance(condition, Edge):
            if not condition.optional and (condition.count or condition.conditions):
                yield walk, self.check(condition, entity)
            for end in self._ends(condition, entity)[: MAX_FACTS if condition.count else 1]:
                yield from self.proof(condition.node, end, (*walk, self._fact(condition, entity, end)))
        else:
            yield walk, self.check(condition, entity)

    def checks(self, node: Node, entity: int) -> list[Check]:
        """Try everything that a node asks on an entity. Where an edge fails at its far end, that is tried too."""
        name, found = self._graph.names[entity], []
        for part, text in (
            (Node(node.kind), f"that are {plural(words_of(node.kind or ''))}"),
            (Node(names=node.names), "that the question names"),
            (Node(excluded=node.excluded), f"other than {' and '.join(node.excluded)}"),
        ):
            if not part.is_unconstrained and not len(self._matcher.kept(part, np.array([entity]))):
                found.append(Check(name, text, False, words=node.words))
        for condition in node.conditions:
            if isinstance(condition, Edge) and condition.optional:
                continue
            found.append(check := self.check(condition, entity))
            if not check.met and isinstance(condition, Edge) and not condition.count and condition.node.conditions:
                ends = self._ends(Edge(condition.relation, Node(), condition.direction), entity)[:2]
                inner = [[each for each in self.checks(condition.node, end) if not each.met] for end in ends]
                found += sorted(inner, key=len)[0] if inner else []
        return found

    def check(self, condition: Condition, entity: int) -> Check:
        phrases = self._describer.clause(condition, last=True)
        facts = tuple(dict.fromkeys(self._facts(condition, entity)))
        return worded(self._graph.names[entity], phrases, self._meets(condition, entity), facts)

    def values(self, label: str, entity: int) -> list[Fact]:
        """Return the first of an entity's facts under a relation."""
        edge = Edge(label, Node())
        return [self._fact(edge, entity, end) for end in self._ends(edge, entity)[:MAX_FACTS]]

    def _facts(self, condition: Condition, entity: int) -> Iterator[Fact]:
        """Yield the facts that meet a condition, or else those that the entity has in their place."""
        if isinstance(condition, Not | AnyOf | AllOf):
            for part in (condition.condition,) if isinstance(condition, Not) else condition.conditions:
                yield from self._facts(part, entity)
            return
        if isinstance(condition, Edge):
            bare = Edge(condition.relation, Node(), condition.direction)
            ends = self._ends(condition, entity) or self._ends(bare, entity)
            yield from (self._fact(bare, entity, end) for end in ends[:MAX_FACTS])
            return
        if isinstance(condition.subject, str):
            edge = Edge(condition.subject, Node())
            values = np.array(self._ends(edge, entity), np.int64)
            passes = self._matcher.test(condition, Cells(self._graph.entities, values))
            deciding = ~passes if condition.operator == "unequal" else passes
            for value in (values[deciding] if deciding.any() else values)[:MAX_FACTS].tolist():
                yield self._fact(edge, entity, value)
        yield from self._compared_with(condition)

    def _compared_with(self, test: Compare) -> Iterator[Fact]:
        """Yield the facts of the named things on the other side, such as India's area in "larger than India"."""
        for other in (test.value, test.upper):
            if isinstance(other, Query) and (label := other.columns[0].relation) and not other.columns[0].node:
                for name in other.root.names[:MAX_FACTS]:
                    yield from self.values(label, self._graph.ids[name])

    def _meets(self, condition: Condition, entity: int) -> bool:
        return bool(self._matcher.meets(condition, np.array([entity]))[0])

    def _ends(self, edge: Edge, entity: int) -> list[int]:
        return by_prominence(self._graph.prominence, self._matcher.links(edge, np.array([entity])).ends)

    def _fact(self, edge: Edge, start: int, end: int) -> Fact:
        """Return the triple behind one edge, with a value named as the edge's own relation has it."""
        graph, relation = self._graph, self._matcher.relation(edge.relation)
        canonical = graph.entities.canonical
        for head, tail, against in ((start, end, False), (end, start, True)):
            tails = np.array(relation.adjacency("forward").neighbours(head), np.int64)
            tails = tails[canonical[tails] == canonical[tail]]
            if len(tails) and edge.direction != ("forward" if against else "backward"):
                break
        tail = tail if tail in tails else int(tails[0])
        added = tail not in graph.relation(edge.relation).adjacency("forward").neighbours(head)
        return Fact(graph.names[head], edge.relation, graph.names[tail], against, added)


def worded(name: str, phrases: Phrases, met: bool, facts: tuple[Fact, ...]) -> Check:
    words = tuple(sorted({word for phrase in phrases for word in phrase.words}))
    return Check(name, "".join(phrase.text for phrase in phrases), met, facts, words)


def by_prominence(prominence: np.ndarray, nodes: Ints, most: int = 50) -> list[int]:
    """Return the most prominent of some nodes, once each."""
    return list(dict.fromkeys(nodes[np.argsort(-prominence[nodes], kind="stable")[:most]].tolist()))


def without(node: Node, place: int) -> Node:
    """Return a node without one of its conditions."""
    return replace(node, conditions=node.conditions[:place] + node.conditions[place + 1 :])
