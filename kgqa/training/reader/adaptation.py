"""Fitting the reader to one graph's questions, from their answers alone.

Each round searches for readings that give the answers, and fits the reader to those it found. The reader then finds
more of them in the next round. Generated questions about the same schema keep it able to read the other forms.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy, deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_expit, logit

from kgqa.answer.batching import chunks
from kgqa.answer.prediction import QuestionInput
from kgqa.answer.reader.answer_search import BEAMS, gives_answers
from kgqa.answer.reader.graph_reader import GraphReader
from kgqa.answer.reader.query_prediction import QueryReading
from kgqa.answer.reader.sketch_reader import Reader, ReaderQuestion
from kgqa.answer.reader.taught import plain_words
from kgqa.answer.switches import Switches
from kgqa.formats.questions import Question
from kgqa.graph.graph import Graph
from kgqa.progress import track
from kgqa.query.sketch.linearize import NotMentionedError
from kgqa.query.sketch.tree import Sketch, labels_in
from kgqa.text.encoder import Pretrained, load_encoder
from kgqa.text.label_matching import is_content_word
from kgqa.training.reader.fitting import fit_phase
from kgqa.training.reader.generator import generate
from kgqa.training.reader.losses import Prepared
from kgqa.training.reader.preparation import Preparer, prepared
from kgqa.training.reader.recipe import Phase, ReaderRecipe
from kgqa.training.reader.variation import retyped
from kgqa.workspace.reader_weights import MANIFEST, write_reader_manifest, write_reader_weights

MIN_QUESTIONS, MAX_QUESTIONS = 50, 3_000
_ROUNDS = ((0.15, 3), (0.45, 2), (1.0, 4))  # the share of the questions searched, and the passes over them
_GENERATED = 0.2  # for each of the user's examples
_CLEAR_SHARE = 0.7  # which a reading needs among those that give the answers; the others may be right by chance
_RATE = 0.7  # as a share of the rates of the reader's own training
_MAX_SHIFT = 5.0  # of the confidence, in log-odds


class Adaptation:
    """A copy of the shipped reader, and the readings found so far for each question."""

    def __init__(self, graph: Graph, switches: Switches, seed: int = 0) -> None:
        self._reader = reader = copy(Reader.shipped())
        reader.network = deepcopy(reader.network)
        self._graph, self._switches, self._rng = graph, switches, random.Random(seed)
        self.graph_reader = GraphReader(graph, reader)
        encoder = load_encoder(reader.manifest.encoder, reader.manifest.encoder_revision)
        assert isinstance(encoder, Pretrained)
        self._encoder, self._preparer = encoder, Preparer(reader.matcher, reader.parser, encoder.vocabulary)
        self.sketches: dict[Question, Sketch] = {}

    def learn(self, missed: Sequence[Question], right: Sequence[Question] = ()) -> bool:
        """Run the rounds, unless no `missed` question has a reading. Return whether the reader was fitted.

        Short questions come first, since their readings are the easiest to find.
        """
        ordered = sorted([*missed, *right], key=lambda question: len(question.unmarked) * self._rng.uniform(0.5, 1.5))
        self._search(missed[:MIN_QUESTIONS])
        if not self.sketches:
            return False
        for share, passes in _ROUNDS:
            self._search(ordered[: round(share * len(ordered))])
            self._fit(passes)
            said = (word for question in self.sketches for word in plain_words(question.unmarked))
            self._reader.known_words = frozenset(word for word in said if is_content_word(word))
        return True

    def calibrate(self, held_out: Sequence[Question]) -> None:
        """Lower the confidence as far as held-out questions show it to be too high, since fitting inflates it."""
        claims = []
        for question, asked in self._read_ahead(held_out):
            first = self.graph_reader.predict(asked, self._switches)
            if question.answers and first.result is not None and 0 < first.confidence < 1:
                claims.append((logit(first.confidence), gives_answers(self._graph, first.result, question.answers)))
        odds, right = np.array(claims, float).reshape(-1, 2).T

        def misfit(shift: float) -> float:
            return float(shift**2 / 8 - log_expit((2 * right - 1) * (odds + shift)).sum())

        weights = self._reader.manifest.calibration
        constant = weights["constant"] + minimize_scalar(misfit, bounds=(-_MAX_SHIFT, 0)).x
        self._reader.manifest = replace(self._reader.manifest, calibration=weights | {"constant": round(constant, 3)})
        self.graph_reader.clear()

    def write(self, folder: Path) -> list[Path]:
        """Store the fitted reader whole, so that it does not depend on the shipped one. Return its files."""
        reader = self._reader
        checksums = write_reader_weights(folder, reader.network.state_dict(), self._encoder.model.state_dict())
        words = tuple(sorted(reader.known_words))
        write_reader_manifest(folder, replace(reader.manifest, sha256=checksums, known_words=words))
        return [folder / name for name in (*checksums, MANIFEST)]

    def _search(self, questions: Sequence[Question]) -> None:
        """Take the reader's own answer where it is right, and else the reading that a wide search clearly prefers."""
        reader, questions = self.graph_reader, [question for question in questions if question not in self.sketches]
        for question, asked in track(self._read_ahead(questions), "Finding the questions' readings", len(questions)):
            first = reader.predict(asked, self._switches)
            if first.answers and first.result and gives_answers(self._graph, first.result, question.answers):
                best: QueryReading | None = first.readings[0]
            else:
                found = reader.readings_giving(asked.question, question.answers, BEAMS[1:2])
                best = found[0] if found and found[0].weight >= _CLEAR_SHARE else None
            if best and best.sketch:
                self.sketches[question] = best.sketch

    def _read_ahead(self, questions: Sequence[Question]) -> Iterator[tuple[Question, QuestionInput]]:
        self.graph_reader.clear()
        waiting = iter(questions)
        for chunk in chunks((QuestionInput(question.unmarked) for question in questions), 256):
            self.graph_reader.read_ahead(chunk, self._switches)
            yield from ((next(waiting), asked) for asked in chunk)

    def _fit(self, passes: int) -> None:
        examples, seed = list(self._examples(passes)), self._rng.getrandbits(32)
        domains = generate([self.graph_reader.catalog], round(_GENERATED * len(examples)), seed)
        examples += self._preparer.prepare(domains, 1, seed, Counter())
        phase = Phase(name="adaptation", rates=(_RATE, 0.0))
        recipe = ReaderRecipe(phases=(phase,), seed=seed, batch_size=16 if len(examples) < 2000 else 32, warm_up=5)
        fit_phase(self._reader.network.requires_grad_(True), examples, recipe, phase, None)
        self._reader.network.cpu().eval().requires_grad_(False)
        self.graph_reader.clear()

    def _examples(self, passes: int) -> Iterator[Prepared]:
        """Each question as it was asked, and then as it might be typed."""
        data, finder = self.graph_reader.data, self.graph_reader.finder
        for question, sketch in self.sketches.items():
            texts = [question.unmarked, *(retyped(question.unmarked, self._rng) for _ in range(passes - 1))]
            linked = self._reader.link([ReaderQuestion(text, data, finder) for text in texts], labels_in(sketch))
            for read, actions, matcher, _ in filter(None, linked):
                with suppress(NotMentionedError):
                    yield from filter(None, [prepared(actions, read.tree, matcher, sketch, self._rng)])
