"""Matching the gold answers that a user wrote with the graph's own names."""

from dataclasses import replace

from kgqa.answer.answerer import Answerer
from kgqa.answer.prediction import Prediction
from kgqa.answer.whole_answers import is_computed
from kgqa.evaluation.question_set import QuestionSet
from kgqa.formats.questions import Question


class GoldNames:
    """What each gold answer of a set can mean.

    A user's "San Jose" means any entity of that name, in any case and with or without accents, or else one with that
    alias. The answers of a question with choices are the choices' own texts, and are left as they are.
    """

    def __init__(self, workspace: Answerer, question_set: QuestionSet) -> None:
        written = {name for question in question_set.questions if not question.choices for name in question.answers}
        unsettled = (name for name in written if not (question_set.exact_gold and name in workspace.graph.ids))
        self._meanings = {name: workspace.gold_names(name) for name in unsettled}
        self.absent = tuple(
            sorted(name for name, meanings in self._meanings.items() if not (meanings or is_computed(name)))
        )

    def meanings(self, name: str) -> tuple[str, ...]:
        """List the names that a gold answer can stand for. One that the graph lacks stands for itself."""
        return self._meanings.get(name) or (name,)

    def resolve(self, question: Question, prediction: Prediction) -> Question:
        """Replace each gold answer with the meaning that the prediction ranks highest."""
        if question.choices or self._meanings.keys().isdisjoint(question.answers):
            return question
        ranks = {name: rank for rank, name in enumerate(prediction.candidates)}
        taken = {meanings[0] for meanings in map(self.meanings, question.answers) if len(meanings) == 1}
        resolved = (
            min(self.meanings(name), key=lambda meaning: (meaning in taken, ranks.get(meaning, len(ranks))))
            for name in question.answers
        )
        return replace(question, answers=tuple(dict.fromkeys(resolved)))
