"""Encoding a question and its choices. No switch affects this, so it is cached and a toggle needs no encoder pass."""

import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from cachetools import LRUCache
from torch import Tensor

from kgqa.answer.batching import cache_by_words
from kgqa.choice.adapted_encoder import AdaptedEncoder
from kgqa.choice.candidate_filter import propose
from kgqa.choice.concept_linker import Concept
from kgqa.choice.network import ChoiceNetwork, Stem
from kgqa.choice.open_book import Book
from kgqa.choice.packing import Item
from kgqa.choice.question_stem import LinkedStem, StemEncoder


class Key(NamedTuple):
    question: str  # tidy, as are the choices
    choices: tuple[str, ...]
    topics: tuple[int, ...]  # where they are given


class EncodedQuestion(NamedTuple):
    linked: LinkedStem
    stem: Stem
    choices: tuple[str, ...]  # those given, or else those that the filter proposes, best first
    concepts: Sequence[Sequence[Concept]]  # of each choice
    vectors: Tensor  # [choices, 2d]
    text: Tensor  # [choices, 2]: without the book's facts, and with them
    facts: tuple[str, ...]


class EncodedQuestions:
    _lock = threading.Lock()  # shared, as the encoder is

    def __init__(
        self,
        stem_encoder: StemEncoder,
        encoder: AdaptedEncoder,
        book: Book | None,
        word_layer: int,
        proposer: Callable[[], ChoiceNetwork],
        size: int,
    ) -> None:
        self._stem_encoder, self._encoder, self._book = stem_encoder, encoder, book
        self._word_layer, self._proposer = word_layer, proposer
        self._recent: LRUCache[Key, EncodedQuestion] = cache_by_words(size, lambda value: len(value.linked.words))
        self._recent_lock = threading.Lock()  # a toggle never waits for another visitor's pass

    def get(self, keys: Sequence[Key]) -> dict[Key, EncodedQuestion]:
        """Return the encoding of each question, from the cache if it is there. All keys must have the same topics."""
        with self._recent_lock:
            found = {key: self._recent[key] for key in keys if key in self._recent}
        if missing := [key for key in dict.fromkeys(keys) if key not in found]:
            with self._lock, torch.inference_mode():
                fresh = dict(zip(missing, self._encode(missing), strict=True))
            with self._recent_lock:
                self._recent.update(fresh)
            found |= fresh
        return found

    def clear(self) -> None:
        with self._recent_lock:
            self._recent.clear()

    def _encode(self, keys: Sequence[Key]) -> list[EncodedQuestion]:
        stem_encoder, encoder = self._stem_encoder, self._encoder
        linked = stem_encoder.link([key.question for key in keys], keys[0].topics)
        items = [
            Item(question.text, key.choices or self._propose(question))
            for question, key in zip(linked, keys, strict=True)
        ]
        if self._book:
            items = self._book.consult(items)
        packs = [encoder.packer.pack(item, question.words) for item, question in zip(items, linked, strict=True)]
        reads = dict(encoder.read_each(packs, self._word_layer))
        return [
            EncodedQuestion(
                question,
                stem_encoder.stem(question, reads[place].words),
                item.choices,
                list(map(stem_encoder.linker.link_choice, item.choices)),
                stem_encoder.vectors(item.choices),
                reads[place].scores[: len(item.choices)].clone(),
                item.facts,
            )
            for place, (item, question) in enumerate(zip(items, linked, strict=True))
        ]

    def _propose(self, linked: LinkedStem) -> tuple[str, ...]:
        """Propose choices with the variant `full`, whichever is asked, so that a toggle never changes them."""
        stem_encoder = self._stem_encoder
        if not linked.concepts:
            return ()
        read = self._encoder.read([self._encoder.packer.pack(Item(linked.text, ()), linked.words)], self._word_layer)
        output = self._proposer()(Stem.stack([stem_encoder.stem(linked, read.words[0])]), stem_encoder.relations)
        facts = self._book.consult([Item(linked.text, ("",))])[0].facts if self._book else ()
        return propose(stem_encoder, linked, output, facts)
