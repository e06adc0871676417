"""Deciding on a question that was read as queries: which one to run, and whether to give its rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from kgqa.answer.prediction import Prediction, QuestionInput, unused_message
from kgqa.answer.reader.query_forms import form_of
from kgqa.answer.reader.sketch_reader import MIN_CONFIDENCE, ReadQuestion
from kgqa.answer.switches import Switches, Triples
from kgqa.errors import KgqaError
from kgqa.graph.graph import Graph
from kgqa.query.english import describe
from kgqa.query.executor import run
from kgqa.query.result import Result
from kgqa.query.sketch.tree import Sketch
from kgqa.query.tree import Column, Query
from kgqa.text.label_matching import is_content_word
from kgqa.text.mentions.tokens import MAX_WORDS
from kgqa.text.word_classes import forms_of
from kgqa.text.words import label_words, plain

NO_ROWS = "No stated fact meets the query."
_NO_READING = "This could not be read as a question about the graph."
_TOO_LONG = f"The question could not be read. It must have between 1 and {MAX_WORDS} words."
_NOT_SURE = "It is not clear what this asks of the graph. Try other words, or choose one of the readings."


class QueryReading(NamedTuple):
    """A query that a question may mean."""

    query: Query
    weight: float
    forward: float | None = None
    backward: float | None = None
    sketch: Sketch | None = None  # None for a chain of the hop head


@dataclass(frozen=True, eq=False, kw_only=True)
class QueryPrediction(Prediction):
    """A decision that rests on running a query. `candidates` is the first column, even if the answer is withheld."""

    read: ReadQuestion | None  # None where the readings are the hop head's chains
    readings: Sequence[QueryReading]  # the best first
    query: Query | None = None  # the one that was run
    result: Result | None = None
    corrections: tuple[int, ...] = ()  # the numbers of those that the first reading rests on
    by_hop_head: Prediction | None = None  # in a trained workspace, the prediction that this one replaces
    guesses: Mapping[tuple[str, str, str], float] = field(default_factory=dict)  # predicted edges, with confidences
    guessed: tuple[str, ...] = ()  # the answers whose rows need one of them

    @property
    def added(self) -> Triples:
        """The edges that the query ran on besides the stated ones."""
        return *self.switches.added, *self.guesses

    @property
    def taken(self) -> int:
        """The index in `readings` of the one that was run."""
        return (self.switches.reading or 1) - 1

    @property
    def form(self) -> str:
        return form_of(self.readings[self.taken].query) if self.query else ""

    def as_candidates(self, names: Iterable[str]) -> set[str]:
        return set(names)


def decide_query(
    graph: Graph, asked: QuestionInput, switches: Switches, read: ReadQuestion | None, readings: Sequence[QueryReading]
) -> QueryPrediction:
    """Run the best reading, and answer if the reader is sure of it. One that the user chose is always answered."""
    unused = tuple(dict.fromkeys(plain(read.words[place]) for place in read.unused)) if read else ()
    prediction = QueryPrediction(asked, switches, "unsure", unused_words=unused, read=read, readings=readings)
    if not readings:
        return replace(prediction, message=_NO_READING if read and read.words else _TOO_LONG)
    if prediction.taken >= len(readings):
        raise KgqaError(f"There is no reading {switches.reading}. This question has {len(readings)}.")
    reading = readings[prediction.taken]
    query = with_names(reading.query)
    try:
        result = run(query, graph, switches.cut, switches.added)
    except KgqaError as error:  # it would need too many rows
        return replace(prediction, message=str(error))
    confidence = read.confidence if read and not prediction.taken else reading.weight
    prediction = replace(prediction, confidence=confidence, candidates=result.answers, query=query, result=result)
    if not switches.reading and (unused or confidence < MIN_CONFIDENCE):
        return replace(prediction, message=unused_message(unused) if unused else _NOT_SURE)
    return replace(prediction, status="answered", message="" if result.answers else NO_ROWS, answers=result.answers)


def is_about_the_graph(graph: Graph, prediction: QueryPrediction) -> bool:
    """Say whether the best reading repeats a word of the question. The reader writes some query even for "hello"."""
    if not prediction.read or not prediction.readings:
        return False
    parts = describe(prediction.readings[0].query, graph).parts
    said = {word for part in parts if part.role != "text" for word in label_words(part.text).split()}
    asked = (plain(word) for word in prediction.read.words if is_content_word(word))
    return any(word in said or not said.isdisjoint(forms_of(word)) for word in asked)


def with_names(query: Query) -> Query:
    """Add a column that says whose the values are, where several things are named or each has several values."""
    shows_values = not (query.yes_or_no or Column() in query.columns or any(c.aggregate for c in query.all_columns))
    is_unclear = len(query.root.names) > 1 or (len(query.columns) > 1 and not query.root.names)
    return replace(query, columns=(*query.columns, Column())) if shows_values and is_unclear else query
