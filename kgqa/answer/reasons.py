"""What an edge that the graph does not state rests on, in words and in facts."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from kgqa.answer.explanation import Edge, Explanation, Path, Reason, ReasonEdge
from kgqa.graph.edges import Ints
from kgqa.graph.graph import Chain, Graph
from kgqa.graph.rules import Rule, follow_body
from kgqa.graph.steps import Step
from kgqa.model.predicted_edges import Cut, PredictedEdges
from kgqa.query.chains import TopicChain, query_of_chains
from kgqa.query.english import describe
from kgqa.query.labels import wording_of

MIN_REASON = 0.1  # a rule that gives an edge less of a chance than this is no reason for it
PATHS_GIVEN = 3

LEARNED = Reason("training", "The graph does not state this. The answers to training questions imply it.")
ADDED = Reason("added", "You added this edge.")
_NO_RULE = "The graph gives no reason for this. Only the embedding expects it"
MAYBE_MEMORY = Reason("training", f"{_NO_RULE}, and the answers to training questions could have taught it that.")
ONLY_EMBEDDING = Reason("none", f"{_NO_RULE}, and no training answer could have taught it that.")


def with_reasons(explanation: Explanation, reasons: "Reasons | None", cut: Cut) -> Explanation:
    """Give each edge that is not stated its reason. `reasons` is None if predicted edges are off."""

    def explained(edge: Edge) -> Edge:
        if edge.source == "predicted" and reasons:
            return replace(edge, reason=reasons.of(*edge.triple, cut))
        return edge if edge.source == "stated" else replace(edge, reason=ADDED if edge.source == "added" else LEARNED)

    def path_with(path: Path) -> Path:
        is_stated = all(edge.source == "stated" for edge in path.edges)
        return path if is_stated else Path(path.weight, tuple(map(explained, path.edges)))

    if not (explanation.switches.learned or explanation.switches.predicted or explanation.switches.added):
        return explanation
    candidates = (replace(each, paths=tuple(map(path_with, each.paths))) for each in explanation.candidates)
    return replace(explanation, candidates=tuple(candidates))


class Reasons:
    """Writes the reasons of a graph's predicted edges, and keeps the recent ones."""

    def __init__(self, predicted: PredictedEdges, saw_answers: bool) -> None:
        """`saw_answers` says that the entity table was tuned on answers that the stated facts may not give."""
        self._predicted, self._graph = predicted, predicted.graph
        self._without_rule = MAYBE_MEMORY if saw_answers else ONLY_EMBEDDING
        self.of, self._described = lru_cache(8192)(self._write), lru_cache(8192)(self._describe)

    def _write(self, head: str, relation: str, tail: str, cut: Cut) -> Reason:
        graph, predicted = self._graph, self._predicted
        step = Step.of(graph.relation_ids[relation])
        found = predicted.rule_of(graph.ids[head], step, graph.ids[tail], cut)
        if not found or found[3] < MIN_REASON:
            return self._without_rule
        rule, start, end, _ = found
        paths = follow_body(graph, np.array([start]), rule.body, predicted.cut_edges(cut) if cut else None)
        reaching = paths[:, paths[-1] == end]
        known_first = np.argsort(-graph.prominence[reaching].sum(0), kind="stable")[:PATHS_GIVEN]
        edges = (edge for path in reaching[:, known_first].T.tolist() for edge in _edges_of(graph, path, rule.body))
        text = (
            f"{_claim(graph, graph.ids[head], relation, graph.ids[tail])}{self._because(rule, paths, reaching)}. "
            f"That rule holds in {rule.holds:,} of {rule.cases:,} cases that the graph states."
        )
        return Reason("rule", text, tuple(dict.fromkeys(edges)), rule.holds, rule.cases)

    def _because(self, rule: Rule, paths: Ints, reaching: Ints) -> str:
        graph, body, (votes, total) = self._graph, rule.body, (reaching.shape[1], paths.shape[1])
        is_shared = body == (body[0], graph.opposite(body[0]), rule.step) and (paths[1] == paths[1, 0]).all()
        if is_shared and total > 1:
            votes, total = (len(set(each[2].tolist())) for each in (reaching, paths))
            others = self._described(paths.item(1, 0), body[1:2])
            share = f"all {total:,}" if votes == total else f"{votes:,} out of {total:,}"
            return f". The same holds for {share} of {others}, as far as the graph says"
        found = f", because {graph.texts[reaching.item(-1, 0)]} is {'among ' * (votes < total)}"
        counted = f" ({votes:,} of {total:,} paths)" * (total > 1)
        return found + self._described(paths.item(0, 0), body) + counted

    def _describe(self, start: int, chain: Chain) -> str:
        query = query_of_chains(self._graph, [TopicChain(start, chain)])
        return describe(query, self._graph).text


def _claim(graph: Graph, head: int, relation: str, tail: int) -> str:
    form, words, *_ = wording_of(relation, bool(graph.kind_of[head] == graph.kind_of[tail]))
    predicate = {"noun": f"probably has the {words}", "verb": f"probably {words}", "state": f"is probably {words}"}
    return f"{graph.texts[head]} {predicate[form]} {graph.texts[tail]}"


def _edges_of(graph: Graph, path: list[int], body: Chain) -> list[ReasonEdge]:
    edges = []
    for hop, step in enumerate(map(Step, body)):
        head, tail = (graph.names[node] for node in path[hop : hop + 2][:: -1 if step.reversed else 1])
        edges.append(ReasonEdge(head, graph.relations[step.relation], tail, step.reversed, hop))
    return edges
