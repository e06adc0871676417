"""The facts behind a query's rows, as the candidates, paths and conditions of an Explanation."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from kgqa.answer.explanation import Candidate, Edge, Explanation, NodeCondition, Path, Ranks
from kgqa.errors import KgqaError
from kgqa.graph.edges import Source
from kgqa.graph.graph import Graph
from kgqa.query.evidence import Evidence, Support
from kgqa.query.tree import Query
from kgqa.query.witnesses import Fact

NEAR_MISSES = 5
_FACTS_SAID = 4  # of a yes or a no

Guesses = Mapping[tuple[str, str, str], float]
"""The predicted edges that a query ran on, with their confidences."""


def with_evidence(explanation: Explanation, graph: Graph, query: Query, top: int, guesses: Guesses) -> Explanation:
    """Add the support of the first `top` rows, the near misses, and what decides a yes or a no."""
    switches, is_no = explanation.switches, query.yes_or_no and explanation.answers == ("no",)
    try:
        evidence = Evidence(query, graph, switches.cut, (*switches.added, *guesses))
        deciding = evidence.deciding() if query.yes_or_no else None
        supports = list(filter(None, [deciding])) if query.yes_or_no else evidence.supports(top)
        shown = {support.name for support in supports}
        misses = () if query.yes_or_no else evidence.near_misses(NEAR_MISSES)
        supports += [miss for miss in misses if miss.failed and miss.name not in shown]
    except KgqaError:  # listing the matches can pass the limit on rows, where the answer itself did not
        return replace(explanation, notes=(*explanation.notes, "There are too many matches to show their facts."))
    conditions = (NodeCondition(check.name, check.text, check.met) for each in supports for check in each.checks)
    return replace(
        explanation,
        candidates=tuple(as_candidate(support, guesses) for support in supports),
        conditions=tuple(dict.fromkeys(conditions)),
        deciding_fact=_deciding_fact(graph, deciding, is_no, guesses) if deciding else "",
    )


def as_candidate(support: Support, guesses: Guesses) -> Candidate:
    """Give an entity its paths, and then the facts that its conditions were tried on. Its score is 1 or 0."""
    on_paths = {fact[:3] for walk in support.paths for fact in walk}
    tried = [(fact,) for fact in support.facts if fact[:3] not in on_paths]
    paths = tuple(Path(None, tuple(_edge(fact, guesses) for fact in walk)) for walk in (*support.paths, *tried))
    failed = support.failed[0].text if support.failed else ""
    return Candidate(
        support.name, float(not failed), None, None, None, Ranks(None, None, None), None, paths, None, failed=failed
    )


def _edge(fact: Fact, guesses: Guesses) -> Edge:
    source: Source = "predicted" if fact[:3] in guesses else "added" if fact.added else "stated"
    return Edge(fact.head, fact.relation, fact.tail, source, fact.reversed, guesses.get(fact[:3], 1.0), None)


def _deciding_fact(graph: Graph, support: Support, is_no: bool, guesses: Guesses) -> str:
    if is_no and support.failed:
        return " ".join(filter(None, [support.failed[0].sentence, _said(graph, support.failed[0].facts, guesses)]))
    return _said(graph, support.facts, guesses) or " ".join(check.sentence for check in support.checks[:1])


def _said(graph: Graph, facts: Iterable[Fact], guesses: Guesses) -> str:
    def shown(name: str) -> str:
        return graph.texts[node] if graph.is_value[node := graph.ids[name]] else name

    edges = (_edge(fact, guesses) for fact in list(facts)[:_FACTS_SAID])
    return "; ".join(f"{edge.head} → {edge.label} → {shown(edge.tail)}" for edge in edges)
