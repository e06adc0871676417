"""The graph stage against a brute-force sum over paths, on random graphs."""

from collections import defaultdict
from dataclasses import replace
from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from kgqa.answer.edited_graph import EditedGraph
from kgqa.answer.hops.hop_prediction import HopPrediction
from kgqa.answer.hops.walk import heaviest_paths, walk
from kgqa.graph.graph import Graph, Triple

names = st.sampled_from("abcdef")
rows = st.lists(st.builds(Triple, names, st.sampled_from("rs"), names, st.just(0)), min_size=1, max_size=14)


def random_hops(graph, seed):
    rng = np.random.default_rng(seed)
    fit = rng.dirichlet(np.ones(graph.num_steps), 3).astype(np.float32)
    return HopPrediction.of(
        np.zeros((3, 1)), fit, rng.dirichlet(np.ones(3)).astype(np.float32), rng.choice([0, 0.4, 1])
    )


def edited_graph(graph, cut=()):
    return EditedGraph(graph, graph.edges, cut)


def walked(graph, hops, cut=()):
    return next(walk(edited_graph(graph, cut), np.array([0]), [hops]))


def all_paths(graph, hops, without=()):
    edges = [e for e in zip(graph.edges.start, graph.edges.step, graph.edges.end, strict=True) if e not in without]
    ended, partial = defaultdict(list), [(0, 1.0)]
    for fit, stop in zip(hops.fit, hops.stop, strict=True):
        partial = [
            (end, weight * fit[step] * (hops.gate if end == 0 else 1))
            for at, weight in partial
            for start, step, end in edges
            if start == at
        ]
        for end, weight in partial:
            if weight * stop:
                ended[end].append(weight * stop)
    return ended


def scores(result):
    return dict(zip(result.entities, result.scores, strict=True))


@given(rows, st.integers(0, 99))
def test_a_graph_score_is_the_sum_over_paths_and_the_heaviest_are_listed(triples, seed):
    graph = Graph.build(triples)
    hops = random_hops(graph, seed)
    result, expected = walked(graph, hops), all_paths(graph, hops)
    assert scores(result) == approx({end: sum(weights) for end, weights in expected.items()}, rel=1e-4)
    assert result.heaviest == approx([max(expected[end]) for end in result.entities], rel=1e-4)
    for end, trails in heaviest_paths(0, result.layers, np.arange(len(graph.entities)), 3, graph.prominence).items():
        assert [trail.weight for trail in trails] == approx(sorted(expected[end], reverse=True)[:3], rel=1e-4)


@given(rows, st.integers(0, 99))
def test_a_cut_removes_exactly_the_paths_through_that_edge(triples, seed):
    graph = Graph.build(triples)
    hops, (head, label, tail, _) = random_hops(graph, seed), triples[0]
    step, h, t = 2 * graph.relations.index(label), graph.ids[head], graph.ids[tail]
    expected = all_paths(graph, hops, without={(h, step, t), (t, graph.opposite(step), h)})
    result = walked(graph, hops, cut=((head, label, tail),))
    assert scores(result) == approx({end: sum(weights) for end, weights in expected.items()}, rel=1e-4)


@given(
    rows,
    st.lists(st.tuples(st.integers(0, 99), st.integers(1, 3)), min_size=2, max_size=5),
    st.sampled_from([0, 8, 999]),
)
def test_walks_in_a_batch_do_not_touch_each_other_however_it_is_split(triples, drawn, budget):
    graph = Graph.build(triples)
    topics = np.array([seed % len(graph.entities) for seed, _ in drawn])
    predictions = [replace(random_hops(graph, seed), stop=np.eye(3, dtype=np.float32)[n - 1]) for seed, n in drawn]
    with patch("kgqa.answer.hops.walk.BATCH_EDGES", budget):
        walks = list(walk(edited_graph(graph), topics, predictions))
    for together, topic, hops in zip(walks, topics, predictions, strict=True):
        (alone,) = walk(edited_graph(graph), topic[None], [hops])
        assert scores(together) == approx(scores(alone))
        assert [layer.edges.end.tolist() for layer in together.layers] == [x.edges.end.tolist() for x in alone.layers]


def test_a_step_that_the_topic_lacks_gives_way_to_one_that_it_has():
    hops = HopPrediction.of(np.zeros((1, 1)), np.array([[0.995, 0.005]], np.float32), np.ones(1, np.float32), 0.0)
    assert hops.preferring(np.array([0]), 0.001).presence == 1
    other = hops.preferring(np.array([1]), 0.001)
    assert (hops.chain, other.chain, other.presence) == ((0,), (1,), approx(0.05))


def test_a_walk_reaches_every_neighbour_of_a_hub():
    graph = Graph.build(Triple("a hub", "has", f"member {i}") for i in range(60_000))
    hops = HopPrediction.of(np.zeros((1, 1)), np.array([[1, 0]], np.float32), np.ones(1, np.float32), 0.0)
    assert len(walked(graph, hops).entities) == 60_000
