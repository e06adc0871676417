import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgqa import KgqaError
from kgqa.formats import graph_folder
from kgqa.formats.graph_folder import read_graph, with_values, write_graph, write_tsv_graph
from kgqa.graph.builder import GraphBuilder
from kgqa.graph.graph import Entity, Graph, Triple
from tests.query.random_queries import random_graph

names = st.sampled_from(["a", "b", "c", "NA", "007", "Paris, Texas", 'say "hi"', "Zoë"])
triples = st.lists(st.builds(Triple, names, st.sampled_from(["r", "s"]), names, st.integers(0, 2)), min_size=1)
FILES = ["nodes.parquet", "triples.parquet", "edge_values.parquet"]


def content(graph):
    edge_values = {
        (relation, label): np.stack([rows.head, rows.tail, column]).tolist()
        for relation, rows in graph.edge_values.items()
        for label, column in rows.columns.items()
    }
    return graph.fingerprint, list(graph.entities), repr(graph.entities), graph.triples.tolist(), edge_values


@pytest.mark.parametrize(
    "graph",
    [
        *(random_graph(random.Random(seed)) for seed in range(3)),
        GraphBuilder().build(),
        Graph([Entity("b", source_id="7"), Entity("a")], ("r",), np.array([[0, 0, 1, 3]]), keys=("m.1", "m.2")),
    ],
)
def test_everything_typed_survives_storing(graph, tmp_path):
    write_graph(graph, tmp_path)
    assert content(read_graph(tmp_path)) == content(graph)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("damage", ["cut", "flipped", "deleted", "swapped"])
def test_a_damaged_file_is_refused(name, damage, tmp_path):
    write_graph(random_graph(random.Random(0), size=20), tmp_path)
    data = bytearray((tmp_path / name).read_bytes())
    if damage == "swapped":
        write_graph(random_graph(random.Random(1)), tmp_path)
    elif damage == "flipped":
        data[100] ^= 1
    (tmp_path / name).write_bytes(data[: len(data) // 2] if damage == "cut" else data)
    if damage == "deleted":
        (tmp_path / name).unlink()
    with pytest.raises(KgqaError, match=f"{'parquet' if damage == 'swapped' else name} is damaged or missing"):
        read_graph(tmp_path)


def test_a_later_format_asks_for_an_upgrade(library, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(graph_folder, "FORMAT_VERSION", 99)
        write_graph(library, tmp_path)
    with pytest.raises(KgqaError, match="Upgrade kgqa"):
        read_graph(tmp_path)


@given(triples)
def test_the_text_form_keeps_names_as_they_are(tmp_path_factory, rows):
    graph, folder = Graph.build(rows, [Entity("NA", "code", ("n/a", "null"), 2.5)]), tmp_path_factory.mktemp("graph")
    write_tsv_graph(graph, folder)
    assert content(read_graph(folder)) == content(graph)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tr\tb\t0\n", "line 1: expected the header"),
        ("head\trelation\ttail\torder\na\tr\n", "line 2: a triple needs"),
        ("head\trelation\ttail\torder\n\na\tr\tb\tfirst\n", "line 3"),
        ("head\trelation\ttail\torder\n", "no triples"),
    ],
)
def test_a_broken_text_file_is_explained(library, tmp_path, text, message):
    write_tsv_graph(library, tmp_path)
    (tmp_path / "triples.tsv").write_text(text)
    with pytest.raises(KgqaError, match=message):
        read_graph(tmp_path)


def test_numbers_are_added_to_a_graph_whose_things_stay_as_they_are(tmp_path):
    graph = Graph.build([Triple("Peru", "code", "51", 1)], [Entity("Peru", "country", ("PE",), 9.0)])
    assert with_values(graph, tmp_path) is graph
    (tmp_path / "values.tsv").write_text("head\trelation\tnumber\nPeru\tarea\t51\nAtlantis\tarea\t7\n")
    extended = with_values(graph, tmp_path)
    assert [entity for entity in extended.entities if entity.type == "thing"] == list(graph.entities)
    facts = [(extended.names[h], extended.relations[r], extended.names[t], o) for h, r, t, o in extended.triples]
    assert facts == [("Peru", "area", "51 (area)", 0), ("Peru", "code", "51", 1)]
