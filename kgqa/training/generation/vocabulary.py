"""Everyday words, taken from the encoder's own vocabulary: those unrelated to a graph, and those near a given word."""

import re
from collections.abc import Container, Sequence
from functools import lru_cache

import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgqa.graph.graph import Graph
from kgqa.model.precision import mixed_precision
from kgqa.text.encoder import Encoder
from kgqa.text.phrasing.phrase_files import GRAMMAR, Phrasebook
from kgqa.text.words import fold

_MOST_COMMON = 6000
_SPARE = 500  # for those that are left out
_TOO_CLOSE = 0.5  # cosine to a word of the graph's phrases; a synonym must not be taught as unanswerable
_NEIGHBOURS = 20


def unrelated_words(encoder: Encoder, graph: Graph, book: Phrasebook) -> list[str]:
    spoken = [phrase.text for phrases in book.steps.values() for phrase in phrases if phrase.split == "train"]
    used = set(re.findall(r"[a-z]+", str([spoken, book.kinds, GRAMMAR["frame"], GRAMMAR["chatter"]])))
    names = {fold(name) for entity in graph.entities for name in (entity.name, *entity.aliases) if len(name) < 20}
    common, cosines = _compare(encoder, sorted(used), names)
    return [word for word, far in zip(common, (torch.amax(cosines, 0) < _TOO_CLOSE).tolist(), strict=True) if far]


def neighbours(encoder: Encoder, words: Sequence[str]) -> dict[str, list[str]]:
    """None of them is itself among `words`: "writer" is near "director", and asks something else."""
    if not words:
        return {}
    common, cosines = _compare(encoder, words, set(words))
    nearest = cosines.topk(_NEIGHBOURS).indices.tolist()
    return {word: [common[place] for place in places] for word, places in zip(words, nearest, strict=True)}


def _compare(encoder: Encoder, words: Sequence[str], left_out: Container[str]) -> tuple[list[str], Tensor]:
    """The commonest words, and the cosines [words, common]."""
    everyday, known = _everyday(encoder)
    rows = [row for row, word in enumerate(everyday) if word not in left_out][:_MOST_COMMON]
    vectors = torch.cat([known[rows], encoder.encode_labels(words)])
    candidates, own = normalize(vectors - vectors.mean(0)).split([len(rows), len(words)])
    return [everyday[row] for row in rows], own @ candidates.T


@lru_cache(1)
def _everyday(encoder: Encoder) -> tuple[list[str], Tensor]:
    by_frequency = sorted(encoder.vocabulary, key=encoder.vocabulary.__getitem__)
    words = [word for word in by_frequency if re.fullmatch("[a-z]{4,}", word)][: _MOST_COMMON + _SPARE]
    with mixed_precision(torch.device("cpu")):
        return words, encoder.encode_labels(words)
