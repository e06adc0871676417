"""Masked texts and a graph's labels, turned into a network's inputs. Training and answering share this."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kgqa.graph.graph import Graph
from kgqa.model.inputs import ARC_IDS, Schema
from kgqa.text.encoder import Encoder
from kgqa.text.parser import Parser, Tree
from kgqa.text.words import TOPIC, Masked, label_words

_BATCH = 128


class Encoded(NamedTuple):
    tree: Tree
    vectors: Tensor  # [words, encoder width]
    heads: Tensor  # [words]
    arcs: Tensor  # [words]
    topic_at: int


def by_length(texts: Sequence[Masked]) -> Iterator[list[int]]:
    """The places of `texts`, in batches of one length."""
    groups = defaultdict(list)
    for place, text in enumerate(texts):
        groups[len(text)].append(place)
    for places in groups.values():
        for start in range(0, len(places), _BATCH):
            yield places[start : start + _BATCH]


def encode_texts(texts: Sequence[Masked], parser: Parser, encoder: Encoder) -> Iterator[tuple[Masked, Encoded]]:
    """Parse and encode distinct texts, in no set order."""
    for places in by_length(texts):
        batch = [texts[place] for place in places]
        trees = parser.parse(batch)
        arcs = torch.tensor([(tree.heads, [ARC_IDS.get(label, 0) for label in tree.labels]) for tree in trees])
        for text, tree, vectors, (heads, labels) in zip(batch, trees, encoder.encode(batch).cpu(), arcs, strict=True):
            yield text, Encoded(tree, vectors.clone(), heads, labels, text.index(TOPIC))


def describe_graph(graph: Graph, encoder: Encoder) -> Schema:
    return Schema(
        encoder.encode_labels([label_words(label) for label in graph.relations]),
        encoder.encode_labels([label_words(kind) for kind in graph.kinds]),
        torch.from_numpy(graph.leaves.astype(np.float32)),
        torch.from_numpy((graph.arrives @ graph.leaves).astype(np.float32)),
    )
