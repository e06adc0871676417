"""The smallest set of cuts that changes an answer."""

from collections import deque
from dataclasses import dataclass
from typing import Any

from kgqa.answer.answerer import Answerer, Request
from kgqa.answer.explanation import Explanation
from kgqa.answer.switches import MAX_EDITS, Triples

_BUDGET = 150  # sets tried in order of size; after that, edges are cut greedily
_CHOICE_PATHS = 3  # whose edges are tried, where a score is a sum and any path can be the one that tips it


@dataclass(frozen=True)
class SmallestCut:
    message: str
    edges: Triples = ()  # empty when no cut changes the answer
    proven: bool = False  # that no smaller set does
    answers: tuple[str, ...] = ()  # after the cuts


def smallest_cut(workspace: Answerer, question: str, **options: Any) -> SmallestCut:
    """The answer has changed once the first answer is no longer among the answers.

    While that one's best path stands, it stays an answer. So trying each edge of that path, and then of the next
    best, in order of size, finds a smallest set.
    """
    query = workspace.request(question, **options).quick()
    first = query.ask()
    if not first.answers:
        return SmallestCut("There is no answer to change.")
    if not query.switches.graph:
        return SmallestCut("The graph stage is off, so no cut changes the answer.")
    best, *rivals = first.candidates
    if best.parts and rivals and best.score - best.parts.graph > rivals[0].score:  # and a cut raises no rival
        return SmallestCut(f"No cut changes the answer: {best.name} wins without any path.")
    search = _Search(query, first.answers[0])
    if not (found := search.by_size() or search.greedily()):
        return SmallestCut(search.obstacle)
    edges, after = found
    proven = len(edges) == 1 or (search.complete and not workspace.manifest.choosing)
    outcome = f"the answer becomes {after.answers[0]}" if after.answers else "the model is unsure"
    count = "this edge" if len(edges) == 1 else f"these {len(edges)} edges"
    return SmallestCut(
        f"Without {count}, {outcome}." + " A smaller set may exist." * (not proven), edges, proven, after.answers
    )


class _Search:
    def __init__(self, query: Request, answer: str) -> None:
        self._query, self._answer = query, answer
        self.complete = True  # every smaller set was tried
        self.obstacle = f"No cut changes the answer: {answer} wins without any path."

    def by_size(self) -> tuple[Triples, Explanation] | None:
        waiting: deque[Triples] = deque([()])
        seen: set[frozenset[tuple[str, str, str]]] = set()
        for _ in range(_BUDGET):
            if not waiting:
                return None
            after = self._without(cuts := waiting.popleft())
            if self._answer not in after.answers:
                return cuts, after
            for edge in self._edges(after):
                if (larger := frozenset((*cuts, edge))) not in seen:
                    seen.add(larger)
                    waiting.append((*cuts, edge))
        self.complete = False
        return None

    def greedily(self) -> tuple[Triples, Explanation] | None:
        """Cut the best path's edge that most of the listed paths share, and at the end drop every needless cut."""
        cuts: Triples = ()
        while self._answer in (after := self._without(cuts)).answers:
            if not (edges := self._edges(after)):
                return None
            if len(cuts) + len(self._query.switches.cut) >= MAX_EDITS:
                self.obstacle = f"No set of up to {MAX_EDITS} cuts was found that changes the answer."
                return None
            used = [
                edge.triple for c in after.candidates if c.name == self._answer for p in c.paths for edge in p.edges
            ]
            cuts += (max(edges, key=used.count),)
        for edge in cuts:
            fewer = tuple(own for own in cuts if own != edge)
            if self._answer not in (trial := self._without(fewer)).answers:
                cuts, after = fewer, trial
        return cuts, after

    def _without(self, cuts: Triples) -> Explanation:
        after = self._query.ask(cut=self._query.switches.cut + cuts)
        if self._answer in after.answers[len(after.candidates) :]:  # it must be listed, for its paths
            return self._query._replace(top=len(after.answers)).ask(cut=after.switches.cut)
        return after

    def _edges(self, explanation: Explanation) -> list[tuple[str, str, str]]:
        """Of the answer's best path from each topic."""
        candidate = next(own for own in explanation.candidates if own.name == self._answer)
        bests = {path.topic: path for path in reversed(candidate.paths)}.values()
        paths = candidate.paths[:_CHOICE_PATHS] if candidate.parts else bests
        return list(dict.fromkeys(edge.triple for path in paths for edge in path.edges))
