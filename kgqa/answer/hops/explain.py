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
    Path,
    Ranks,
    Token,
    Topic,
    Typo,
)
from kgqa.answer.hops.deciding import EntityPrediction
from kgqa.answer.hops.namesakes import describe_namesake
from kgqa.answer.hops.ranking import embedding_scores
from kgqa.answer.hops.walk import Layer, connect, heaviest_paths
from kgqa.graph.edges import SOURCES, Ints, Source
from kgqa.graph.graph import Graph
from kgqa.graph.steps import Step
from kgqa.query.result import cell_text, plain_values

PATHS_LISTED = 8  # for each candidate and topic
NAMES_PER_FACT = 5
MAX_FACTS = 20
MAX_ALTERNATIVES = 8
CORRECTED = "The model's likeliest reading did not fit the question's words, so the one that does was taken."


def edge_along(
    graph: Graph,
    start: int,
    step: int,
    end: int,
    source: Source,
    confidence: float = 1.0,
    attention: float | None = None,
) -> Edge:
    """Name the edge that a step takes from one entity to another."""
    relation, backwards = Step(step).relation, Step(step).reversed
    head, tail = (end, start) if backwards else (start, end)
    names = graph.names
    return Edge(names[head], graph.relations[relation], names[tail], source, backwards, confidence, attention)


def path_edges(graph: Graph, layers: Sequence[Layer], rows: list[int], weighted: bool) -> tuple[Edge, ...]:
    """Name the edges of a path, which is given by its row in each layer."""
    return tuple(
        edge_along(
            graph,
            edges.start.item(row),
            edges.step.item(row),
            edges.end.item(row),
            SOURCES[edges.source.item(row)],
            edges.confidence.item(row),
            attention.item(row) if weighted else None,
        )
        for (edges, attention, _), row in zip(layers, rows, strict=False)
    )


class Explainer:
    """Writes up one prediction. `edited_graph` has the edges that the explanation may show."""

    def __init__(self, edited_graph: EditedGraph, prediction: EntityPrediction) -> None:
        self._graph, self._edited_graph, self._prediction = edited_graph.graph, edited_graph, prediction
        self._scored, self._switches = prediction.scored, prediction.switches

    def explain(self, top: int, topic_ranks: Sequence[int] = ()) -> Explanation:
        """Explain the first `top` candidates. `topic_ranks` has a rank for each of them, or is empty."""
        prediction, scored = self._prediction, self._scored
        return Explanation(
            prediction.asked.question,
            prediction.status,
            prediction.message,
            self._switches,
            prediction.confidence,
            tuple(map(self._topic, range(len(scored.outputs)))),
            tuple(map(cell_text, plain_values(self._graph, prediction.answer_nodes))),
            self._candidates(top, topic_ranks),
            prediction.leaders,
            self._tokens(),
            sum(float(walk.scores.sum()) for walk in scored.walks) if self._switches.graph else None,
            notes=(CORRECTED,) * (scored.corrected and self._switches.graph and bool(prediction.answers)),
            unused_words=prediction.unused_words,
            typos=self._typos(),
            answer_names=prediction.answers,
        )

    def _candidates(self, top: int, topic_ranks: Sequence[int]) -> tuple[Candidate, ...]:
        scored, switches, ranking = self._scored, self._switches, self._prediction.ranking
        evidence, places = scored.evidence, ranking.order[:top]
        shown, topics, embedding = evidence.entities[places], scored.linked.topics, embedding_scores(evidence, switches)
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
                    topic_ranks[position] if topic_ranks else None,
                    tuple(listed),
                    max(0.0, round(remainder, 6)) if switches.graph else None,
                )
            )
        return tuple(candidates)

    def _tokens(self) -> tuple[Token, ...]:
        """List the words as they were read from the first topic."""
        scored = self._scored
        output = scored.outputs[0]
        hops = output.hops if self._switches.graph else None
        by_hop = hops.words[: len(hops.chain)] if hops else np.zeros((0, len(output.words)))
        weights = by_hop.mean(0) if hops else output.words
        by_word = map(tuple, by_hop.T.tolist())
        words = scored.linked.linking.words
        unused = (
            place in scored.coverage.unused and bool(self._prediction.unused_words) for place in range(len(words))
        )
        return tuple(map(Token, words, *output.tree, weights.tolist(), by_word, unused))

    def _typos(self) -> tuple[Typo, ...]:
        linked = self._scored.linked
        linking = linked.linking
        in_names = (
            (linking.words[place], self._graph.texts[topic])
            for mention, place, topic in zip(linking.mentions, linking.places, linked.topics, strict=True)
            if mention.misspelled
        )
        return tuple(Typo(*pair) for pair in (*in_names, *linking.typos))

    def _topic(self, place: int) -> Topic:
        scored = self._scored
        graph, linking, topic = self._graph, scored.linked.linking, scored.linked.topics[place]
        others = [match.entity for match in linking.mentions[place].matches if match.entity != topic]
        chain = []
        if self._switches.graph and (hops := scored.outputs[place].hops):
            fits = hops.fit.max(1).tolist()
            chain = [
                Hop(graph.relations[step.relation], step.reversed, fit)
                for step, fit in zip(map(Step, hops.chain), fits, strict=False)
            ]
        return Topic(
            graph.names[topic],
            graph.kinds[graph.kind_of[topic]],
            linking.places[place],
            tuple(
                Alternative(graph.names[other], graph.kinds[graph.kind_of[other]], describe_namesake(graph, other))
                for other in others[:MAX_ALTERNATIVES]
            ),
            tuple(chain),
            self._facts(topic) if self._prediction.status == "unsure" else (),
            description=describe_namesake(graph, topic) if others else "",
        )

    def _facts(self, topic: int) -> tuple[Fact, ...]:
        graph = self._graph
        edges = self._edited_graph.leaving(np.array([topic]))
        edges = edges[edges.confidence == 1]
        facts = []
        for step in map(Step, np.unique(edges.step)[:MAX_FACTS].tolist()):
            taken = edges[edges.step == step]
            first: Ints = taken.end[np.lexsort((-graph.prominence[taken.end], taken.order))[:NAMES_PER_FACT]]
            facts.append(
                Fact(graph.relations[step.relation], step.reversed, tuple(graph.texts[i] for i in first), len(taken))
            )
        return tuple(facts)
