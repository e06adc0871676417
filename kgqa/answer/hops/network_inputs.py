"""Turning masked texts and a graph's labels into a network's inputs, for both training and answering."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kgqa.graph.graph import Graph
from kgqa.model.inputs import ARC_IDS, GraphFeatures
from kgqa.model.shape import Shape
from kgqa.text.encoder import Encoder, by_length
from kgqa.text.parser import Parser, Tree
from kgqa.text.words import TOPIC, Masked, label_words, short_label


class EncodedText(NamedTuple):
    """A masked text after the parser and the pretrained encoder."""

    tree: Tree
    vectors: Tensor  # [words, encoder width]
    heads: Tensor  # [words]
    arcs: Tensor  # [words]
    topic_at: int


def encode_texts(texts: Sequence[Masked], parser: Parser, encoder: Encoder) -> Iterator[tuple[Masked, EncodedText]]:
    """Parse and encode distinct texts, in no set order."""
    for places in by_length(texts):
        batch = [texts[place] for place in places]
        trees = parser.parse(batch)
        arcs = torch.tensor([(tree.heads, [ARC_IDS.get(label, 0) for label in tree.labels]) for tree in trees])
        for text, tree, vectors, (heads, labels) in zip(batch, trees, encoder.encode(batch).cpu(), arcs, strict=True):
            yield text, EncodedText(tree, vectors.clone(), heads, labels, text.index(TOPIC))


def describe_graph(graph: Graph, encoder: Encoder, shape: Shape) -> GraphFeatures:
    """Encode a graph's labels. For a lexical network, a dotted label is the mean of its long and short forms."""
    relations = encoder.encode_labels([label_words(label) for label in graph.relations])
    if shape.lexical:
        relations = (relations + encoder.encode_labels([label_words(short_label(r)) for r in graph.relations])) / 2
    leaves = graph.leaves | graph.unplaced[:, None] & graph.leaves.any(0)
    groups, arrivals = np.unique(graph.arrives, axis=0, return_inverse=True)
    return GraphFeatures(
        relations,
        encoder.encode_labels([label_words(kind) for kind in graph.kinds]),
        torch.from_numpy(leaves.astype(np.float32)),
        torch.from_numpy((groups @ graph.leaves).astype(np.float32)),
        torch.from_numpy(arrivals),
    )
