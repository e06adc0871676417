"""The smallest set of cuts that changes an answer."""

from collections import deque
from dataclasses import dataclass
from typing import Any, NamedTuple

from kgqa.answer.answerer import Answerer, Request
from kgqa.answer.explanation import Candidate, Explanation, Parts, Path
from kgqa.answer.options import MAX_EDITS
from kgqa.answer.reader.query_prediction import QueryPrediction
from kgqa.answer.switches import Triples
from kgqa.query.evidence import Evidence

_BUDGET = 150  # sets that are tried in order of size; after that, edges are cut greedily


@dataclass(frozen=True)
class SmallestCut:
    """The edges without which the first answer is no answer."""

    message: str
    edges: Triples = ()  # empty when no cut changes the answer
    proven: bool = False  # no smaller set changes it
    answers: tuple[str, ...] = ()  # after the cuts


def smallest_cut(workspace: Answerer, question: str, **options: Any) -> SmallestCut:
    """Find the fewest edges whose removal takes the first answer out of the answers.

    While that answer's best path stands, it stays an answer. So trying each edge of that path, and then of the next
    best, in order of size, finds a smallest set. The keywords are those of `Answerer.ask`.
    """
    request = workspace.request(question, **options).quick()
    before = request.ask()
    if not before.answers:
        return SmallestCut("There is no answer to change.")
    if not (request.switches.graph or before.exact):
        return SmallestCut("The graph stage is off, so no cut changes the answer.")
    search = _CutSearch(request, before.answer_names[0])
    if before.exact:
        search.failure = "No cut was found that changes the answer."
    if _wins_without_paths(before) or not (edges := search.by_size() or search.greedily()):
        return SmallestCut(search.failure)
    after = request.ask(cut=request.switches.cut + edges)
    proven = len(edges) == 1 or (search.exhaustive and not (workspace.traits.sums_scores or before.exact))
    new_answer = next(iter(after.answers), "none")
    outcome = f"the answer becomes {new_answer}" if after.status == "answered" else "the model is unsure"
    count = "this edge" if len(edges) == 1 else f"these {len(edges)} edges"
    caveat = "" if proven else " A smaller set may exist."
    return SmallestCut(f"Without {count}, {outcome}.{caveat}", edges, proven, after.answers)


def _wins_without_paths(explanation: Explanation) -> bool:
    """Whether a choice leads even without its paths' part of the score. No cut raises a rival's."""
    match explanation.candidates:
        case (Candidate(parts=Parts(graph=from_paths), score=score), rival, *_):
            return score - from_paths > rival.score
    return False


class _Edges(NamedTuple):
    main: list[tuple[str, str, str]]  # the distinct edges of an answer's best paths
    listed: list[tuple[str, str, str]]  # those of all its listed paths, once for each path


class _CutSearch:
    """Each search gives the cuts that it found, or none."""

    def __init__(self, request: Request, answer: str) -> None:
        self._request, self._answer = request, answer
        self._room = MAX_EDITS - len(request.switches.cut)
        self.exhaustive = True  # every smaller set was tried
        self.failure = f"No cut changes the answer: {answer} wins without any path."

    def by_size(self) -> Triples:
        """Try sets breadth first, so that the first that works is a smallest one."""
        waiting: deque[Triples] = deque([()])
        seen: set[frozenset[tuple[str, str, str]]] = set()
        for _ in range(_BUDGET):
            if not waiting:
                return ()
            if (edges := self._edges_without(cuts := waiting.popleft())) is None:
                return cuts
            for edge in edges.main if len(cuts) < self._room else ():
                if (larger := frozenset((*cuts, edge))) not in seen:
                    seen.add(larger)
                    waiting.append((*cuts, edge))
        self.exhaustive = False
        return ()

    def greedily(self) -> Triples:
        """Keep cutting the best path's edge that most listed paths share, and then drop every needless cut."""
        cuts: Triples = ()
        while (edges := self._edges_without(cuts)) is not None:
            if not edges.main:
                return ()
            if len(cuts) >= self._room:
                self.failure = f"No set of up to {MAX_EDITS} cuts was found that changes the answer."
                return ()
            cuts += (max(edges.main, key=edges.listed.count),)
        for edge in cuts:
            if self._answer not in self._answers_without(fewer := tuple(cut for cut in cuts if cut != edge)):
                cuts = fewer
        return cuts

    def _answers_without(self, cuts: Triples) -> tuple[str, ...]:
        return self._request.predict(cut=self._request.switches.cut + cuts).answers

    def _edges_without(self, cuts: Triples) -> _Edges | None:
        """Give the edges that the answer rests on under these cuts, or None if it is no longer an answer."""
        workspace, prediction = self._request.workspace, self._request.predict(cut=self._request.switches.cut + cuts)
        if self._answer not in prediction.answers:
            return None
        place = prediction.answers.index(self._answer)
        if isinstance(prediction, QueryPrediction) and prediction.query:
            # A number, a yes or a no has no facts of its own. It rests on those of the first thing behind it.
            evidence = Evidence(prediction.query, workspace.queried_graph, prediction.switches.cut, prediction.added)
            facts = [fact[:3] for support in evidence.supports(place + 1)[place:] for fact in support.facts]
            return _Edges(facts, facts)
        candidate = workspace.explain(prediction, place + 1).candidates[place]
        return _Edges([*dict.fromkeys(_triples(candidate.main_paths))], _triples(candidate.paths))


def _triples(paths: tuple[Path, ...]) -> list[tuple[str, str, str]]:
    return [edge.triple for path in paths for edge in path.edges]
