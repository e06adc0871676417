"""Finding dev questions that read naturally and are about well-known things, to show on the page."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from kgqa.answer.workspace import Workspace
from kgqa.evaluation.measure import Outcome, grade
from kgqa.formats.questions import Question
from kgqa.text.words import BRACKETED
from kgqa.workspace.checkpoint import Example, write_manifest

EXAMPLES_OF_EACH = 2
MAX_EXAMPLE_ANSWERS = 5
MAX_WORDS = 10
COMMON_WORDS = 400
_ILL_FORMED = re.compile(r"the \[|\b(does|is|was) the \w+[^su]s\b")  # "the [Peru]", "does the countries"
BACKWARD_NOTE = "The backward score repairs the forward answer, and the paths agree. Compare the ranks."
PREDICTED_NOTE = "A predicted edge repairs a gap in the graph, and gives its reason. Switch predicted edges off to see."


class Placed(NamedTuple):
    """A held-out question as the page asks it, with where it stands. A benchmark's checkpoint stores only the place."""

    split: str
    place: int
    question: Question


def as_typed(question: Question) -> Question:
    """Write a question whose topic is marked as a person would: without brackets, with a capital and a final "?"."""
    text = question.unmarked
    return question if text == question.text else replace(question, text=f"{text[0].upper()}{text[1:].rstrip('? ')}?")


def natural_dev(workspace: Workspace, hops: Sequence[int] = (1, 2)) -> list[Placed]:
    """List dev's short and well-formed questions, by their hops and then those about the best-known topics first."""
    common = {"x", *workspace.data.question_words[:COMMON_WORDS]}
    short = [
        (index, question)
        for index, question in enumerate(workspace.questions("dev"))
        if question.hops in hops
        and len(question.answers) <= MAX_EXAMPLE_ANSWERS
        and _is_well_formed(question.text, common)
    ]
    short.sort(key=lambda item: (item[1].hops, -_prominence(workspace, item[1].text)))
    return [Placed("dev", index, as_typed(question)) for index, question in short]


def record_examples(workspace: Workspace) -> None:
    """Put the examples of `find_repairs` into the manifest, in place of any that were found before."""
    given = [example for example in workspace.manifest.examples if not example.note]
    workspace.manifest = replace(workspace.manifest, examples=(*given, *find_repairs(workspace)))
    write_manifest(workspace.folder, workspace.manifest)


def find_repairs(workspace: Workspace) -> Iterator[Example]:
    """Find dev questions whose wrong forward answer the backward score puts right, or that need a rule's guess.

    Each is asked with the default switches, and its answers must be exactly its gold answers. Without the graph stage
    they would not be: a candidate that the backward score overtakes stays close enough to be an answer too.
    """
    exact = [
        o for o in grade(workspace, [placed.question for placed in natural_dev(workspace)], reader=False) if o.whole
    ]
    yield from _examples((o for o in exact if o.embedding_right and not o.forward_right), BACKWARD_NOTE)
    if workspace.manifest.variants["full"].predicted:
        yield from _examples((o for o in exact if _rests_on_rules(workspace, o.question.text)), PREDICTED_NOTE)


def _rests_on_rules(workspace: Workspace, question: str) -> bool:
    explanation = workspace.ask(question, reader=False)
    kinds = {edge.reason.kind for edge in explanation.first_guesses if edge.reason}
    return explanation.guessed == explanation.answers and kinds == {"rule"}


def _examples(outcomes: Iterable[Outcome], note: str) -> Iterator[Example]:
    return (Example(outcome.question.text, note) for outcome in islice(outcomes, EXAMPLES_OF_EACH))


def _is_well_formed(text: str, common: set[str]) -> bool:
    """Whether this is a short, whole question in common words, free of the generator's usual slips of grammar."""
    words = BRACKETED.sub("x", text).split() or [""]
    has_verb = not {"is", "are", "does", "do", "did", "was", "were"}.isdisjoint(words[1:5])
    opens_well = words[0] == "who" or (words[0] in ("what", "which", "where", "when") and has_verb)
    return opens_well and len(words) <= MAX_WORDS and common.issuperset(words) and not _ILL_FORMED.search(text)


def _prominence(workspace: Workspace, text: str) -> float:
    """The prominence of the question's least known topic."""
    graph = workspace.graph
    return min((graph.prominence[graph.ids[name]] for name in BRACKETED.findall(text) if name in graph.ids), default=0)
