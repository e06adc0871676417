"""Writing up weighed choices as an Explanation."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from kgqa.answer.answerer import Asked
from kgqa.answer.explain import PATHS_LISTED, path_edges
from kgqa.answer.explanation import Candidate, Decision, Explanation, Leaders, Parts, Path, Ranks, Token, Topic
from kgqa.answer.ranking import Reals
from kgqa.answer.switches import Switches
from kgqa.answer.walk import Layer, Trail, heaviest_paths
from kgqa.choice.scoring import Weighed
from kgqa.graph.graph import Graph

_UNUSED_PATHS = 2  # listed for each choice when the graph stage is off
_LONGER = 1e-6  # puts an unused path of two hops after every one of one hop


def explain(graph: Graph, asked: Asked, weighed: Weighed, switches: Switches, top: int) -> Explanation:
    """`top` limits candidates from the graph; every given choice is listed."""
    encoded_question, proposed = weighed.encoded_question, not asked.choices.names
    names = asked.choices.names or encoded_question.choices[: switches.top_k]
    parts = weighed.parts[: len(names)]
    scores = parts.sum(1)
    stages = (
        weighed.after_forward,
        parts[:, :3].sum(1) if switches.backward else None,
        scores if switches.graph else None,
        weighed.text,
    )
    ranks = [[None] * len(names) if own is None else _ranks(own[: len(names)]) for own in stages]
    order, chances, paths = np.argsort(-scores, kind="stable").tolist(), softmax(scores), _paths(graph, weighed)

    def candidate(i: int) -> Candidate:
        total = _at(weighed.graph, i)
        return Candidate(
            names[i],
            scores.item(i),
            weighed.forward.item(i),
            _at(weighed.backward, i),
            total,
            Ranks(*(own[i] for own in ranks)),
            None,
            paths[i],
            None if total is None else max(0.0, round(total - sum(path.weight or 0 for path in paths[i]), 6)),
            text=_at(weighed.text, i),
            probability=chances.item(i),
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
        "answered",
        "",
        switches,
        chances.item(best),
        _topics(graph, weighed),
        (names[best],),
        tuple(map(candidate, order[:top] if proposed else order)),
        Leaders(*(names[own.index(1)] if 1 in own else None for own in ranks)),
        tuple(
            Token(*row, ())
            for row in zip(words, *encoded_question.linked.tree, weighed.verdict.words[0].tolist(), strict=True)
        ),
        None if weighed.graph is None else float(weighed.graph[: len(names)].sum()),
        notes=notes,
        proposed=proposed,
        decision=Decision(names[rivals[0]], Parts(*(parts[best] - parts[rivals[0]]).tolist())) if rivals else None,
        book=encoded_question.facts if switches.book else (),
    )


def _at(values: Reals | None, place: int) -> float | None:
    return None if values is None else values.item(place)


def _ranks(scores: Reals) -> Sequence[int | None]:
    return (1 + np.argsort(-scores, kind="stable").argsort()).tolist()


def _topics(graph: Graph, weighed: Weighed) -> tuple[Topic, ...]:
    verdict = weighed.verdict
    weights = (verdict.flow.start if verdict.flow else verdict.focus)[0].tolist()
    return tuple(
        Topic(graph.names[concept.entity], graph.entities[concept.entity].kind, concept.end - 1, (), (), (), weight)
        for concept, weight in zip(weighed.encoded_question.linked.concepts, weights, strict=True)
    )


def _paths(graph: Graph, weighed: Weighed) -> list[tuple[Path, ...]]:
    """Each choice's heaviest paths. Those from one topic share its term of the score, in proportion to what they carry.

    Without the graph stage they are the shortest, avoiding hubs, and unweighted.
    """
    flow, links, hops = weighed.verdict.flow, weighed.links, weighed.hops
    if flow:
        attention = np.split(flow.attention.numpy(), [len(hops[0])])
        sums, stops, shares = flow.sums[0].clamp(min=1e-12), flow.stop[0].tolist(), flow.link.tolist()
        rates = flow.start[0] * sums.log1p() / sums
    else:
        attention = [(1 / (1 + graph.degrees[edges.start])).astype(np.float32) for edges in hops]
        rates, stops, shares = weighed.verdict.focus.expand(len(weighed.forward), -1), [1.0, _LONGER], [*links.shares]
    layers, limit = list(map(Layer, hops, attention, stops)), PATHS_LISTED if flow else _UNUSED_PATHS
    found: list[list[Trail]] = [[] for _ in weighed.encoded_question.choices]
    leaving = set(hops[0].start.tolist())
    for topic, rate in zip(weighed.encoded_question.linked.topics.tolist(), rates.T.tolist(), strict=True):
        if topic in leaving:
            trails = heaviest_paths(topic, layers, links.entities, limit, graph.prominence)
            for entity, choice, share in zip(links.entities.tolist(), links.choices.tolist(), shares, strict=True):
                found[choice] += [Trail(rate[choice] * trail.weight * share, trail.rows) for trail in trails[entity]]
    return [
        tuple(
            Path(trail.weight if flow else None, path_edges(graph, layers, trail.rows, bool(flow)))
            for trail in sorted(own, key=lambda trail: -trail.weight)[:limit]
        )
        for own in found
    ]
