"""The gold query: a question's annotated chain, followed over the stated edges. No model sees an annotation."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from kgqa.datasets.benchmark import Benchmark
from kgqa.datasets.webqsp import WebQSP
from kgqa.formats.graph_folder import read_text
from kgqa.formats.questions import Question
from kgqa.graph.graph import Chain
from kgqa.graph.steps import Step
from kgqa.text.words import BRACKETED

RELATIONS = {
    "actor": "starred_actors",
    "director": "directed_by",
    "writer": "written_by",
    "genre": "has_genre",
    "language": "in_language",
    "year": "release_year",
    "tag": "has_tags",
    "tags": "has_tags",
    "imdbrating": "has_imdb_rating",
    "imdbvotes": "has_imdb_votes",
}


def gold_query(benchmark: Benchmark) -> float:
    """Return the gold query's hits@1 on test, when one of the entities that it reaches is picked at random."""
    graph, shares = benchmark.graph, []
    for question, chain in annotated(benchmark):
        reached = graph.follow(graph.ids[BRACKETED.findall(question.text)[0]], chain)
        shares.append(sum(graph.names[entity] in question.answers for entity in reached) / max(len(reached), 1))
    return float(np.mean(shares))


def annotated(benchmark: Benchmark) -> Iterator[tuple[Question, Chain]]:
    """Yield each test question with the chain that the publisher annotated."""
    if isinstance(benchmark.reader, WebQSP):
        yield from benchmark.reader.annotated("test")
        return
    questions, ids = list(benchmark.questions("test")), benchmark.graph.relation_ids
    files = (
        benchmark.folder / f"metaqa/{hops}-hop/qa_test_qtype.txt" for hops in sorted({q.hops or 0 for q in questions})
    )
    for question, kind in zip(questions, (line for path in files for line in read_text(path).split()), strict=True):
        roles = kind.split("_to_")
        pairs = pairwise(roles)
        yield question, tuple(Step.of(ids[RELATIONS[b if a == "movie" else a]], a != "movie") for a, b in pairs)
