"""Whether the stated causes of errors agree with a separate reading: `python benchmarks/causes.py [--split dev]`.

`--sheet` draws 100 errors, and prints each with its answer, its gold and the graph's facts, but not its cause. The
labels in `causes/` were written from those sheets by a model. They are keyed by a hash of the question and the answer,
so an error that a retrained model no longer makes drops out. Questions that were declined or have no answer are not
drawn, since their causes follow from that alone.
"""

import argparse
import hashlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import kgqa
from kgqa.answer.answerer import Answerer
from kgqa.evaluation.analysis.answer_names import AnswerNames, Name
from kgqa.evaluation.analysis.connections import chain_text, hops_of
from kgqa.evaluation.analysis.gold_chains import GoldChains, Topic
from kgqa.evaluation.analysis.records import Record
from kgqa.formats.questions import spread
from kgqa.workbench import analyse

HERE = Path(__file__).parent
SAMPLED = 100


class Error(NamedTuple):
    source: str
    workspace: Answerer
    record: Record

    @property
    def key(self) -> str:
        return hashlib.sha256(f"{self.record.question}\t{self.record.best}".encode()).hexdigest()[:10]


def errors_by_source(split: str) -> Iterator[tuple[int, list[Error]]]:
    """Yield how many errors to draw from each source at most, and its errors in the order of their hashes."""
    webqsp, atlas, half = kgqa.load("webqsp"), kgqa.load("atlas"), slice(split == "test", None, 2)
    generated, natural = spread(atlas.questions(split), 1_500), atlas.questions("natural")[half]
    flan = analyse(atlas, predictions=HERE / "second_system" / "flan-t5-base.jsonl")
    full, weaker = (analyse(webqsp, split, variant=variant, reader=False) for variant in ("full", "embedkgqa"))
    own = {(record.question, record.best) for record in full if record.answered}  # an error is drawn only once
    rows = [
        {"question": r.question, "answers": r.gold, "prediction": r.best}
        for r in weaker
        if (r.question, r.best) not in own
    ]
    for source, most, workspace, records in (
        ("WebQSP, kgqa", 25, webqsp, full.records),
        ("WebQSP, `embedkgqa` as a file", 25, webqsp, analyse(webqsp, predictions=rows).records),
        ("atlas natural, kgqa", 10, atlas, analyse(atlas, questions=natural).records),
        ("atlas generated, kgqa", 15, atlas, analyse(atlas, questions=generated, reader=False).records),
        ("atlas natural, flan-t5-base", SAMPLED, atlas, flan.records[half]),
    ):
        found = (Error(source, workspace, r) for r in records if r.gold and r.answered and not r.right)
        yield most, sorted(found, key=lambda error: error.key)


def print_sheet(errors: list[Error]) -> None:
    tools = {w: (AnswerNames(w), GoldChains(w)) for w in {error.workspace for error in errors}}
    for error in errors:
        (names, chains), record = tools[error.workspace], error.record
        print(f"{error.key} ({error.source}) {record.question}")
        topics = chains.read(record.question, ()).topics
        for role, texts in (
            ("answer", (record.best or "").split(" · ")),
            (f"gold of {len(record.gold)}", record.gold[:2]),
        ):
            print(f"  {role}:", *(facts(error.workspace, chains, topics, names.gold(text)) for text in texts), sep="  ")


def facts(workspace: Answerer, chains: GoldChains, topics: tuple[Topic, ...], name: Name) -> str:
    """Give a name with its kind, and the shortest chains that lead to it from each topic."""
    graph, found = workspace.queried_graph, []
    if not name.nodes:
        return f"{name.text} (no node)"
    for topic in topics:
        shortest = next(filter(None, (chains.joining(topic, name, length) for length in (1, 2, 3))), set())
        narrowest = sorted(shortest, key=chains.connections.fan_out)[:4]
        found.append(", ".join(chain_text(hops_of(graph, chain)) for chain in narrowest) or "no path")
    return f"{name.text} ({graph.kinds[graph.kind_of[name.nodes[0]]]}; {' / '.join(found)})"


def print_agreement(errors: list[Error], labels: dict[str, str], list_differences: bool) -> None:
    labelled = [error for error in errors if error.key in labels]
    counts = Counter(error.source for error in labelled)
    agreed = Counter(error.source for error in labelled if error.record.cause == labels[error.key])
    print("| errors of | labelled | the cause agrees |\n|---|--:|--:|")
    for source, count in counts.items():
        print(f"| {source} | {count} | {agreed[source]} |")
    print(f"| all | {counts.total()} | {agreed.total()} |")
    print(f"\n{len(labels) - len(labelled)} labelled errors no longer occur.")
    for error in labelled if list_differences else ():
        if (record := error.record).cause != labels[error.key]:
            print(
                f"{error.key} {record.question}: labelled {labels[error.key]}, stated {record.cause} ({record.chain})"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--sheet", action="store_true", help="print the errors to label")
    parser.add_argument("--errors", action="store_true", help="list the errors on which the two differ")
    options = parser.parse_args()
    sources = list(errors_by_source(options.split))
    if options.sheet:
        print_sheet([error for most, errors in sources for error in errors[:most]][:SAMPLED])
        return
    lines = (HERE / "causes" / f"{options.split}.tsv").read_text(encoding="utf-8").splitlines()
    labels = dict(line.split("\t") for line in lines[1:])
    print_agreement([error for _, errors in sources for error in errors], labels, options.errors)


if __name__ == "__main__":
    main()
