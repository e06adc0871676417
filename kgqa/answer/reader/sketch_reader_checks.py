"""Which words of a question each part of a sketch came from, and how well the sketch accounts for the others."""

import math
from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np

from kgqa.answer.reader.sketch_reader_rules import used_places
from kgqa.model.reader.features import labels_of
from kgqa.model.reader.search import Found
from kgqa.query.sketch.canonical import canonical
from kgqa.query.sketch.catalog import Field, Link
from kgqa.query.sketch.grammar import KEY, Actions
from kgqa.query.sketch.tree import AnyOf, Not, Related, Sketch, labels_in
from kgqa.text.label_matching import LabelMatcher, is_content_word
from kgqa.text.parser import Tree
from kgqa.text.word_classes import (
    COMPARING,
    LIGHT,
    OPERATORS,
    QUERY_WORDS,
    UNITS,
    forms_of,
    is_dictionary_word,
    is_inflected_verb,
    opposites_of,
)
from kgqa.text.words import label_words, plain

_ACCOUNTED = 0.35  # the check's chance, below which a word counts as unused
_UNEXPLAINED = 0.45  # the similarity to every label of the sketch, below which nothing explains a word
_STANDS_FOR = 0.25  # the similarity from which a label's best word may stand for it
_REPEATS = 0.55  # the similarity from which another word may only repeat the label
_SAME_FIELD, _HAS_VALUE = 0.6, 0.4  # the similarities from which a noun may mean a field, by its label or its values
ANY_QUERY = LIGHT | OPERATORS | COMPARING | QUERY_WORDS
_MODIFIERS = ("amod", "compound", "acomp", "nmod")
NOUNS = ("nsubj", "nsubjpass", "dobj", "pobj", "attr")
_TITLES = ("Mr", "Mrs", "Ms", "Miss", "Dr", "Prof", "ID", "IDs")
_ATTENDED = 0.25
_SILENT = (KEY["end"], KEY["close"], KEY["self"], KEY["show"], KEY["via"])


def words_of_steps(actions: Actions, found: Found) -> list[tuple[int, ...]]:
    """Return the places of the words that each action came from: a mention's own, or those that it attended to."""
    mentioned = used_places(actions, found.taken)
    free = [place for place, word in enumerate(actions.words) if place not in mentioned and plain(word) not in LIGHT]
    return [
        tuple(actions.mention(action).words)
        if actions.is_mention(action)
        else (action - actions.first_word,)
        if action >= actions.first_word
        else tuple(place for place in free if attention[place] > _ATTENDED and action not in _SILENT)
        for action, attention in zip(found.taken, found.attention, strict=True)
    ]


def doubted_places(actions: Actions, found: Found) -> set[int]:
    """Return the places of the words that the backward check finds unaccounted for."""
    doubted = set(np.flatnonzero(found.accounted < _ACCOUNTED).tolist()) - used_places(actions, found.taken)
    return {place for place in doubted if is_content_word(actions.words[place])}


class WordEvidence:
    """A comparison of the question's words with a sketch's labels, made without the network."""

    def __init__(
        self, actions: Actions, found: Found, sketch: Sketch, matcher: LabelMatcher, known: Container[str]
    ) -> None:
        """The `known` words are left to the network, which was trained on them for this graph."""
        self._words = [plain(word) for word in actions.words]
        taken = [actions.mention(action) for action in found.taken if actions.is_mention(action)]
        used, items = used_places(actions, found.taken), labels_in(sketch)
        self._free = np.array(
            [
                place not in used
                and is_content_word(word)
                and plain(word) not in ANY_QUERY
                and plain(word) not in known
                for place, word in enumerate(actions.words)
            ]
        )
        kinds = [kind for item in items if isinstance(item, Link) for kind in (item.head, item.tail)]
        own = [*(item if isinstance(item, str) else item.label for item in items), *kinds]
        matches = matcher.match(actions.words, [*own, *(mention.text for mention in taken if not mention.words)])
        self._fit = np.where(matches.same | matches.abbreviated, 1, matches.similarity)  # [words, labels]
        supplied = {place for place, item in enumerate(items) if any(item in mention.texts for mention in taken)}
        self._fields = [place for place, item in enumerate(items) if isinstance(item, Field) and place not in supplied]
        self._unexplained = self._free & (self._fit.max(1) < _UNEXPLAINED)
        named = {kind for mention in taken for kind in mention.things}
        named_kinds = {place for place, kind in enumerate(kinds, len(items)) if kind in named}
        self._surplus = self._surplus_places(used, list(supplied), list(named_kinds))
        self._elsewhere = matcher.match(actions.words, labels_of(actions.catalog))
        self._sketch, self._matcher = sketch, matcher
        self._values = {  # the places of the words that spell a value which a kind of the sketch can have
            mention.words[0]
            for mention in actions.mentions
            if len(mention.words) == 1 and any(each.values and each.kind in own for each in mention.texts)
        }
        self._flags = [place for place in self._fields if getattr(items[place], "type", "") == "boolean"]
        self._unused_fields = [each for each in actions.catalog.fields if each.kind in own and each not in items]

    def _surplus_places(self, mentioned: set[int], supplied: list[int], named_kinds: list[int]) -> set[int]:
        """The words that no label needs. A value supplies its field, and a name its kind, so those need no word."""
        fit = self._fit.copy()
        fit[list(mentioned)] = 0
        wanting = fit.max(0) >= _STANDS_FOR
        wanting[[*supplied, *named_kinds]] = False
        repeats = (fit.max(1) >= _REPEATS) | (fit[:, supplied].max(1, initial=0) >= _UNEXPLAINED)
        return set(np.flatnonzero(self._free & ~repeats).tolist()) - set(fit[:, wanting].argmax(0).tolist())

    def features(self) -> dict[str, float]:
        """Return the evidence that goes into the confidence."""
        fit = self._fit.max(1)
        return {
            "unexplained words": math.log1p(self._unexplained.sum()),
            "surplus words": math.log1p(self._unexplained[list(self._surplus)].sum()),
            "least explained word": float(fit[self._free].min(initial=1)),
            "words of other labels": float(np.any(self._free & self._elsewhere.same.any(1) & (fit < 1))),
            "weakest field": float(self._fit[:, self._fields].max(0).min(initial=1)),
        }

    def other_labels(self) -> set[int]:
        """Return the places of the words, verbs apart, that spell a whole label when the sketch has none like it."""
        spelled = self._elsewhere.same[:, self._elsewhere.share == 1].any(1)
        places = np.flatnonzero(self._unexplained & spelled).tolist()
        return {place for place in places if not is_inflected_verb(self._words[place])}

    def other_fields(self, tree: Tree) -> set[int]:
        """Return the places of the words that ask for a field which the sketch lacks.

        They are the "rain" of "did it rain" beside an unused `rain (mm)`, a noun that is an unused category, a word
        only loosely like the yes-or-no field that it is taken for, and the noun of "which subject" if the sketch shows
        a field whose label and values are unlike it.
        """
        loose, found = np.flatnonzero(self._free & (self._fit.max(1) < 1)).tolist(), set[int]()
        for field in self._unused_fields:
            label = [word for word in label_words(field.label).split() if word not in UNITS]
            if field.type in ("number", "boolean") and len(label) == 1:
                spelling = (place for place in loose if label[0] in forms_of(self._words[place]))
                found.update(place for place in spelling if not is_inflected_verb(self._words[place]))
        found.update(
            p for p in self._values.intersection(loose) if tree.labels[p] in NOUNS and self._fit[p].max() < _SAME_FIELD
        )
        for fit in self._fit[:, self._flags].T:
            if fit.max() < _SAME_FIELD and fit.argmax() in loose and not opposites_of(self._words[fit.argmax()]):
                found.add(int(fit.argmax()))
        shown = self._sketch.columns[0].field
        if self._words[0] in ("which", "what") and 1 in loose and tree.labels[1] in NOUNS and shown and shown.values:
            label_fit, *value_fits = self._matcher.match(self._words[1:2], [shown.label, *shown.values[:8]]).similarity[
                0
            ]
            if len(self._sketch.columns) == 1 and label_fit < _SAME_FIELD and max(value_fits) < _HAS_VALUE:
                found.add(1)
        return found

    def foreign(self, words: Sequence[str], tree: Tree) -> set[int]:
        """Return the places of the names and the adverbs that resemble no label, such as "OPEC" or "unofficially".

        The network is not asked about these, because it has too rarely seen one that matters.
        """
        is_cased, found = sum(word[0].isupper() for word in words) < 0.7 * len(words), set()
        for place in (np.flatnonzero(self._unexplained[1:]) + 1).tolist():
            word, before = words[place], self._words[place - 1]
            is_name = is_cased and word[0].isupper() and before not in ".?!:" and word not in _TITLES
            is_adverb = tree.labels[place] == "advmod" and word.endswith("ly") and before not in ("most", "least")
            if is_name or (is_adverb and place in self._surplus):
                found.add(place)
        return found

    def surplus(self, tree: Tree) -> set[int]:
        """Return the places of the nouns and modifiers for which the sketch has no part, such as "landlocked".

        Such a word resembles none of the sketch's labels, and each label that it could stand for has a better word.
        Verbs are left to the network, because most of them only join the parts: "who lives in Leeds".
        """
        return {
            place
            for place in self._surplus
            if (tree.labels[place] in _MODIFIERS and not self._words[place].endswith("est"))
            or (tree.labels[place] in NOUNS and is_dictionary_word(self._words[place]))
        }


def meaning_key(sketch: Sketch) -> object:
    """Return a value that is equal for sketches which differ only in their root or in the order of conditions."""

    def key(value: object) -> object:
        if isinstance(value, Sketch | Related | AnyOf):
            return replace(value, conditions=()), frozenset(map(key, value.conditions))
        return ("not", key(value.condition)) if isinstance(value, Not) else value

    return key(canonical(sketch))
