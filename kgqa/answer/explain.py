"""Writing up a scored question as an Explanation."""

from collections.abc import Sequence

import numpy as np

from kgqa.answer.edited_graph import EditedGraph
from kgqa.answer.explanation import (
    Alternative,
    Candidate,
    Edge,
    Explanation,
    Fact,
    Hop,
    Leaders,
    Path,
    Ranks,
    Token,
    Topic,
)
from kgqa.answer.ranking import Ranking, embedding_scores
from kgqa.answer.scoring import Scored
from kgqa.answer.switches import Switches
from kgqa.answer.walk import Layer, connect, heaviest_paths
from kgqa.graph.edges import SOURCES, Ints
from kgqa.graph.graph import Graph

PATHS_LISTED = 8  # for each candidate and topic
NAMES_PER_FACT = 5
MAX_FACTS = 20
MAX_ALTERNATIVES = 8


def path_edges(graph: Graph, layers: Sequence[Layer], rows: list[int], weighted: bool) -> tuple[Edge, ...]:
    listed = []
    for (edges, attention, _), row in zip(layers, rows, strict=False):
        relation, backwards = divmod(edges.step.item(row), 2)
        head, tail = (graph.names[edges.start.item(row)], graph.names[edges.end.item(row)])[:: -1 if backwards else 1]
        source, confidence = SOURCES[edges.source.item(row)], edges.confidence.item(row)
        weight = attention.item(row) if weighted else None
        listed.append(Edge(head, graph.relations[relation], tail, source, bool(backwards), confidence, weight))
    return tuple(listed)


class Explainer:
    def __init__(self, graph: Graph, edited_graph: EditedGraph, switches: Switches) -> None:
        self._graph, self._edited_graph, self._switches = graph, edited_graph, switches

    def explain(
        self, question: str, scored: Scored, ranking: Ranking, doubt: str, top: int, topic_ranks: Sequence[int | None]
    ) -> Explanation:
        """`doubt` says why the answer is withheld, and is empty when it is given."""
        names, evidence = self._graph.names, scored.evidence
        embedding = embedding_scores(evidence, self._switches)
        best = evidence.entities[[evidence.forward_leader, int(embedding.argmax()), int(ranking.order[0])]].tolist()
        answers = () if doubt else evidence.entities[ranking.order[: ranking.num_answers]].tolist()
        return Explanation(
            question,
            "unsure" if doubt else "answered",
            doubt,
            self._switches,
            ranking.confidence,
            tuple(self._topic(scored, place, bool(doubt)) for place in range(len(scored.readings))),
            tuple(names[answer] for answer in answers),
            self._candidates(scored, ranking, embedding, top, topic_ranks),
            Leaders(
                names[best[0]],
                names[best[1]] if self._switches.backward else None,
                names[best[2]] if self._switches.graph else None,
            ),
            self._tokens(scored),
            sum(float(walk.scores.sum()) for walk in scored.walks) if self._switches.graph else None,
        )

    def _candidates(
        self, scored: Scored, ranking: Ranking, embedding: np.ndarray, top: int, topic_ranks: Sequence[int | None]
    ) -> tuple[Candidate, ...]:
        evidence, switches, places = scored.evidence, self._switches, ranking.order[:top]
        shown, topics = evidence.entities[places], scored.subject.topics
        paths: dict[int, list[Path]] = {entity: [] for entity in shown.tolist()}
        total = np.zeros(len(shown))
        for place, topic in enumerate(topics):
            layers = scored.walks[place].layers if switches.graph else connect(self._edited_graph, topic, shown)
            # Of equally short paths that were not used, one that avoids hubs says the most.
            limit, favour = (PATHS_LISTED, self._graph.prominence) if switches.graph else (1, -self._graph.prominence)
            for entity, trails in heaviest_paths(topic, layers, shown, limit, favour).items():
                paths[entity] += [
                    Path(t.weight if switches.graph else None, path_edges(self._graph, layers, t.rows, switches.graph))
                    for t in trails
                ]
            if switches.graph:
                total += (shown[:, None] == scored.walks[place].entities) @ scored.walks[place].scores

        candidates = []
        for position, (place, entity) in enumerate(zip(places.tolist(), paths, strict=True)):
            forward = scored.forward[entity]
            ahead = int(np.count_nonzero(scored.forward > forward)) - sum(scored.forward[t] > forward for t in topics)
            forward_rank = backward_rank = None if entity in topics else int(1 + ahead)
            if evidence.shortlisted[place]:
                backward_rank = 1 + int(np.count_nonzero(embedding > embedding[place]))
            listed = sorted(paths[entity], key=lambda path: -(path.weight or 0))
            remainder = float(total[position]) - sum(path.weight or 0 for path in listed)
            candidates.append(
                Candidate(
                    self._graph.names[entity],
                    float(ranking.scores[place]),
                    float(forward),
                    None if evidence.backward is None else float(evidence.backward[place]),
                    float(evidence.graph[place]) if switches.graph else None,
                    Ranks(
                        forward_rank,
                        backward_rank if switches.backward else None,
                        position + 1 if switches.graph else None,
                    ),
                    topic_ranks[position],
                    tuple(listed),
                    max(0.0, round(remainder, 6)) if switches.graph else None,
                )
            )
        return tuple(candidates)

    def _tokens(self, scored: Scored) -> tuple[Token, ...]:
        """The words as read from the first topic."""
        reading = scored.readings[0]
        route = reading.route if self._switches.graph else None
        by_hop = route.words[: len(route.chain)] if route else np.zeros((0, len(reading.words)))
        weights = by_hop.mean(0) if route else reading.words
        hops = map(tuple, by_hop.T.tolist())
        return tuple(map(Token, scored.subject.linking.words, *reading.tree, weights.tolist(), hops))

    def _topic(self, scored: Scored, place: int, with_facts: bool) -> Topic:
        graph, linking, topic = self._graph, scored.subject.linking, scored.subject.topics[place]
        others = [graph.entities[match.entity] for match in linking.mentions[place].matches if match.entity != topic]
        chain = []
        if self._switches.graph and (route := scored.readings[place].route):
            fits = route.fit.max(1).tolist()
            chain = [Hop(graph.relations[s // 2], s % 2 == 1, fit) for s, fit in zip(route.chain, fits, strict=False)]
        return Topic(
            graph.names[topic],
            graph.entities[topic].kind,
            linking.places[place],
            tuple(Alternative(other.name, other.kind) for other in others[:MAX_ALTERNATIVES]),
            tuple(chain),
            self._facts(topic) if with_facts else (),
        )

    def _facts(self, topic: int) -> tuple[Fact, ...]:
        graph = self._graph
        edges = self._edited_graph.leaving(np.array([topic]))
        edges = edges[edges.confidence == 1]
        facts = []
        for step in np.unique(edges.step)[:MAX_FACTS].tolist():
            taken = edges[edges.step == step]
            first: Ints = taken.end[np.lexsort((-graph.prominence[taken.end], taken.order))[:NAMES_PER_FACT]]
            facts.append(
                Fact(graph.relations[step // 2], step % 2 == 1, tuple(graph.names[i] for i in first), len(taken))
            )
        return tuple(facts)
