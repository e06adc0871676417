"""Accuracy of `kgqa train --graph` with its defaults: `python benchmarks/own_accuracy.py [SET]... [--split dev]`.

`KGQA_DATA` holds `metaqa/`, `pathquestion/` with the publishers' four files, and `graphs/` with CK25's graph as
`ck25-company.ttl` and its questions as `ck25-questions.yml`.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from pyoxigraph import Literal, NamedNode, Store

import kgqa
from kgqa.answer.answerer import Answerer
from kgqa.datasets.catalogue import data_folder
from kgqa.datasets.metaqa import MetaQA
from kgqa.evaluation.measure import grade, summarise
from kgqa.formats.exports.rdf.names import local_name
from kgqa.formats.questions import Question
from kgqa.text.phrasing import labels


def by_hops(workspace: Answerer, questions: list[Question], link: bool = False) -> str:
    figures = summarise(list(grade(workspace, questions, link)))["by_hops"].values()
    return " / ".join(f"{100 * own['hits@1']:.1f}" for own in figures) + f" of {len(questions):,}"


def pathquestion(out: Path, split: str) -> Iterator[str]:
    """Its annotated paths are not read."""
    for hops in (2, 3):
        folder, questions = data_folder() / "pathquestion", []
        for line in (folder / f"PQ-{hops}H.txt").read_text(encoding="utf-8").splitlines():
            text, answers, _ = line.split("\t")
            questions.append(Question(text, tuple(answers.partition("(")[2][:-2].split("/")), hops))
        trained = kgqa.train(folder / f"{hops}H-kb.txt", out / f"pq{hops}", questions=questions)
        workspace, texts = kgqa.load(trained.folder), {question.text for question in questions}
        held_out = [question for question in workspace.questions(split) if question.text in texts]
        yield f"PathQuestion, {hops} hops: {by_hops(workspace, held_out)}; {len(trained.unmatched)} rows unmatched"


def metaqa(out: Path, split: str, name: str = "metaqa") -> Iterator[str]:
    workspace = kgqa.load(kgqa.train(data_folder() / "metaqa" / "kb.txt", out / name).folder)
    reader = MetaQA(data_folder())
    yield f"{name}, kb.txt alone: {by_hops(workspace, list(reader.questions(split)))}"
    yield f"  with the topics unmarked: {by_hops(workspace, list(reader.questions(split)), link=True)}"
    yield f"  machine paraphrases: {by_hops(workspace, list(reader.questions(f'ntm-{split}')))}"


def no_thesaurus(out: Path, split: str) -> Iterator[str]:
    """As for a graph none of whose relations the thesaurus knows."""
    known = labels.thesaurus_entries().copy()
    labels.thesaurus_entries()[:] = [{}, {}]
    yield from metaqa(out, split, "no-thesaurus")
    labels.thesaurus_entries()[:] = known


def company(out: Path, _: str) -> Iterator[str]:
    """A path question is one whose query is a plain SELECT of one column. Gold is what that query gives."""
    graph, store = data_folder() / "graphs" / "ck25-company.ttl", Store()
    store.load(path=graph)
    workspace = kgqa.load(kgqa.train(graph, out / "company").folder)

    def names(term: Any) -> set[str]:
        if isinstance(term, Literal):
            return {term.value}
        found = store.quads_for_pattern(term, NamedNode("http://www.w3.org/2000/01/rdf-schema#label"), None)
        return {getattr(quad.object, "value", "") for quad in found} or {local_name(term.value).replace("_", " ")}

    paths, others = [], []
    for row in yaml.safe_load(graph.with_name("ck25-questions.yml").read_bytes())["questions"]:
        explanation = workspace.ask(row["question"]["en"])
        solutions: Any = store.query(row["query"]["sparql"]) if row["features"] == ["SELECT"] else None
        if solutions is None or len(solutions.variables) > 1:
            others.append(explanation.status)
            continue
        gold = {name for solution in solutions for term in solution if term for name in names(term)}
        first = [workspace.graph.entities[workspace.graph.ids[own.name]] for own in explanation.candidates[:1]]
        paths.append(
            (row["id"], any(gold & {own.name, *own.aliases} for own in first), explanation.status == "answered")
        )
    right, given = [n for n, right, _ in paths if right], [(n, right) for n, right, answered in paths if answered]
    yield f"Company: {len(paths)} path questions; the first candidate is right in {len(right)} (ids {right})"
    yield f"  {len(given)} are answered, {sum(right for _, right in given)} of them rightly"
    yield f"  of the other {len(others)}: " + ", ".join(f"{others.count(own)} {own}" for own in sorted(set(others)))


if __name__ == "__main__":
    sets = {own.__name__: own for own in (pathquestion, metaqa, no_thesaurus, company)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(sets), metavar="SET", help=", ".join(sets))
    parser.add_argument("--split", default="test", choices=("dev", "test"))
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="write the workspaces here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for chosen in options.sets:
            for result in sets[chosen](options.keep or Path(scratch), options.split):
                print(result, flush=True)
