"""What a variant makes of a masked text, with bounded caches so that a toggle repeats no work."""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import torch
from cachetools import LRUCache
from torch import Tensor

from kgqa.answer.prompts import Encoded, encode_texts
from kgqa.graph.edges import Floats, Ints
from kgqa.graph.graph import Chain
from kgqa.model.inputs import Prompts, Schema
from kgqa.model.network import Network, Output
from kgqa.text.encoder import Encoder, by_length
from kgqa.text.parser import Parser, Tree
from kgqa.text.words import Masked

MIN_FIT = 0.01  # a step, a stop or a gate below this counts as 0, which keeps the frontier small
ENOUGH_FIT = 0.1  # of the first hop, on steps that the topic has

Prompt = tuple[Masked, int]
"""A masked text and the kind of its topic."""


@dataclass(frozen=True)
class Route:
    """The hop head's verdict."""

    words: Floats  # [hops, words]
    fit: Floats  # [hops, steps]
    stop: Floats  # [hops]
    gate: float
    chain: Chain  # the likeliest one,
    weight: float  # and what one stated path along it carries
    first: Floats  # [steps], the first hop's fit before any is dropped
    presence: float = 1.0  # below 1 when the topic has hardly any of the steps that the question asks for

    @classmethod
    def of(cls, words: Floats, fit: Floats, stop: Floats, gate: float) -> "Route":
        first, fit, stop = fit[0], fit * (fit >= MIN_FIT), stop * (stop >= MIN_FIT)
        weights = fit.max(1).cumprod() * stop
        length = int(weights.argmax()) + 1
        chain = tuple(fit.argmax(1)[:length].tolist())
        return cls(words, fit, stop, gate * (gate >= MIN_FIT), chain, float(weights.max()), first)

    def preferring(self, own: Ints, absent: float) -> "Route":
        """With each first step that is not among the topic's `own` multiplied by `absent`, and the fit renormalised."""
        has = np.zeros(len(self.first), bool)
        has[own] = True
        first = np.where(has, self.first, absent * self.first)
        route = Route.of(self.words, np.vstack([first / first.sum(), self.fit[1:]]), self.stop, self.gate)
        return replace(route, presence=min(1.0, float(self.first[has].sum()) / ENOUGH_FIT))

    def forcing(self, steps: Mapping[int, int]) -> "Route":
        """With these hops taking only these steps. The chain keeps its length, or grows to reach them."""
        fit, stop = self.fit.copy(), np.zeros_like(self.stop)
        for hop, step in steps.items():
            fit[hop] = np.arange(fit.shape[1]) == step
        stop[max(len(self.chain) - 1, *steps)] = 1
        return replace(Route.of(self.words, fit, stop, self.gate), presence=1.0 if 0 in steps else self.presence)


@dataclass(frozen=True)
class Reading:
    tree: Tree
    answerable: float
    words: Floats  # [words], the forward head's attention
    forward: Tensor
    backward: Tensor | None
    route: Route | None

    @property
    def certainty(self) -> float:
        """That the graph can answer such a question, and that this is how."""
        return self.answerable * (self.route.weight * self.route.presence if self.route else 1.0)


class Readings:
    def __init__(
        self, parser: Parser, encoder: Encoder, schema: Schema, network: Callable[[str], Network], size: int
    ) -> None:
        self._parser, self._encoder, self._schema, self._network = parser, encoder, schema, network
        self._encoded: LRUCache[Masked, Encoded] = LRUCache(size)
        self._read: LRUCache[tuple[Prompt, str], Reading] = LRUCache(4 * size)
        self._lock = threading.Lock()  # of the caches only, so that a long batch holds nobody up

    @torch.inference_mode()
    def get(self, prompts: Iterable[Prompt], variant: str) -> dict[Prompt, Reading]:
        wanted = dict.fromkeys(prompts)
        with self._lock:
            readings = {prompt: self._read[prompt, variant] for prompt in wanted if (prompt, variant) in self._read}
        missing = [prompt for prompt in wanted if prompt not in readings]
        encoded = self._encode([text for text, _ in missing])
        for places in by_length([text for text, _ in missing]):
            batch = [missing[place] for place in places]
            trees, vectors, heads, arcs, topic_at = zip(*(encoded[text] for text, _ in batch), strict=True)
            kinds = torch.tensor([kind for _, kind in batch])
            inputs = Prompts(torch.stack(vectors), torch.stack(heads), torch.stack(arcs), torch.tensor(topic_at), kinds)
            readings.update(zip(batch, _unbatch(self._network(variant)(inputs, self._schema), trees), strict=True))
        with self._lock:
            self._read.update({(prompt, variant): readings[prompt] for prompt in missing})
        return readings

    def clear(self) -> None:
        with self._lock:
            self._encoded.clear()
            self._read.clear()

    def _encode(self, texts: list[Masked]) -> dict[Masked, Encoded]:
        with self._lock:
            encoded = {text: self._encoded[text] for text in texts if text in self._encoded}
        new = [text for text in dict.fromkeys(texts) if text not in encoded]
        encoded.update(encode_texts(new, self._parser, self._encoder))
        with self._lock:
            self._encoded.update(encoded)
        return encoded


def _unbatch(output: Output, trees: tuple[Tree, ...]) -> list[Reading]:
    routes: list[Route | None] = [None] * len(trees)
    if hops := output.hops:
        parts = (part.numpy() for part in (hops.words, *hops.marginals()))
        routes = list(map(Route.of, *parts, hops.gate.sigmoid().tolist()))
    backward = [None] * len(trees) if output.backward is None else output.backward
    answerable = output.answerable.sigmoid().tolist()
    return list(map(Reading, trees, answerable, output.words.numpy(), output.forward, backward, routes))
