"""Why an entity is not the answer: where it stands at each stage, where its path breaks, and what would mend it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kgqa.answer.answerer import Answerer, Request
from kgqa.answer.explanation import Candidate, Edge, Path, Ranks
from kgqa.answer.hops.deciding import EntityPrediction
from kgqa.answer.hops.given_choices import GivenChoicesPrediction
from kgqa.answer.hops.ranking import embedding_scores
from kgqa.answer.options import MAX_EDITS
from kgqa.answer.prediction import Prediction
from kgqa.answer.probes.missing_edges import Gap, can_end_chains, missing_edges
from kgqa.answer.reader.query_prediction import QueryPrediction
from kgqa.answer.switches import Triples
from kgqa.answer.workspace import Workspace
from kgqa.errors import KgqaError
from kgqa.query.evidence import Evidence

_TRIES = 4  # edges that are tried by asking again
_MAX_NAMESAKES = 50  # on which a query's conditions are tried
_NAMED_VALUES = 5


@dataclass(frozen=True)
class WhyNot:
    """What keeps an entity or a choice from being an answer. Each cure was checked by asking again."""

    message: str
    candidate: Candidate  # a rank is None at a stage that never considered it
    gap: Gap | None = None
    missing: Edge | None = None  # with this edge added, the question is answered and the candidate is an answer
    detour: Path | None = None  # where it has no path along the question's relations: its shortest along any
    undo: Triples = ()  # the user's cuts without which it is an answer
    failed: tuple[str, ...] = ()  # the conditions of a query that it does not meet, in words


def why_not(workspace: Answerer, question: str, name: str, **options: Any) -> WhyNot:
    """Find out why `name` is not an answer. The keywords are those of `Answerer.ask`."""
    return workspace.why_not(workspace.request(question, **options).quick(), name)


def why_not_in_graph(workspace: Workspace, request: Request, name: str) -> WhyNot:
    """Answer for an entity. Of several with that name, it is the one that comes closest to being an answer."""
    graph, switches, decision = workspace.graph, request.switches, request.predict()
    if isinstance(decision, QueryPrediction):
        by_hop_head = None if decision.answers or switches.reading else request.predict(reader=False)
        if not by_hop_head or not by_hop_head.candidates:
            return why_not_in_query(request, name)
        decision = by_hop_head  # the query found nothing, and the hop head can tell which edge is missing
    namesakes = [graph.ids[namesake] for namesake in _namesakes(workspace, name)]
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
        return _blame_cuts(candidate, undo)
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
        message = f"The question was read as asking for the kind “{asked}”, and {name} is of the kind “{kind}”."
        return WhyNot(message, candidate, detour=detour)
    return replace(_find_cure(workspace, request, prediction, candidate), detour=detour)


def why_not_in_query(request: Request, name: str) -> WhyNot:
    """Name the conditions of the query that an entity fails. Of namesakes, it is the one that fails fewest."""
    workspace, switches, prediction = request.workspace, request.switches, request.predict()
    if not isinstance(prediction, QueryPrediction) or not prediction.query:
        raise KgqaError(f"No query was run. {prediction.message}")
    graph, query = workspace.queried_graph, prediction.query
    if _is_computed(prediction) and not workspace.gold_names(name):
        given = ", ".join(prediction.candidates[:_NAMED_VALUES]) or "no rows"
        return WhyNot(
            f"The query gives {given}. Name a thing to see whether it is taken into account.", _unranked(name)
        )
    evidence = Evidence(query, graph, switches.cut, prediction.added)
    supports = map(evidence.why_not, _namesakes(workspace, name)[:_MAX_NAMESAKES])
    support = min(supports, key=lambda found: len(found.failed))
    name, failed = support.name, tuple(check.text for check in support.failed)
    if failed:
        undo = switches.cut
        for cut in switches.cut:  # keep only the cuts that matter
            fewer = tuple(other for other in undo if other != cut)
            kept = tuple(other for other in switches.cut if other not in fewer)
            undo = undo if Evidence(query, graph, kept, prediction.added).why_not(name).failed else fewer
        others = tuple(cut for cut in switches.cut if cut not in undo)
        if undo and name in request.predict(cut=others).answers:
            return replace(_blame_cuts(_unranked(name), undo), failed=failed)
        return WhyNot(f"{name} is not among those {', nor those '.join(failed)}.", _unranked(name), failed=failed)
    if prediction.status != "answered":
        message = f"{name} meets every condition, but the question is declined. {prediction.message}"
    elif name in prediction.answers or graph.texts[graph.ids[name]] in prediction.answers:
        message = f"{name} is an answer."
    else:
        message = f"{name} meets every condition, so the answer takes it into account."
    return WhyNot(message, _unranked(name))


def _is_computed(prediction: QueryPrediction) -> bool:
    """Whether the answer is a number or a decision that the query works out, and so no node of the graph."""
    return bool(prediction.query and (prediction.query.yes_or_no or prediction.query.columns[0].aggregate))


def _namesakes(workspace: Answerer, name: str) -> tuple[str, ...]:
    return workspace.gold_names(name) or tuple(workspace.graph.names[entity] for entity in workspace.named(name))


def _unranked(name: str) -> Candidate:
    return Candidate(name, 0.0, None, None, None, Ranks(None, None, None), None, (), None)


def _blame_cuts(candidate: Candidate, undo: Triples) -> WhyNot:
    edges = "; ".join(" → ".join(edge) for edge in undo)
    return WhyNot(f"{candidate.name} would be an answer, but you cut {edges}.", candidate, undo=undo)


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
        declined = declined or (trial.message if trial.status != "answered" else "")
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
    uncut = request.predict(cut=(), reader=False)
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
