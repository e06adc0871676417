"""A workspace's graph and questions: those in its folder, or for a benchmark those in the user's copy of the data."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from torch import Tensor

from kgqa.datasets.benchmark import BENCHMARKS, Benchmark
from kgqa.errors import KgqaError
from kgqa.formats.graph_folder import BUILT_IN, read_graph
from kgqa.formats.question_files import read_questions
from kgqa.formats.questions import GENERATED, NATURAL, NATURAL_FILE, Question, read_split
from kgqa.graph.edges import LEARNED, Edges, incidence
from kgqa.graph.graph import Chain, Graph
from kgqa.graph.implied import Asked, implied_triples
from kgqa.graph.learned import learned_triples
from kgqa.paths import ASSETS
from kgqa.text.grouping import Grouped, digest, group_questions, question_words
from kgqa.text.lexicon import taught_words
from kgqa.workspace.checkpoint import LEARNED_TRIPLES, TEXT_CHAINS, Manifest
from kgqa.workspace.disk_cache import Arrays, derived
from kgqa.workspace.stored_files import GRAPH_FOLDER, damaged, lists_file, verify_files


class WorkspaceData:
    """The graph, learned edges and held-out questions of a workspace, checked against its manifest."""

    def __init__(self, folder: Path, manifest: Manifest, tables: Mapping[str, Tensor]) -> None:
        self._folder, self._manifest, self.benchmark = folder, manifest, None
        self.question_words = manifest.question_words.split()
        self._has_generated = lists_file(folder, f"{GENERATED}.jsonl.gz")
        self._natural_file: Path | None = None
        if manifest.graph in BENCHMARKS:
            self.benchmark = Benchmark(manifest.graph, manifest.half, manifest.only_hops)
            self.graph, cure = self.benchmark.graph, f"Restore the publisher's files in {self.benchmark.folder}."
            self.phrases_file: Path | None = ASSETS / "phrases" / f"{manifest.graph}.toml"
        else:
            self.graph, source = _graph_and_source(folder, manifest)
            phrases = source / "phrases.toml"
            self.phrases_file = phrases if source != folder / GRAPH_FOLDER and phrases.is_file() else None
            if source in BUILT_IN.values():  # the answers do not hold for an earlier edition
                self._natural_file = source / NATURAL_FILE
            cure = "Restore the graph's files, or train again with `kgqa train`."
        if self.graph.fingerprint != manifest.fingerprint:
            raise KgqaError(
                f"The checkpoint in {folder} was trained on another graph than the one that it now finds. {cure}"
            )
        self.taught_words = manifest.taught_words
        if self.benchmark:
            words, taught, *learned = self.derive(
                "training", partial(_derive_from_training, self.benchmark, manifest, tables[TEXT_CHAINS])
            )
            self.question_words = list(dict.fromkeys([*words.tolist(), *self.question_words]))
            self.taught_words, self.learned = json.loads(taught.tobytes()), Edges(*learned)
        else:
            self.learned = self.graph.both_ways(tables[LEARNED_TRIPLES].numpy().astype(np.int64), 1.0, LEARNED)

    def derive(self, what: str, how: Callable[[], Arrays]) -> Arrays:
        """Compute arrays from the checkpoint and the graph. A benchmark's cannot be shipped, so they are cached."""
        if not self.benchmark:
            return how()
        return derived(f"{self._manifest.name}: {what}", (self._manifest.sha256, self.benchmark.stamp), how)

    @property
    def splits(self) -> tuple[str, ...]:
        """The names of the held-out splits."""
        if self.benchmark:
            return tuple(split for split in self.benchmark.reader.splits if split != "train")
        return ("dev", "test", *[GENERATED] * self._has_generated, *[NATURAL] * bool(self._natural_file))

    def questions(self, split: str) -> list[Question]:
        if self.benchmark:
            return list(self.benchmark.questions(split))
        if split not in self.splits:
            raise KgqaError(f"This workspace has no split '{split}'. It has: {', '.join(self.splits)}.")
        if split == NATURAL:
            return read_questions(str(self._natural_file))
        path = self._folder / f"{split}.jsonl.gz"
        verify_files(self._folder, path.name)
        if path.is_file() and not path.stat().st_size:  # gzip finds any other damage, even without a checksum
            raise damaged(path, "it is empty")
        return read_split(self._folder, split)


def stored_graph(folder: Path, manifest: Manifest) -> Graph:
    """Read and check the graph that the model saw: the workspace's copy, or that edition of a built-in graph."""
    return _graph_and_source(folder, manifest)[0]


def _graph_and_source(folder: Path, manifest: Manifest) -> tuple[Graph, Path]:
    verified, sources = verify_files(folder, f"{GRAPH_FOLDER}/"), [folder / GRAPH_FOLDER]
    if not verified and manifest.graph in BUILT_IN:
        sources = [BUILT_IN[manifest.graph], *sorted(BUILT_IN[manifest.graph].glob("earlier/*"))]
    for source in sources:
        whole = read_graph(source)
        if not verified and (source / "entities.tsv").exists():
            _check_text_files(source, whole)
        graph = whole.half() if manifest.half else whole
        if graph.fingerprint == manifest.fingerprint:
            break
    return graph, source


def _check_text_files(source: Path, graph: Graph) -> None:
    """Find truncation in a graph without checksums, whose files were written with a whole line for every row."""
    for name, rows in (("entities.tsv", len(graph.names)), ("triples.tsv", len(graph.triples))):
        content = (source / name).read_bytes()
        if content.count(b"\n") <= rows or not content.endswith(b"\n"):
            raise damaged(source / name, "it has been cut short, or rows are missing")


def _derive_from_training(benchmark: Benchmark, manifest: Manifest, text_chains: Tensor) -> Arrays:
    """Return the training questions' words, the words of each chain as JSON, and the learned edges' columns."""
    training, graph = group_questions(benchmark.questions("train")), benchmark.graph
    chain_of = {key: tuple(step for step in chain if step >= 0) for key, *chain in text_chains.tolist()}
    learned = _implied_edges(graph, _questions_by_chain(graph, training, chain_of if manifest.half else {}))
    chains = [(text, chain_of[digest(text)]) for text in training if digest(text) in chain_of]
    if benchmark.name == "webqsp":
        chains += [(text, (step,)) for text, asked in training.items() for step in _steps_to_answers(graph, asked)]
    taught = taught_words(None, chains)
    return [
        np.array(question_words(training), str),
        np.frombuffer(json.dumps(taught).encode(), np.uint8),
        *learned.columns,
    ]


def _steps_to_answers(graph: Graph, asked: Iterable[tuple[str, Sequence[str]]]) -> set[int]:
    """The steps that lead from some question's topic to its answers, and to at most four times as many others."""
    found: set[int] = set()
    for topic, answers in asked:
        if topic in graph.ids:
            edges = graph.edges.leaving(np.array([graph.ids[topic]]))
            right = np.isin(edges.end, [graph.ids[answer] for answer in answers if answer in graph.ids])
            found.update(step for step in edges.step[right].tolist() if right[edges.step == step].mean() >= 0.2)
    return found


def _questions_by_chain(graph: Graph, training: Grouped, chain_of: Mapping[int, Chain]) -> dict[Chain, Asked]:
    ids = graph.ids
    cases: dict[Chain, list[tuple[int, list[int]]]] = defaultdict(list)
    for text, asked in training.items():
        if chain := chain_of.get(digest(text)):
            cases[chain] += [(ids[t], [ids[a] for a in answers if a in ids]) for t, answers in asked if t in ids]
    return {
        chain: (np.array([topic for topic, _ in pairs], np.int64), incidence([a for _, a in pairs], len(ids)))
        for chain, pairs in cases.items()
    }


def _implied_edges(graph: Graph, questions: Mapping[Chain, Asked]) -> Edges:
    """The edges that a half graph lacks and its training answers imply."""
    parts = []
    for chain, (topics, answers) in questions.items():
        if len(chain) == 1:
            stated = graph.along[chain[0]].stacked()
            steps, counts = np.full_like(topics, chain[0]), np.diff(answers.indptr)
            parts.append(graph.both_ways(learned_triples(stated, topics, steps, counts, answers.indices), 1.0, LEARNED))
    return Edges.join([*parts, graph.both_ways(*implied_triples(graph, questions, 0.5), LEARNED)])
