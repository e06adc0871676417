"""Asking every question of a set, and keeping a record of each."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from itertools import starmap
from typing import Any

import numpy as np

from kgqa.answer.answerer import Answerer, Asked
from kgqa.answer.calibration import confidence
from kgqa.answer.explanation import Explanation
from kgqa.answer.ranking import Evidence, rescore
from kgqa.answer.switches import Switches
from kgqa.answer.workspace import Workspace
from kgqa.evaluation.analysis.causes import Classifier, Suspect, cause_among_choices
from kgqa.evaluation.analysis.records import ALPHAS, Record
from kgqa.evaluation.analysis.selection import Analysis
from kgqa.evaluation.measure import RANKED, Outcome, grade_explanation, grade_scored, with_graph_names
from kgqa.formats.choices import choice_key, clean_choices
from kgqa.formats.questions import Question
from kgqa.graph.edges import Ints
from kgqa.graph.graph import Graph
from kgqa.text.words import BRACKETED, short_label
from kgqa.workspace.disk_cache import Arrays, derived

Progress = Callable[[float], object]
"""It gets the share that is done. An exception that it raises ends the analysis."""

_SLOTS = 32  # analyses kept on disk, at most
_GROUP = 8  # questions with choices read at once, which other visitors' questions may have to wait for
_ALPHAS = np.array(ALPHAS)[:, None]
_BITS = 1 << np.arange(len(ALPHAS))


def run_analysis(
    workspace: Answerer, questions: Sequence[Question], link: bool, switches: Switches, progress: Progress, keep: bool
) -> Analysis:
    """With `keep`, the records are cached on disk against the checkpoint, the graph, the settings and the questions."""
    questions, title = with_graph_names(workspace, questions)[0], workspace.describe(switches)

    def records() -> list[Record]:
        if isinstance(workspace, Workspace) and not any(question.choices for question in questions):
            return _from_scores(workspace, questions, link, switches, progress)
        return list(_from_explanations(workspace, questions, link, switches, progress))

    def stored() -> Arrays:
        return [np.frombuffer(json.dumps(records()).encode(), np.uint8)]

    if not keep:
        return Analysis(records(), title)
    key = hashlib.sha256(repr((workspace.stamp, link, switches, questions)).encode()).digest()
    rows = json.loads(derived(f"analysis {key[0] % _SLOTS}", key, stored)[0].tobytes())
    return Analysis([Record(text, tuple(gold), tuple(choices), *rest) for text, gold, choices, *rest in rows], title)


def _from_scores(
    workspace: Workspace, questions: Sequence[Question], link: bool, switches: Switches, progress: Progress
) -> list[Record]:
    graph, settings = workspace.graph, workspace.manifest.variants[switches.variant]
    classifier, records, suspects = Classifier(workspace.edited_graph(switches.shown), switches), [], {}
    results = workspace.score((question.as_asked(link) for question in questions), switches)
    for number, (question, (asked, scored)) in enumerate(zip(questions, results, strict=True)):
        progress(0.9 * number / len(questions))
        outcome, ranking = grade_scored(workspace, question, scored, switches)
        if not scored or not ranking:
            records.append(_record(asked.question, outcome, cause="entity" * bool(question.answers)))
            continue
        subject, evidence, best = scored.subject, scored.evidence, ranking.order[0]
        chains = tuple(reading.route.chain for reading in workspace.as_read(scored, switches) if reading.route)
        gold = np.array([graph.ids[name] for name in question.answers if name in graph.ids], np.int64)
        marked = {graph.ids.get(name) for name in BRACKETED.findall(question.text)}
        suspect = Suspect(
            subject.prompts[0],
            subject.topics,
            chains,
            tuple(match.entity for match in subject.linking.mentions[0].matches if match.entity != subject.topics[0]),
            bool(marked) and None not in marked and marked != set(subject.topics),
            gold,
            evidence.entities.item(best),
            outcome.forward_right or outcome.embedding_right,
            outcome.gold_rank is not None,
        )
        classifier.meet(suspect)
        if question.answers and outcome.gold_rank != 1:
            suspects[number] = suspect
        records.append(
            _record(
                asked.question,
                outcome,
                confidence(scored, ranking, switches, settings),
                [_step(graph, step) for step in chains[0]] if chains else [],
                evidence.forward.item(best),
                None if evidence.backward is None else evidence.backward.item(best),
                _by_alpha(evidence, gold),
            )
        )
    for done, (number, suspect) in enumerate(suspects.items()):
        progress(0.9 + 0.1 * done / len(suspects))
        records[number] = records[number]._replace(cause=classifier.cause(suspect))
    return records


def _from_explanations(
    workspace: Answerer, questions: Sequence[Question], link: bool, switches: Switches, progress: Progress
) -> Iterator[Record]:
    weight = workspace.manifest.variants[switches.variant].rescored_weight
    for start in range(0, len(questions), _GROUP):
        progress(start / len(questions))
        group = questions[start : start + _GROUP]
        asked = (Asked(own.as_asked(link), clean_choices(own.choices), switches.omitted) for own in group)
        for question, explanation in zip(group, workspace.answer(asked, switches, (), RANKED), strict=True):
            outcome, best = grade_explanation(question, explanation), next(iter(explanation.candidates), None)
            edges = best.paths[0].edges if best and best.paths else ()
            yield _record(
                explanation.question,
                outcome,
                explanation.confidence,
                list(starmap(_label, ((edge.relation, edge.reversed) for edge in edges))),
                best and best.forward,
                best and best.backward,
                _choices_by_alpha(explanation, question, weight),
                cause_among_choices(outcome, explanation) if question.answers and outcome.gold_rank != 1 else "",
            )


def _record(
    text: str,
    outcome: Outcome,
    sure: float = 0.0,
    chain: Sequence[str] = (),
    forward: Any = None,
    backward: Any = None,
    by_alpha: int = 0,
    cause: str = "",
) -> Record:
    question = outcome.question
    return Record(
        text,
        question.answers,
        question.choices,
        outcome.best,
        outcome.answered,
        outcome.gold_rank,
        round(sure, 4),
        question.hops or len(chain) or None,
        " > ".join(chain),
        forward and round(forward, 3),
        backward and round(backward, 3),
        by_alpha,
        "unanswerable" if outcome.answered and not question.answers else cause,
    )


def _step(graph: Graph, step: int) -> str:
    return _label(graph.relations[step // 2], step % 2 == 1)


def _label(relation: str, backwards: bool) -> str:
    return "~" * backwards + short_label(relation)


def _by_alpha(evidence: Evidence, gold: Ints) -> int:
    if evidence.backward is None:
        return 0
    top = evidence.shortlisted
    leaders = evidence.entities[top][rescore(evidence.forward[top], evidence.backward[top], _ALPHAS).argmax(1)]
    return int(_BITS @ (leaders[:, None] == gold).any(1))


def _choices_by_alpha(explanation: Explanation, question: Question, weight: float) -> int:
    gold, rows = set(map(choice_key, question.answers)), []
    for own in explanation.candidates:
        if own.forward is not None and own.backward is not None:
            rest, share = (own.score - own.parts.embedding, weight) if own.parts else (0.0, 1.0)
            rows.append((choice_key(own.name) in gold, rest, share * own.forward, share * own.backward))
    if not rows:
        return 0
    right, others, forward, backward = np.array(rows).T
    return int(_BITS @ right[(others + rescore(forward, backward, _ALPHAS)).argmax(1)])
