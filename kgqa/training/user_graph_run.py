"""A training run on a user's graph, which also picks example questions and scores the user's own questions."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from kgqa.answer.answerer import Answerer
from kgqa.answer.workspace import Workspace
from kgqa.evaluation.measure import grade, summarise
from kgqa.evaluation.results import record_results
from kgqa.formats.questions import GENERATED
from kgqa.model.precision import half_the_threads
from kgqa.progress import report
from kgqa.training.graph_run import GraphRun
from kgqa.training.recipe import Recipe
from kgqa.training.runner import Scores
from kgqa.training.user_graph.examples import examples
from kgqa.training.user_graph.training_data import UserGraphData

ON_USERS_QUESTIONS = "your own questions about held-out topics"
ON_GENERATED = "generated questions about held-out topics (worded as in training, so people's will score lower)"


class UserGraphRun(GraphRun):
    """After `execute`, `examples` holds the questions to try."""

    def __init__(self, recipe: Recipe, data: UserGraphData, out: Path, force: bool, inputs: Iterable[Path]) -> None:
        super().__init__(recipe, data, out, force, inputs)
        self._user_data = data
        self.examples: list[str] = []

    def fit(self, processes: bool = False) -> None:
        """A library call starts no processes, because each would import the caller's main module again."""
        with half_the_threads():
            super().fit(processes)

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
