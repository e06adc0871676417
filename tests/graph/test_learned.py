import numpy as np
import pytest

from kgqa.graph.edges import incidence
from kgqa.graph.graph import Graph, Triple
from kgqa.graph.implied import implied_triples
from kgqa.graph.learned import learned_triples


def test_a_one_hop_answer_becomes_an_edge_unless_it_is_outvoted_or_a_second_of_its_kind():
    stated = np.array([[0], [0], [5]])  # entity 0 has the one end 5 along step 0
    asked = [(0, 0, 6), (1, 0, 6), (2, 0, 6), (2, 0, 7), (2, 0, 7), (8, 1, 3)]
    topics, steps, answers = np.array(asked).T
    learned = learned_triples(stated, topics, steps, np.ones_like(steps), answers)
    assert learned[:, :3].tolist() == [[1, 0, 6], [2, 0, 7], [3, 0, 8]]


@pytest.mark.parametrize("seed", range(3))
def test_two_hop_answers_imply_missing_edges_about_as_surely_as_they_say(seed):
    rng = np.random.default_rng(seed)
    triples = [Triple(f"film {i}", "year", f"year {rng.integers(30)}") for i in range(1500)]
    triples += [Triple(f"film {i}", "actor", f"actor {a}") for i in range(1500) for a in rng.integers(1200, size=3)]
    whole = Graph.build(triples)
    chain = (2 * whole.relation_ids["actor"] + 1, 2 * whole.relation_ids["year"])
    actors = np.unique(whole.along[chain[0]].start)
    answers = incidence([whole.follow(actor, chain).tolist() for actor in actors], len(whole.names))
    half = whole.half()
    implied, confidence = implied_triples(half, {chain: (actors, answers)}, 0.5)

    missing = set(map(tuple, whole.triples.tolist())) - set(map(tuple, half.triples.tolist()))
    true = np.array([tuple(row) in missing for row in implied.tolist()])
    assert true[confidence > 0.7].mean() > 0.95
    assert true.sum() > 350  # of about 750 missing years
    assert confidence.mean() == pytest.approx(true.mean(), abs=0.1)
    assert not len(implied_triples(whole, {chain: (actors, answers)}, 1.0)[0])
