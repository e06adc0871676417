"""What a workspace ships about itself: each variant's test results, and examples found on dev."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from kgqa.answer.answerer import Answerer
from kgqa.answer.workspace import Workspace
from kgqa.datasets.catalogue import NEEDS
from kgqa.evaluation.measure import Outcome, grade, summarise
from kgqa.progress import track
from kgqa.text.words import BRACKETED
from kgqa.workspace.checkpoint import Example, write_manifest

RESULTS = "results.json"
EXAMPLES_OF_EACH = 2
USUAL_WORDS = 200


def record_results(workspace: Answerer, link: bool = True) -> dict[str, Any]:
    """What `kgqa eval --variant V` gives for each variant: on a benchmark as it is, and otherwise with `link`.

    Examples found on dev join the manifest, unless they would be a benchmark's.
    """
    own = workspace.manifest.graph not in NEEDS
    if own and isinstance(workspace, Workspace):
        workspace.manifest = replace(workspace.manifest, examples=(*workspace.manifest.examples, *repairs(workspace)))
        write_manifest(workspace.folder, workspace.manifest)
    test = workspace.questions("test")
    variants = track(workspace.manifest.variants, "Measuring on held-out questions")
    results = {name: summarise(list(grade(workspace, test, link=own and link, variant=name))) for name in variants}
    (workspace.folder / RESULTS).write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
    return results


def read_results(folder: Path) -> dict[str, Any]:
    path = folder / RESULTS
    return json.loads(path.read_bytes()) if path.exists() else {}


def repairs(workspace: Workspace) -> Iterator[Example]:
    """Dev questions whose wrong forward answer is put right by the backward score, or by a predicted edge."""
    usual = {"x", *workspace.manifest.question_words.split()[:USUAL_WORDS]}
    plain = [q for q in workspace.questions("dev") if q.hops in (1, 2) and _well_formed(q.text, usual)]
    dev = [
        replace(question, text=question.unmarked[0].upper() + question.unmarked[1:] + "?")
        for question in sorted(plain, key=lambda q: -_fame(workspace, q.text))
    ]
    embedded = list(grade(workspace, dev, graph=False))
    note = "The backward score repairs the forward answer. Switch it off to see."
    yield from _first([o for o in embedded if _right(o) and not o.forward_right], note, graph=False)
    if workspace.manifest.variants["full"].predicted:
        pairs = zip(grade(workspace, dev), grade(workspace, dev, predicted=False), strict=True)
        note = "A predicted edge repairs the forward answer. Switch predicted edges off to see."
        yield from _first(
            [on for on, off in pairs if _right(on) and not (on.forward_right or off.gold_rank == 1)], note
        )


def _first(outcomes: Sequence[Outcome], note: str, graph: bool = True) -> Iterator[Example]:
    return (Example(outcome.question.text, note, graph) for outcome in outcomes[:EXAMPLES_OF_EACH])


def _right(outcome: Outcome) -> bool:
    return outcome.answered and outcome.gold_rank == 1


def _well_formed(text: str, usual: set[str]) -> bool:
    """A short, whole question in the commonest words, with no article before the topic."""
    words = BRACKETED.sub("x", text).split()
    opens_well = words[0] in ("what", "which", "where") and not {"is", "are", "does", "do"}.isdisjoint(words[1:4])
    return opens_well and len(words) <= 10 and usual.issuperset(words) and "the [" not in text


def _fame(workspace: Workspace, text: str) -> float:
    graph = workspace.graph
    return min((graph.prominence[graph.ids[name]] for name in BRACKETED.findall(text) if name in graph.ids), default=0)
