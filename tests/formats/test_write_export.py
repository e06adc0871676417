import csv
import datetime as dt
import random

import networkx as nx
import numpy as np
import pyarrow as pa
import pyoxigraph as ox
import pytest

from kgqa.formats.write_export import writer_for
from kgqa.graph.builder import GraphBuilder
from tests.query.random_queries import random_graph


@pytest.fixture
def export(tmp_path):
    def write(graph, ending):
        writer_for(path := tmp_path / f"graph{ending}")(graph, path)
        return path

    return write


@pytest.fixture
def shop():
    builder = GraphBuilder()
    ann, tea = things = builder.add_things(["=Ann()", "green tea"], ["customer", "product"], ["c1", None])
    builder.add_edges(things, "balance", builder.add_values(pa.array([-2.5, None]), ["-$2.50", None]))
    builder.add_edges(things, "since", builder.add_values(pa.array([None, dt.date(2024, 2, 1)])))
    builder.add_edges(np.array([tea, tea]), "tag", builder.add_values(pa.array(["hot", "a<b\x01"])))
    builder.add_edges(np.full(2, ann), "bought", np.full(2, tea), {"quantity": builder.add_values(pa.array([2, 3]))})
    return builder.build()


@pytest.mark.parametrize("seed", range(3))
def test_turtle_and_n_triples_hold_the_same_statements_and_every_name(export, seed):
    graph, stores = random_graph(random.Random(seed)), [ox.Store(), ox.Store()]
    for store, ending in zip(stores, (".ttl", ".NT"), strict=True):
        store.load(path=export(graph, ending), format=ox.RdfFormat.from_extension(ending[1:].lower()))
    assert set(stores[0]) == set(stores[1])
    labels = [quad.object.value for quad in stores[0] if quad.predicate.value.endswith("#label")]
    assert sorted(labels) == sorted(entity.text for entity in graph.entities if entity.type == "thing")


def test_turtle_is_typed_and_readable(export, shop):
    text = export(shop, ".ttl").read_text()
    assert 'thing:green-tea a kind:product ;\n    rdfs:label "green tea" ;' in text
    assert "rel:balance -2.5e0" in text
    assert 'rel:since "2024-02-01T00:00:00"^^xsd:dateTime' in text


def test_graphml_has_single_values_as_properties_and_values_on_edges(export, shop):
    network = nx.read_graphml(export(shop, ".graphml"))
    nodes = {data["label"]: data for _, data in network.nodes(data=True)}
    assert nodes["=Ann()"] == {"label": "=Ann()", "kind": "customer", "source id": "c1", "balance": -2.5}
    assert set(nodes) == {"=Ann()", "green tea", "hot", "a<b\ufffd"}
    edges = [(data["label"], data.get("quantity")) for *_, data in network.edges(data=True)]
    assert edges == [("bought", 2), ("bought", 3), ("tag", None), ("tag", None)]


def test_csv_has_a_row_for_each_statement_and_no_formula(export, shop):
    with export(shop, ".csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[:5] == [
            ["head", "relation", "tail", "quantity"],
            ["'=Ann()", "balance", "-2.5", ""],
            ["'=Ann()", "bought", "green tea", "2"],
            ["'=Ann()", "bought", "green tea", "3"],
            ["green tea", "since", "2024-02-01", ""],
        ]
