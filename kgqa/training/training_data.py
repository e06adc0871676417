"""What a recipe learns from: its graph, a benchmark's training questions if it has any, and generated questions."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kgqa.datasets.benchmark import Benchmark
from kgqa.formats.graph_folder import BUILT_IN, read_graph
from kgqa.formats.questions import SPLITS, Question
from kgqa.graph.graph import Chain
from kgqa.paths import ASSETS
from kgqa.text.encoder import Encoder
from kgqa.text.grouping import Grouped, group_questions, question_words
from kgqa.text.lexicon import taught_words
from kgqa.text.phrasing.phrase_files import GRAMMAR, read_phrases
from kgqa.training.generation.garbling import garble
from kgqa.training.generation.generator import Generator
from kgqa.training.generation.vocabulary import unrelated_words
from kgqa.training.preparation import Searched, find_chains
from kgqa.training.recipe import Recipe


class TrainingSet(NamedTuple):
    """The prompts to train on, and the questions that are held out."""

    given: Searched
    generated: Searched
    garbled: Searched
    held_out: dict[str, list[Question]]
    words: tuple[str, ...]  # the question words that the checkpoint stores
    taught_words: dict[str, str]  # by chain, the words that the user's phrases and questions have for it


class TrainingData:
    """A recipe's inputs. The model sees `graph`, and generated questions take their answers from `whole`.

    For a benchmark the two are the same, so that its removed half can reach the model only through training answers.
    """

    def __init__(self, recipe: Recipe, beside: Path) -> None:
        self._recipe = recipe
        self.given: Grouped = {}
        if recipe.data.benchmark:
            benchmark = Benchmark(recipe.data.benchmark, recipe.data.half, recipe.data.only_hops)
            self.graph = self.whole = benchmark.graph
            self.given = group_questions(benchmark.questions("train"))
            phrases = ASSETS / "phrases" / f"{recipe.data.benchmark}.toml"
        else:
            folder = BUILT_IN.get(recipe.data.graph, beside / recipe.data.graph)
            self.whole = read_graph(folder)
            self.graph = self.whole.half() if recipe.data.half else self.whole
            phrases = folder / "phrases.toml"
        self._phrases = phrases if phrases.exists() and recipe.questions.train_texts else None
        self._book = read_phrases(self.whole, self._phrases)

    @property
    def stamp(self) -> str:
        """A digest that changes when any input does."""
        return hashlib.sha256(repr(self._inputs).encode()).hexdigest()

    @property
    def _inputs(self) -> object:
        return self.whole.fingerprint, self.whole.entities, self._book, GRAMMAR, self.given

    def training_set(self, encoder: Encoder) -> TrainingSet:
        """Generate questions, and find the chains that explain all answers."""
        recipe = self._recipe
        given = find_chains(self.graph, self.given, recipe, given=True)
        questions = self._generate(encoder, given.chains)
        grouped = {
            text: asked for text, asked in group_questions(questions.pop("train")).items() if text not in self.given
        }
        generated = find_chains(self.graph, grouped, recipe, given=False)
        garbled = garble(given, encoder, recipe.questions.garbled_texts, recipe.seed)
        is_users = self._phrases and not recipe.data.benchmark and recipe.data.graph not in BUILT_IN
        taught = taught_words(self._book if is_users else None, [])
        return TrainingSet(given, generated, garbled, questions, self._stored_words(grouped), taught)

    def _generate(self, encoder: Encoder, asked: Sequence[Chain]) -> dict[str, list[Question]]:
        recipe = self._recipe
        if not recipe.questions.train_texts:
            return {split: [] for split in SPLITS}
        if asked:  # someone who wrote phrases for a step expects it to be asked, too
            asked = [*asked, *self._book.written * -(-len(asked) // (2 * len(self._book.written) + 100))]
        others = unrelated_words(encoder, self.whole, self._book)
        generator = Generator(self.whole, self._book, others, recipe.seed, recipe.network.max_hops, asked)
        train = generator.questions("train", recipe.questions.train_texts, recipe.questions.topics_per_text)
        return {"train": train} | {
            split: generator.questions(split, recipe.questions.held_out_texts) for split in SPLITS[1:]
        }

    def _stored_words(self, generated: Grouped) -> tuple[str, ...]:
        """The question words that a checkpoint stores. For a benchmark, none that came from its labels."""
        words = question_words(generated)
        if not self._recipe.data.benchmark:
            return words
        written = str(GRAMMAR) + (self._phrases.read_text(encoding="utf-8") if self._phrases else "")
        return tuple(filter(set(re.findall("[a-z]+", written)).__contains__, words))
