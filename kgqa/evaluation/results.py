"""A workspace's stored results: each variant's test figures, and what each switch and variant changes."""

from typing import Any

from kgqa.answer.answerer import Answerer
from kgqa.answer.workspace import Workspace
from kgqa.datasets.catalogue import NEEDS
from kgqa.evaluation.effects import measure_effects
from kgqa.evaluation.measure import grade, summarise
from kgqa.evaluation.natural_examples import record_examples
from kgqa.progress import track
from kgqa.workspace.results_file import EFFECTS, write_results


def record_results(workspace: Answerer, link: bool = True) -> dict[str, Any]:
    """Measure every variant on the test split, as `kgqa eval --variant V --no-reader` does, and store the figures.

    A benchmark's questions are asked as published. Other workspaces are measured with `link`, and get their examples.
    """
    benchmark = workspace.manifest.graph in NEEDS
    if not benchmark and isinstance(workspace, Workspace):
        record_examples(workspace)
    test, link = workspace.questions("test"), link and not benchmark
    variants = track(workspace.manifest.variants, "Measuring on held-out questions")
    outcomes = {name: list(grade(workspace, test, link=link, variant=name, reader=False)) for name in variants}
    results = {name: summarise(graded) for name, graded in outcomes.items()}
    effects = measure_effects(workspace, outcomes, link) if isinstance(workspace, Workspace) else {}
    write_results(workspace.folder, results | {"full": results["full"] | {EFFECTS: effects}})
    return results
