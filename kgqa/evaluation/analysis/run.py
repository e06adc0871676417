"""Asking every question of a set, and keeping a record of each."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from os import PathLike
from typing import Any, cast

import numpy as np

from kgqa.answer.answerer import Answerer
from kgqa.answer.hops.deciding import EntityPrediction
from kgqa.answer.options import MAX_QUESTION
from kgqa.answer.prediction import Prediction
from kgqa.answer.reader.query_prediction import QueryPrediction
from kgqa.answer.switches import Switches
from kgqa.answer.workspace import Workspace
from kgqa.errors import KgqaError
from kgqa.evaluation.analysis.analysis import Analysis
from kgqa.evaluation.analysis.causes import Attempt, CauseFinder, cause_from_explanation, cause_of_declining
from kgqa.evaluation.analysis.column_slices import with_columns
from kgqa.evaluation.analysis.connections import chain_text, hops_of
from kgqa.evaluation.analysis.misreadings import with_misreadings
from kgqa.evaluation.analysis.predictions import analyse_predictions, on_same_questions
from kgqa.evaluation.analysis.records import ALPHAS, Record
from kgqa.evaluation.gold import GoldNames
from kgqa.evaluation.measure import Outcome, describe_reading, grade_prediction, predict_all
from kgqa.evaluation.question_set import QuestionSet, choose_questions, learned_from_people
from kgqa.formats.prediction_files import as_predictions, read_predictions
from kgqa.formats.questions import Question
from kgqa.text.words import BRACKETED
from kgqa.workspace.disk_cache import Arrays, derived

Progress = Callable[[float], object]
"""It is called with the share that is done. An exception that it raises ends the analysis."""

_CACHE_SLOTS = 32  # analyses kept on disk, at most
_SLOW_BATCH = 8  # questions that a large encoder reads at once, since other visitors may have to wait for them
_COMPARED_VALUES = 1_000  # of a wrong result, among which one that is not gold is looked for
_ASKING_SHARE = 0.9  # of the work; the rest is finding causes


def analyse(
    workspace: Answerer,
    split: str = "test",
    *,
    questions: str | PathLike[str] | Sequence[Question] | None = None,
    predictions: str | PathLike[str] | Iterable[Mapping[str, Any]] | None = None,
    link: bool | None = None,
    progress: Progress = lambda _: None,
    cache: bool = True,
    **switches: Any,
) -> Analysis:
    """Record each question of a split, or of `questions`, which is a file or a list. Other keywords are switches.

    With `predictions`, a file or a list of its rows, another system's answers are analysed and kgqa is not asked.
    Their gold answers are those of `questions` if that is given, or else the rows' own, or else the split's.
    """
    if predictions is not None:
        if switches or link:
            raise KgqaError("Switches and linking change kgqa's answers, so they do not go with predictions.")
        is_file = isinstance(predictions, str | PathLike)
        given = read_predictions(str(predictions)) if is_file else as_predictions("predictions", cast(Any, predictions))
        chosen = partial(choose_questions, workspace, split, questions, False)
        (given,), _ = on_same_questions([given], chosen, prefer_chosen=questions is not None)
        return analyse_predictions(workspace, given, progress)
    question_set = choose_questions(workspace, split, questions, link)
    return run_analysis(workspace, question_set, workspace.switches(**switches), progress, cache)


def run_analysis(
    workspace: Answerer, question_set: QuestionSet, switches: Switches, progress: Progress, cache: bool = True
) -> Analysis:
    """With `cache`, the records are kept on disk for this checkpoint, graph, setting and set of questions."""
    gold_names = GoldNames(workspace, question_set)

    def as_bytes() -> Arrays:
        records = _records(workspace, question_set, gold_names, switches, progress)
        return [np.frombuffer(json.dumps(records).encode(), np.uint8)]

    if cache:
        key = hashlib.sha256(repr((workspace.stamp, switches, question_set)).encode()).digest()
        rows = json.loads(derived(f"analysis {key[0] % _CACHE_SLOTS}", key, as_bytes)[0].tobytes())
        records = [Record._make(tuple(field) if isinstance(field, list) else field for field in row) for row in rows]
    else:
        records = _records(workspace, question_set, gold_names, switches, progress)
    records = with_columns(records, [question.columns for question in question_set.questions])
    title = workspace.describe(switches)
    return Analysis(records, title, question_set.source, question_set.link, gold_names.absent)


def _records(
    workspace: Answerer, question_set: QuestionSet, gold_names: GoldNames, switches: Switches, progress: Progress
) -> list[Record]:
    finder = CauseFinder(workspace.edited_graph(switches.shown), switches, learned_from_people(workspace))
    questions, graph = question_set.questions, workspace.graph
    records: list[Record] = []
    errors: dict[int, Attempt] = {}  # by the number of the record, which gets its cause once all are known
    results: dict[int, Sequence[str]] = {}  # of the queries that were wrong, by the same numbers
    for question, prediction in zip(questions, _predictions(workspace, question_set, switches), strict=True):
        progress(_ASKING_SHARE * len(records) / len(questions))
        outcome = grade_prediction(workspace, question, prediction, gold_names)
        missed = question.answers and not (outcome.answered and outcome.correct)
        cause = "unanswerable" if outcome.answered and not question.answers else ""
        if isinstance(prediction, EntityPrediction) and isinstance(workspace, Workspace):
            gold = [meaning for name in question.answers for meaning in gold_names.meanings(name)]
            finder.add(attempt := _attempt(workspace, prediction, outcome, gold))
            if missed:
                errors[len(records)] = attempt
            chain = hops_of(graph, attempt.chains[0] if attempt.chains else ())
        elif outcome.result_right is not None:
            misread = "no-reading" if outcome.best is None else "reading"
            chain, cause = [], (cause_of_declining(outcome, prediction.unused_words) or misread) if missed else cause
            if cause == "reading":
                results[len(records)] = prediction.candidates[:_COMPARED_VALUES]
        elif prediction.candidates:
            explanation = workspace.explain(prediction, outcome.gold_rank or 1)
            if missed:
                cause = cause_from_explanation(outcome, explanation)
            best_paths = explanation.candidates[0].paths[:1]
            chain = [(edge.relation, edge.reversed) for path in best_paths for edge in path.edges]
        else:
            chain, cause = [], (cause_of_declining(outcome, prediction.unused_words) or "entity") if missed else ""
        records.append(_record(prediction, outcome, chain, cause, describe_reading(workspace, prediction)))
    for done, (number, attempt) in enumerate(errors.items()):
        progress(_ASKING_SHARE + (1 - _ASKING_SHARE) * done / len(errors))
        records[number] = records[number]._replace(cause=finder.cause(attempt))
    return with_misreadings(workspace, records, results)


def _predictions(workspace: Answerer, question_set: QuestionSet, switches: Switches) -> Iterator[Prediction]:
    questions = question_set.questions
    size = _SLOW_BATCH if workspace.traits.large_encoder else max(len(questions), 1)
    for start in range(0, len(questions), size):
        yield from predict_all(workspace, questions[start : start + size], question_set.link, switches)


def _attempt(workspace: Workspace, prediction: EntityPrediction, outcome: Outcome, gold: Sequence[str]) -> Attempt:
    ids, linked = workspace.graph.ids, prediction.scored.linked
    bracketed = {ids.get(name) for name in BRACKETED.findall(outcome.question.text)}
    return Attempt(
        wording=linked.masked_questions[0],
        topics=linked.topics,
        chains=workspace.asked_chains(prediction.scored, prediction.switches),
        namesakes=tuple(m.entity for m in linked.linking.mentions[0].matches if m.entity != linked.topics[0]),
        mislinked=bool(bracketed) and None not in bracketed and bracketed != set(linked.topics),
        gold=np.array([ids[name] for name in gold if name in ids], np.int64),
        best=ids[prediction.candidates[0]],
        declined_for=cause_of_declining(outcome, prediction.unused_words),
        gold_led=outcome.forward_right or outcome.embedding_right,
        gold_ranked=outcome.gold_rank is not None,
    )


def _record(
    prediction: Prediction, outcome: Outcome, chain: list[tuple[str, bool]], cause: str, reading: str
) -> Record:
    """`chain` has the relation of each hop, and whether it is walked in reverse."""
    ranked = (prediction.by_hop_head if isinstance(prediction, QueryPrediction) else None) or prediction
    question, (forward, backward) = outcome.question, ranked.first_scores
    gold = ranked.as_candidates(question.answers)
    return Record(
        question=prediction.asked.question[: MAX_QUESTION + 1],
        gold=question.answers,
        choices=question.choices,
        best=outcome.best,
        answered=outcome.answered,
        gold_rank=outcome.gold_rank,
        confidence=round(prediction.confidence, 4),
        hops=question.hops or len(chain) or None,
        chain=chain_text(chain),
        forward=forward and round(forward, 3),
        backward=backward and round(backward, 3),
        by_alpha=sum(1 << bit for bit, leader in enumerate(ranked.leaders_by_alpha(ALPHAS)) if leader in gold),
        cause=cause,
        form=outcome.form,
        reading=reading,
        result_right=outcome.result_right,
        whole=outcome.whole,
        unused_words=prediction.unused_words,
    )
