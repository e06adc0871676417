"""Which words of a question each part of a sketch came from, and how well the sketch accounts for the others."""

import math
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
from kgqa.text.word_classes import COMPARING, LIGHT, OPERATORS, QUERY_WORDS
from kgqa.text.words import plain

_ACCOUNTED = 0.35  # the check's chance, below which a word counts as unused
_UNEXPLAINED = 0.45  # the similarity to every label of the sketch, below which nothing explains a word
_ANY_QUERY = LIGHT | OPERATORS | COMPARING | QUERY_WORDS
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


def word_evidence(actions: Actions, found: Found, sketch: Sketch, matcher: LabelMatcher) -> dict[str, float]:
    """Compare the question's words with the sketch's labels, without the network, for the confidence."""
    taken = [actions.mention(action) for action in found.taken if actions.is_mention(action)]
    used = used_places(actions, found.taken)
    words = [word for place, word in enumerate(actions.words) if place not in used and plain(word) not in _ANY_QUERY]
    words = [word for word in words if word.isalpha()] or ["the"]
    items = labels_in(sketch)
    kinds = [kind for item in items if isinstance(item, Link) for kind in (item.head, item.tail)]
    own = [*(item if isinstance(item, str) else item.label for item in items), *kinds]
    matches = matcher.match(words, [*own, *(mention.text for mention in taken if not mention.words)])
    fit = np.where(matches.same | matches.abbreviated, 1, matches.similarity).max(1)
    elsewhere = matcher.match(words, labels_of(actions.catalog)).same.any(1)
    is_content = np.array(list(map(is_content_word, words)))
    fields = [item.label for item in items if isinstance(item, Field) and not any(item in m.texts for m in taken)]
    support = matcher.match(actions.words, fields or ["?"])
    return {
        "unexplained words": math.log1p(np.sum(is_content & (fit < _UNEXPLAINED))),
        "words of other labels": float(np.any(is_content & elsewhere & (fit < 1))),
        "weakest field": float(np.where(support.same, 1, support.similarity).max(0).min()) if fields else 1.0,
    }


def meaning_key(sketch: Sketch) -> object:
    """Return a value that is equal for sketches which differ only in their root or in the order of conditions."""

    def key(value: object) -> object:
        if isinstance(value, Sketch | Related | AnyOf):
            return replace(value, conditions=()), frozenset(map(key, value.conditions))
        return ("not", key(value.condition)) if isinstance(value, Not) else value

    return key(canonical(sketch))
