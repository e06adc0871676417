"""A workspace's saved corrections, checked against its graph, and the reader that follows them."""

import hashlib
import logging
import threading
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from kgqa.answer.prediction import Prediction
from kgqa.answer.reader.graph_reader import GraphReader
from kgqa.answer.reader.query_prediction import QueryPrediction
from kgqa.answer.reader.taught import Correction, Synonym
from kgqa.errors import KgqaError
from kgqa.output_files import write_output
from kgqa.query.sketch.catalog import Catalog
from kgqa.query.sketch.compile import compile_sketch
from kgqa.query.sketch.graph_catalog import GraphCatalog
from kgqa.query.sketch.notation import parse_sketch
from kgqa.unicode import tidy
from kgqa.workspace.corrections_file import CorrectionsFile, StoredCorrection, StoredCorrections, StoredSynonym

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SavedCorrection:
    """A correction as it is listed. One that gives a synonym directly has no question."""

    number: int
    saved: str
    question: str
    read_as: str
    sketch: str
    synonyms: tuple[StoredSynonym, ...]
    problem: str = ""  # why it no longer fits the graph; those of its parts that still fit stay in force

    @property
    def title(self) -> str:
        return f"“{self.question}”" if self.question else "; ".join(map(str, self.synonyms))


class _InForce(NamedTuple):
    content: StoredCorrections
    reader: GraphReader
    listed: list[SavedCorrection]


class Corrections:
    """Iterating gives each `SavedCorrection`, the oldest first. What another process has saved is seen at once."""

    def __init__(self, file: CorrectionsFile, plain_reader: Callable[[], GraphReader]) -> None:
        """`plain_reader` gives the graph's reader without corrections. It is not called before one is needed."""
        self._file, self._plain_reader, self._lock = file, plain_reader, threading.Lock()
        self._checked: dict[StoredCorrection, tuple[Correction, SavedCorrection]] = {}
        self._in_force: _InForce | None = None
        self._unreported: list[SavedCorrection] = []

    def __len__(self) -> int:
        return len(self.stored.corrections)

    def __iter__(self) -> Iterator[SavedCorrection]:
        return iter(self._current().listed if self else ())

    @property
    def path(self) -> Path | None:
        """The file in which they are kept, or None if they are only in memory."""
        return self._file.path

    @property
    def stored(self) -> StoredCorrections:
        return self._file.read()

    @property
    def reader(self) -> GraphReader:
        """The reader that follows them. A correction that no longer fits the graph is logged, once."""
        reader = self._current().reader
        unfit, self._unreported = self._unreported, []
        for each in unfit:
            log.warning("kgqa: Correction %d, %s, no longer fits the graph: %s", each.number, each.title, each.problem)
        return reader

    @property
    def revision(self) -> str:
        """A text that changes with them, and is empty if there are none."""
        return hashlib.sha256(repr(self.stored.corrections).encode()).hexdigest()[:16] if self else ""

    def notes(self, question: str, used: Container[int]) -> Iterator[str]:
        """Say which corrections an answer rests on. Strangers read this too, so it holds no question of the owner's."""
        for each in self:
            if each.number in used:
                taught = "; ".join(map(str, each.synonyms))
                yield f"This answer rests on correction {each.number}{f': {taught}' if taught else ''}."
            if each.problem and each.question and question_key(each.question) == question_key(question):
                yield f"Correction {each.number}, of this question, no longer fits the graph."

    def add(self, correction: StoredCorrection) -> SavedCorrection:
        """Save a correction under the next number. It replaces an earlier one of the same question or words."""
        return self._check(self._file.change(lambda content: _with(content, correction)).corrections[-1])[1]

    def forget(self, *numbers: int) -> list[SavedCorrection]:
        """Undo the corrections with these numbers, and return them. If a number is unknown, none is undone."""
        forgotten: list[StoredCorrection] = []

        def without(content: StoredCorrections) -> StoredCorrections:
            known = [each.number for each in content.corrections]
            if unknown := [number for number in numbers if number not in known]:
                raise KgqaError(f"There is no correction {unknown[0]!r:.20}. `kgqa teach --list` shows their numbers.")
            forgotten.extend(each for each in content.corrections if each.number in numbers)
            return content.holding([each for each in content.corrections if each.number not in numbers])

        self._file.change(without)
        return [self._check(each)[1] for each in forgotten]

    def export(self, path: str | PathLike[str]) -> None:
        """Write them to a file. Any workspace of the same graph takes it as its `corrections.json`."""
        write_output(path, self.stored.to_bytes(), [self.path])

    def trial(self, added: StoredCorrection | None = None, without: Iterable[int] = ()) -> "Corrections":
        """Return a copy in memory, with a correction added or some left out. Nothing is saved."""
        content, left_out = self.stored, set(without)
        content = content.holding([each for each in content.corrections if each.number not in left_out])
        trial = Corrections(CorrectionsFile(None, _with(content, added) if added else content), self._plain_reader)
        trial._checked = dict(self._checked)
        return trial

    def replaced_by(self, correction: StoredCorrection) -> list[int]:
        """Return the numbers of the corrections that saving this one would replace."""
        return [each.number for each in self.stored.corrections if _subject(each) == _subject(correction)]

    def _current(self) -> _InForce:
        content = self.stored
        with self._lock:
            if not self._in_force or self._in_force.content is not content:
                checked = list(map(self._check, content.corrections))
                reader = self._plain_reader().with_corrections([correction for correction, _ in checked])
                self._in_force = _InForce(content, reader, [saved for _, saved in checked])
            return self._in_force

    def _check(self, stored: StoredCorrection) -> tuple[Correction, SavedCorrection]:
        if stored not in self._checked:
            correction, problem = _fitted(stored, self._plain_reader().catalog)
            self._checked[stored] = correction, (saved := SavedCorrection(**vars(stored), problem=problem))
            self._unreported += [saved] * bool(problem)
        return self._checked[stored]


def corrections_used(prediction: Prediction) -> tuple[int, ...]:
    """Return the numbers of the corrections that an answer rests on. A rival reading that the user chose has none."""
    if isinstance(prediction, QueryPrediction) and prediction.status == "answered" and not prediction.taken:
        return prediction.corrections
    return ()


def labels_in_catalog(catalog: Catalog) -> list[str]:
    """List the kinds and the relations that a synonym can stand for."""
    labels = (*catalog.kinds, *(field.label for field in catalog.fields), *(link.label for link in catalog.links))
    return list(dict.fromkeys(labels))


def question_key(question: str) -> str:
    """Return the form in which two questions count as the same."""
    return " ".join(tidy(question).casefold().split()).rstrip("?.! ")


def _subject(correction: StoredCorrection) -> tuple[str, ...]:
    if correction.question:
        return (question_key(correction.question),)
    return ("", *(question_key(synonym.words) for synonym in correction.synonyms))


def _with(content: StoredCorrections, correction: StoredCorrection) -> StoredCorrections:
    numbered = correction.model_copy(update={"number": content.next_number, "saved": str(date.today())})
    kept = (each for each in content.corrections if _subject(each) != _subject(correction))
    return content.holding([*kept, numbered])


def _fitted(stored: StoredCorrection, catalog: GraphCatalog) -> tuple[Correction, str]:
    """Return the parts of a correction that fit the graph, and what is wrong with the others."""
    sketch, problems, synonyms = None, [], []
    try:
        if stored.sketch:
            compile_sketch(parsed := parse_sketch(stored.sketch, catalog), catalog)
            sketch = parsed
    except KgqaError as error:
        problems.append(f"{str(error).rstrip('.')}.")
    labels, graph = labels_in_catalog(catalog), catalog.graph
    for each in stored.synonyms:
        if each.label in labels if each.label else each.name in graph.ids or graph.written_as(each.name):
            synonyms.append(Synonym(each.words, each.label, each.name))
        elif sketch or not problems:
            problems.append(f"The graph has no '{each.label or each.name}'.")
    return Correction(stored.number, stored.question, sketch, tuple(synonyms)), " ".join(problems)
