"""A workspace's stored results: each variant's test figures, and example questions found on dev."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from kgqa.answer.answerer import Answerer
from kgqa.answer.workspace import Workspace
from kgqa.datasets.catalogue import NEEDS
from kgqa.evaluation.measure import Outcome, grade, summarise
from kgqa.progress import track
from kgqa.text.words import BRACKETED
from kgqa.workspace.checkpoint import Example, write_manifest
from kgqa.workspace.results_file import write_results

EXAMPLES_OF_EACH = 2
MAX_EXAMPLE_ANSWERS = 5
COMMON_WORDS = 400
BACKWARD_NOTE = "The backward score repairs the forward answer, and the paths agree. Compare the ranks."
PREDICTED_NOTE = "A predicted edge repairs the forward answer. Switch predicted edges off to see."


def record_results(workspace: Answerer, link: bool = True) -> dict[str, Any]:
    """Measure every variant on the test split, as `kgqa eval --variant V --no-reader` does, and store the figures.

    A benchmark's questions are asked as published. Other workspaces are measured with `link`, and get their examples.
    """
    benchmark = workspace.manifest.graph in NEEDS
    if not benchmark and isinstance(workspace, Workspace):
        record_examples(workspace)
    test, link = workspace.questions("test"), link and not benchmark
    variants = track(workspace.manifest.variants, "Measuring on held-out questions")
    results = {
        name: summarise(list(grade(workspace, test, link=link, variant=name, reader=False))) for name in variants
    }
    write_results(workspace.folder, results)
    return results


def record_examples(workspace: Workspace) -> None:
    """Put the examples of `find_repairs` into the manifest, in place of any that were found before."""
    given = [example for example in workspace.manifest.examples if not example.note]
    workspace.manifest = replace(workspace.manifest, examples=(*given, *find_repairs(workspace)))
    write_manifest(workspace.folder, workspace.manifest)


def find_repairs(workspace: Workspace) -> Iterator[Example]:
    """Find dev questions whose wrong forward answer is put right by the backward score, or by a predicted edge.

    Each is asked with the default switches, and its answers must be exactly its gold answers. Without the graph stage
    they would not be: a candidate that the backward score overtakes stays close enough to be an answer too.
    """
    common = {"x", *workspace.manifest.question_words.split()[:COMMON_WORDS]}
    short = [
        question
        for question in workspace.questions("dev")
        if question.hops in (1, 2)
        and len(question.answers) <= MAX_EXAMPLE_ANSWERS
        and _is_well_formed(question.text, common)
    ]
    dev = [
        replace(question, text=question.unmarked[0].upper() + question.unmarked[1:] + "?")
        for question in sorted(short, key=lambda question: (question.hops, -_prominence(workspace, question.text)))
    ]
    exact = [o for o in grade(workspace, dev, reader=False) if _is_exact(o) and not o.forward_right]
    yield from _examples([o for o in exact if o.embedding_right and o.question.hops == 1], BACKWARD_NOTE)
    if workspace.manifest.variants["full"].predicted:
        unaided = grade(workspace, [outcome.question for outcome in exact], predicted=False, reader=False)
        yield from _examples([o for o in unaided if o.gold_rank != 1], PREDICTED_NOTE)


def _examples(outcomes: Sequence[Outcome], note: str) -> Iterator[Example]:
    return (Example(outcome.question.text, note) for outcome in outcomes[:EXAMPLES_OF_EACH])


def _is_exact(outcome: Outcome) -> bool:
    return outcome.answered and outcome.f1 == 1


def _is_well_formed(text: str, common: set[str]) -> bool:
    """Whether this is a short, whole question in common words, with no article before the topic."""
    words = BRACKETED.sub("x", text).split()
    opens_well = words[0] in ("what", "which", "where") and not {"is", "are", "does", "do"}.isdisjoint(words[1:5])
    return opens_well and len(words) <= 10 and common.issuperset(words) and "the [" not in text


def _prominence(workspace: Workspace, text: str) -> float:
    """The prominence of the question's least known topic."""
    graph = workspace.graph
    return min((graph.prominence[graph.ids[name]] for name in BRACKETED.findall(text) if name in graph.ids), default=0)
