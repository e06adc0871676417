"""Why an entity is not the answer: where it stands at each stage, where its path breaks, and what would mend it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kgqa.answer.answerer import Answerer, Request
from kgqa.answer.deciding import EntityPrediction
from kgqa.answer.explanation import Candidate, Edge, Path
from kgqa.answer.given_choices import GivenChoicesPrediction
from kgqa.answer.options import MAX_EDITS
from kgqa.answer.prediction import Prediction
from kgqa.answer.probes.missing_edges import Gap, can_end_chains, missing_edges
from kgqa.answer.ranking import embedding_scores
from kgqa.answer.switches import Triples
from kgqa.answer.workspace import Workspace
from kgqa.errors import KgqaError

_TRIES = 4  # edges that are tried by asking again


@dataclass(frozen=True)
class WhyNot:
    """What keeps an entity or a choice from being an answer. Each cure was checked by asking again."""

    message: str
    candidate: Candidate  # a rank is None at a stage that never considered it
    gap: Gap | None = None
    missing: Edge | None = None  # with this edge added, the question is answered and the candidate is an answer
    detour: Path | None = None  # where it has no path along the question's relations: its shortest along any
    undo: Triples = ()  # the user's cuts without which it is an answer


def why_not(workspace: Answerer, question: str, name: str, **options: Any) -> WhyNot:
    """Find out why `name` is not an answer. The keywords are those of `Answerer.ask`."""
    return workspace.why_not(workspace.request(question, **options).quick(), name)


def why_not_in_graph(workspace: Workspace, request: Request, name: str) -> WhyNot:
    """Answer for an entity. Of several with that name, it is the one that comes closest to being an answer."""
    graph, switches, decision = workspace.graph, request.switches, request.predict()
    namesakes = [graph.ids[meaning] for meaning in workspace.gold_names(name)] or workspace.named(name)
    prediction = decision.unrestricted if isinstance(decision, GivenChoicesPrediction) else decision
    if not isinstance(prediction, EntityPrediction):
        raise KgqaError(f"Nothing is ranked. {prediction.message}")
    answers, chains = _answer_entities(decision), workspace.asked_chains(prediction.scored, switches)

    def closeness(entity: int) -> tuple[bool, bool, bool, float]:
        fits, exact = can_end_chains(graph, chains, entity), graph.names[entity] == name
        return graph.names[entity] in answers, fits, exact, prediction.scored.forward[entity]

    entity = max(namesakes, key=closeness)
    candidate = _as_candidate(workspace, prediction, entity)
    name = candidate.name
    if name in answers:
        place = answers.index(name) + 1
        return WhyNot(f"{name} is the answer." if place == 1 else f"{name} is an answer, in place {place}.", candidate)
    if isinstance(decision, GivenChoicesPrediction) and name not in decision.entity_of.values():
        return WhyNot(f"{name} is none of the choices.", candidate)
    if undo := _cuts_to_undo(workspace, request, entity):
        edges = "; ".join(" → ".join(edge) for edge in undo)
        return WhyNot(f"{name} would be an answer, but you cut {edges}.", candidate, undo=undo)
    if prediction.candidates[0] == name and prediction.message and not switches.graph:
        return WhyNot(f"{name} is first, but the question is declined. {prediction.message}", candidate)
    if not switches.graph:
        ranks = candidate.ranks
        if (ranks.forward or switches.top_k + 1) > switches.top_k:
            return WhyNot(f"{name} is outside the forward top {switches.top_k}, and no path is used.", candidate)
        place = ranks.backward or ranks.forward or 0
        return WhyNot(f"The embedding scores put {name} in place {place}, and no path is used.", candidate)

    detour = None
    if not candidate.paths:
        detour = next(iter(_explained(workspace, prediction, entity, graph=False).paths), None)
    if not can_end_chains(graph, chains, entity):
        asked = graph.kinds[graph.usual_ends[chains[0][-1]]]
        kind = graph.kinds[graph.kind_of[entity]]
        return WhyNot(f"The question asks for the kind “{asked}”, and {name} is of “{kind}”.", candidate, detour=detour)
    return replace(_find_cure(workspace, request, prediction, candidate), detour=detour)


def _find_cure(workspace: Workspace, request: Request, prediction: EntityPrediction, candidate: Candidate) -> WhyNot:
    """Try the likeliest edges that would complete a chain to the candidate."""
    name, added = candidate.name, request.switches.added
    proposals = missing_edges(workspace, prediction, workspace.graph.ids[name])
    declined = ""
    for gap, edge in proposals[:_TRIES] if len(added) < MAX_EDITS else ():
        trial = request.predict(added=(*added, edge.triple))
        if name in _answer_entities(trial):
            weaker = "Its paths are weaker than the answer's. " if candidate.graph and prediction.answers else ""
            message = f"{weaker}The chain that the question asks for breaks at hop {gap.hop}."
            return WhyNot(message, candidate, gap, edge)
        declined = declined or trial.message
    if proposals:
        reason = f", because the question would still be declined. {declined}" if declined else "."
        return WhyNot(f"No single edge makes {name} an answer{reason}", candidate, proposals[0][0])
    if not candidate.paths:
        return WhyNot(f"No single edge joins {name} to the topic along the question's relations.", candidate)
    if prediction.message:
        return WhyNot(f"{name} is reached, but the question is declined. {prediction.message}", candidate)
    return WhyNot(f"{name} is reached, but by weaker paths than the answer.", candidate)


def _cuts_to_undo(workspace: Workspace, request: Request, entity: int) -> Triples:
    """Find the fewest of the user's cuts that lie on one of the entity's paths and keep it from being an answer."""
    cuts, graph = request.switches.cut, workspace.graph
    if not cuts or not request.switches.graph:
        return ()
    uncut = request.predict(cut=())
    uncut = uncut.unrestricted if isinstance(uncut, GivenChoicesPrediction) else uncut
    if not isinstance(uncut, EntityPrediction):
        return ()

    def cuts_on(paths: tuple[Path, ...]) -> Triples:
        triples = {edge.triple for path in paths for edge in path.edges}
        both_ways = {triple[::-1] for triple in triples if graph.symmetric[graph.relation_ids[triple[1]]]}
        return tuple(cut for cut in cuts if cut in triples | both_ways)

    paths = _explained(workspace, uncut, entity).paths
    options = [*(cuts_on((path,)) for path in paths), cuts_on(paths)]  # with several topics, one path is not enough
    for undone in sorted(filter(None, dict.fromkeys(options)), key=len):
        if graph.names[entity] in _answer_entities(request.predict(cut=tuple(c for c in cuts if c not in undone))):
            return undone
    return ()


def _answer_entities(prediction: Prediction) -> tuple[str, ...]:
    """Give the answers under the graph's own names, even where they are choices."""
    if isinstance(prediction, GivenChoicesPrediction):
        return tuple(prediction.entity_of[choice] for choice in prediction.answers)
    return prediction.answers


def _explained(workspace: Workspace, prediction: EntityPrediction, entity: int, **changes: Any) -> Candidate:
    """Explain one entity as if it were the only candidate. The keywords replace fields of the switches."""
    switches, alone = replace(prediction.switches, **changes), prediction.scored.among(np.array([entity]))
    return workspace.explain(workspace.decide(prediction.asked, alone, switches), 1).candidates[0]


def _as_candidate(workspace: Workspace, prediction: EntityPrediction, entity: int) -> Candidate:
    """Explain one entity, with its score and ranks among all the candidates."""
    switches, evidence, ranking = prediction.switches, prediction.scored.evidence, prediction.ranking
    candidate = _explained(workspace, prediction, entity)
    backward, final, score = None, None, 0.0 if switches.graph else candidate.score
    for place in np.flatnonzero(evidence.entities == entity):
        embedding = embedding_scores(evidence, switches)
        if switches.backward and evidence.shortlisted[place]:
            backward = 1 + int((embedding > embedding[place]).sum())
        if switches.graph:
            final, score = 1 + ranking.order.tolist().index(place), ranking.scores.item(place)
    return replace(candidate, score=score, ranks=replace(candidate.ranks, backward=backward, graph=final))
