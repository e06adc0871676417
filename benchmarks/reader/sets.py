"""Each set of questions, as graphs with their cases. A graph is opened only when one of its cases is asked."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pyoxigraph
import yaml

import kgqa
from kgqa.answer.answerer import Answerer
from kgqa.datasets.catalogue import data_folder
from kgqa.query.result import Cell

BENCHMARKS = Path(__file__).parents[1]


@dataclass(frozen=True)
class SourceId:
    """A gold answer that is given by the id or IRI that the graph's file has for it."""

    value: str


@dataclass(frozen=True)
class Case:
    graph: str  # a name for the graph, shared by its cases
    open_workspace: Callable[[], Answerer]
    question: str
    gold: Sequence[Sequence[Cell | SourceId]] | None  # by column; None if the question must be declined
    group: str = ""  # the form of the question, or the part of the set
    any_column: bool = False  # a single gold column need not be the answer's first


def spider(split: str) -> Iterator[Case]:
    """Spider's dev file is the test. Dev is the training databases that the reader never sees."""
    from kgqa.training.reader.public.spider import HELD_OUT  # it needs sqlglot

    folder = data_folder() / "spider"
    for row in _json_lines(folder / ("train.jsonl" if split == "dev" else "dev.jsonl")):
        if row.get("rows") and (split == "test" or row["database"] in HELD_OUT):
            opening = partial(kgqa.from_graph, folder / "databases" / f"{row['database']}.sqlite")
            yield Case(row["database"], opening, row["question"], _columns(row["rows"]), row["database"], True)


def zograscope(split: str) -> Iterator[Case]:
    """Its training questions are dev."""
    folder = data_folder() / "zograscope"
    opening = partial(kgqa.from_graph, sorted((folder / "graph").glob("*.csv")))
    for row in _json_lines(folder / ("train.jsonl" if split == "dev" else "test.jsonl")):
        gold = [*map(SourceId, row["ids"])] if "ids" in row else [*map(_iso_date, row["answers"])]
        yield Case("zograscope", opening, row["question"], [gold], row.get("part") or row["type"])


def ck25(_: str) -> Iterator[Case]:
    """There is one set of 50. Gold is what each question's own SPARQL gives in Oxigraph."""
    path, store = data_folder() / "graphs" / "ck25-company.ttl", pyoxigraph.Store()
    store.load(path=path)
    for row in yaml.safe_load(path.with_name("ck25-questions.yml").read_bytes())["questions"]:
        solutions: Any = store.query(row["query"]["sparql"].replace("xsd:int(", "xsd:integer("))
        if isinstance(solutions, pyoxigraph.QueryBoolean):
            gold: Sequence[Sequence[Cell | SourceId]] = [[bool(solutions)]]
        else:
            gold = _columns([[_term(term) for term in solution] for solution in solutions])
        yield Case("ck25", partial(kgqa.from_graph, path), row["question"]["en"], gold, any_column=True)


def everyday(split: str) -> Iterator[Case]:
    """Model-written questions over sets of tables that were written for them."""
    for path in sorted((BENCHMARKS / "everyday" / split).glob("*/questions.jsonl")):
        yield from _written_cases(path, path.parent.name, partial(kgqa.from_graph, sorted(path.parent.glob("*.csv"))))


def atlas(split: str) -> Iterator[Case]:
    """Model-written questions of all forms, asked of the shipped workspace."""
    return _written_cases(BENCHMARKS / "atlas_forms" / f"{split}.jsonl", "atlas", partial(kgqa.load, "atlas"))


def unanswerable(split: str) -> Iterator[Case]:
    """Model-written questions that must be declined. The two small graphs are not trained here."""
    for path in sorted((BENCHMARKS / "unanswerable" / split).glob("*.jsonl")):
        files = [other for other in path.parent.glob(f"{path.stem}.*") if other != path]
        yield from _written_cases(path, path.stem, partial(kgqa.from_graph, files) if files else kgqa.load)


SETS: Mapping[str, Callable[[str], Iterator[Case]]] = {
    load.__name__: load for load in (spider, zograscope, ck25, everyday, atlas, unanswerable)
}


def _written_cases(path: Path, graph: str, opening: Callable[[], Answerer]) -> Iterator[Case]:
    for row in _json_lines(path):
        gold = _columns(row["rows"]) if row.get("rows") else None if row["answers"] is None else [row["answers"]]
        yield Case(graph, opening, row["question"], gold, row["form"])


def _json_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def _columns(rows: Sequence[Sequence[Any]]) -> list[Sequence[Any]]:
    return list(zip(*rows, strict=True)) or [()]


def _iso_date(text: str) -> str:
    """ZOGRASCOPE writes a date as day/month/year."""
    date = re.fullmatch(r"(\d\d?)/(\d\d?)/(\d{4})", text)
    return f"{date[3]}-{date[2]:0>2}-{date[1]:0>2}" if date else text


def _term(term: Any) -> Cell | SourceId:
    return SourceId(term.value) if isinstance(term, pyoxigraph.NamedNode) else term and term.value
