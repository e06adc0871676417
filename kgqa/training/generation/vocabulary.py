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
_SPARE = 500  # extra words, which make up for those that a caller leaves out
_TOO_CLOSE = 0.5  # cosine to a word of the graph's phrases; a synonym must not be taught as unanswerable
_NEIGHBOURS = 20


def unrelated_words(encoder: Encoder, graph: Graph, book: Phrasebook) -> list[str]:
    """Return common words that name no entity and are far in meaning from every word of the graph's phrases."""
    texts = [phrase.text for phrases in book.steps.values() for phrase in phrases if phrase.split == "train"]
    used = set(re.findall(r"[a-z]+", str([texts, book.kinds, GRAMMAR["frame"], GRAMMAR["chatter"]])))
    names = {fold(name) for entity in graph.entities for name in (entity.name, *entity.aliases) if len(name) < 20}
    common, cosines = _cosines_to_common_words(encoder, sorted(used), names)
    return [word for word, far in zip(common, (torch.amax(cosines, 0) < _TOO_CLOSE).tolist(), strict=True) if far]


def neighbours(encoder: Encoder, words: Sequence[str]) -> dict[str, list[str]]:
    """Return the common words that are nearest in meaning to each of `words`.

    No neighbour is itself among `words`, because "writer" is near "director" but asks for something else.
    """
    if not words:
        return {}
    common, cosines = _cosines_to_common_words(encoder, words, set(words))
    nearest = cosines.topk(_NEIGHBOURS).indices.tolist()
    return {word: [common[place] for place in places] for word, places in zip(words, nearest, strict=True)}


def _cosines_to_common_words(
    encoder: Encoder, words: Sequence[str], left_out: Container[str]
) -> tuple[list[str], Tensor]:
    """Return the commonest words that are not `left_out`, and the cosines of `words` to them, [words, common]."""
    everyday, everyday_vectors = _everyday_words(encoder)
    rows = [row for row, word in enumerate(everyday) if word not in left_out][:_MOST_COMMON]
    vectors = torch.cat([everyday_vectors[rows], encoder.encode_labels(words)])
    candidates, word_vectors = normalize(vectors - vectors.mean(0)).split([len(rows), len(words)])
    return [everyday[row] for row in rows], word_vectors @ candidates.T


@lru_cache(1)
def _everyday_words(encoder: Encoder) -> tuple[list[str], Tensor]:
    """Return the encoder's most frequent whole words and their vectors."""
    by_frequency = sorted(encoder.vocabulary, key=encoder.vocabulary.__getitem__)
    words = [word for word in by_frequency if re.fullmatch("[a-z]{4,}", word)][: _MOST_COMMON + _SPARE]
    with mixed_precision(torch.device("cpu")):
        return words, encoder.encode_labels(words)
