"""Why an entity is not the answer: where it stands at each stage, where its path breaks, and what would mend it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from kgqa.answer.answerer import Answerer, Request
from kgqa.answer.explanation import Candidate, Edge, Explanation, Hop, Path
from kgqa.answer.ranking import embedding_scores, rank
from kgqa.answer.scoring import Scored
from kgqa.answer.workspace import Workspace
from kgqa.choice.workspace import ChoiceWorkspace
from kgqa.errors import KgqaError
from kgqa.formats.choices import MAX_CHOICES, Choices, choice_key, clean_choices
from kgqa.graph.edges import Ints
from kgqa.graph.graph import Chain, Graph
from kgqa.model.complex import backward_probe, forward_probe

_ENDS = 64  # the most prominent entities on either side of a gap, between which an edge is sought
_TRIES = 4  # edges that are tried by asking again
_NAMED, _LEADING = 5, 30


@dataclass(frozen=True)
class Gap:
    """Where the question's chain fails to join the topic to the entity."""

    hop: int  # counted from 1
    step: Hop
    starts: tuple[str, ...]  # the first few entities that the hops before it reach


@dataclass(frozen=True)
class WhyNot:
    message: str
    candidate: Candidate  # a rank is None at a stage that never considered it
    gap: Gap | None = None
    missing: Edge | None = None  # with this edge added it is an answer, unless all are withheld; that was tried
    detour: Path | None = None  # where it has no path along the question's relations: its shortest along any


def why_not(workspace: Answerer, question: str, name: str, **options: Any) -> WhyNot:
    query = workspace.request(question, **options).quick()
    if isinstance(workspace, ChoiceWorkspace):
        return _among_choices(workspace, query, name)
    assert isinstance(workspace, Workspace)
    return _in_graph(workspace, query._replace(asked=query.asked._replace(choices=Choices())), name)


def _in_graph(workspace: Workspace, query: Request, name: str) -> WhyNot:
    graph, switches, entities = workspace.graph, query.switches, workspace.named(name)
    first, scored = query.ask(), next(workspace.score([query.asked], switches, query.topics))[1]
    if not scored or not first.candidates:
        raise KgqaError(f"Nothing is ranked. {first.message}")
    entity = max(entities, key=lambda own: (graph.names[own] in first.answers, scored.forward[own]))
    candidate = _placed(workspace, query, scored, entity)
    name, ranks = candidate.name, candidate.ranks
    if name in first.answers:
        place = first.answers.index(name) + 1
        return WhyNot(f"{name} is the answer." if place == 1 else f"{name} is an answer, in place {place}.", candidate)
    if not switches.graph:
        final = ranks.backward or ranks.forward
        if (ranks.forward or switches.top_k + 1) > switches.top_k:
            return WhyNot(f"{name} is outside the forward top {switches.top_k}, and no path is used.", candidate)
        return WhyNot(f"The embedding scores put {name} in place {final}, and no path is used.", candidate)
    detour = None
    if not candidate.paths:
        unused = workspace.explain(
            query.asked.question, scored.among(np.array([entity])), replace(switches, graph=False), 1
        )
        detour = next(iter(unused.candidates[0].paths), None)
    options = sorted(_mendings(workspace, query, scored, entity), key=lambda option: -option[0])
    for _, gap, edge in options[:_TRIES]:
        if _leads(name, query._replace(top=_LEADING).ask(added=(*switches.added, edge.triple))):
            weak = "Its paths are weaker than the answer's. " if candidate.graph else ""
            message = f"{weak}The chain that the question asks for breaks at hop {gap.hop}."
            return WhyNot(message, candidate, gap, edge, detour)
    if options:
        return WhyNot(f"No single edge makes {name} an answer.", candidate, options[0][1], detour=detour)
    if candidate.paths:
        return WhyNot(first.message or f"{name} is reached, but by weaker paths than the answer.", candidate)
    return WhyNot(f"More than one edge is missing between the topic and {name}.", candidate, detour=detour)


def _leads(name: str, explanation: Explanation) -> bool:
    """It is an answer; or none is given, and no candidate has a higher score."""
    if explanation.answers:
        return name in explanation.answers
    return any(own.name == name and own.score >= explanation.candidates[0].score for own in explanation.candidates)


def _placed(workspace: Workspace, query: Request, scored: Scored, entity: int) -> Candidate:
    """With its ranks among all candidates."""
    switches, evidence = query.switches, scored.evidence
    candidate = workspace.explain(query.asked.question, scored.among(np.array([entity])), switches, 1).candidates[0]
    ranking, ranks = rank(evidence, switches, workspace.manifest.variants[switches.variant]), candidate.ranks
    backward, final, score = None, None, 0.0 if switches.graph else candidate.score
    for place in np.flatnonzero(evidence.entities == entity):
        embedding = embedding_scores(evidence, switches)
        if switches.backward and evidence.shortlisted[place]:
            backward = 1 + int((embedding > embedding[place]).sum())
        if switches.graph:
            final, score = 1 + ranking.order.tolist().index(place), ranking.scores.item(place)
    return replace(candidate, score=score, ranks=replace(ranks, backward=backward, graph=final))


def _mendings(workspace: Workspace, query: Request, scored: Scored, entity: int) -> Iterator[tuple[float, Gap, Edge]]:
    """For each hop at which one edge would complete a topic's chain, the edge that ComplEx finds likeliest."""
    graph, edited_graph, tables = workspace.graph, workspace.edited_graph(query.switches), workspace.tables

    def sure(nodes: Ints, step: int, topic: int) -> Ints:
        edges = edited_graph.find(nodes, np.full(len(nodes), step))[1]
        return np.unique(edges.end[(edges.confidence == 1) & (edges.end != topic)])

    def prominent(nodes: Ints) -> Ints:
        return nodes[np.argsort(-graph.prominence[nodes], kind="stable")[:_ENDS]]

    for topic, reading in zip(scored.subject.topics, workspace.as_read(scored, query.switches), strict=True):
        chain: Chain = reading.route.chain if reading.route else ()
        ahead, behind = [np.array([topic])], [np.array([entity])]
        for step, back in zip(chain, reversed(chain), strict=True):
            ahead.append(sure(ahead[-1], step, topic))
            behind.insert(0, sure(behind[0], graph.opposite(back), topic))
        for hop, step in enumerate(() if entity in ahead[-1] else chain):
            starts, ends = prominent(ahead[hop]), prominent(behind[hop + 1])
            if len(starts) and len(ends):
                probes = (backward_probe if step % 2 else forward_probe)(
                    tables["entities"][starts], tables["relations"][[step // 2]]
                )
                scores = (probes @ tables["entities"][ends].T).masked_fill(
                    torch.from_numpy(starts[:, None] == ends), -1e9
                )
                start, end = divmod(int(scores.argmax()), len(ends))
                names = tuple(graph.names[i] for i in starts[:_NAMED])
                gap = Gap(hop + 1, Hop(graph.relations[step // 2], step % 2 == 1, 1.0), names)
                yield float(scores.max()), gap, _added(graph, starts[start], step, ends[end])


def _among_choices(workspace: ChoiceWorkspace, query: Request, name: str) -> WhyNot:
    """A text that is no choice yet becomes one, in place of the last if there is no room."""
    first, key, graph = query._replace(top=MAX_CHOICES).ask(), choice_key(name), workspace.graph
    if not key or not first.candidates:
        raise KgqaError(f"Nothing is ranked. {first.message}" if key else "Give a choice to ask about.")
    names, note = [own.name for own in first.candidates], ""
    if key not in map(choice_key, names):
        choices, note = clean_choices([*names[: MAX_CHOICES - 1], name]), f"{name} was no candidate. Added as one: "
        query = query._replace(asked=query.asked._replace(choices=choices))
        first = query.ask()
    best, candidate = first.candidates[0], next(own for own in first.candidates if choice_key(own.name) == key)
    if candidate is best or not best.parts or not candidate.parts:
        return WhyNot(f"{note}{candidate.name} is the answer.", candidate)
    titles = {"text": "language model", "book": "open book", "embedding": "embeddings", "graph": "paths"}
    leads = {titles[kind]: part - getattr(candidate.parts, kind) for kind, part in vars(best.parts).items()}
    source = max(leads, key=lambda title: leads[title])
    lead = best.score - candidate.score
    message = f"{note}{best.name} leads it by {lead:.2f}, of which {leads[source]:.2f} is from the {source}."
    weighed = next(workspace.weigh([query.asked], query.switches, query.topics))[1]
    if weighed and weighed.verdict.flow and weighed.verdict.fit is not None and first.topics and candidate.concepts:
        step, end = int(weighed.verdict.fit[0, 0].argmax()), graph.ids[candidate.concepts[0]]
        for topic in sorted(first.topics, key=lambda own: -(own.weight or 0))[:_TRIES]:
            edge = _added(graph, graph.ids[topic.name], step, end)
            if (
                edge.head != edge.tail
                and candidate.name in query.ask(added=(*query.switches.added, edge.triple)).answers
            ):
                return WhyNot(message, candidate, missing=edge)
        message += " No single edge makes it the answer."
    return WhyNot(message, candidate)


def _added(graph: Graph, start: int, step: int, end: int) -> Edge:
    head, tail = (graph.names[start], graph.names[end])[:: -1 if step % 2 else 1]
    return Edge(head, graph.relations[step // 2], tail, "added", step % 2 == 1, 1.0, None)
