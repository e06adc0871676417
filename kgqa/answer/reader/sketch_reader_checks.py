"""Which words of a question a sketch accounts for.

The backward check judges each word. Beside it stands a rule that needs no training: a name, a number or a negation
that the sketch does not use stops the answer, however sure the network is.
"""

import math
from dataclasses import replace

import numpy as np

from kgqa.model.reader.features import labels_of
from kgqa.model.reader.search import Found
from kgqa.query.sketch.canonical import canonical
from kgqa.query.sketch.catalog import Field, Link
from kgqa.query.sketch.grammar import KEY, Actions
from kgqa.query.sketch.tree import AnyOf, Not, Part, Related, Sketch, Test, labels_in, parts_of
from kgqa.text.label_matching import LabelMatcher, is_content_word
from kgqa.text.word_classes import COMPARING, LIGHT, NEGATION, OPERATORS, QUERY_WORDS
from kgqa.text.words import label_words, plain

_ACCOUNTED = 0.35  # the check's chance, below which a word counts as unused
_UNEXPLAINED = 0.45  # the similarity to every label of the sketch, below which nothing explains a word
_ANY_QUERY = LIGHT | OPERATORS | COMPARING | QUERY_WORDS
_ATTENDED = 0.25
_SILENT = (KEY["end"], KEY["close"], KEY["self"], KEY["show"], KEY["via"])


def words_of_steps(actions: Actions, found: Found) -> list[tuple[int, ...]]:
    """Return the places of the words that each action came from: a mention's own, or those that it attended to."""
    mentioned = {place for a in found.taken if _is_mention(actions, a) for place in actions.mention(a).words}
    free = [place for place, word in enumerate(actions.words) if place not in mentioned and plain(word) not in LIGHT]
    return [
        tuple(actions.mention(action).words)
        if _is_mention(actions, action)
        else (action - actions.first_word,)
        if action >= actions.first_word
        else tuple(place for place in free if attention[place] > _ATTENDED and action not in _SILENT)
        for action, attention in zip(found.taken, found.attention, strict=True)
    ]


def unused_places(actions: Actions, found: Found, sketch: Sketch, check: bool) -> tuple[int, ...]:
    used = {place for a in found.taken if _is_mention(actions, a) for place in actions.mention(a).words}
    used |= {action - actions.first_word for action in found.taken if action >= actions.first_word}
    unused = {place for m in actions.mentions if m.certain and used.isdisjoint(m.words) for place in m.words}
    if not any(map(_can_negate, parts_of(sketch))):
        unused |= {place for place, word in enumerate(actions.words) if plain(word) in NEGATION} - used
    if check:
        doubted = np.flatnonzero(found.accounted < _ACCOUNTED).tolist()
        unused |= {place for place in doubted if is_content_word(actions.words[place]) and place not in used}
    return tuple(sorted(unused))


def word_evidence(actions: Actions, found: Found, sketch: Sketch, matcher: LabelMatcher) -> dict[str, float]:
    """Compare the question's words with the sketch's labels, without the network, for the confidence."""
    taken = [actions.mention(action) for action in found.taken if _is_mention(actions, action)]
    used = {place for mention in taken for place in mention.words} | {a - actions.first_word for a in found.taken}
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


def _is_mention(actions: Actions, action: int) -> bool:
    return actions.first_mention <= action < actions.first_word


def _can_negate(part: Part) -> bool:
    """Whether a part can be what a negation asks for: "no more than 3" is a bound, and "no reviews" may be a zero."""
    if isinstance(part, Test):
        in_label = part.field and not NEGATION.isdisjoint(label_words(part.field.label).split())
        values = [getattr(operand, "value", None) for operand in part.operands]
        return bool(in_label) or part.operator in ("<", "<=", ">", ">=") or any(value in (0, True) for value in values)
    return isinstance(part, Not)
