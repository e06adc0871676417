"""Hits@1, F1 and MRR by hop count, and how often the model knows that it doesn't know."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kgqa.answer.answerer import Answerer
from kgqa.answer.declining import doubt, mislinked
from kgqa.answer.explanation import Explanation
from kgqa.answer.ranking import Ranking, embedding_scores, rank
from kgqa.answer.scoring import Scored
from kgqa.answer.switches import Switches
from kgqa.answer.workspace import Workspace
from kgqa.formats.choices import choice_key
from kgqa.formats.questions import Question, f1
from kgqa.text.names import name_key

RANKED = 100  # candidates searched for a gold answer, where there are explanations


@dataclass(frozen=True)
class Outcome:
    question: Question
    answered: bool
    best: str | None  # the first candidate, whatever the status
    gold_rank: int | None  # of the first gold answer among the candidates
    f1: float
    forward_right: bool = False  # the best candidate by the forward score alone,
    embedding_right: bool = False  # and by Eq. 11
    text_right: bool | None = None  # by the language model alone, where there is one


def grade(workspace: Answerer, questions: Sequence[Question], link: bool = False, **switches: Any) -> Iterator[Outcome]:
    """With `link`, topics are unmarked. A question whose topic is not found counts as wrong."""
    texts = [question.as_asked(link) for question in questions]
    if isinstance(workspace, Workspace) and not any(question.choices for question in questions):
        return _grade_scores(workspace, questions, texts, **switches)
    asked = zip(texts, (question.choices for question in questions), strict=True)
    return map(grade_explanation, questions, workspace.ask_many(asked, top=RANKED, **switches))


def grade_explanation(question: Question, explanation: Explanation) -> Outcome:
    gold, leaders = set(map(choice_key, question.answers)), explanation.leaders
    if not explanation.candidates or not leaders:
        return Outcome(question, False, None, None, 0.0)

    def right(name: str | None) -> bool:
        return name is not None and choice_key(name) in gold

    ranked, given = [candidate.name for candidate in explanation.candidates], explanation.answers
    return Outcome(
        question,
        explanation.status == "answered",
        ranked[0],
        next((place for place, name in enumerate(ranked, 1) if right(name)), None),
        f1(sum(map(right, given)), len(given), len(gold)),
        right(leaders.forward),
        right(leaders.backward or leaders.forward),
        right(leaders.text) if leaders.text else None,
    )


def _grade_scores(
    workspace: Workspace, questions: Sequence[Question], texts: Sequence[str], **switches: Any
) -> Iterator[Outcome]:
    """Without writing explanations, which would take most of the time."""
    chosen = workspace.switches(**switches)
    for question, (_, scored) in zip(questions, workspace.score(texts, chosen), strict=True):
        yield grade_scored(workspace, question, scored, chosen)[0]


def grade_scored(
    workspace: Workspace, question: Question, scored: Scored | None, switches: Switches
) -> tuple[Outcome, Ranking | None]:
    graph, settings = workspace.graph, workspace.manifest.variants[switches.variant]
    if scored is None or mislinked(scored, settings):
        return Outcome(question, False, None, None, 0.0), None
    ranking = rank(scored.evidence, switches, settings)
    ranked = scored.evidence.entities[ranking.order].tolist()
    gold = {graph.ids.get(name, name) for name in question.answers}
    answered = not doubt(graph, scored, ranking, settings)
    gold_rank = next((place for place, entity in enumerate(ranked, 1) if entity in gold), None)
    given = ranked[: ranking.num_answers] if answered else []
    overlap = f1(len(gold.intersection(given)), len(given), len(gold))
    places = [scored.evidence.forward_leader, int(embedding_scores(scored.evidence, switches).argmax())]
    leaders = (entity in gold for entity in scored.evidence.entities[places].tolist())
    return Outcome(question, answered, graph.names[ranked[0]], gold_rank, overlap, *leaders), ranking


def with_graph_names(workspace: Answerer, questions: Sequence[Question]) -> tuple[list[Question], list[str]]:
    """Gold answers typed in another case or by an alias, under the graph's own names; and those that it lacks.

    A question with choices is graded by their text, and stays as it is.
    """
    if not isinstance(workspace, Workspace):
        return list(questions), []
    graph, matches = workspace.graph, workspace.linker.names.matches
    typed = {name for q in questions if not q.choices for name in q.answers if name not in graph.ids}
    own = {name: graph.names[found[0].entity] for name in typed if (found := matches.get(name_key(name)))}
    renamed = [
        q if q.choices else replace(q, answers=tuple(own.get(name, name) for name in q.answers)) for q in questions
    ]
    return renamed, sorted(typed - own.keys())


def summarise(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    answerable = [outcome for outcome in outcomes if outcome.question.answers]
    refused = [not outcome.answered for outcome in outcomes if not outcome.question.answers]
    hop_counts = sorted({outcome.question.hops for outcome in answerable if outcome.question.hops})
    by_text = [bool(outcome.text_right) for outcome in answerable]
    return {
        **_figures(answerable),
        **({"text_hits@1": _mean(by_text)} if any(o.text_right is not None for o in answerable) else {}),
        "forward_hits@1": _mean([outcome.forward_right for outcome in answerable]),
        "embedding_hits@1": _mean([outcome.embedding_right for outcome in answerable]),
        "by_hops": {str(hops): _figures([o for o in answerable if o.question.hops == hops]) for hops in hop_counts},
        "unanswerable": {"questions": len(refused), "refused": _mean(refused)},
    }


def wilson(share: float, count: int, z: float = 1.96) -> tuple[float, float]:
    """The 95% interval of a proportion."""
    centre = share + z * z / (2 * count)
    spread = z * math.sqrt(share * (1 - share) / count + z * z / (4 * count * count))
    return max(0.0, (centre - spread) / (1 + z * z / count)), min(1.0, (centre + spread) / (1 + z * z / count))


def _figures(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    hits = _mean([outcome.gold_rank == 1 for outcome in outcomes])
    return {
        "questions": len(outcomes),
        "hits@1": hits,
        "interval": None if hits is None else [round(end, 4) for end in wilson(hits, len(outcomes))],
        "f1": _mean([outcome.f1 for outcome in outcomes]),
        "mrr": _mean([1 / outcome.gold_rank if outcome.gold_rank else 0 for outcome in outcomes]),
        "answered": _mean([outcome.answered for outcome in outcomes]),
        "answered_right": _mean([outcome.answered and outcome.gold_rank == 1 for outcome in outcomes]),
    }


def _mean(values: Sequence[float]) -> float | None:
    return round(float(np.mean(values)), 4) if values else None
