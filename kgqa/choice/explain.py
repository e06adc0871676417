"""Writing up a decision among choices as an Explanation."""

from collections.abc import Sequence

import numpy as np

from kgqa.answer.explanation import (
    Candidate,
    Decision,
    Explanation,
    Parts,
    Path,
    Ranks,
    SourceShare,
    Table,
    Token,
    Topic,
)
from kgqa.answer.hops.explain import PATHS_LISTED, path_edges
from kgqa.answer.hops.ranking import Reals
from kgqa.answer.hops.walk import Layer, WeightedPath, heaviest_paths
from kgqa.answer.switches import Switches
from kgqa.choice.prediction import ChoicePrediction
from kgqa.choice.scoring import ScoredChoices
from kgqa.graph.graph import Graph

_UNUSED_PATHS = 2  # listed for each choice when the graph stage is off
_LONGER = 1e-6  # puts an unused path of two hops after every one of one hop
_SOURCES = {
    "text": ("Language model", "The text score, without the open book"),
    "book": ("Open book", "What the facts changed in the text score"),
    "embedding": ("Graph: embeddings", "The forward and backward ComplEx scores"),
    "graph": ("Graph: paths", "The sum over the paths from the question's concepts"),
}


def explain(graph: Graph, prediction: ChoicePrediction, top: int) -> Explanation:
    """Write up a prediction. `top` limits the candidates that the graph proposed; every given choice is listed."""
    asked, switches, scored, names = prediction.asked, prediction.switches, prediction.scored, prediction.names
    encoded_question, proposed = scored.encoded_question, not asked.choices.names
    parts = scored.parts[: len(names)]
    ranks = [[None] * len(names) if stage is None else _ranks(stage) for stage in prediction.stage_scores]
    scores, order, paths = parts.sum(1), prediction.order.tolist(), _paths(graph, scored)

    def candidate(i: int) -> Candidate:
        total = _at(scored.graph, i)
        return Candidate(
            names[i],
            scores.item(i),
            scored.forward.item(i),
            _at(scored.backward, i),
            total,
            Ranks(*(stage[i] for stage in ranks)),
            None,
            paths[i],
            None if total is None else max(0.0, round(total - sum(path.weight or 0 for path in paths[i]), 6)),
            text=_at(scored.text, i),
            probability=prediction.probabilities.item(i),
            parts=Parts(*parts[i].tolist()),
            concepts=tuple(graph.names[concept.entity] for concept in encoded_question.concepts[i]),
            in_graph=bool(encoded_question.concepts[i]),
        )

    best, *rivals = order
    notes = asked.choices.notes
    if not encoded_question.linked.concepts:
        notes += ("No word of the question names a concept of the graph, so the graph has no say.",)
    words = (word.text for word in encoded_question.linked.words)
    return Explanation(
        asked.question,
        prediction.status,
        prediction.message,
        switches,
        prediction.confidence,
        _topics(graph, scored),
        prediction.answers,
        tuple(map(candidate, order[:top] if proposed else order)),
        prediction.leaders,
        tuple(
            Token(*row, ())
            for row in zip(words, *encoded_question.linked.tree, scored.output.words[0].tolist(), strict=True)
        ),
        None if scored.graph is None else float(scored.graph[: len(names)].sum()),
        notes=notes,
        proposed=proposed,
        decision=_decision(names[rivals[0]], parts[best] - parts[rivals[0]], switches) if rivals else None,
        book=encoded_question.facts if switches.book else (),
        answer_names=prediction.answers,
        table=Table(("answer", "probability"), ((names[best], prediction.confidence),)),
    )


def _decision(rival: str, leads: Reals, switches: Switches) -> Decision:
    lead, total = Parts(*leads.tolist()), float(np.abs(leads).sum()) or 1.0
    sources = tuple(
        SourceShare(kind, *_SOURCES[kind], value, abs(value) / total)
        for kind, value in vars(lead).items()
        if getattr(switches, kind, True)
    )
    return Decision(rival, lead, sources)


def _at(values: Reals | None, place: int) -> float | None:
    return None if values is None else values.item(place)


def _ranks(scores: Reals) -> Sequence[int | None]:
    return (1 + np.argsort(-scores, kind="stable").argsort()).tolist()


def _topics(graph: Graph, scored: ScoredChoices) -> tuple[Topic, ...]:
    output = scored.output
    weights = (output.flow.start if output.flow else output.focus)[0].tolist()
    return tuple(
        Topic(
            graph.names[concept.entity], graph.kinds[graph.kind_of[concept.entity]], concept.end - 1, (), (), (), weight
        )
        for concept, weight in zip(scored.encoded_question.linked.concepts, weights, strict=True)
    )


def _paths(graph: Graph, scored: ScoredChoices) -> list[tuple[Path, ...]]:
    """List each choice's heaviest paths. Those from one topic share its term of the score, by what they carry.

    Without the graph stage they are the shortest, avoiding hubs, and unweighted.
    """
    flow, links, hops = scored.output.flow, scored.links, scored.hops
    if flow:
        attention = np.split(flow.attention.numpy(), [len(hops[0])])
        sums, stops, shares = flow.sums[0].clamp(min=1e-12), flow.stop[0].tolist(), flow.link.tolist()
        rates = flow.start[0] * sums.log1p() / sums
    else:
        attention = [(1 / (1 + graph.degrees[edges.start])).astype(np.float32) for edges in hops]
        rates, stops, shares = scored.output.focus.expand(len(scored.forward), -1), [1.0, _LONGER], [*links.shares]
    layers, limit = list(map(Layer, hops, attention, stops)), PATHS_LISTED if flow else _UNUSED_PATHS
    found: list[list[WeightedPath]] = [[] for _ in scored.encoded_question.choices]
    leaving = set(hops[0].start.tolist())
    for topic, rate in zip(scored.encoded_question.linked.topics.tolist(), rates.T.tolist(), strict=True):
        if topic in leaving:
            trails = heaviest_paths(topic, layers, links.entities, limit, graph.prominence)
            for entity, choice, share in zip(links.entities.tolist(), links.choices.tolist(), shares, strict=True):
                found[choice] += [
                    WeightedPath(rate[choice] * trail.weight * share, trail.rows) for trail in trails[entity]
                ]
    return [
        tuple(
            Path(trail.weight if flow else None, path_edges(graph, layers, trail.rows, bool(flow)))
            for trail in sorted(of_choice, key=lambda trail: -trail.weight)[:limit]
        )
        for of_choice in found
    ]
