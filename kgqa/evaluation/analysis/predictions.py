"""Grading the answers of another system, and keeping a record of each as for kgqa's own."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase

from kgqa.answer.answerer import Answerer
from kgqa.answer.options import MAX_QUESTION
from kgqa.errors import KgqaError
from kgqa.evaluation.analysis.analysis import Analysis, pair_up
from kgqa.evaluation.analysis.answer_names import Name
from kgqa.evaluation.analysis.column_slices import with_columns
from kgqa.evaluation.analysis.graph_causes import Diagnosis, GraphCauses
from kgqa.evaluation.analysis.notes import note_key
from kgqa.evaluation.analysis.records import Record
from kgqa.evaluation.question_set import QuestionSet
from kgqa.formats.choices import choice_key
from kgqa.formats.prediction_files import PredictionRow, Predictions

CITED_PATHS = "cited paths"  # the title of the slices of rows whose paths are, and are not, in the graph
_DECLINING = frozenset({"unknown", "i don't know", "i do not know", "n/a", "no answer", "unanswerable"})
_GRADING_SHARE = 0.5  # of the work; the rest is finding causes


def on_same_questions(
    systems: Sequence[Predictions], chosen: Callable[[], QuestionSet], prefer_chosen: bool = False
) -> tuple[list[Predictions], QuestionSet]:
    """Give every system's rows their gold answers, and return the first one's questions too, for asking kgqa.

    A file that has gold answers keeps them and lends them to the others. Without one, or with `prefer_chosen`, they
    come from the `chosen` split or file of questions.
    """
    lender = None if prefer_chosen else next((system for system in systems if system.has_gold), None)
    known = QuestionSet([row.question for row in lender.rows], Path(lender.name).name) if lender else chosen()
    graded = [system if lender and system.has_gold else _with_gold(system, known) for system in systems]
    return graded, replace(known, questions=[row.question for row in graded[0].rows])


def _with_gold(predictions: Predictions, question_set: QuestionSet) -> Predictions:
    """Give each row the gold answers and the columns of the same question in a set, which must have them all."""
    rows, questions = predictions.rows, question_set.questions
    texts = [note_key(row.question.text) for row in rows]
    places = pair_up(
        (texts, [note_key(question.text) for question in questions]),
        (texts, [note_key(question.unmarked) for question in questions]),
    )
    first = {texts[number]: place for number, place in places.items()}  # for a question that the file repeats
    if stray := [row.question for row, text in zip(rows, texts, strict=True) if text not in first]:
        raise KgqaError(
            f"{predictions.name}, line {stray[0].line}: “{stray[0].text[:100]}” is not in {question_set.source}, "
            f"which lacks {len(stray):,} of the {len(rows):,} questions. The gold answers must be in the file of "
            "predictions, in a column named answers, or else in the split or the file of questions that is chosen."
        )
    pairs = ((row, questions[places.get(number, first[texts[number]])]) for number, row in enumerate(rows))
    joined = [
        row._replace(question=replace(known, columns=tuple(dict.fromkeys(known.columns + row.question.columns))))
        for row, known in pairs
    ]
    return Predictions(predictions.name, joined, has_gold=True)


def analyse_predictions(
    workspace: Answerer, predictions: Predictions, progress: Callable[[float], object] = lambda _: None
) -> Analysis:
    """Grade rows that have their gold answers. The workspace gives the graph, and its models are not asked."""
    causes, rows = GraphCauses(workspace), predictions.rows
    records: list[Record] = []
    errors: dict[int, tuple[str, Sequence[Name], Name]] = {}  # by the number of the record
    columns = []
    for number, row in enumerate(rows):
        progress(_GRADING_SHARE * number / len(rows))
        gold, given = list(map(causes.names.gold, row.question.answers)), list(map(causes.names.given, _names(row)))
        if given and not given[0].nodes and given[0].text.casefold().strip(". ").replace("’", "'") in _DECLINING:
            given = []
        false_edge = next((edge for edge in row.cited if not causes.is_stated(edge)), None)
        record = _record(row, gold, given)._replace(false_edge=" → ".join(false_edge or ()))
        if not record.right:
            if found := _plain_cause(record, false_edge and false_edge[1]):
                record = record._replace(**found._asdict())
            else:
                errors[number] = record.question, gold, given[0]
        records.append(record)
        paths = ((CITED_PATHS, "not in the graph" if false_edge else "in the graph"),) if row.cited else ()
        columns.append(row.question.columns + paths)
    for number, found in zip(errors, causes.diagnose(list(errors.values())), strict=True):
        records[number] = records[number]._replace(cause=found.cause, misreading=found.misreading)
    written = (causes.names.gold(name) for row in rows if not row.question.choices for name in row.question.answers)
    absent = tuple(sorted({name.text for name in written if not (name.nodes or name.computed)}))
    name = Path(predictions.name).name
    return Analysis(with_columns(records, columns), name, name, absent_gold=absent, is_other_system=True)


def _names(row: PredictionRow) -> Sequence[str]:
    """Among choices, a letter that is no choice itself stands for the choice in that place."""
    if not (choices := row.question.choices):
        return row.names
    by_key = dict(zip(ascii_uppercase.lower(), choices, strict=False)) | {choice_key(text): text for text in choices}
    return [by_key.get(choice_key(name).strip("()."), name) for name in row.names]


def _record(row: PredictionRow, gold: Sequence[Name], given: Sequence[Name]) -> Record:
    """For a question without gold answers, "none" is as good as declining."""
    question, gold_keys = row.question, frozenset[str | int]().union(*(name.keys for name in gold))
    is_gold = [not gold_keys.isdisjoint(name.keys) for name in given]
    given_keys = frozenset[str | int]().union(*(name.keys for name in given)) if all(is_gold) else frozenset()
    answered = bool(given) and bool(gold or given[0].computed != "none")
    return Record(
        question=question.text[: MAX_QUESTION + 1],
        gold=question.answers,
        choices=question.choices,
        best=given[0].text[:MAX_QUESTION] if given else None,
        answered=answered,
        gold_rank=is_gold.index(True) + 1 if any(is_gold) else None,
        confidence=row.confidence if answered else None,
        hops=question.hops,
        chain="",
        forward=None,
        backward=None,
        by_alpha=0,
        whole=bool(given_keys) and not any(given_keys.isdisjoint(name.keys) for name in gold),
    )


def _plain_cause(record: Record, false_relation: str | None) -> Diagnosis | None:
    """Name the cause of an error if that needs no comparison of the answer with gold in the graph."""
    if not record.gold:
        return Diagnosis("unanswerable")
    if not record.answered:
        return Diagnosis("no-answer")
    if record.false_edge:
        return Diagnosis("false-path", f"cites an edge of “{false_relation}” that the graph lacks")
    return Diagnosis("choice") if record.choices else None
