import datetime as dt
import random
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

from kgqa.graph.builder import GraphBuilder
from kgqa.graph.schema import Attribute, EdgeAttribute, Link, Schema
from kgqa.graph.steps import Step, are_reversed, relations_of, steps_of


def facts(graph):
    return {(graph.names[h], graph.relations[r], graph.names[t]) for h, r, t, _ in graph.triples}


def entity(graph, name):
    return graph.entities[graph.ids[name]]


def test_a_step_knows_its_relation_and_direction():
    assert (Step(7).relation, Step(7).reversed, Step.of(3, True), Step.of(3)) == (3, True, 7, 6)
    steps = steps_of(np.array([0, 4]), np.array([True, False]))
    assert (relations_of(steps).tolist(), are_reversed(steps).tolist()) == ([0, 4], [True, False])


def test_a_price_a_year_and_a_book_that_are_written_alike_are_three_nodes():
    builder = GraphBuilder()
    books = builder.add_things(["1999", "Emma"], "book")
    builder.add_edges(books, "price", builder.add_values(pa.array([5.0, 1999.0])))
    builder.add_edges(books, "year", builder.add_values(pa.array([1999, None])))
    graph = builder.build()
    assert facts(graph) == {("1999", "price", "5"), ("Emma", "price", "1999 (price)"), ("1999", "year", "1999 (year)")}
    assert graph.texts == ("1999", "1999", "1999", "5", "Emma")
    price = entity(graph, "1999 (price)")
    assert (price.kind, price.type, price.number, price.aliases) == ("price", "number", 1999, ("1999",))


@pytest.mark.parametrize(
    ("values", "texts", "expected"),
    [
        (pa.array([0.15, None]), ["15%", "x"], ("15%", "number", 0.15)),
        (pa.array([0.1, float("nan")], pa.float32()), None, ("0.1", "number", 0.1)),
        (pa.array([3e10, float("inf")]), [None, None], ("30000000000", "number", 3e10)),
        (pa.array([2**60 + 1, None]), None, (str(2**60 + 1), "number", 2.0**60)),
        (pa.array([Decimal("2.50"), None]), None, ("2.5", "number", 2.5)),
        (pa.array([dt.date(1970, 1, 2), None]), None, ("1970-01-02", "date", 86400)),
        (pa.array([dt.date(1970, 1, 1), None]), ["1970", None], ("1970", "date", 0)),
        (pa.array([0, None], pa.timestamp("ms", "+01:00")), None, ("1970-01-01 01:00:00", "date", 3600)),
        (pa.array([False, None]), None, ("no", "boolean", 0)),
        (pa.array(["007", ""]).dictionary_encode(), None, ("007", "text", 0)),
        (pa.chunked_array([["NA"], [None]], pa.large_string()), None, ("NA", "text", 0)),
        (pa.array([dt.time(9, 30), None], pa.time32("s")), None, ("09:30:00", "text", 0)),
    ],
)
def test_values_are_typed_by_their_arrow_type(values, texts, expected):
    builder = GraphBuilder()
    handles = builder.add_values(values, texts)
    builder.add_edges(builder.add_things(["a", "b"], "row"), "value", handles)
    assert handles[1] == -1
    assert [(e.name, e.type, e.number) for e in builder.build().entities if e.kind == "value"] == [expected]


def test_a_text_is_one_node_in_every_relation():
    builder = GraphBuilder()
    flights = builder.add_things(["f1", "f2"], "flight")
    builder.add_edges(flights, "from", builder.add_values(pa.array(["Oslo", "Rome"])))
    builder.add_edges(flights, "to", builder.add_values(pa.array(["Rome", "Rome"])))
    graph = builder.build()
    assert graph.names == ("Oslo", "Rome", "f1", "f2")
    assert [graph.names[i] for i in graph.members["to"]] == ["Rome"]


def test_namesakes_are_told_apart_by_kind_or_id_or_number():
    builder = GraphBuilder()
    builder.add_things(["Mercury", "Mercury", "Mercury (planet)"], ["planet", ["element", "metal"], None])
    builder.add_things(["Ann", "Ann", "Bo", "Bo"], "person", ["http://x.org/p7", "p8", None, None], [["A"], [], [], []])
    graph = builder.build()
    assert graph.names == (
        *("Ann (p7)", "Ann (p8)", "Bo (1)", "Bo (2)"),
        *("Mercury (element)", "Mercury (planet)", "Mercury (planet) (2)"),
    )
    assert entity(graph, "Mercury (planet)").kind == "thing"
    assert entity(graph, "Mercury (element)").other_kinds == ("metal",)
    assert (graph.entities[0].aliases, graph.entities[0].source_id) == (("A", "Ann"), "http://x.org/p7")


@pytest.mark.parametrize("seed", range(20))
def test_the_order_of_rows_changes_nothing(seed):
    rng = random.Random(seed)
    rows = [
        (i, rng.choice(["Ann", "Bo", "1", "Ann (1)"]), rng.choice("xy"), i / 2, rng.randrange(12)) for i in range(12)
    ]

    def build(rows):
        keys, names, kinds, sizes, bosses = map(list, zip(*rows, strict=True))
        builder = GraphBuilder()
        things = builder.add_things(names, kinds)
        builder.add_edges(things, kinds, builder.add_values(pa.array(sizes), [str(int(size)) for size in sizes]))
        since = builder.add_values(pa.array(bosses))
        builder.add_edges(things, "boss", things[[keys.index(boss) for boss in bosses]], {"since": since})
        graph = builder.build()
        assert list(graph.names) == sorted(set(graph.names))
        return graph.fingerprint, graph.entities, graph.edge_values[0].columns["since"].tolist()

    assert build(rows) == build(rng.sample(rows, len(rows)))


def test_an_edge_stated_twice_keeps_both_values_and_the_schema_counts_them():
    builder = GraphBuilder()
    ann, bo = builder.add_things(["Ann", "Bo"], "customer")
    tea = builder.add_things(["tea"], [["product", "drink"]])[0]
    quantities = builder.add_values(pa.array([2, 2, None]))
    builder.add_edges(np.array([ann, ann, bo]), "bought", np.full(3, tea), {"quantity": quantities})
    builder.add_edges(np.array([ann, bo]), "city", builder.add_values(pa.array(["Oslo", "Oslo"])))
    graph = builder.build()
    assert graph.edge_values[0].columns["quantity"].tolist() == [graph.ids["2"], graph.ids["2"], -1]
    assert Schema.of(graph) == Schema(
        {"customer": 2, "drink": 1, "product": 1},
        (Link("customer", "bought", "drink", 2),),
        (Attribute("customer", "city", "text", 2, 1, True),),
        (EdgeAttribute("bought", "quantity", "number", 2, 1, False),),
    )


def test_an_empty_builder_gives_an_empty_graph():
    graph = GraphBuilder().build()
    assert (graph.names, graph.triples.shape, Schema.of(graph).links) == ((), (0, 4), ())


def test_an_edge_cannot_start_at_a_value():
    builder = GraphBuilder()
    builder.add_edges(builder.add_values(pa.array([1])), "r", builder.add_things(["a"], "x"))
    with pytest.raises(ValueError, match="start at a thing"):
        builder.build()
