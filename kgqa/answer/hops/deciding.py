"""From scores to a decision. This is the one place where ranking, declining and confidence are put together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from kgqa.answer.explanation import Leaders
from kgqa.answer.hops.calibration import confidence
from kgqa.answer.hops.declining import mislinked, reason_to_decline, unused_words
from kgqa.answer.hops.ranking import Ranking, embedding_scores, rank, rescore
from kgqa.answer.hops.scoring import Scored
from kgqa.answer.prediction import Prediction, QuestionInput
from kgqa.answer.switches import Switches
from kgqa.graph.edges import Ints
from kgqa.graph.graph import Graph
from kgqa.workspace.checkpoint import Settings

NO_TOPIC = "Nothing in the question names an entity of this graph."


@dataclass(frozen=True, eq=False, kw_only=True)
class EntityPrediction(Prediction):
    """A decision among the graph's entities. `candidates` follows `ranking.order`."""

    scored: Scored
    ranking: Ranking

    @property
    def answer_nodes(self) -> Ints:
        """The answers as nodes of the graph."""
        return self.scored.evidence.entities[self.ranking.order[: len(self.answers)]]

    @property
    def form(self) -> str:
        return "path"

    def as_candidates(self, names: Iterable[str]) -> set[str]:
        return set(names)  # two entities may differ only in case

    @property
    def first_scores(self) -> tuple[float | None, float | None]:
        evidence, best = self.scored.evidence, self.ranking.order[0]
        return evidence.forward.item(best), None if evidence.backward is None else evidence.backward.item(best)

    def leaders_by_alpha(self, alphas: Sequence[float]) -> list[str]:
        evidence = self.scored.evidence
        if evidence.backward is None:
            return []
        places = np.flatnonzero(evidence.shortlisted)
        leaders = places[
            rescore(evidence.forward[places], evidence.backward[places], np.array(alphas)[:, None]).argmax(1)
        ]
        return [self.candidates[position] for position in self.ranking.order.argsort()[leaders].tolist()]


def _as_asked(graph: Graph, scored: Scored, ranking: Ranking) -> Ranking:
    """End the answers before the first that is of a kind not asked for, or that only a rival reading reaches."""
    places = ranking.order[: ranking.num_answers]
    if len(places) < 2:
        return ranking
    evidence, fitting = scored.evidence, np.ones(len(places), bool)
    answers = evidence.entities[places]
    for kinds in filter(None, (by_hop[-1] for by_hop in scored.coverage.kinds)):
        fitting &= np.isin(graph.kind_of[answers], kinds)
    if evidence.support[places].min() < 1:  # only the likeliest chain gives full support
        for walk, chain in zip(scored.walks, scored.chains, strict=False):
            fitting &= np.isin(answers, walk.ends_along(chain)) | (evidence.graph[places] == 0)
    return ranking if fitting.all() else ranking._replace(num_answers=max(1, int(fitting.argmin())))


def decide(graph: Graph, asked: QuestionInput, scored: Scored, switches: Switches, settings: Settings) -> Prediction:
    """Rank the candidates, decide whether to answer, and calibrate the confidence."""
    if mislinked(scored, settings):
        return Prediction(asked, switches, "no_entity", NO_TOPIC)
    evidence, names = scored.evidence, graph.names
    ranking = _as_asked(graph, scored, rank(evidence, switches, settings))
    unused = () if scored.linked.linking.foreign else unused_words(scored, ranking.num_answers)
    chance = 0.0 if unused else confidence(scored, ranking, switches, settings)
    reason = reason_to_decline(graph, scored, ranking, settings, chance)
    candidates = [names[entity] for entity in evidence.entities[ranking.order].tolist()]
    rescored_leader = embedding_scores(evidence, switches).argmax()
    return EntityPrediction(
        asked,
        switches,
        "unsure" if reason else "answered",
        reason,
        chance,
        candidates,
        () if reason else tuple(candidates[: ranking.num_answers]),
        Leaders(
            names[evidence.entities[evidence.forward_leader]],
            names[evidence.entities[rescored_leader]] if switches.backward else None,
            candidates[0] if switches.graph else None,
        ),
        unused,
        scored=scored,
        ranking=ranking,
    )
