"""A workspace's graph and questions: those in its folder, or for a benchmark those in the user's copy of the data."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
from torch import Tensor

from kgqa.datasets.benchmark import BENCHMARKS, Benchmark
from kgqa.errors import KgqaError
from kgqa.formats.graph_folder import BUILT_IN, read_graph
from kgqa.formats.questions import GENERATED, Question, read_split
from kgqa.graph.edges import LEARNED, Edges, incidence
from kgqa.graph.graph import Chain, Graph
from kgqa.graph.implied import Asked, implied_triples
from kgqa.graph.learned import learned_triples
from kgqa.text.grouping import Grouped, digest, group_questions, question_words
from kgqa.workspace.checkpoint import GRAPH_FOLDER, LEARNED_TRIPLES, TEXT_CHAINS, Manifest
from kgqa.workspace.disk_cache import Arrays, derived


class WorkspaceData:
    def __init__(self, folder: Path, manifest: Manifest, tables: Mapping[str, Tensor]) -> None:
        self._folder, self._manifest, self.benchmark = folder, manifest, None
        self.question_words = manifest.question_words.split()
        if manifest.graph in BENCHMARKS:
            self.benchmark = Benchmark(manifest.graph, manifest.half, manifest.only_hops)
            self.graph, cure = self.benchmark.graph, f"Restore the publisher's files in {self.benchmark.folder}."
        else:
            whole = read_graph(BUILT_IN.get(manifest.graph, folder / GRAPH_FOLDER))
            self.graph = whole.half() if manifest.half else whole
            cure = "Restore the graph's files, or train again with `kgqa train`."
        if self.graph.fingerprint != manifest.fingerprint:
            raise KgqaError(
                f"The checkpoint in {folder} was trained on another graph than the one that it now finds. {cure}"
            )
        if self.benchmark:
            words, *learned = self.derive("training", partial(_study, self.benchmark, manifest, tables[TEXT_CHAINS]))
            self.question_words = list(dict.fromkeys([*words.tolist(), *self.question_words]))
            self.learned = Edges(*learned)
        else:
            self.learned = self.graph.both_ways(tables[LEARNED_TRIPLES].numpy().astype(np.int64), 1.0, LEARNED)

    def derive(self, what: str, how: Callable[[], Arrays]) -> Arrays:
        """What follows from the checkpoint and the graph. For a benchmark it is cached, as it cannot be shipped."""
        if not self.benchmark:
            return how()
        return derived(f"{self._manifest.name}: {what}", (self._manifest.sha256, self.benchmark.stamp), how)

    @property
    def splits(self) -> tuple[str, ...]:
        """Those that are held out."""
        if self.benchmark:
            return tuple(own for own in self.benchmark.reader.splits if own != "train")
        return ("dev", "test", *[GENERATED] * (self._folder / f"{GENERATED}.jsonl.gz").exists())

    def questions(self, split: str) -> list[Question]:
        if self.benchmark:
            return list(self.benchmark.questions(split))
        if split not in self.splits:
            raise KgqaError(f"This workspace has no split '{split}'. It has: {', '.join(self.splits)}.")
        return read_split(self._folder, split)


def _study(benchmark: Benchmark, manifest: Manifest, text_chains: Tensor) -> Arrays:
    """The words of the training questions, and then the columns of the learned edges."""
    training, graph = group_questions(benchmark.questions("train")), benchmark.graph
    chain_of = {key: tuple(step for step in chain if step >= 0) for key, *chain in text_chains.tolist()}
    learned = _learn(graph, _by_chain(graph, training, chain_of if manifest.half else {}))
    return [np.array(question_words(training), str), *learned.columns]


def _by_chain(graph: Graph, training: Grouped, chain_of: Mapping[int, Chain]) -> dict[Chain, Asked]:
    ids = graph.ids
    cases: dict[Chain, list[tuple[int, list[int]]]] = defaultdict(list)
    for text, own in training.items():
        if chain := chain_of.get(digest(text)):
            cases[chain] += [(ids[topic], [ids[a] for a in names if a in ids]) for topic, names in own if topic in ids]
    return {
        chain: (np.array([topic for topic, _ in own], np.int64), incidence([a for _, a in own], len(ids)))
        for chain, own in cases.items()
    }


def _learn(graph: Graph, questions: Mapping[Chain, Asked]) -> Edges:
    """The edges of a half graph that its training answers give away."""
    parts = []
    for chain, (topics, answers) in questions.items():
        if len(chain) == 1:
            own = graph.along[chain[0]].stacked()
            steps, counts = np.full_like(topics, chain[0]), np.diff(answers.indptr)
            parts.append(graph.both_ways(learned_triples(own, topics, steps, counts, answers.indices), 1.0, LEARNED))
    return Edges.join([*parts, graph.both_ways(*implied_triples(graph, questions, 0.5), LEARNED)])
