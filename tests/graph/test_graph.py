import hashlib

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kgqa.graph.graph import Graph, Triple

names = st.sampled_from(["a", "b", "c", "NA", "007", "Paris, Texas", 'say "hi"', "Zoë"])
triples = st.lists(
    st.builds(Triple, names, st.sampled_from(["r", "s"]), names, st.integers(0, 2)), min_size=1, max_size=20
)


def stated(graph):
    return {(graph.names[h], graph.relations[r], graph.names[t]) for h, r, t, _ in graph.triples}


@given(triples, st.randoms())
def test_row_order_and_duplicates_change_nothing(rows, rng):
    shuffled = rng.sample(rows * 2, 2 * len(rows))
    assert Graph.build(shuffled).fingerprint == Graph.build(rows).fingerprint


@given(triples)
def test_every_triple_can_be_walked_from_both_ends(rows):
    graph = Graph.build(rows)
    for head, relation, tail, _ in graph.triples:
        assert tail in graph.follow(head, (2 * relation,))
        assert head in graph.follow(tail, (graph.opposite(2 * relation),))


def test_half_keeps_the_triples_with_an_even_hash_and_every_entity(library):
    even = {triple for triple in stated(library) if hashlib.sha256("|".join(triple).encode()).digest()[0] % 2 == 0}
    assert stated(library.half()) == even
    assert library.half().names == library.names


def test_half_drops_both_statements_of_a_symmetric_fact(atlas, half):
    borders = {(h, t) for h, label, t in stated(half.graph) if label == "borders"}
    assert borders == {(t, h) for h, t in borders}
    assert 0.47 < len(half.graph.triples) / len(atlas.graph.triples) < 0.53


def test_going_out_and_back_means_the_others(library):
    by_same_author = library.follow(library.ids["Emma"], (0, 1))
    assert [library.names[i] for i in by_same_author] == ["Persuasion"]


def test_leaving_finds_only_the_frontiers_edges(library):
    edges = library.edges.leaving(np.array([library.ids["horror"]]), np.array([3]))
    assert [library.names[i] for i in edges.end] == ["Dracula", "Frankenstein"]
