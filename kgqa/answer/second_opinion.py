"""Choosing between the hop head, which has declined a question, and the reader, which was asked next."""

from kgqa.answer.hops.deciding import EntityPrediction
from kgqa.answer.hops.namesakes import takes_rivalled_namesake
from kgqa.answer.prediction import Prediction
from kgqa.answer.reader.query_prediction import QueryPrediction, is_about_the_graph
from kgqa.graph.graph import Graph
from kgqa.query.tree import Node
from kgqa.text.word_classes import COMPARING, OPERATORS, QUERY_WORDS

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
    return not (takes_rivalled_namesake(graph, declined.scored.linked, named) or _ignores_same_words(declined, read))


def _ignores_same_words(declined: EntityPrediction, read: QueryPrediction) -> bool:
    """Whether the reader only follows the hop head's chain, which other words ask for and which left some unused."""
    withheld = set(declined.candidates[: declined.ranking.num_answers])
    has_surplus = bool(declined.unused_words) and declined.scored.coverage.asked_for
    return has_surplus and read.form == "path" and set(read.answers) == withheld
