"""Previewing a correction: what it would teach, and which answers it would change. See `docs/guide/teaching.md`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, Literal, get_args

from kgqa.answer.answerer import Answerer
from kgqa.answer.graph_workspace import GraphWorkspace
from kgqa.answer.prediction import Prediction
from kgqa.answer.teaching.corrections import SavedCorrection
from kgqa.answer.teaching.lessons import Draft, Lesson, draft_of
from kgqa.evaluation.gold import GoldNames
from kgqa.evaluation.measure import grade_prediction, predict_all
from kgqa.evaluation.question_set import QuestionSet, choose_questions
from kgqa.formats.questions import Question
from kgqa.query.english import describe
from kgqa.query.sketch.canonical import canonical
from kgqa.query.sketch.notation import write_sketch

__all__ = ["Change", "FoundReading", "Preview", "preview"]

MAX_ASKED = 100  # test questions that are asked again
TestQuestions = str | PathLike[str] | Sequence[Question] | None
Verdict = Literal["broken", "fixed", "changed"]


@dataclass(frozen=True)
class FoundReading:
    """A reading that gives the answers, in English and as a sketch."""

    text: str
    sketch: str


@dataclass(frozen=True)
class Change:
    """A question whose answer would change. `before` and `after` are None where it is declined."""

    question: str
    source: str  # such as "correction 3" or "the test split"
    before: tuple[str, ...] | None
    after: tuple[str, ...] | None
    verdict: Verdict  # "changed" is no better and no worse than before


@dataclass(frozen=True)
class Preview:
    """What saving a correction would do."""

    question: str
    read_as: str
    sketch: str
    answers: tuple[str, ...]  # of the question, once it is corrected
    learned: tuple[str, ...]  # a sentence for each synonym
    replaces: tuple[int, ...]  # the numbers of earlier corrections of the same question or words
    found: tuple[FoundReading, ...]  # all the readings that give the lesson's answers, the likeliest first
    changes: tuple[Change, ...]  # the broken ones first
    asked: int  # how many earlier corrections and test questions it bears on, and were asked again
    not_asked: int  # how many more it bears on

    @property
    def summary(self) -> str:
        """The changes, counted in a sentence."""
        if not self.asked:
            return "It bears on no earlier correction or test question."
        verdicts, total = Counter(change.verdict for change in self.changes), self.asked + self.not_asked
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.items()) or "none changed"
        more = f" The last {self.not_asked:,} were not asked again." if self.not_asked else ""
        return f"It bears on {total:,} of the earlier corrections and test questions: {counts}.{more}"


def preview(
    workspace: Answerer, question: str | None = None, *, questions: TestQuestions = None, **lesson: Any
) -> Preview:
    """Show what `workspace.teach` would do with the same arguments, and save nothing.

    `questions`, a file or a list, are checked besides the workspace's own test questions.
    """
    taught = teachable(workspace)
    return preview_draft(taught, draft_of(taught, Lesson.parse({"question": question, **lesson})), questions)


def teachable(workspace: Answerer) -> GraphWorkspace:
    """Return the workspace, or raise a KgqaError if it is of a kind that cannot be taught."""
    if not isinstance(workspace, GraphWorkspace):
        raise workspace.cannot_be_taught()
    return workspace


def preview_draft(workspace: GraphWorkspace, draft: Draft, questions: TestQuestions = None) -> Preview:
    """Only the questions that the draft bears on, or a correction that it replaces, are asked again."""
    correction, corrections, catalog = draft.correction, workspace.corrections, workspace.reader.catalog
    after, replaced = workspace.with_corrections(corrections.trial(correction)), corrections.replaced_by(correction)
    others = [each.number for each in corrections.stored.corrections if each.number not in replaced]
    readers = [corrections.trial(correction, others).reader, corrections.trial(None, others).reader]

    def is_touched(question: str) -> bool:
        return any(reader.is_corrected(question) for reader in readers)

    earlier = [each for each in corrections if each.question and each.number in others and is_touched(each.question)]
    changes = [*_changed_corrections(workspace, after, earlier)]
    asked, not_asked, room = len(earlier), 0, MAX_ASKED
    for each in _test_sets(workspace, questions):
        touched = [question for question in each.questions if is_touched(question.as_asked(each.link))]
        changes += _changed_tests(workspace, after, replace(each, questions=(chosen := touched[:room])))
        asked, not_asked, room = asked + len(chosen), not_asked + len(touched) - len(chosen), room - len(chosen)
    return Preview(
        correction.question,
        correction.read_as,
        correction.sketch,
        next(after.predict([correction.question], after.switches())).answers if correction.question else (),
        tuple(map(str, correction.synonyms)),
        tuple(replaced),
        tuple(
            FoundReading(describe(each.query, catalog.graph).text, write_sketch(canonical(each.sketch), catalog))
            for each in draft.found
            if each.sketch
        ),
        tuple(sorted(changes, key=lambda change: get_args(Verdict).index(change.verdict))),
        asked,
        not_asked,
    )


def _test_sets(workspace: Answerer, given: TestQuestions) -> Iterator[QuestionSet]:
    if given is not None:
        yield choose_questions(workspace, "", given, None)
    yield from (QuestionSet.held_out(workspace, split) for split in workspace.splits if "dev" not in split)


def _changed_corrections(before: Answerer, after: Answerer, earlier: Sequence[SavedCorrection]) -> Iterator[Change]:
    """An earlier correction gets the answer that its owner wanted, so any change breaks it."""
    old, new = (each.predict([it.question for it in earlier], each.switches()) for each in (before, after))
    for correction, was, now in zip(earlier, map(_given, old), map(_given, new), strict=True):
        if not _are_same(was, now):
            verdict: Verdict = "changed" if correction.problem else "broken"
            yield Change(correction.question, f"correction {correction.number}", was, now, verdict)


def _changed_tests(before: Answerer, after: Answerer, tests: QuestionSet) -> Iterator[Change]:
    gold_names = GoldNames(before, tests)

    def is_right(question: Question, prediction: Prediction) -> bool:
        outcome = grade_prediction(before, question, prediction, gold_names)
        return outcome.answered and outcome.correct if question.answers else not outcome.answered

    old, new = (predict_all(each, tests.questions, tests.link, each.switches()) for each in (before, after))
    for question, was, now in zip(tests.questions, old, new, strict=True):
        if not _are_same(_given(was), _given(now)):
            gain = is_right(question, now) - is_right(question, was)
            verdict: Verdict = "fixed" if gain > 0 else "broken" if gain < 0 else "changed"
            yield Change(question.unmarked, tests.source, _given(was), _given(now), verdict)


def _given(prediction: Prediction) -> tuple[str, ...] | None:
    return prediction.answers if prediction.status == "answered" else None


def _are_same(first: tuple[str, ...] | None, second: tuple[str, ...] | None) -> bool:
    return first is second if first is None or second is None else set(first) == set(second)
