"""Masked texts and a graph's labels, turned into a network's inputs. Training and answering share this."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kgqa.graph.graph import Graph
from kgqa.model.inputs import ARC_IDS, Schema
from kgqa.text.encoder import Encoder, by_length
from kgqa.text.parser import Parser, Tree
from kgqa.text.words import TOPIC, Masked, label_words, short_label


class Encoded(NamedTuple):
    tree: Tree
    vectors: Tensor  # [words, encoder width]
    heads: Tensor  # [words]
    arcs: Tensor  # [words]
    topic_at: int


def encode_texts(texts: Sequence[Masked], parser: Parser, encoder: Encoder) -> Iterator[tuple[Masked, Encoded]]:
    """Parse and encode distinct texts, in no set order."""
    for places in by_length(texts):
        batch = [texts[place] for place in places]
        trees = parser.parse(batch)
        arcs = torch.tensor([(tree.heads, [ARC_IDS.get(label, 0) for label in tree.labels]) for tree in trees])
        for text, tree, vectors, (heads, labels) in zip(batch, trees, encoder.encode(batch).cpu(), arcs, strict=True):
            yield text, Encoded(tree, vectors.clone(), heads, labels, text.index(TOPIC))


def describe_graph(graph: Graph, encoder: Encoder, max_hops: int) -> Schema:
    """A dotted label is known both by all of its words and by its short form."""
    wordings = (
        [label_words(label) for label in labels] for labels in (graph.relations, map(short_label, graph.relations))
    )
    whole, short = encoder.encode_labels([*chain.from_iterable(wordings)]).chunk(2)
    leaves = graph.leaves | graph.unplaced[:, None] & graph.leaves.any(0)
    follows = graph.arrives @ graph.leaves if max_hops > 1 else np.zeros((0, 0))
    return Schema(
        (whole + short) / 2,
        encoder.encode_labels([label_words(kind) for kind in graph.kinds]),
        torch.from_numpy(leaves.astype(np.float32)),
        torch.from_numpy(follows.astype(np.float32)),
    )
