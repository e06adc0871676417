"""Choosing between the hop head, which has declined a question, and the reader, which was asked next."""

import numpy as np

from kgqa.answer.hops.deciding import EntityPrediction
from kgqa.answer.hops.namesakes import takes_rivalled_namesake
from kgqa.answer.prediction import Prediction
from kgqa.answer.reader.query_prediction import QueryPrediction, is_about_the_graph
from kgqa.graph.graph import Graph
from kgqa.graph.steps import Step
from kgqa.query.tree import Node
from kgqa.text.word_classes import COMPARING, OPERATORS, QUERY_WORDS, forms_of
from kgqa.text.words import plain

_NO_CHAIN_SAYS = OPERATORS | COMPARING | QUERY_WORDS


def reader_is_better(graph: Graph, queried_graph: Graph, declined: Prediction, read: QueryPrediction) -> bool:
    """Return whether to give the reader's result. `graph` is the hop head's, and `queried_graph` the reader's.

    If both decline, the better explanation is the reader's when the question is one that no chain could answer.
    """
    if read.status != "answered":
        if declined.candidates:
            return not _NO_CHAIN_SAYS.isdisjoint(declined.unused_words) and bool(read.readings)
        return bool(read.readings) and is_about_the_graph(queried_graph, read)
    if not isinstance(declined, EntityPrediction) or not read.query:
        return True
    named = {name for node in read.query.walk() if isinstance(node, Node) for name in node.names}
    return not (
        takes_rivalled_namesake(graph, declined.scored.linked, named)
        or _ignores_same_words(declined, read)
        or any(_stands_for_its_whole(graph, graph.ids[name], read) for name in named if name in graph.ids)
    )


def _stands_for_its_whole(graph: Graph, entity: int, read: QueryPrediction) -> bool:
    """Whether the reader answers about the United States for "the biggest city in Texas".

    That can happen to a thing whose kind has only one fact: what it belongs to. The question must then name that kind.
    """
    steps = np.flatnonzero(graph.leaves[graph.kind_of[entity]]).tolist()
    if len(steps) != 1 or Step(steps[0]).reversed or not read.read or read.form == "yes or no":
        return False
    wholes = graph.edges.leaving(np.array([entity])).end
    said = set().union(*(forms_of(plain(word)) for word in read.read.words))
    is_named = any(graph.kinds[kind] in said for kind in graph.kind_of[wholes].tolist())
    return not is_named and set(read.answers) != {graph.texts[whole] for whole in wholes.tolist()}


def _ignores_same_words(declined: EntityPrediction, read: QueryPrediction) -> bool:
    """Whether the reader only follows the hop head's chain, which other words ask for and which left some unused."""
    withheld = set(declined.candidates[: declined.ranking.num_answers])
    has_surplus = bool(declined.unused_words) and declined.scored.coverage.asked_for
    return has_surplus and read.form == "path" and set(read.answers) == withheld
