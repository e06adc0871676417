import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kgqa.answer.hops.ranking import gather, rank
from kgqa.answer.hops.walk import Walk
from kgqa.answer.switches import Switches
from kgqa.workspace.checkpoint import Settings

SWITCHES = Switches("full", 0.5, 100, False, True, False, True)


def ranked(sums, heaviest, forward, **settings):
    entities = np.arange(len(sums))
    walk = Walk([], entities, np.array(sums, float), np.array(heaviest, np.float32), np.zeros(len(sums)))
    evidence = gather(np.array(forward, np.float32), None, [(walk, 1.0)], np.zeros(len(sums)), 1.0, entities)
    return rank(evidence, SWITCHES, Settings(**settings)).order.tolist()


@given(st.floats(0.05, 0.95), st.integers(1, 500), st.sampled_from([0.1, 0.9]))
def test_no_number_of_guessed_paths_outweighs_a_stated_one(confidence, paths, weight):
    assert ranked([confidence * paths, 1], [confidence, 1], [9, 0], embedding_weight=weight) == [1, 0]


def test_equal_support_goes_by_paths_and_then_by_the_embedding_only_when_asked():
    assert ranked([1, 1, 2], [1, 1, 1], [0, 3, 0]) == [2, 0, 1]
    assert ranked([1, 1, 2], [1, 1, 1], [0, 3, 0], tie_weight=0.1) == [2, 1, 0]
