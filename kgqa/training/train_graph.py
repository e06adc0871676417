"""Training a workspace on a user's graph. `docs/guide/your-data.md` is the manual."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from kgqa.errors import KgqaError
from kgqa.formats.inspection import Inspection
from kgqa.formats.mapping import MappingLike
from kgqa.formats.question_files import read_questions
from kgqa.formats.questions import Question
from kgqa.formats.read_graph import inspect
from kgqa.model.variants import VARIANTS
from kgqa.progress import report
from kgqa.training.destination import Destination

MAX_QUESTIONS = 1_000_000


@dataclass(frozen=True)
class Trained:
    """What training on a user's graph produced."""

    folder: Path
    inspection: Inspection
    unmatched: list[tuple[int, str, str]]  # a question's line, its text, and why it cannot be learned
    scores: dict[str, dict[str, Any]]  # of `full`, as `kgqa eval --json` gives them, by the kind of questions
    examples: list[str]
    held_out: list[int]  # the lines of the questions that were not learned, and on which dev and test are measured


def train(
    graph: Any,
    out: str | PathLike[str],
    *,
    questions: str | PathLike[str] | Sequence[Question] | None = None,
    phrases: str | PathLike[str] | None = None,
    columns: str | Sequence[str] = (),
    mapping: MappingLike = None,
    variants: str | Sequence[str] = (),
    force: bool = False,
    on_read: Callable[[Inspection], None] | None = None,
) -> Trained:
    """Train a workspace in the folder `out`. `graph` is what `inspect` takes, or what it returned.

    `columns` and `mapping` are passed on to `inspect`.
    `variants` names those to train besides `full`, or is "all". `on_read` is called once the graph has been read.
    """
    wanted, inputs = _variants(variants), _paths_in([graph, questions, phrases, mapping])
    if isinstance(graph, Inspection) and (columns or mapping):
        raise KgqaError("The graph has already been read, so give `columns` and `mapping` to `kgqa.inspect`.")
    folder = Destination(Path(out), force, inputs).out
    asked = read_questions(str(questions)) if isinstance(questions, str | PathLike) else list(questions or ())
    if len(asked) > MAX_QUESTIONS:
        raise KgqaError(f"There are {len(asked):,} questions, and the limit is {MAX_QUESTIONS:,}.")
    report("Reading the graph")
    inspection = graph if isinstance(graph, Inspection) else inspect(graph, columns, mapping)
    if on_read:
        on_read(inspection)
    if len(inspection.graph.entities) < 2:
        raise KgqaError("The graph has one entity only, so there is nothing to ask. Check which columns were read.")

    report("Loading the model")  # these imports take seconds, so they follow every check that can fail quickly
    from kgqa.training.user_graph.sizing import recipe_for
    from kgqa.training.user_graph.training_data import UserGraphData
    from kgqa.training.user_graph_run import UserGraphRun

    recipe = recipe_for(inspection.graph, folder.name, len(asked), wanted)
    data = UserGraphData(recipe, inspection.graph, asked, Path(phrases) if phrases else None)
    run = UserGraphRun(recipe, data, Path(out), force, inputs)
    scores = run.execute() or {}
    held_out = sorted(question.line for split in data.asked.held_out.values() for question in split)
    return Trained(folder, inspection, [*data.asked.unmatched], scores, run.examples, held_out)


def _variants(given: str | Sequence[str]) -> tuple[str, ...]:
    names = {name.strip() for name in (given.split(",") if isinstance(given, str) else given)} - {""}
    if unknown := names - {"all", *VARIANTS}:
        raise KgqaError(f"There is no variant '{min(unknown)}'. Give all, or some of: {', '.join(VARIANTS)}.")
    return tuple(name for name in VARIANTS if name == "full" or names & {name, "all"})


def _paths_in(arguments: Sequence[Any]) -> list[Path]:
    """The paths among these arguments, each of which may be a path, a list of sources, or data in memory."""
    sources = (source for given in arguments for source in (given if isinstance(given, list | tuple) else [given]))
    return [Path(source) for source in sources if isinstance(source, str | PathLike)]
