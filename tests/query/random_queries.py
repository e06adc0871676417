"""Seeded random graphs with hostile names, and random queries of every form over them."""

import itertools

import numpy as np
import pyarrow as pa

from kgqa.errors import KgqaError
from kgqa.graph.builder import GraphBuilder
from kgqa.query.tree import AllOf, AnyOf, Column, Compare, Date, Edge, Node, Not, Query, Sort
from kgqa.query.validation import validate

TEXTS = [
    *("Ann", "ann", "Bo", "2", "a-b", "a b", " a", "a.", "50%", "%41", "Zoë", "İz", "ΟΔΟΣ", "😀", "rel:x", "#no"),
    *('" } DROP ALL #', "back\\", "\\u0022 x", "it's <b>", "two\nlines", "tab\there", "\x01", "?x", "a\u2028b"),
]
KINDS = ["person", 'odd "kind" }', "place"]
LINKS = ["knows", "located in", "bought>", "borders"]
NUMBERS = [-1.5, 0, 0.25, 1, 2, 2, 3, 10, 1e17]
DATES = ["1999-01-01", "1999-03-04", "1999-03-04T09:30", "1999-12-31T23:59:59", "2000-01-01", "0044-03-15"]
PERIODS = ["1999", "2000", "1999-03", "1999-03-04", "1999-03-04T09:30", "-0044"]
VALUES = {"price": "number", "size #": "number", "born": "date", "ok?": "boolean", "colour": "text", "misc": None}
EDGE_VALUES = {"quantity": "number", "ro le": "text", "on": "date"}
ORDERING = ["less", "at_most", "greater", "at_least", "between"]


def random_graph(rng, size=14):
    builder = GraphBuilder()
    kinds = [rng.sample(KINDS, rng.choice([1, 1, 2])) for _ in range(size - 3)] + KINDS
    things = builder.add_things(rng.choices(TEXTS, k=size), kinds, aliases=rng.choices(TEXTS, k=size))

    def some(count):
        return things[rng.choices(range(size), k=count)]

    def values(value_type, count):
        if value_type == "number":
            texts = rng.choices([None, None, None, "$"], k=count)
            numbers = rng.choices(NUMBERS[:-1], k=count)
            return builder.add_values(pa.array(numbers), [t and f"{t}{n}" for t, n in zip(texts, numbers, strict=True)])
        if value_type == "date":
            return builder.add_values(pa.array(np.array(rng.choices(DATES, k=count), "datetime64[s]")))
        return builder.add_values(
            pa.array(rng.choices(rng.sample(TEXTS, 5) if value_type == "text" else [True, False], k=count))
        )

    for label in LINKS[:2]:
        builder.add_edges(some(size * 2), label, some(size * 2))
    heads, tails = some(size), some(size)
    builder.add_edges(np.r_[heads, tails], "borders", np.r_[tails, heads])
    on_edges = {label: np.r_[-1, values(kind, 2 * size - 1)] for label, kind in EDGE_VALUES.items()}
    builder.add_edges(np.tile(some(size), 2), "bought>", np.r_[heads, heads[:4], some(size - 4)], on_edges)
    for label, value_type in VALUES.items():
        for part in [value_type] if value_type else ["number", "date", "text", "boolean"]:
            count = size + 2 if value_type else rng.randint(1, 6)
            is_column = value_type and rng.random() < 0.4  # so that no thing has two
            builder.add_edges(
                things[2:] if is_column else some(count), label, values(part, size - 2 if is_column else count)
            )
    builder.add_edges(some(4), "misc", some(4))
    return builder.build()


def random_query(rng, graph, nesting=0):
    """Draw queries until one is valid."""
    while True:
        query = _Drawing(rng, graph, nesting).query()
        try:
            validate(query, graph)
        except KgqaError:
            continue
        return query


class _Drawing:
    def __init__(self, rng, graph, nesting):
        self.rng, self.graph, self.nesting = rng, graph, nesting
        self.ids, self.counter = {"": None}, itertools.count()

    def chance(self, probability):
        return self.rng.random() < probability

    def query(self):
        rng, root = self.rng, self.node(0, reachable=True)
        grouped = self.chance(0.4)
        columns = tuple(self.column(grouped) for _ in range(1 if self.nesting else rng.choice([1, 1, 2, 3])))
        order = tuple(
            Sort(rng.choice([*columns, self.column(grouped)]), self.chance(0.5))
            for _ in range(rng.choice([0, 0, 0, 1, 1, 2]))
        )
        having = ()
        if self.chance(0.2):
            subject = rng.choice([*columns, self.column(grouped)])
            having = (self.compare(subject, "number" if subject.aggregate else VALUES.get(subject.relation)),)
            if self.chance(0.3):
                having = (Compare(subject, rng.choice(["equal", "unequal", *ORDERING[:4]]), self.column(grouped)),)
        limit, offset = (rng.choice([None, 1, 1, 3]), rng.choice([0, 0, 1, 2])) if order else (None, 0)
        return Query(root, columns, having, order, limit, offset, not self.nesting and self.chance(0.08))

    def column(self, grouped):
        rng = self.rng
        node = rng.choice(list(self.ids))
        aggregate = rng.choice([None, None, "count", "count", "sum", "mean", "least", "greatest"]) if grouped else None
        if node and self.chance(0.5 if self.ids[node] == "bought>" else 0.1):
            labels = list(EDGE_VALUES) if self.ids[node] == "bought>" else []
            label = rng.choice([None, *labels])
            return Column(node, label, aggregate if label else "count", on_edge=True)
        if aggregate not in (None, "count"):
            return Column(node, rng.choice(["price", "size #", "born", "misc"]), aggregate)
        return Column(node, rng.choice([*VALUES, "knows"]) if self.chance(0.5) else None, aggregate)

    def node(self, depth, reachable, relation=None, value_type=None):
        rng, node_id = self.rng, ""
        if reachable and depth and self.chance(0.8):
            self.ids[node_id := f"n{next(self.counter)}"] = relation
        is_value = relation in VALUES or (not depth and self.chance(0.1))
        pool = [name for name, value in zip(self.graph.names, self.graph.is_value, strict=True) if value == is_value]
        kind = (relation or rng.choice(list(VALUES)) if is_value else rng.choice(KINDS)) if self.chance(0.3) else None
        names = tuple(rng.sample(pool, rng.choice([1, 3, 8]))) if self.chance(0.2) else ()
        excluded = tuple(rng.sample(pool, 2)) if self.chance(0.1) else ()
        count = rng.choice([[0, 1, 1, 1, 2], [0, 0, 1, 1], [0, 0, 0, 1], [0]][min(3, depth + self.nesting)])
        conditions = tuple(self.condition(depth, reachable, is_value, value_type) for _ in range(count))
        return Node(kind, names, conditions, excluded, node_id, words=(depth,))

    def condition(self, depth, reachable, is_value, value_type, level=0):
        rng, draw = self.rng, self.rng.random()
        if draw < 0.25 and level < 2:
            parts = tuple(self.condition(depth + 1, False, is_value, value_type, level + 1) for _ in range(2))
            return rng.choice([Not(parts[0]), Not(parts[0]), AnyOf(parts), AnyOf(parts), AllOf(parts)])
        if draw < (0.6 if is_value else 0.3):
            return self.compare(None, value_type if is_value else "text")
        if draw < 0.55:
            label = rng.choice([*VALUES, "knows"])
            return self.compare(label, VALUES.get(label, "text"))
        label = rng.choice(list(VALUES) if is_value else [*LINKS, *LINKS, "bought>", "bought>", *VALUES])
        direction = rng.choice(
            ["forward", "forward", "backward", "either"] if label in LINKS else ["forward"] * 5 + ["either"]
        )
        direction = "backward" if is_value else direction
        count = self.compare(None, "number") if self.chance(0.2) else None
        conditions = ()
        if label == "bought>" and direction != "either" and self.chance(0.5):
            tests = tuple(self.compare(*rng.choice(list(EDGE_VALUES.items()))) for _ in range(2))
            conditions = rng.choice([tests[:1], tests[:1], tests, (Not(tests[0]),), (AnyOf(tests),)])
        far = self.node(depth + 1, reachable and not count, None if is_value else label, VALUES.get(label))
        optional, of_statements = reachable and not count and self.chance(0.25), bool(count) and self.chance(0.5)
        return Edge(label, far, direction, conditions, count, optional, of_statements and direction != "either")

    def compare(self, subject, value_type):
        rng = self.rng
        value_type = value_type or rng.choice(["number", "date", "text", "boolean"])
        more = {"text": ["contains", "starts_with", "ends_with", *ORDERING], "date": ["in_month", *ORDERING]}
        operators = ["equal", "equal", "unequal", "present", "absent", *more.get(value_type, ORDERING)]
        operator = rng.choice(operators[:5] if value_type == "boolean" else operators)
        if operator in ("present", "absent"):
            return Compare(subject, operator)
        if operator == "in_month":
            return Compare(subject, operator, rng.choice([1, 3, 12]))

        def operand():
            if self.nesting < 2 and self.chance(0.15 if self.nesting else 0.3):
                return random_query(rng, self.graph, self.nesting + 1)
            if value_type == "text":
                text = rng.choice([*TEXTS, *self.graph.texts])
                return text if operator in ("equal", "unequal") else rng.choice([text, text[:1], text[-1:].upper()])
            return {"number": rng.choice(NUMBERS), "date": Date(rng.choice(PERIODS)), "boolean": self.chance(0.5)}[
                value_type
            ]

        return Compare(subject, operator, operand(), operand() if operator == "between" else None, words=(1, 2))
