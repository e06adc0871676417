"""Stages 2 and 3: running a variant's network on masked questions, with caches so that a toggle repeats no work."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import torch
from cachetools import LRUCache
from torch import Tensor

from kgqa.answer.batching import cache_by_words
from kgqa.answer.hops.hop_prediction import HopPrediction
from kgqa.answer.hops.network_inputs import EncodedText, encode_texts
from kgqa.graph.edges import Floats
from kgqa.model.inputs import GraphFeatures, QuestionBatch
from kgqa.model.network import Network, Output
from kgqa.text.encoder import Encoder, by_length
from kgqa.text.parser import Parser, Tree
from kgqa.text.words import Masked

MaskedQuestion = tuple[Masked, int]
"""All that a network knows of a question: its words with the topic masked, and the topic's kind."""


@dataclass(frozen=True)
class NetworkOutput:
    """What one variant's network gives for one masked question."""

    tree: Tree
    answerable: float  # the chance that the graph can answer such a question
    words: Floats  # [words], the forward head's attention
    forward: Tensor  # [2d], the query vector of the forward score
    backward: Tensor | None
    hops: HopPrediction | None

    @property
    def certainty(self) -> float:
        """The chance that the graph can answer such a question, and that the likeliest chain is how."""
        return self.answerable * (self.hops.weight * self.hops.presence if self.hops else 1.0)


class NetworkRunner:
    """Parses, encodes and runs the networks. It keeps `size` encodings and four times as many outputs, or fewer
    where questions are long.
    """

    def __init__(
        self, parser: Parser, encoder: Encoder, features: GraphFeatures, network: Callable[[str], Network], size: int
    ) -> None:
        self._parser, self._encoder, self._features, self._network = parser, encoder, features, network
        self._encoded: LRUCache[Masked, EncodedText] = cache_by_words(size, lambda text: len(text.vectors))
        self._outputs: LRUCache[tuple[MaskedQuestion, str], NetworkOutput] = cache_by_words(
            4 * size, lambda output: len(output.words)
        )
        self._lock = threading.Lock()  # of the caches only, so that a long batch holds nobody up

    def run(self, questions: Iterable[MaskedQuestion], variant: str) -> dict[MaskedQuestion, NetworkOutput]:
        wanted = dict.fromkeys(questions)
        with self._lock:
            outputs = {masked: found for masked in wanted if (found := self._outputs.get((masked, variant)))}
        if missing := [masked for masked in wanted if masked not in outputs]:
            fresh = self._compute(missing, variant)
            with self._lock:
                self._outputs.update({(masked, variant): output for masked, output in fresh.items()})
            outputs |= fresh
        return outputs

    def clear(self) -> None:
        with self._lock:
            self._encoded.clear()
            self._outputs.clear()

    @torch.inference_mode()
    def _compute(self, questions: list[MaskedQuestion], variant: str) -> dict[MaskedQuestion, NetworkOutput]:
        texts, outputs = [text for text, _ in questions], dict[MaskedQuestion, NetworkOutput]()
        encoded = self._encode(texts)
        for places in by_length(texts):
            batch = [questions[place] for place in places]
            trees, vectors, heads, arcs, topic_at = zip(*(encoded[text] for text, _ in batch), strict=True)
            kinds = torch.tensor([kind for _, kind in batch])
            inputs = QuestionBatch(
                torch.stack(vectors), torch.stack(heads), torch.stack(arcs), torch.tensor(topic_at), kinds
            )
            outputs.update(zip(batch, _unbatch(self._network(variant)(inputs, self._features), trees), strict=True))
        return outputs

    def _encode(self, texts: list[Masked]) -> dict[Masked, EncodedText]:
        with self._lock:
            encoded = {text: self._encoded[text] for text in texts if text in self._encoded}
        new = [text for text in dict.fromkeys(texts) if text not in encoded]
        encoded.update(encode_texts(new, self._parser, self._encoder))
        with self._lock:
            self._encoded.update(encoded)
        return encoded


def _unbatch(output: Output, trees: tuple[Tree, ...]) -> list[NetworkOutput]:
    predictions: list[HopPrediction | None] = [None] * len(trees)
    if hops := output.hops:
        parts = (_rows(part) for part in (hops.words, *hops.marginals()))
        predictions = list(map(HopPrediction.of, *parts, hops.gate.sigmoid().tolist()))
    forward = map(torch.from_numpy, _rows(output.forward))
    backward = [None] * len(trees) if output.backward is None else map(torch.from_numpy, _rows(output.backward))
    answerable = output.answerable.sigmoid().tolist()
    return list(map(NetworkOutput, trees, answerable, _rows(output.words), forward, backward, predictions))


def _rows(batch: Tensor) -> list[Floats]:
    """Copy each row, so that a cached one does not keep its whole batch in memory."""
    return [row.copy() for row in batch.numpy()]
