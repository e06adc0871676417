"""Checking the hop head's chains against the question's words, and correcting a chain that fails where that is safe."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kgqa.answer.coverage.check import Coverage, CoverageCheck
from kgqa.answer.hops.hop_prediction import HopPrediction
from kgqa.answer.hops.topics import LinkedQuestion
from kgqa.graph.graph import Chain
from kgqa.text.lexicon import Lexicon
from kgqa.text.word_classes import OPERATORS
from kgqa.text.words import TOPIC, plain

_CLEAR_SHARE = 0.8  # of the fit of all the chains that pass, which a correction must have
_FEW_RELATIONS = 100  # among more, some wrong relation or kind always happens to have the question's words
_MOST_ATTENTION = 0.5  # of one hop, above which the hop rests on that word


class Review(NamedTuple):
    coverage: Coverage
    predictions: Sequence[HopPrediction]  # one for each topic, with any correction and any restriction of kinds
    corrected: bool = False


class _Wording(NamedTuple):
    """All that the check reads of a question. Many questions share one, and so share the result."""

    words: tuple[str, ...]
    topics: tuple[int, ...]
    kinds: tuple[int, ...]


class WordReviewer:
    def __init__(self, lexicon: Lexicon, training_words: Iterable[str], cached: int) -> None:
        self._lexicon, self._graph = lexicon, lexicon.graph
        self._has_few_relations = len(self._graph.relations) <= _FEW_RELATIONS
        self._maybe_taught = frozenset(() if lexicon.knows_taught_words else training_words) - lexicon.words - OPERATORS
        self._checker = lru_cache(cached)(lambda wording: CoverageCheck(lexicon, *wording))
        self._check = lru_cache(4 * cached)(lambda wording, *given: self._checker(wording).check(*given))
        self._passing = lru_cache(cached)(self._find_passing)

    def review(self, linked: LinkedQuestion, predictions: Sequence[HopPrediction], may_correct: bool) -> Review:
        """Check the likeliest chain from each topic. With one topic, a chain that fails may give way to another."""
        linking = linked.linking
        words = [plain(word) for word in linking.words]
        for place in linking.places:  # of a topic, only whether it is a number matters
            words[place] = "0" if words[place].lstrip("$€£-")[:1].isdecimal() else TOPIC
        wording = _Wording(tuple(words), linking.places, tuple(kind for _, kind in linked.masked_questions))
        repeats = tuple(place for place, word in enumerate(words) if word in linking.repeats)
        chains = tuple(hops.chain for hops in predictions)
        coverage, corrected = self._check(wording, chains, repeats), False
        if not coverage.complete and (taught := self._taught(words, coverage, predictions)):
            coverage = self._check(wording, chains, repeats + taught)
            coverage = Coverage(coverage.unused, True, coverage.kinds)
        if not coverage.complete and may_correct and len(chains) == 1 and self._has_few_relations:
            chain = _clear_best(self._passing(wording, chains[0], repeats), predictions[0])
            if corrected := bool(chain):
                coverage, predictions = self._check(wording, (chain,), repeats), [predictions[0].along(chain)]
        if not self._has_few_relations:
            coverage = replace(coverage, kinds=tuple((None,) * len(kinds) for kinds in coverage.kinds))
        restricted = [hops.restricted(kinds) for hops, kinds in zip(predictions, coverage.kinds, strict=True)]
        return Review(coverage, restricted, corrected)

    def clear(self) -> None:
        for cached in (self._checker, self._check, self._passing):
            cached.cache_clear()

    def _taught(self, words: list[str], coverage: Coverage, predictions: Sequence[HopPrediction]) -> tuple[int, ...]:
        """The unused words that a hop rests on, and that the owner may have taught a workspace which lists none.

        A workspace stored before version 0.5.0 has only the list of all the words in its training questions.
        """
        if coverage.asked_for:
            return ()
        attention = np.max([hops.words[: len(hops.chain)].max(0) for hops in predictions], 0)
        return tuple(p for p in coverage.unused if words[p] in self._maybe_taught and attention[p] > _MOST_ATTENTION)

    def _find_passing(self, wording: _Wording, chain: Chain, repeats: tuple[int, ...]) -> list[Chain]:
        """The chains that account for every word, among those that keep a beginning of `chain` and add one step."""
        checker = self._checker(wording)
        known = checker.fragments.places(self._lexicon.words)
        if not known.issuperset(self._check(wording, (chain,), repeats).unused):
            return []
        return [
            other
            for other in self._variations(checker, chain, wording.kinds[0])
            if checker.fragments.has_prepositions_of(other) and checker.check([other], repeats).complete
        ]

    def _variations(self, checker: CoverageCheck, chain: Chain, topic_kind: int) -> Iterator[Chain]:
        leaves = self._graph.leaves
        for kept in range(len(chain)):
            possible = leaves[self._lexicon.end_kinds(chain[kept - 1])].any(0) if kept else leaves[topic_kind]
            yield from ((*chain[:kept], s) for s in np.flatnonzero(possible).tolist() if checker.fragments.asking((s,)))


def _clear_best(chains: list[Chain], hops: HopPrediction) -> Chain:
    """The chain that the hop head clearly prefers to the others, or else an empty one."""
    fits = np.array(
        [hops.first[chain[0]] * np.prod(hops.fit[range(1, len(chain)), chain[1:]] + 1e-3) for chain in chains]
    )
    return chains[int(fits.argmax())] if chains and fits.max() > _CLEAR_SHARE * fits.sum() else ()
