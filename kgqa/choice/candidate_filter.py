"""The top-n filter (DSSAGN 2.2.4): candidates from the graph, for a question that comes without choices."""

from collections.abc import Sequence

import numpy as np

from kgqa.choice.network import ChoiceOutput
from kgqa.choice.question_stem import LinkedStem, StemEncoder
from kgqa.text.words import split

MAX_PROPOSED = 15  # the paper's largest n
_POOL = 1_000  # neighbours that get a forward score
_FORWARD, _PULL, _WORDS, _FAME, _IN_FACT = 0.7, 0.7, 1.2, 0.2, 4.0  # weights; the first four are rounded from dev


def propose(
    stem_encoder: StemEncoder, linked: LinkedStem, output: ChoiceOutput, facts: Sequence[str]
) -> tuple[str, ...]:
    """Propose the topics' most promising neighbours as choices, the best first.

    The forward score alone finds few answers. So a neighbour also gains from an edge that fits the question and leaves
    a rare topic, from edges to several of the question's words, from being well known, and from being named in `facts`.
    """
    graph, topics = stem_encoder.graph, linked.topics
    origin, edges = graph.edges.find(topics)
    ends, place = np.unique(edges.end, return_inverse=True)
    fit = 1 if output.fit is None else output.fit[0, 0].numpy()[edges.step]
    pull = np.bincount(place, fit / (1 + graph.degrees[topics][origin]))
    word = np.array([concept.end for concept in linked.concepts])[origin]
    words = np.bincount(np.unique(word * len(ends) + place) % max(len(ends), 1))
    in_fact = np.isin(ends, [concept.entity for fact in facts for concept in stem_encoder.linker.link(split(fact))])
    prior = _PULL * np.log(pull + 1e-30) + _WORDS * np.log(words) + _FAME * np.log(graph.degrees[ends])
    prior += _IN_FACT * in_fact
    pool = np.flatnonzero(~np.isin(ends, topics))
    pool = pool[np.argsort(-prior[pool], kind="stable")[:_POOL]]
    names = [graph.names[i] for i in ends[pool]]
    scores = _FORWARD * (stem_encoder.vectors(names) @ output.forward[0]).numpy() + prior[pool]
    return tuple(names[i] for i in np.argsort(-scores, kind="stable")[:MAX_PROPOSED])
