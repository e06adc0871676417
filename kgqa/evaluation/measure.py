"""Grading predictions: whole answers, hits@1, F1 and MRR, and how often unanswerable questions are declined.

An answer that is the result of a query is right only as a whole. Hits@1 and MRR always judge the ranked candidates, so
they are the same whether or not the reader answers a question that the hop head declined.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from scipy.stats import binomtest

from kgqa.answer.answerer import Answerer
from kgqa.answer.hops.deciding import EntityPrediction
from kgqa.answer.prediction import Prediction, QuestionInput
from kgqa.answer.reader.query_prediction import QueryPrediction
from kgqa.answer.switches import Switches
from kgqa.answer.whole_answers import NONE, Column, node_column, overlap, result_columns, spellings
from kgqa.evaluation.gold import GoldNames
from kgqa.formats.choices import clean_choices
from kgqa.formats.questions import Question, f1
from kgqa.query.english import describe

_SHOWN_VALUES = 3  # of a query's result, which stand for it in lists


@dataclass(frozen=True)
class Outcome:
    """How one prediction compares with its question's gold answers."""

    question: Question
    answered: bool
    best: str | None  # the first candidate, whatever the status
    gold_rank: int | None  # of the first gold answer among the candidates
    f1: float
    forward_right: bool = False  # gold is first by the forward score alone
    embedding_right: bool = False  # gold is first by BSEM's Eq. 11
    text_right: bool | None = None  # gold is first by the language model alone, where there is one
    form: str = ""  # of the question, as the model read it
    result_right: bool | None = None  # a query's result is gold as a whole; None where the answer is a ranking

    @property
    def correct(self) -> bool:
        """Whether the answer is right, or would have been if it had not been withheld."""
        return self.gold_rank == 1 if self.result_right is None else self.result_right

    @property
    def whole(self) -> bool:
        """Whether the question was answered with every gold answer and nothing else."""
        return self.answered and self.f1 == 1


def grade(
    workspace: Answerer,
    questions: Sequence[Question],
    link: bool = False,
    gold_names: GoldNames | None = None,
    **switches: Any,
) -> Iterator[Outcome]:
    """Ask and grade each question. With `link`, its brackets and capitals are removed first.

    Without `gold_names`, gold answers must be spelled as the graph spells them, and a namesake of one is wrong.
    """
    predictions = predict_all(workspace, questions, link, workspace.switches(**switches))
    for question, prediction in zip(questions, predictions, strict=True):
        yield grade_prediction(workspace, question, prediction, gold_names)


def predict_all(
    workspace: Answerer, questions: Sequence[Question], link: bool, switches: Switches
) -> Iterator[Prediction]:
    """Ask each question, with its own choices if it has any."""
    asked = (
        QuestionInput(question.as_asked(link), _cleaned(question.choices), switches.omitted, way_back=False)
        for question in questions
    )
    return workspace.predict(asked, switches)


_cleaned = lru_cache(1)(clean_choices)  # most sets have no choices at all


def grade_prediction(
    workspace: Answerer, question: Question, prediction: Prediction, gold_names: GoldNames | None = None
) -> Outcome:
    """A question that gets no candidates and no reading counts as missed."""
    if isinstance(prediction, QueryPrediction):
        return _grade_result(workspace, question, prediction, gold_names)
    question = gold_names.resolve(question, prediction) if gold_names else question
    leaders, candidates, answers = prediction.leaders, prediction.candidates, prediction.answers
    if not candidates or not leaders:
        return Outcome(question, False, None, None, 0.0)
    gold = prediction.as_candidates(question.answers)
    return Outcome(
        question,
        prediction.status == "answered",
        candidates[0],
        next((rank for rank, name in enumerate(candidates, 1) if name in gold), None),
        f1(len(gold.intersection(answers)), len(answers), len(gold)),
        leaders.forward in gold,
        (leaders.backward or leaders.forward) in gold,
        leaders.text in gold if leaders.text else None,
        prediction.form,
    )


def _grade_result(
    workspace: Answerer, question: Question, prediction: QueryPrediction, gold_names: GoldNames | None
) -> Outcome:
    """Compare the first column with gold. For a question without gold answers, "none" is as good as declining."""
    outcome = Outcome(question, False, None, None, 0.0, result_right=False)
    if prediction.result is not None:
        values, given = prediction.result.answers, answer_columns(workspace, prediction)[0]
        meanings = ((name, *(gold_names.meanings(name) if gold_names else ())) for name in question.answers)
        gold = frozenset(frozenset[str]().union(*map(spellings, names)) for names in meanings)
        if not values and [name.casefold() for name in question.answers] == [NONE]:
            gold = frozenset()
        answered = prediction.status == "answered" and bool(values or question.answers)
        found = overlap(given, gold)
        more = f" and {len(values) - _SHOWN_VALUES:,} more" if len(values) > _SHOWN_VALUES else ""
        shown = " · ".join(values[:_SHOWN_VALUES]) + more if values else NONE
        right, f1_score = found.is_whole and bool(question.answers), found.f1 if answered else 0.0
        outcome = Outcome(question, answered, shown, None, f1_score, form=prediction.form, result_right=right)
    if not prediction.by_hop_head:
        return outcome
    ranked = grade_prediction(workspace, question, prediction.by_hop_head, gold_names)
    return replace(
        outcome, gold_rank=ranked.gold_rank, forward_right=ranked.forward_right, embedding_right=ranked.embedding_right
    )


def answer_columns(workspace: Answerer, prediction: Prediction) -> list[Column]:
    """Spell the answer that a prediction gives, or would give if it did not decline. Without one, the list is empty."""
    if isinstance(prediction, QueryPrediction) and prediction.result is not None:
        return result_columns(workspace.queried_graph, prediction.result)
    if isinstance(prediction, EntityPrediction):
        places = prediction.ranking.order[: prediction.ranking.num_answers]
        return [node_column(workspace.graph, prediction.scored.evidence.entities[places])]
    return []


def describe_reading(workspace: Answerer, prediction: Prediction) -> str:
    """Give the query that the question was read as, in plain English. It is empty for a ranked answer."""
    if isinstance(prediction, QueryPrediction) and prediction.query:
        return describe(prediction.query, workspace.queried_graph).text
    return ""


def summarise(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Compute the figures that `kgqa eval` prints. Hits@1 is the share with gold first, whatever the status."""
    answerable = [outcome for outcome in outcomes if outcome.question.answers]
    refused = [not outcome.answered for outcome in outcomes if not outcome.question.answers]
    hop_counts = sorted({outcome.question.hops for outcome in answerable if outcome.question.hops})
    forms = sorted({outcome.form for outcome in answerable if outcome.form})
    by_text = [bool(outcome.text_right) for outcome in answerable]
    return {
        **_figures(answerable),
        **({"text_hits@1": mean(by_text)} if any(o.text_right is not None for o in answerable) else {}),
        "forward_hits@1": mean([outcome.forward_right for outcome in answerable]),
        "embedding_hits@1": mean([outcome.embedding_right for outcome in answerable]),
        "by_hops": {str(hops): _figures([o for o in answerable if o.question.hops == hops]) for hops in hop_counts},
        "by_form": {form: _figures([o for o in answerable if o.form == form]) for form in forms if len(forms) > 1},
        "queries": sum(outcome.result_right is not None for outcome in answerable),
        "unanswerable": {"questions": len(refused), "refused": mean(refused)},
    }


@lru_cache(4096)
def wilson(share: float, count: int) -> tuple[float, float]:
    """Give Wilson's 95% interval for a share of `count` trials."""
    # The interval does not depend on the hypothesis. One that equals the share spares SciPy the search for a p-value.
    successes = round(share * count)
    low, high = binomtest(successes, count, successes / count).proportion_ci(method="wilson")
    return float(low), float(high)


def mean(values: Sequence[float]) -> float | None:
    """Give the mean to four places, as results are stored, or None if there are no values."""
    return round(sum(values) / len(values), 4) if values else None


def _figures(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    hits, count = [outcome.gold_rank == 1 for outcome in outcomes], len(outcomes)
    return {
        "questions": count,
        "hits@1": mean(hits),
        "interval": [round(end, 4) for end in wilson(sum(hits) / count, count)] if count else None,
        "f1": mean([outcome.f1 for outcome in outcomes]),
        "mrr": mean([1 / outcome.gold_rank if outcome.gold_rank else 0 for outcome in outcomes]),
        "answered": mean([outcome.answered for outcome in outcomes]),
        "answered_right": mean([outcome.answered and outcome.correct for outcome in outcomes]),
        "first_reading": mean([outcome.correct for outcome in outcomes]),
        "whole": mean([outcome.whole for outcome in outcomes]),
    }
