"""The facts behind a query's rows, as the candidates, paths and conditions of an Explanation."""

from collections.abc import Iterable
from dataclasses import replace

from kgqa.answer.explanation import Candidate, Edge, Explanation, NodeCondition, Path, Ranks
from kgqa.errors import KgqaError
from kgqa.graph.graph import Graph
from kgqa.query.evidence import Evidence, Support
from kgqa.query.tree import Query
from kgqa.query.witnesses import Fact

NEAR_MISSES = 5
_FACTS_SAID = 4  # of a yes or a no


def with_evidence(explanation: Explanation, graph: Graph, query: Query, top: int) -> Explanation:
    """Add the support of the first `top` rows, the near misses, and what decides a yes or a no."""
    switches, is_no = explanation.switches, query.yes_or_no and explanation.answers == ("no",)
    try:
        evidence = Evidence(query, graph, switches.cut, switches.added)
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
        candidates=tuple(map(as_candidate, supports)),
        conditions=tuple(dict.fromkeys(conditions)),
        deciding_fact=_deciding_fact(graph, deciding, is_no) if deciding else "",
    )


def as_candidate(support: Support) -> Candidate:
    """Give an entity its paths, and then the facts that its conditions were tried on. Its score is 1 or 0."""
    on_paths = {fact[:3] for walk in support.paths for fact in walk}
    tried = [(fact,) for fact in support.facts if fact[:3] not in on_paths]
    paths = tuple(Path(None, tuple(map(_edge, walk))) for walk in (*support.paths, *tried))
    failed = support.failed[0].text if support.failed else ""
    return Candidate(
        support.name, float(not failed), None, None, None, Ranks(None, None, None), None, paths, None, failed=failed
    )


def _edge(fact: Fact) -> Edge:
    return Edge(fact.head, fact.relation, fact.tail, "added" if fact.added else "stated", fact.reversed, 1.0, None)


def _deciding_fact(graph: Graph, support: Support, is_no: bool) -> str:
    if is_no and support.failed:
        return " ".join(filter(None, [support.failed[0].sentence, _said(graph, support.failed[0].facts)]))
    return _said(graph, support.facts) or " ".join(check.sentence for check in support.checks[:1])


def _said(graph: Graph, facts: Iterable[Fact]) -> str:
    def shown(name: str) -> str:
        return graph.texts[node] if graph.is_value[node := graph.ids[name]] else name

    triples = (f"{f.head} → {f.relation}{' (added)' * f.added} → {shown(f.tail)}" for f in list(facts)[:_FACTS_SAID])
    return "; ".join(triples)
