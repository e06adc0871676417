"""A training run on a user's graph, which also picks example questions and scores the user's own questions."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from kgqa.answer.answerer import Answerer
from kgqa.answer.teaching.corrections import question_key
from kgqa.answer.workspace import Workspace
from kgqa.errors import KgqaError
from kgqa.evaluation.gold import GoldNames
from kgqa.evaluation.measure import grade, summarise
from kgqa.evaluation.question_set import QuestionSet
from kgqa.evaluation.results import record_results
from kgqa.formats.questions import GENERATED, Question, spread
from kgqa.model.precision import half_the_threads
from kgqa.progress import report
from kgqa.training.graph_run import GraphRun
from kgqa.training.reader.adaptation import MAX_QUESTIONS, MIN_QUESTIONS, Adaptation
from kgqa.training.recipe import Recipe
from kgqa.training.runner import Scores
from kgqa.training.user_graph.examples import examples
from kgqa.training.user_graph.training_data import UserGraphData
from kgqa.training.user_graph.user_questions import Unmatched
from kgqa.workspace.stored_files import record_files

ON_USERS_QUESTIONS = "your own questions about held-out topics"
ON_GENERATED = "generated questions about held-out topics (worded as in training, so people's will score lower)"
_NO_READING = "no clear reading of it gives its answers"
_RIGHT_ONES = 100  # of the questions that are right already, so many are always fitted too, so that they stay right


class UserGraphRun(GraphRun):
    """After `execute`, `examples` holds the questions to try."""

    def __init__(self, recipe: Recipe, data: UserGraphData, out: Path, force: bool, inputs: Iterable[Path]) -> None:
        super().__init__(recipe, data, out, force, inputs)
        self._user_data = data
        self.examples: list[str] = []
        self._to_teach: list[Question] = []

    def execute(self, until: str | None = None) -> Scores | None:
        scores = super().execute(until)
        if self._to_teach:
            self._teach(Workspace(self.destination.out, self._recipe.parser))
        self._user_data.asked.unmatched.sort()
        return scores

    def _teach(self, workspace: Workspace) -> None:
        """Save each of a few missed questions as a correction, unless the owner has corrected it already."""
        corrected = {question_key(correction.question) for correction in workspace.corrections}
        for question in self._to_teach:
            try:
                if question_key(question.unmarked) not in corrected:
                    workspace.teach(question.unmarked, answers=question.answers)
            except KgqaError:
                self._user_data.asked.unmatched.append(Unmatched(question.line, question.text, _NO_READING))

    def fit(self, processes: bool = False) -> None:
        """A library call starts no processes, because each would import the caller's main module again."""
        with half_the_threads():
            super().fit(processes)

    def assemble(self) -> Workspace:
        """Also fit the reader to the user's questions, if the workspace misses enough of them."""
        workspace, asked = super().assemble(), self._user_data.asked
        lacking = {row.question for row in asked.unmatched}
        questions = spread([q for q in asked.to_learn if q.answers and q.text not in lacking], MAX_QUESTIONS)
        if not questions:
            return workspace
        report("Trying your questions")
        outcomes = list(grade(workspace, questions, gold_names=GoldNames(workspace, QuestionSet(questions))))
        missed, right = ([q for q, o in zip(questions, outcomes, strict=True) if o.whole == w] for w in (False, True))
        if len(missed) < MIN_QUESTIONS:
            self._to_teach = missed
            return workspace
        adaptation = Adaptation(workspace.queried_graph, workspace.switches(), self._recipe.seed)
        is_fitted = adaptation.learn(missed, spread(right, max(len(missed), _RIGHT_ONES)))
        asked.unmatched += [Unmatched(q.line, q.text, _NO_READING) for q in missed if q not in adaptation.sketches]
        if not is_fitted:
            return workspace
        adaptation.calibrate(asked.held_out["dev"])
        record_files(self.draft, adaptation.write(self.draft))
        return Workspace(self.draft, self._recipe.parser)

    def measure(self, workspace: Answerer) -> Scores:
        assert isinstance(workspace, Workspace)
        report("Measuring on held-out questions")
        shown = examples(workspace, self._user_data.meanings, self._user_data.asked.held_out["dev"])
        workspace.manifest = replace(workspace.manifest, examples=shown)
        self.examples = [example.question for example in shown]
        if GENERATED not in workspace.splits:
            return {ON_GENERATED: record_results(workspace)["full"]}
        return {
            ON_USERS_QUESTIONS: record_results(workspace, link=False)["full"],
            ON_GENERATED: summarise(list(grade(workspace, workspace.questions(GENERATED), link=True, reader=False))),
        }
