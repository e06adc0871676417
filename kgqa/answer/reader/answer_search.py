"""Finding the readings of a question that give a known answer, with ever wider beams."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import torch

from kgqa.answer.reader.sketch_reader import Linked, Reader, ReaderQuestion, SketchReading
from kgqa.answer.reader.sketch_reader_rules import dropped_mentions, is_implausible
from kgqa.answer.whole_answers import NONE, Column, gold_column, is_computed, overlap, result_columns
from kgqa.errors import KgqaError
from kgqa.graph.graph import Graph
from kgqa.model.reader.search import Found, Written, checked, search
from kgqa.query.executor import run
from kgqa.query.result import Result
from kgqa.query.sketch.catalog import Field
from kgqa.query.sketch.compile import compile_sketch
from kgqa.query.sketch.grammar import KEY, replay
from kgqa.query.sketch.tree import Sketch
from kgqa.text.words import plain

BEAMS = ((8, 8.0), (48, 14.0), (200, 20.0))  # the width of each, and how far behind the best a sketch may be
_JOINING = frozenset({"and", "with", ",", "&", "+", "each", "every", "per", "by"})  # of several columns
_NARROWING = frozenset(KEY[keyword] for keyword in ("asc", "desc", "first", "top", "nth", "not"))
_ASKED = 0.1  # the least chance, by the check, that the question asks for such an action
_ENOUGH = 6  # sketches that give the answer


class AnswerSearch:
    """The search for one question's readings."""

    def __init__(self, reader: Reader, asked: ReaderQuestion, answers: Sequence[str]) -> None:
        self._reader, self._asked, self._catalog = reader, asked, asked.data.catalog
        self._gold = _gold(answers)
        names = [answer for answer in answers[:3] if not is_computed(answer)]
        self._owners = list(set.intersection(*map(asked.finder.owners_of, names))) if names else []
        self._tried: set[Sketch] = set()

    @torch.inference_mode()
    def readings(self, beams: Sequence[tuple[int, float]] = BEAMS) -> list[SketchReading]:
        """Return the readings whose first column is the answer and that drop no name or number, the likeliest first."""
        reader = self._reader
        (linked,) = reader.link([self._asked], sorted(self._owners, key=str)[:8])
        if not linked or self._names_something_unknown(linked):
            return []
        encoded, actions = reader.encode([linked]), linked.actions
        kinds = {owner.kind if isinstance(owner, Field) else owner for owner in self._owners}
        for width, margin in beams:
            roots = {actions.of.get(kind, 0) for kind in kinds} if kinds and width > BEAMS[0][0] else None
            (written,) = search(reader.network, encoded, [actions], width, margin, roots)
            if right := [each for each, _ in zip(self._right(linked, written), range(_ENOUGH), strict=False)]:
                (found,) = checked(reader.network, encoded, [actions], [right])
                if found := list(filter(_is_asked_for, found)):
                    return list(reader.with_readings(linked, found).readings)
        return []

    def _names_something_unknown(self, linked: Linked) -> bool:
        """Whether the question has a name that the graph lacks, so that any reading could fit only by chance."""
        mentioned = {place for mention in linked.read.mentions for place in mention.words}
        return any(
            place not in mentioned
            and word.istitle()
            and word.isalpha()
            and not self._asked.finder.is_english(word.lower())
            for place, word in enumerate(linked.read.words)
        )

    def _right(self, linked: Linked, written: Sequence[Written]) -> Iterator[Written]:
        graph = self._catalog.graph
        is_single = _JOINING.isdisjoint(map(plain, linked.read.words))
        for taken, score in written:
            if dropped_mentions(linked.actions, taken):
                continue
            sketch = replay(linked.actions, taken)[1]
            if not sketch or (is_single and len(sketch.columns) > 1):
                continue
            if sketch not in self._tried and not is_implausible(linked.actions, taken, sketch):
                self._tried.add(sketch)
                with suppress(KgqaError):
                    if _gives(graph, run(compile_sketch(sketch, self._catalog, linked.read.words), graph), self._gold):
                        yield taken, score


def _is_asked_for(found: Found) -> bool:
    """Whether the check finds some sign of each ranking and negation. Unasked, these give almost any answer."""
    chances = zip(found.taken, found.asked_for, strict=True)
    return all(chance >= _ASKED for action, chance in chances if action in _NARROWING)


def gives_answers(graph: Graph, result: Result, answers: Sequence[str]) -> bool:
    """Say whether the first column of a result is exactly these answers."""
    return _gives(graph, result, _gold(answers))


def _gold(answers: Sequence[str]) -> Column:
    return gold_column([] if [answer.casefold() for answer in answers] == [NONE] else answers)


def _gives(graph: Graph, result: Result, gold: Column) -> bool:
    """Namesakes may match one gold value together. A far longer column is not spelled, which would take long."""
    return len(result.answers) <= 50 * len(gold) and overlap(result_columns(graph, result)[0], gold).is_whole
