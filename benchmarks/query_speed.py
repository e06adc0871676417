"""Times the executor against Oxigraph, on the same queries of each form over a generated shop's graph.

    python benchmarks/query_speed.py [--triples 25000 5000000] [--queries 15]

Oxigraph holds the exported graph in memory and is given each query's SPARQL. Both sides check the query, run it and
give every row as Python values. Loading and a first, untimed query of each form, which builds kgqa's indexes, are left
out. Times are the process's CPU time, and the two sides' numbers of rows must agree.
"""

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Sized
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyoxigraph as ox

from kgqa.formats.write_rdf import write_ntriples
from kgqa.graph.builder import GraphBuilder
from kgqa.graph.edges import Ints
from kgqa.graph.graph import Graph
from kgqa.query.executor import run
from kgqa.query.sparql import to_sparql
from kgqa.query.tree import AnyOf, Column, Compare, Date, Edge, Node, Not, Query, Sort

TARGET = 2.0
TRIPLES_PER_PERSON = 10.3
MIN_SECONDS = 0.01  # a quicker query is repeated until it has taken this long
MAX_SECONDS = 8.0  # after this long on one form, three queries are enough
COLOURS = ["red", "green", "blue", "black", "white"]


def shop(triples: int) -> Graph:
    """People who live in cities, know one another and buy products."""
    rng, builder, size = np.random.default_rng(0), GraphBuilder(), round(triples / TRIPLES_PER_PERSON)

    def things(kind: str, count: int) -> Ints:
        return builder.add_things([f"{kind.title()} {i}" for i in range(count)], kind)

    def values(column: np.ndarray) -> Ints:
        return builder.add_values(pa.array(column))

    people, products = things("person", size), things("product", size // 10)
    cities, countries = things("city", round(size**0.5)), things("country", 12)
    builder.add_edges(cities, "located in", np.resize(countries, len(cities)))
    builder.add_edges(people, "lives in", rng.choice(cities, size))
    builder.add_edges(people, "salary", values(rng.integers(20_000, 120_000, size)))
    builder.add_edges(people, "born", values(rng.integers(-5_000, 12_000, size).astype("datetime64[D]")))
    builder.add_edges(people, "retired", values(rng.random(size) < 0.2))
    builder.add_edges(rng.choice(people, 5 * size), "knows", rng.choice(people, 5 * size))
    quantities = {"quantity": values(rng.integers(1, 10, size))}
    builder.add_edges(rng.choice(people, size), "bought", rng.choice(products, size), quantities)
    builder.add_edges(products, "price", values(rng.integers(100, 10_000, len(products)) / 100))
    builder.add_edges(products, "colour", values(rng.choice(COLOURS, len(products))))
    builder.add_edges(products, "made in", rng.choice(countries, len(products)))
    return builder.build()


def forms(graph: Graph, rng: random.Random) -> dict[str, Query]:
    """Draw one query of each form."""

    def named(kind: str) -> Node:
        return Node(names=(graph.names[rng.choice(graph.things[kind])],))

    def reached(start: Node, *relations: str) -> Node:
        for relation in relations:
            start = Node(conditions=(Edge(relation, start, "backward"),))
        return start

    local, count = Edge("lives in", named("city")), Column(aggregate="count")
    locals_, salary = Node("person", conditions=(local,)), Column(relation="salary")
    mean_salary, price = Column(relation="salary", aggregate="mean"), rng.randrange(5, 20)
    made = Node("product", conditions=(Edge("made in", named("country")),))
    sold = Node(names=named("product").names, conditions=(Edge("bought", Node(id="buyer"), "backward"),))
    cities = Node("city", conditions=(Edge("lives in", Node(id="p"), "backward"), Edge("located in", named("country"))))
    popular = Edge("knows", Node(), "backward", count=Compare(None, "greater", 7))
    return {
        "one hop": Query(reached(named("person"), "knows")),
        "two hops": Query(reached(named("person"), "knows", "lives in")),
        "three hops": Query(reached(named("person"), "knows", "knows", "bought")),
        "two topics": Query(Node(conditions=(local, Edge("bought", named("product"))))),
        "list of a kind": Query(Node("product")),
        "number": Query(Node("product", conditions=(Compare("price", "less", price),))),
        "date": Query(Node("person", conditions=(Compare("born", "equal", Date(str(rng.randrange(1960, 2000)))),))),
        "text": Query(Node("product", conditions=(Compare(None, "contains", str(rng.randrange(10, 99))),))),
        "boolean": Query(Node("person", conditions=(local, Compare("retired", "equal", True)))),
        "or": Query(Node("person", conditions=(AnyOf((local, Edge("lives in", named("city")))),))),
        "not": Query(Node("person", conditions=(local, Not(Edge("bought", Node()))))),
        "counted edge": Query(Node("person", conditions=(local, popular))),
        "count": Query(Node("product", conditions=(Compare("colour", "equal", rng.choice(COLOURS)),)), (count,)),
        "mean": Query(locals_, (mean_salary,)),
        "for each": Query(cities, (Column(), Column("p", aggregate="count"))),
        "top five": Query(made, order=(Sort(Column(relation="price"), descending=True),), limit=5),
        "above average": Query(
            Node("person", conditions=(local, Compare("salary", "greater", Query(locals_, (mean_salary,)))))
        ),
        "columns": Query(locals_, (Column(), salary, Column(relation="born"))),
        "values on edges": Query(sold, (Column("buyer", "quantity", "sum", on_edge=True),)),
        "yes or no": Query(Node(names=named("person").names, conditions=(local,)), yes_or_no=True),
    }


def oxigraph_rows(store: ox.Store, sparql: str) -> Sized:
    solutions = store.query(sparql)
    if isinstance(solutions, ox.QuerySolutions):
        return [[term and term.value for term in row] for row in solutions]
    return [bool(solutions)]


def kgqa_rows(graph: Graph, query: Query) -> Sized:
    return run(query, graph).rows


def timed(rows: Callable[[], Sized]) -> tuple[float, int]:
    """Return the seconds that one call takes, and its number of rows."""
    calls, started = 0, time.process_time()
    while not calls or time.process_time() - started < MIN_SECONDS:
        count, calls = len(rows()), calls + 1
    return (time.process_time() - started) / calls, count


def compare(triples: int, queries: int) -> None:
    graph, store, rng = shop(triples), ox.Store(), random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        write_ntriples(graph, path := Path(folder) / "graph.nt")
        store.bulk_load(path=path)
    print(
        f"\n{len(graph.triples):,} triples\n\n| form | rows | kgqa, ms | Oxigraph, ms | ratio |\n|---|--:|--:|--:|--:|"
    )
    drawn, ratios = [forms(graph, rng) for _ in range(queries + 1)], {}
    for form, first in drawn[0].items():
        kgqa_rows(graph, first)
        measured: list[tuple[float, float, float]] = []
        for query in (draw[form] for draw in drawn[1:]):
            ours, count = timed(partial(kgqa_rows, graph, query))
            theirs, expected = timed(partial(oxigraph_rows, store, to_sparql(query, graph)))
            if count != expected:
                raise SystemExit(f"{form}: {count} rows here, and {expected} in Oxigraph, for {query}")
            measured.append((count, ours, theirs))
            if len(measured) >= 3 and sum(row[2] for row in measured) > MAX_SECONDS:
                break
        rows, ours, theirs = map(statistics.median, zip(*measured, strict=True))
        ratios[form] = theirs / ours
        print(f"| {form} | {rows:,.0f} | {1000 * ours:.3f} | {1000 * theirs:.3f} | {ratios[form]:.1f} |", flush=True)
    missed = [form for form, ratio in ratios.items() if ratio < TARGET]
    print(f"\nBelow {TARGET:g} times Oxigraph's speed: {', '.join(missed) or 'none'}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--triples", type=int, nargs="+", default=[25_000, 5_000_000])
    parser.add_argument("--queries", type=int, default=15, help="of each form")
    options = parser.parse_args()
    for size in options.triples:
        compare(size, options.queries)
