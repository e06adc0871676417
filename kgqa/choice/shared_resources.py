"""What the multiple-choice workspaces load once and share: the graph of concepts, the encoder and the open book."""

import threading
from pathlib import Path

import numpy as np
import torch
from cachetools import LRUCache, cached
from torch import Tensor

from kgqa.choice.adapted_encoder import AdaptedEncoder
from kgqa.choice.open_book import Book
from kgqa.datasets.conceptnet import conceptnet_file, read_conceptnet
from kgqa.datasets.exams import read_book
from kgqa.graph.graph import Entity, Graph
from kgqa.progress import report
from kgqa.text.encoder import Pretrained, load_encoder
from kgqa.workspace.checkpoint import ADAPTER, Choosing, Manifest, load_weights
from kgqa.workspace.disk_cache import Arrays, derived

KIND = "concept"


def concepts_stamp() -> tuple[str, int, float]:
    """Return a value that changes when the user's copy of ConceptNet does."""
    path = conceptnet_file()
    return str(path), path.stat().st_size, path.stat().st_mtime


@cached(LRUCache(1), key=concepts_stamp, condition=threading.Condition())
def load_concepts() -> Graph:
    def read() -> Arrays:
        graph = read_conceptnet()
        lines = ("\n".join(texts).encode() for texts in (graph.names, graph.relations))
        return [*(np.frombuffer(line, np.uint8) for line in lines), graph.triples.astype(np.int32)]

    report("Reading ConceptNet")
    *lines, triples = derived("conceptnet", concepts_stamp(), read)
    names, relations = (line.tobytes().decode().split("\n") for line in lines)
    return Graph(tuple(Entity(name, KIND) for name in names), tuple(relations), triples.astype(np.int64))


def _adapter_key(_: Path, manifest: Manifest, choosing: Choosing) -> object:
    return manifest.encoder, manifest.encoder_revision, choosing.rank, manifest.sha256.get(ADAPTER)


@cached(LRUCache(1), key=_adapter_key, condition=threading.Condition())
def load_adapted(folder: Path, manifest: Manifest, choosing: Choosing) -> AdaptedEncoder:
    encoder = AdaptedEncoder(manifest.encoder, manifest.encoder_revision, choosing.rank)
    load_weights(encoder.adapter, folder, manifest, ADAPTER)
    encoder.merge()
    return encoder


def load_book(choosing: Choosing) -> Book | None:
    if not choosing.facts:
        return None
    facts, retriever = read_book(), load_encoder(choosing.retriever, choosing.retriever_revision)
    assert isinstance(retriever, Pretrained)
    report("Reading the open book")
    inputs = (facts, choosing.retriever, choosing.retriever_revision)
    vectors: Tensor = torch.from_numpy(derived("open book", inputs, lambda: [retriever.sentences(facts).numpy()])[0])
    return Book(facts, vectors, retriever, choosing.facts)
