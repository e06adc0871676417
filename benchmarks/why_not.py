"""Whether every edge that why-not offers makes the name an answer: `python benchmarks/why_not.py [WORKSPACE...]`.

A trial asks a test question, in a third of the cases with an edge of its best path cut. It then asks why not a gold
answer, another entity of that kind, or any entity. Trials go on until 500 edges were offered, and each is then added.
"""

import random
import sys
from collections import Counter
from collections.abc import Sequence

import kgqa
from kgqa.answer.answerer import Answerer
from kgqa.formats.questions import Question
from kgqa.workbench import why_not

OFFERS, MAX_TRIALS = 500, 10_000
COLUMNS = ("trials", "edges offered", "made it an answer", "of the right kinds", "cuts blamed", "and undoing them did")


def run_trial(
    workspace: Answerer, question: Question, joined_kinds: set[tuple[int, int, int]], rng: random.Random
) -> list[str]:
    """Give the columns that this trial counts in."""
    graph, text, before = workspace.graph, question.text, workspace.ask(question.text, top=1)
    gold = [graph.ids[name] for name in question.answers if name in graph.ids]
    if not before.candidates or not gold:
        return []
    paths = before.candidates[0].paths
    cut = [rng.choice(paths[0].edges).triple] if paths and rng.random() < 1 / 3 else []
    same_kind = graph.members[graph.kinds[graph.kind_of[gold[0]]]]
    pools: list[Sequence[int]] = [gold, gold, same_kind.tolist(), range(len(graph.names))]
    entity = rng.choice(rng.choice(pools))
    why, counted = why_not(workspace, text, graph.names[entity], cut=cut), ["trials"]
    if why.missing:
        head, relation, tail = why.missing.triple
        after = workspace.ask(text, cut=cut, add=[why.missing.triple])
        head_kind, tail_kind = graph.kind_of[[graph.ids[head], graph.ids[tail]]]
        fits = (head_kind, graph.relation_ids[relation], tail_kind) in joined_kinds
        counted += ["edges offered"]
        counted += ["made it an answer"] * (after.status == "answered" and why.candidate.name in after.answer_names)
        counted += ["of the right kinds"] * bool(fits or graph.unplaced[[head_kind, tail_kind]].any())
    if why.undo:
        counted += ["cuts blamed", *["and undoing them did"] * (why.candidate.name in before.answer_names)]
    return counted


def main() -> None:
    print(f"| | {' | '.join(COLUMNS)} |\n|---{'|--:' * len(COLUMNS)}|")
    for name in sys.argv[1:] or ["atlas-half"]:
        workspace, rng, counts = kgqa.load(name), random.Random(0), Counter[str]()
        questions, kind_of = workspace.questions("test"), workspace.graph.kind_of
        heads, relations, tails, _ = workspace.graph.triples.T
        joined_kinds = set(zip(kind_of[heads], relations, kind_of[tails], strict=True))
        while counts["edges offered"] < OFFERS and counts["trials"] < MAX_TRIALS:
            counts.update(run_trial(workspace, rng.choice(questions), joined_kinds, rng))
        print(f"| `{name}` | {' | '.join(f'{counts[column]:,}' for column in COLUMNS)} |", flush=True)


if __name__ == "__main__":
    main()
