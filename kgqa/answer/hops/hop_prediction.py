"""Which relation a question asks for at each hop, and where it stops, as the hop head predicts it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from kgqa.graph.edges import Floats, Ints
from kgqa.graph.graph import Chain

MIN_FIT = 0.01  # a step, a stop or a gate below this counts as 0, which keeps the frontier small
ENOUGH_FIT = 0.1  # of the first hop, on steps that the topic has


@dataclass(frozen=True)
class HopPrediction:
    """The hop head's output for one masked question."""

    words: Floats  # [hops, words], each hop's attention
    fit: Floats  # [hops, steps], how well each step fits each hop
    stop: Floats  # [hops], the chance of stopping after each
    gate: float  # multiplies the weight of a path that comes back to the topic
    chain: Chain  # the likeliest chain
    weight: float  # what one stated path along that chain carries
    first: Floats  # [steps], the first hop's fit before small values are dropped
    presence: float = 1.0  # below 1 when the topic has hardly any of the steps that the question asks for
    kinds: tuple[tuple[int, ...] | None, ...] = ()  # for each hop, the only kinds that it may end at, if any is named

    @classmethod
    def of(cls, words: Floats, fit: Floats, stop: Floats, gate: float) -> "HopPrediction":
        """Drop the small values, and find the likeliest chain."""
        first, fit, stop = fit[0], fit * (fit >= MIN_FIT), stop * (stop >= MIN_FIT)
        weights = fit.max(1).cumprod() * stop
        length = int(weights.argmax()) + 1
        chain = tuple(fit.argmax(1)[:length].tolist())
        return cls(words, fit, stop, gate * (gate >= MIN_FIT), chain, float(weights.max()), first)

    def preferring(self, topic_steps: Ints, absent: float) -> "HopPrediction":
        """Multiply the fit of each first step that the topic lacks by `absent`, and renormalise."""
        has = np.zeros(len(self.first), bool)
        has[topic_steps] = True
        first = np.where(has, self.first, absent * self.first)
        hops = HopPrediction.of(self.words, np.vstack([first / first.sum(), self.fit[1:]]), self.stop, self.gate)
        return replace(hops, first=self.first, presence=min(1.0, float(self.first[has].sum()) / ENOUGH_FIT))

    def along(self, chain: Chain) -> "HopPrediction":
        """Take this chain, and no other."""
        return replace(self, chain=chain).forcing(dict(enumerate(chain)))

    def restricted(self, kinds: tuple[tuple[int, ...] | None, ...]) -> "HopPrediction":
        return replace(self, kinds=kinds) if any(kinds) else self

    def forcing(self, steps: Mapping[int, int]) -> "HopPrediction":
        """Make these hops take only these steps. The chain keeps its length, or grows to reach them."""
        fit, stop = self.fit.copy(), np.zeros_like(self.stop)
        for hop, step in steps.items():
            fit[hop] = np.arange(fit.shape[1]) == step
        stop[max(len(self.chain) - 1, *steps)] = 1
        hops = HopPrediction.of(self.words, fit, stop, self.gate)
        return replace(hops, presence=1.0 if 0 in steps else self.presence)
