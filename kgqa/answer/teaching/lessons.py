"""What an owner may say to correct a workspace, and the correction that it makes."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from rapidfuzz import process

from kgqa.answer.options import ShortText, describe_problems
from kgqa.answer.prediction import QuestionInput, unreadable
from kgqa.answer.reader.graph_reader import GraphReader
from kgqa.answer.reader.query_prediction import QueryReading
from kgqa.answer.reader.taught import plain_words
from kgqa.answer.teaching.corrections import corrections_used, labels_in_catalog
from kgqa.answer.whole_answers import is_computed
from kgqa.errors import KgqaError
from kgqa.graph.values import TEXT, THING
from kgqa.query.english import describe
from kgqa.query.labels import words_of
from kgqa.query.sketch.canonical import canonical
from kgqa.query.sketch.chain_sketches import sketch_of_chain
from kgqa.query.sketch.compile import compile_sketch
from kgqa.query.sketch.graph_catalog import GraphCatalog
from kgqa.query.sketch.notation import parse_sketch, write_sketch
from kgqa.query.sketch.tree import Sketch
from kgqa.text.names import name_key, unknown
from kgqa.unicode import tidy
from kgqa.workspace.corrections_file import StoredCorrection, StoredSynonym

if TYPE_CHECKING:
    from kgqa.answer.graph_workspace import GraphWorkspace

MAX_ANSWERS = 10_000
MAX_SKETCH = 5_000  # characters
MAX_FOUND = 8  # readings that are offered for an answer
_MAX_SYNONYM_WORDS = 8


class Lesson(BaseModel):
    """A question with its `answers`, `reading` or `sketch`. Or a synonym, which has `words` and `means`."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    question: ShortText | None = Field(None, description="the question that was read wrongly, or declined")
    answers: tuple[ShortText, ...] | None = Field(
        None, max_length=MAX_ANSWERS, description="the whole right answer; the readings that give it are searched for"
    )
    reading: int | None = Field(
        None, ge=1, le=MAX_FOUND, description="the right one of the listed readings, or of those that give `answers`"
    )
    sketch: str | None = Field(None, max_length=MAX_SKETCH, description="the right reading, in the sketch notation")
    learn_words: bool = Field(True, description="whether words of the question may be learned as synonyms")
    words: ShortText | None = Field(None, description="a word or phrase that people use")
    means: ShortText | None = Field(None, description="the kind, relation or name that `words` stand for")

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate keyword arguments, and raise a KgqaError that names any that is wrong."""
        try:
            return cls.model_validate(dict(values))
        except ValidationError as error:
            raise KgqaError(describe_problems(error.errors(), cls)) from None

    @field_validator("answers", mode="before")
    @classmethod
    def _as_texts(cls, given: Any) -> Any:
        answers = (given,) if isinstance(given, str | int | float) else given
        if not isinstance(answers, list | tuple):
            return answers
        return [("yes" if answer else "no") if isinstance(answer, bool) else answer for answer in answers]


class Draft(NamedTuple):
    """A correction that has not been saved."""

    correction: StoredCorrection
    found: Sequence[QueryReading] = ()  # all the readings that give the lesson's answers


def draft_of(workspace: "GraphWorkspace", lesson: Lesson) -> Draft:
    """Work out the correction that a lesson makes, or raise a KgqaError that says what is missing."""
    ways = [name for name in ("answers", "reading", "sketch") if getattr(lesson, name) is not None]
    if lesson.words is not None or lesson.means is not None:
        if lesson.question is not None or ways or not (lesson.words and lesson.means):
            raise KgqaError("A synonym takes the words and what they mean, and no question.")
        return Draft(StoredCorrection(number=1, synonyms=(_synonym(workspace, lesson.words, lesson.means),)))
    if lesson.question is None or not ways or (lesson.sketch is not None and len(ways) > 1):
        raise KgqaError("Give a question with its right answers, or with the number of its right reading, or a sketch.")
    if reason := unreadable(question := lesson.question):
        raise KgqaError(reason)
    catalog, found = workspace.reader.catalog, list[QueryReading]()
    if lesson.sketch is not None:
        sketch = read_sketch(lesson.sketch, catalog)
    elif lesson.answers is not None:
        found = readings_giving(workspace, question, lesson.answers)
        sketch = _chosen(found, lesson.reading or 1, "that give this answer")
    else:
        sketch = _chosen(listed_readings(workspace, question), lesson.reading or 1, "of this question")
    return Draft(_correction(workspace, tidy(question), canonical(sketch), lesson.learn_words), found)


def read_sketch(text: str, catalog: GraphCatalog) -> Sketch:
    """Parse a sketch that a user gave, and check that it can be run."""
    try:
        sketch = parse_sketch(text, catalog)
    except KgqaError as error:
        raise KgqaError(f"The sketch cannot be read: {error}.") from error
    compile_sketch(sketch, catalog)
    return sketch


def listed_readings(workspace: "GraphWorkspace", question: str) -> list[QueryReading]:
    """Return the readings that an explanation lists, in its order. A chain that no sketch can say has none."""
    prediction = next(workspace.predict([QuestionInput(question, way_back=False)], workspace.switches()))
    return _with_sketches(workspace.readings_of(prediction), workspace.reader.catalog)


def readings_giving(workspace: "GraphWorkspace", question: str, answers: Sequence[str]) -> list[QueryReading]:
    """Search for the readings whose result is exactly these answers. It is an error if there is none."""
    if not (answers := [answer for answer in map(tidy, answers) if answer]):
        raise KgqaError("Give the right answer. If it is that there is none, give “none”.")
    if found := _reader_before(workspace, question).readings_giving(question, answers):
        return found[:MAX_FOUND]
    for answer in answers:
        if not is_computed(answer) and answer not in workspace.queried_graph.ids and not workspace.gold_names(answer):
            raise unknown(answer, workspace.linker.names.near([answer]))
    raise KgqaError(
        "No reading of the question gives exactly this answer. Give all of it, or say what a word of the question "
        "means, or edit a reading on the page."
    )


def _reader_before(workspace: "GraphWorkspace", question: str) -> GraphReader:
    """The reader without any earlier correction of this question, which may have taught its words wrongly."""
    corrections = workspace.corrections
    return corrections.trial(without=corrections.replaced_by(StoredCorrection(number=1, question=question))).reader


def _with_sketches(readings: Sequence[QueryReading], catalog: GraphCatalog) -> list[QueryReading]:
    return [each if each.sketch else each._replace(sketch=sketch_of_chain(each.query, catalog)) for each in readings]


def _chosen(readings: Sequence[QueryReading], number: int, which: str) -> Sketch:
    if number > len(readings):
        raise KgqaError(f"There is no reading {number}. The number of readings {which} is {len(readings)}.")
    if not (sketch := readings[number - 1].sketch):
        raise KgqaError(f"Reading {number} is a chain that the reader cannot write. Give the right answer instead.")
    return sketch


def _correction(workspace: "GraphWorkspace", question: str, sketch: Sketch, learn_words: bool) -> StoredCorrection:
    corrections, catalog = workspace.corrections, workspace.reader.catalog
    correction = StoredCorrection(number=1, question=question, sketch=write_sketch(sketch, catalog))
    if learn_words:
        learned = _reader_before(workspace, question).learn(question, sketch)
        correction = correction.model_copy(update={"synonyms": tuple(StoredSynonym(**vars(each)) for each in learned)})
    result = corrections.trial(correction).reader.predict(QuestionInput(question), workspace.switches())
    if not corrections_used(result):
        raise KgqaError(f"The question cannot be given this reading. {result.message}".strip())
    return correction.model_copy(update={"read_as": describe(result.readings[0].query, catalog.graph).text})


def _synonym(workspace: "GraphWorkspace", words: str, means: str) -> StoredSynonym:
    """A kind or a relation goes before a thing of the same name."""
    said, graph = plain_words(words), workspace.queried_graph
    if len(said) > _MAX_SYNONYM_WORDS or not any(char.isalnum() for char in words):
        raise KgqaError(f"A synonym has between 1 and {_MAX_SYNONYM_WORDS} words.")
    words, labels = tidy(words), labels_in_catalog(workspace.reader.catalog)
    alike = [label for label in labels if name_key(words_of(label)) == name_key(words_of(means))]
    if means in labels or (alike and means not in graph.ids):
        return StoredSynonym(words=words, label=means if means in labels else alike[0])
    nodes = [graph.ids[name] for name in ((means,) if means in graph.ids else workspace.gold_names(means))]
    nodes = [node for node in nodes if graph.entities.types.item(node) in (THING, TEXT)]
    names = list(dict.fromkeys((graph.texts if graph.is_value[node] else graph.names)[node] for node in nodes))
    if len(names) == 1:
        return StoredSynonym(words=words, name=names[0])
    if names:
        raise KgqaError(f"'{means}' can mean several things. Give one of: {'; '.join(names[:10])}.")
    near = [label for label, _, _ in process.extract(means, labels, processor=str.lower, limit=3, score_cutoff=65)]
    near += workspace.linker.names.near([means], 3)
    hint = f" Near: {'; '.join(near)}." if near else ""
    raise KgqaError(f"'{means}' is no kind, relation or name of this graph.{hint}")
