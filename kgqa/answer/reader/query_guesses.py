"""Letting a query on an untrained graph use the edges that path rules predict."""

from dataclasses import replace

import numpy as np

from kgqa.answer.edited_graph import EditedGraph
from kgqa.answer.reader.query_prediction import QueryPrediction
from kgqa.errors import KgqaError
from kgqa.graph.edges import PREDICTED, sorted_set
from kgqa.graph.steps import Step
from kgqa.model.predicted_edges import PredictedEdges
from kgqa.query.evidence import Evidence
from kgqa.query.executor import run
from kgqa.query.result import cell_text
from kgqa.query.tree import Compare, Edge, Not, Query

_ROWS_JUDGED = 10  # whose guesses lower the confidence


def with_guesses(prediction: QueryPrediction, predicted: PredictedEdges) -> QueryPrediction:
    """Run the query again with the predicted edges. If that adds rows, the answers that need a guess are marked."""
    query, stated, switches, graph = prediction.query, prediction.result, prediction.switches, predicted.graph
    if prediction.status != "answered" or not query or stated is None or not _only_gains_rows(query):
        return prediction
    steps = np.array([Step.of(graph.relation_ids[label]) for label in _labels(query) & graph.relation_ids.keys()], int)
    wanted = predicted.edges[np.isin(predicted.edges.step, steps)]
    edges = EditedGraph(graph, wanted, switches.cut, switches.added, predicted).leaving(sorted_set(wanted.start))
    edges = edges[edges.source == PREDICTED]
    guesses = {
        (graph.names[start], graph.relations[Step(step).relation], graph.names[end]): confidence
        for start, step, end, confidence in zip(*(column.tolist() for column in edges.columns[:4]), strict=True)
    }
    if not guesses:
        return prediction
    try:
        added = (*switches.added, *guesses)
        result = run(query, graph, switches.cut, added)
        if not (new_rows := set(result.rows) - set(stated.rows)):
            return prediction
        supports = Evidence(query, graph, switches.cut, added).supports(_ROWS_JUDGED)
    except KgqaError:  # with the guesses it would need too many rows
        return prediction
    used = [guesses[fact[:3]] for support in supports for fact in support.facts if fact[:3] in guesses]
    guessed = {cell_text(row[0]) for row in new_rows}
    return replace(
        prediction,
        message="",
        confidence=prediction.confidence * min(used or guesses.values()),
        candidates=result.answers,
        answers=result.answers,
        result=result,
        guesses=guesses,
        guessed=tuple(answer for answer in result.answers if answer in guessed),
    )


def _only_gains_rows(query: Query) -> bool:
    """Whether more edges can only add rows. Counts, totals, rankings and "not" keep to the stated facts."""

    def is_plain(part: object) -> bool:
        if isinstance(part, Compare):
            return part.operator not in ("unequal", "absent") and not isinstance(part.value, Query)
        return not (isinstance(part, Not) or (isinstance(part, Edge) and part.count))

    is_total = any(column.aggregate for column in query.all_columns)
    return not (is_total or query.is_cut or query.having) and all(map(is_plain, query.walk()))


def _labels(query: Query) -> set[str]:
    """The relations that a query follows, compares or shows."""
    named = (getattr(part, "relation", None) or getattr(part, "subject", None) for part in query.walk())
    return {label for label in named if isinstance(label, str)}
