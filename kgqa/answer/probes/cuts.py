"""The smallest set of cuts that changes an answer."""

from collections import deque
from dataclasses import dataclass
from typing import Any

from kgqa.answer.answerer import Answerer, Request
from kgqa.answer.explanation import Candidate
from kgqa.answer.options import MAX_EDITS
from kgqa.answer.switches import Triples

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
    if not request.switches.graph:
        return SmallestCut("The graph stage is off, so no cut changes the answer.")
    search, (best, *rivals) = _CutSearch(request, before.answer_names[0]), before.candidates
    wins_without_paths = best.parts and rivals and best.score - best.parts.graph > rivals[0].score
    if wins_without_paths or not (edges := search.by_size() or search.greedily()):
        return SmallestCut(search.failure)
    answers = request.ask(cut=request.switches.cut + edges).answers
    proven = len(edges) == 1 or (search.exhaustive and not workspace.traits.sums_scores)
    outcome = f"the answer becomes {answers[0]}" if answers else "the model is unsure"
    count = "this edge" if len(edges) == 1 else f"these {len(edges)} edges"
    caveat = "" if proven else " A smaller set may exist."
    return SmallestCut(f"Without {count}, {outcome}.{caveat}", edges, proven, answers)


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
            if not (answer := self._answer_without(cuts := waiting.popleft())):
                return cuts
            for edge in _main_edges(answer) if len(cuts) < self._room else ():
                if (larger := frozenset((*cuts, edge))) not in seen:
                    seen.add(larger)
                    waiting.append((*cuts, edge))
        self.exhaustive = False
        return ()

    def greedily(self) -> Triples:
        """Keep cutting the best path's edge that most listed paths share, and then drop every needless cut."""
        cuts: Triples = ()
        while answer := self._answer_without(cuts):
            if not (edges := _main_edges(answer)):
                return ()
            if len(cuts) >= self._room:
                self.failure = f"No set of up to {MAX_EDITS} cuts was found that changes the answer."
                return ()
            used = [edge.triple for path in answer.paths for edge in path.edges]
            cuts += (max(edges, key=used.count),)
        for edge in cuts:
            if self._answer not in self._answers_without(fewer := tuple(cut for cut in cuts if cut != edge)):
                cuts = fewer
        return cuts

    def _answers_without(self, cuts: Triples) -> tuple[str, ...]:
        return self._request.predict(cut=self._request.switches.cut + cuts).answers

    def _answer_without(self, cuts: Triples) -> Candidate | None:
        """Explain the answer under these cuts, if it is still one."""
        prediction = self._request.predict(cut=self._request.switches.cut + cuts)
        if self._answer not in prediction.answers:
            return None
        place = prediction.candidates.index(self._answer)
        return self._request.workspace.explain(prediction, place + 1).candidates[place]


def _main_edges(candidate: Candidate) -> list[tuple[str, str, str]]:
    return list(dict.fromkeys(edge.triple for path in candidate.main_paths for edge in path.edges))
