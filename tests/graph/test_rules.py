import itertools
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgqa.graph.graph import Graph, Triple
from kgqa.graph.rule_mining import mine_rules
from kgqa.graph.rules import follow_body, propose, starts_across
from kgqa.graph.steps import Step

triples = st.lists(st.tuples(st.sampled_from("abcde"), st.sampled_from("rs"), st.sampled_from("abcde")), min_size=1)


def towns(seed=None):
    """Eight regions of six towns. Each region has one zone, unless a seed scatters them. Town 0-0 has none."""
    rng, rows = random.Random(seed), []
    for region, town in itertools.product(range(8), range(6)):
        rows.append(Triple(f"town {region}-{town}", "region", f"region {region}"))
        if region or town:
            rows.append(Triple(f"town {region}-{town}", "zone", f"zone {region if seed is None else rng.randrange(8)}"))
    return Graph.build(rows)


def test_a_rule_is_found_and_counted_without_the_edge_that_it_predicts():
    graph = towns()
    region, zone = (Step.of(graph.relation_ids[label]) for label in ("region", "zone"))
    (rule,) = mine_rules(graph, zone)
    assert (rule.body, rule.holds, rule.cases) == ((region, graph.opposite(region), zone), 47, 47)
    proposals = propose(graph, [rule], np.array([graph.ids["town 0-0"]]), 0.1)
    assert [graph.names[end] for end in proposals.end] == ["zone 0"]
    assert proposals.best[0] > 0.9


@pytest.mark.parametrize("seed", range(5))
def test_chance_makes_no_rule(seed):
    graph = towns(seed)
    assert mine_rules(graph, Step.of(graph.relation_ids["zone"])) == []


@given(triples, st.data())
def test_paths_are_those_that_brute_force_finds_and_a_cut_reaches_only_the_starts_across_it(rows, data):
    graph = Graph.build(Triple(*row) for row in rows)
    edges = set(zip(*graph.edges.stacked().tolist(), strict=True))
    body = tuple(data.draw(st.lists(st.sampled_from(sorted({step for _, step, _ in edges})), min_size=1, max_size=3)))
    cut = graph.both_ways(graph.triples[:1], 1.0, 0)
    everyone = np.arange(len(graph.names))

    def brute_force(usable):
        paths = itertools.permutations(everyone.tolist(), len(body) + 1)
        return {path for path in paths if all(edge in usable for edge in zip(path, body, path[1:], strict=False))}

    before, after = brute_force(edges), brute_force(edges - set(zip(*cut.stacked().tolist(), strict=True)))
    assert set(map(tuple, follow_body(graph, everyone, body).T.tolist())) == before
    assert set(map(tuple, follow_body(graph, everyone, body, cut).T.tolist())) == after
    assert {path[0] for path in before - after} <= set(starts_across(graph, body, cut).tolist())
