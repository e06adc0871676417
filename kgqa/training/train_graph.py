"""From a user's graph to a workspace. `docs/guide/your-data.md` is the manual."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from kgqa.errors import KgqaError
from kgqa.formats.inspection import Inspection
from kgqa.formats.question_files import read_questions
from kgqa.formats.questions import GENERATED, Question
from kgqa.formats.read_graph import inspect
from kgqa.model.variants import VARIANTS
from kgqa.progress import report
from kgqa.training.destination import Destination

MAX_QUESTIONS = 1_000_000
OWN = "your own questions about held-out topics"
MADE = "generated questions about held-out topics (worded as in training, so people's will score lower)"


@dataclass(frozen=True)
class Trained:
    folder: Path
    inspection: Inspection
    unmatched: list[tuple[int, str, str]]  # a question's line, its text, and what the graph lacks
    scores: dict[str, dict[str, Any]]  # of `full`, as `kgqa eval --json` gives them, by the kind of questions
    examples: list[str]


def train(
    graph: Any,
    out: str | PathLike[str],
    *,
    questions: str | PathLike[str] | Sequence[Question] | None = None,
    phrases: str | PathLike[str] | None = None,
    columns: str | Sequence[str] = (),
    variants: str | Sequence[str] = (),
    force: bool = False,
) -> Trained:
    """`graph` is as for `inspect`, or what that returned. `variants` are names, or "all", besides `full`."""
    wanted, folder = _variants(variants), Destination(Path(out), force).out
    asked = read_questions(str(questions)) if isinstance(questions, str | PathLike) else list(questions or ())
    if len(asked) > MAX_QUESTIONS:
        raise KgqaError(f"There are {len(asked):,} questions, and the limit is {MAX_QUESTIONS:,}.")
    report("Reading the graph")
    inspection = graph if isinstance(graph, Inspection) else inspect(graph, columns)
    if len(inspection.graph.entities) < 2:
        raise KgqaError("The graph has one entity only, so there is nothing to ask. Check which columns were read.")

    report("Loading the model")  # all that can be refused quickly has been
    from kgqa.evaluation.measure import grade, summarise
    from kgqa.evaluation.results import record_results
    from kgqa.model.precision import half_the_threads
    from kgqa.training.pipeline import Run
    from kgqa.training.user_graph.examples import examples
    from kgqa.training.user_graph.sizing import recipe_for
    from kgqa.training.user_graph.training_data import UserGraphData

    recipe = recipe_for(inspection.graph, folder.name, len(asked), wanted)
    training_data = UserGraphData(recipe, inspection.graph, asked, Path(phrases) if phrases else None)
    run = Run(recipe, training_data, Path(out), force)
    try:
        run.prepare()
        with half_the_threads():
            run.fit(processes=False)
        workspace = run.assemble()
        report("Measuring on held-out questions")
        shown = examples(workspace, training_data.meanings, training_data.asked.held_out["dev"])
        workspace.manifest = replace(workspace.manifest, examples=shown)
        own = GENERATED in workspace.splits
        scores = {OWN if own else MADE: record_results(workspace, link=not own)["full"]}
        if own:
            scores[MADE] = summarise(list(grade(workspace, workspace.questions(GENERATED), link=True)))
        run.publish()
    finally:
        run.destination.close()
        report("")
    return Trained(
        folder, inspection, [*training_data.asked.unmatched], scores, [example.question for example in shown]
    )


def _variants(given: str | Sequence[str]) -> tuple[str, ...]:
    names = {name.strip() for name in (given.split(",") if isinstance(given, str) else given)} - {""}
    if unknown := names - {"all", *VARIANTS}:
        raise KgqaError(f"There is no variant '{min(unknown)}'. Give all, or some of: {', '.join(VARIANTS)}.")
    return tuple(name for name in VARIANTS if name == "full" or names & {name, "all"})
