"""The reader, applied to one graph: a question goes in, and queries come out."""

import threading
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from cachetools import LRUCache

from kgqa.answer.batching import chunks
from kgqa.answer.options import MAX_READINGS
from kgqa.answer.prediction import QuestionInput
from kgqa.answer.reader.answer_search import BEAMS, AnswerSearch
from kgqa.answer.reader.query_prediction import QueryPrediction, QueryReading, decide_query
from kgqa.answer.reader.sketch_data_checks import DataChecks
from kgqa.answer.reader.sketch_reader import (
    MIN_CONFIDENCE,
    Reader,
    ReaderQuestion,
    ReadQuestion,
    Searched,
    SketchReading,
)
from kgqa.answer.reader.taught import Correction, Synonym, TaughtSynonyms, is_used, plain_words, wordings_of
from kgqa.answer.reader.taught_learning import synonyms_shown
from kgqa.answer.reader.taught_patterns import Pattern
from kgqa.answer.switches import Switches
from kgqa.errors import KgqaError
from kgqa.graph.graph import Graph
from kgqa.query.sketch.compile import compile_sketch
from kgqa.query.sketch.graph_catalog import graph_catalog
from kgqa.query.sketch.tree import Sketch
from kgqa.text.encoder import SMALL, SMALL_REVISION, load_encoder
from kgqa.text.mentions.finder import MentionFinder
from kgqa.text.mentions.graph_names import graph_days, graph_names
from kgqa.text.mentions.tokens import reader_words
from kgqa.text.words import plain
from kgqa.unicode import tidy
from kgqa.workspace.reader_weights import SHIPPED, read_reader_manifest

MIN_SHARE = 0.01  # a rival reading with less is not listed
BATCH = 16  # questions in one pass of the encoder
_CACHED = 1024  # questions
_CACHED_SEARCHES = 128


_Key = tuple[str, tuple[str, ...], tuple[bool, ...], date]


class _Read(NamedTuple):
    question: ReadQuestion
    readings: tuple[QueryReading, ...]
    corrections: tuple[int, ...]


class GraphReader:
    """Recent readings are kept, so that a cut, an added edge or another reading needs no pass of the encoder."""

    def __init__(self, graph: Graph, reader: Reader | None = None) -> None:
        """`reader` replaces the shipped one."""
        self._graph, self._reader, self.catalog = graph, reader or Reader.shipped(), graph_catalog(graph)
        english = load_encoder(SMALL, SMALL_REVISION).vocabulary
        self.data, self.names = DataChecks(self.catalog), graph_names(self.catalog)
        self.finder = finder = MentionFinder(self.catalog, self.names, english, graph_days(graph))
        self._pattern = lru_cache(10 * _CACHED)(
            lambda correction, _: Pattern(correction, self.catalog, finder.with_synonyms(self._names_in(correction)))
        )
        self._take(())

    def with_corrections(self, corrections: Sequence[Correction]) -> "GraphReader":
        """Return a reader that follows exactly these corrections. It shares this one's catalog and names."""
        reader = copy(self)
        reader._take(corrections)
        return reader

    def is_corrected(self, question: str) -> bool:
        """Say whether any correction bears on a question."""
        if not self._corrections:
            return False
        return bool(self._synonyms.said_in(plain_words(question)) or self._corrected_sketch(question, ()))

    def learn(self, question: str, sketch: Sketch) -> tuple[Synonym, ...]:
        """Return the synonyms that the right reading of a question shows, besides those that are known."""
        known = [synonym for _, synonym in self._synonyms.said_in(plain_words(question))]
        return tuple(synonyms_shown(self._reader, self._to_read(question), known, sketch))

    def readings_giving(
        self, question: str, answers: Sequence[str], beams: Sequence[tuple[int, float]] = BEAMS
    ) -> list[QueryReading]:
        """Return the readings of a question whose first column is exactly these answers, the likeliest first."""
        readings = AnswerSearch(self._reader, self._to_read(question), answers).readings(beams)
        compiled = self._compiled(readings, [word.text for word in reader_words(tidy(question))])
        return _distinct(reading for _, reading in compiled)

    def predict(self, asked: QuestionInput, switches: Switches) -> QueryPrediction:
        """Read a question that is within the limit of length, and run its reading."""
        ((read, readings, corrections),) = self._read([asked], switches)
        return replace(decide_query(self._graph, asked, switches, read, readings), corrections=corrections)

    def read_ahead(self, asked: Sequence[QuestionInput], switches: Switches) -> None:
        """Read questions in batches, so that `predict` finds them read."""
        for batch in chunks(sorted(asked, key=lambda each: len(each.question)), BATCH):
            self._read(batch, switches)

    def clear(self) -> None:
        with self._lock:
            self._cache.clear()
            self._searches.clear()

    def _take(self, corrections: Sequence[Correction]) -> None:
        self._corrections, self._synonyms = corrections, TaughtSynonyms(corrections, self.catalog)
        self.finder, self._lock = self.finder.with_synonyms(self._synonyms.names), threading.Lock()
        self._cache: LRUCache[_Key, _Read] = LRUCache(_CACHED)
        self._searches: LRUCache[_Key, Searched] = LRUCache(_CACHED_SEARCHES)

    @staticmethod
    def _names_in(correction: Correction) -> dict[str, str]:
        return {synonym.words: synonym.name for synonym in correction.synonyms if synonym.name}

    def _read(self, asked: Sequence[QuestionInput], switches: Switches) -> list[_Read]:
        """The date is part of the cache's key, since "last week" changes its meaning."""
        parts = {"syntax": switches.variant != "no-syntax", "gcn": switches.variant != "no-gcn"}
        parts["check"] = switches.backward
        keys: list[_Key] = [(each.question, each.omitted, tuple(parts.values()), date.today()) for each in asked]
        with self._lock:
            found = {key: self._cache[key] for key in keys if key in self._cache}
        if new := {key: self._to_read(*key[:2]) for key in keys if key not in found}:
            reads = [self._reader.ordered(each, switches.backward) for each in self._search(new, parts)]
            reads = [self._unless_worse(each, read, parts) for each, read in zip(new.values(), reads, strict=True)]
            found |= {key: self._finished(new[key], read) for key, read in zip(new, reads, strict=True)}
            with self._lock:
                self._cache.update(found)
        return [found[key] for key in keys]

    def _search(self, asked: dict[_Key, ReaderQuestion], parts: dict[str, bool]) -> list[Searched]:
        """The latest searches are kept, so that switching the backward check does not run the network again."""
        keys = {(text, omitted, used[:2], day): each for (text, omitted, used, day), each in asked.items()}
        with self._lock:
            found = {key: self._searches[key] for key in keys if key in self._searches}
        if new := {key: each for key, each in keys.items() if key not in found}:
            found |= zip(new, self._reader.searched(list(new.values()), parts["syntax"], parts["gcn"]), strict=True)
            with self._lock:
                self._searches.update(found)
        return [found[key] for key in keys]

    def _unless_worse(self, asked: ReaderQuestion, read: ReadQuestion, parts: dict[str, bool]) -> ReadQuestion:
        """Read a question that was declined again without its learned synonyms, which may mislead in a new context.

        That reading is taken only if it has each label that the owner named directly.
        """
        if not asked.wordings or read.confidence >= MIN_CONFIDENCE:
            return read
        (plainly,) = self._reader.read([asked._replace(wordings={})], **parts)
        direct = {correction.number for correction in self._corrections if not correction.question}
        named = [each for number, each in self._synonyms.said_in(plain_words(asked.text)) if number in direct]
        is_sure = plainly.confidence >= MIN_CONFIDENCE
        return plainly if is_sure and all(is_used(each, plainly.readings[0].sketch) for each in named) else read

    def _to_read(self, question: str, omitted: Sequence[str] = ()) -> ReaderQuestion:
        words = [word for word in plain_words(question) if word not in omitted] if self._corrections else []
        wordings = wordings_of([synonym for _, synonym in self._synonyms.said_in(words)], words)
        return ReaderQuestion(question, self.data, self.finder, omitted, wordings)

    def _corrected_sketch(self, question: str, omitted: Container[str]) -> tuple[int, Sketch] | None:
        """The number of the latest correction that the question fits, and its sketch for this question."""
        text, today = tidy(question), date.today()
        spans = [word for word in reader_words(text) if plain(word.text) not in omitted]
        words = [plain(word.text) for word in spans]
        patterns = (self._pattern(each, today) for each in reversed(self._corrections) if each.sketch)
        near = [pattern for pattern in patterns if pattern.may_fit(words)]
        mentions = self.finder.find(text, spans, today) if near else []
        sketches = ((pattern.number, pattern.sketch_for(words, mentions)) for pattern in near)
        return next(((number, sketch) for number, sketch in sketches if sketch), None)

    def _finished(self, asked: ReaderQuestion, read: ReadQuestion) -> _Read:
        """Put a corrected reading first, and compile the sketches."""
        corrections: Iterable[int] = ()
        if self._corrections and read.words and (corrected := self._corrected_sketch(asked.text, asked.omitted)):
            corrections, read = corrected[:1], _with_first(read, corrected[1])
        elif self._corrections and read.readings:
            said = self._synonyms.said_in([plain(word) for word in read.words])
            corrections = (number for number, synonym in said if is_used(synonym, read.readings[0].sketch))
        compiled = dict(self._compiled(read.readings, read.words))
        if 0 not in compiled:  # the confidence was that of a reading that cannot be run
            read = replace(read, confidence=0.0)
        listed = (r for place, r in enumerate(_distinct(compiled.values())) if not place or r.weight >= MIN_SHARE)
        return _Read(read, tuple(listed)[:MAX_READINGS], tuple(sorted(set(corrections))))

    def _compiled(self, readings: Sequence[SketchReading], words: Sequence[str]) -> Iterator[tuple[int, QueryReading]]:
        for place, (sketch, forward, backward, share) in enumerate(readings):
            with suppress(KgqaError):
                query = compile_sketch(sketch, self.catalog, words)
                yield place, QueryReading(query, share, forward, backward, sketch)


def _with_first(read: ReadQuestion, sketch: Sketch) -> ReadQuestion:
    """The question with the owner's reading first, which has the reader's scores only if the reader wrote it."""
    first = next((each for each in read.readings if each.sketch == sketch), SketchReading(sketch, None, None, 1.0))
    others = (each for each in read.readings if each is not first)
    return replace(read, readings=(first._replace(share=1.0), *others), confidence=1.0, unused=())


def _distinct(readings: Iterable[QueryReading]) -> list[QueryReading]:
    """Readings that have one query are one, with the sum of their weights."""
    distinct: dict[object, QueryReading] = {}
    for reading in readings:
        same = distinct.get(reading.query)
        distinct[reading.query] = same._replace(weight=min(1.0, same.weight + reading.weight)) if same else reading
    return list(distinct.values())


def reader_stamp() -> object:
    """Return a value that changes with the reader's weights, and with the day, which relative dates depend on."""
    return read_reader_manifest(SHIPPED), date.today()
