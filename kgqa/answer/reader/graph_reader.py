"""The reader, applied to one graph: a question goes in, and queries come out."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import lru_cache

from kgqa.answer.options import MAX_READINGS
from kgqa.answer.prediction import QuestionInput
from kgqa.answer.reader.query_prediction import QueryPrediction, QueryReading, decide_query
from kgqa.answer.reader.sketch_reader import Reader, ReadQuestion
from kgqa.answer.switches import Switches
from kgqa.errors import KgqaError
from kgqa.graph.graph import Graph
from kgqa.query.sketch.compile import compile_sketch
from kgqa.query.sketch.graph_catalog import graph_catalog
from kgqa.text.encoder import SMALL, SMALL_REVISION, load_encoder
from kgqa.text.mentions.finder import MentionFinder
from kgqa.text.mentions.graph_names import graph_days, graph_names
from kgqa.workspace.reader_weights import SHIPPED, read_reader_manifest

MIN_SHARE = 0.01  # a rival reading with less is not listed
_CACHED = 1024  # questions


class GraphReader:
    """Recent readings are kept, so that a cut, an added edge or another reading needs no pass of the encoder."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._reader, self.catalog = graph, Reader.shipped(), graph_catalog(graph)
        english = load_encoder(SMALL, SMALL_REVISION).vocabulary
        self._finder = MentionFinder(self.catalog, graph_names(self.catalog), english, graph_days(graph))
        self._cached_read = lru_cache(_CACHED)(self._read)

    def predict(self, asked: QuestionInput, switches: Switches) -> QueryPrediction:
        """Read a question that is within the limit of length, and run its reading."""
        parts = (switches.variant != "no-syntax", switches.variant != "no-gcn", switches.backward)
        read, readings = self._cached_read(asked.question, asked.omitted, *parts, date.today())
        return decide_query(self._graph, asked, switches, read, readings)

    def clear(self) -> None:
        self._cached_read.cache_clear()

    def _read(
        self, question: str, omitted: tuple[str, ...], syntax: bool, gcn: bool, check: bool, _: date
    ) -> tuple[ReadQuestion, tuple[QueryReading, ...]]:
        """The date only keys the cache, since "last week" changes its meaning."""
        read = self._reader.read(
            question, self.catalog, self._finder, syntax=syntax, gcn=gcn, check=check, omitted=omitted
        )
        compiled = dict(self._compiled(read))
        if 0 not in compiled:  # the confidence was that of a reading that cannot be run
            read = replace(read, confidence=0.0)
        distinct: dict[object, QueryReading] = {}
        for reading in compiled.values():
            same = distinct.get(reading.query)
            distinct[reading.query] = same._replace(weight=same.weight + reading.weight) if same else reading
        listed = (r for place, r in enumerate(distinct.values()) if not place or r.weight >= MIN_SHARE)
        return read, tuple(listed)[:MAX_READINGS]

    def _compiled(self, read: ReadQuestion) -> Iterator[tuple[int, QueryReading]]:
        for place, (sketch, forward, backward, share) in enumerate(read.readings):
            with suppress(KgqaError):
                yield place, QueryReading(compile_sketch(sketch, self.catalog, read.words), share, forward, backward)


def reader_stamp() -> object:
    """Return a value that changes with the reader's weights, and with the day, which relative dates depend on."""
    return read_reader_manifest(SHIPPED), date.today()
