"""The training data of a user's graph: questions made from its labels, and the user's own if there are any."""

import re
from collections.abc import Sequence
from pathlib import Path

from kgqa.errors import KgqaError
from kgqa.formats.questions import GENERATED, Question, spread
from kgqa.graph.graph import Graph
from kgqa.text.encoder import Encoder, Pretrained, load_encoder
from kgqa.text.grouping import question_words
from kgqa.text.lexicon import taught_words
from kgqa.text.phrasing.kind_names import with_named_kinds, with_short_names
from kgqa.text.phrasing.kind_words import kind_words
from kgqa.text.phrasing.kinds import with_kinds
from kgqa.text.phrasing.label_phrases import phrasebook
from kgqa.text.phrasing.phrase_files import GRAMMAR, read_phrases
from kgqa.text.phrasing.samples import meanings_of
from kgqa.training.generation.garbling import garble
from kgqa.training.generation.vocabulary import unrelated_words
from kgqa.training.preparation import find_chains
from kgqa.training.recipe import Recipe
from kgqa.training.training_data import TrainingData, TrainingSet
from kgqa.training.user_graph.path_sampler import PathSampler
from kgqa.training.user_graph.paths import likely_chains
from kgqa.training.user_graph.user_questions import Given, link_questions


class UserGraphData(TrainingData):
    """The graph with kinds and short names added, its phrases, and the user's questions linked to it."""

    def __init__(self, recipe: Recipe, graph: Graph, questions: Sequence[Question], phrases: Path | None) -> None:
        encoder = load_encoder(recipe.encoder, recipe.encoder_revision)
        assert isinstance(encoder, Pretrained)
        self.meanings = meanings_of(graph)
        graph = with_named_kinds(with_kinds(graph, self.meanings), self.meanings, encoder)
        self.kind_words = kind_words(graph, encoder)
        self.graph = self.whole = graph = with_short_names(graph, self.kind_words)
        self._recipe, self._book = recipe, phrasebook(graph, self.meanings, self.kind_words, phrases)
        self._users_phrases = read_phrases(graph, phrases) if phrases else None
        spoken = str(
            [GRAMMAR, self._book.kinds, [phrase.text for said in self._book.steps.values() for phrase in said]]
        )
        words = list(dict.fromkeys(re.findall("[a-z]+", spoken)))
        self.asked = link_questions(graph, questions, words, encoder.vocabulary) if questions else Given()
        self.given = dict(self.asked.train)

    @property
    def _inputs(self) -> object:
        return super()._inputs, self.asked.held_out

    def training_set(self, encoder: Encoder) -> TrainingSet:
        recipe, graph, users = self._recipe, self.graph, self.asked.held_out
        given = find_chains(graph, self.given, recipe, given=True, narrow=likely_chains)
        sampler = PathSampler(graph, self._book, unrelated_words(encoder, graph, self._book), recipe.seed, given.chains)
        generated = sampler.explained(recipe.questions.train_texts, recipe.questions.topics_per_text, self.given)
        if not generated.answerable.prompts:
            raise KgqaError("No question can be written: every name has [brackets], which mark a topic. Remove them.")
        dev, test = (sampler.questions(split, recipe.questions.held_out_texts) for split in users)
        held_out = {"dev": [*spread(users["dev"], recipe.questions.dev_questions), *dev], "test": users["test"] or test}
        garbled = garble(given.join(generated.answerable), encoder, recipe.questions.garbled_texts, recipe.seed)
        words = question_words([*self.given, *(prompt.text for prompt in generated.prompts)])
        if users["test"]:
            held_out[GENERATED] = test
        explained = zip((prompt.text for prompt in given.answerable.prompts), given.chains, strict=True)
        return TrainingSet(given, generated, garbled, held_out, words, taught_words(self._users_phrases, explained))
