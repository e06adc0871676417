"""Everyday words that have nothing to do with a graph, taken from the encoder's own vocabulary."""

import re

import torch
from torch.nn.functional import normalize

from kgqa.graph.graph import Graph
from kgqa.text.encoder import Encoder
from kgqa.text.words import fold
from kgqa.training.phrases import GRAMMAR, Phrasebook

_MOST_COMMON = 6000
_TOO_CLOSE = 0.5  # cosine to a word of the graph's phrases; a synonym must not be taught as unanswerable


def unrelated_words(encoder: Encoder, graph: Graph, book: Phrasebook) -> list[str]:
    spoken = [phrase.text for phrases in book.steps.values() for phrase in phrases if phrase.split == "train"]
    used = set(re.findall(r"[a-z]+", str([spoken, book.kinds, GRAMMAR["frame"], GRAMMAR["chatter"]])))
    names = {fold(name) for entity in graph.entities for name in (entity.name, *entity.aliases)}
    by_frequency = sorted(encoder.vocabulary, key=encoder.vocabulary.__getitem__)
    common = [word for word in by_frequency if re.fullmatch("[a-z]{4,}", word) and word not in names][:_MOST_COMMON]
    vectors = encoder.encode_labels([*common, *sorted(used)])
    candidates, known = normalize(vectors - vectors.mean(0)).split([len(common), len(used)])
    far = torch.amax(candidates @ known.T, 1) < _TOO_CLOSE
    return [word for word, keep in zip(common, far.tolist(), strict=True) if keep]
