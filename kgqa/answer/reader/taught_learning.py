"""Which words of a corrected question stand for which labels and names.

Each guess is tried on the reader: a word is kept as a synonym if it makes the right sketch clearly likelier.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import torch

from kgqa.answer.reader.sketch_reader import Linked, Reader, ReaderQuestion
from kgqa.answer.reader.sketch_reader_checks import ANY_QUERY
from kgqa.answer.reader.sketch_reader_rules import used_places
from kgqa.answer.reader.taught import Synonym, label_texts, wordings_of
from kgqa.model.reader.features import labels_of
from kgqa.model.reader.search import likelihoods
from kgqa.query.sketch.grammar import replay
from kgqa.query.sketch.linearize import NotMentionedError, linearize
from kgqa.query.sketch.tree import Sketch, labels_in
from kgqa.text.label_matching import is_content_word
from kgqa.text.words import plain

_MIN_GAIN = 0.7  # in log-probability
_SIMILARITY_WEIGHT = 3.0  # of a word's likeness to a label, beside the gain
_MAX_GUESSES = 24
_MAX_SYNONYMS = 4  # from one question


@torch.inference_mode()
def synonyms_shown(reader: Reader, asked: ReaderQuestion, known: Sequence[Synonym], sketch: Sketch) -> list[Synonym]:
    """Return the new synonyms that the right reading of a question shows. `known` are those in it already."""
    (linked,) = reader.link([asked], labels_in(sketch))
    if not linked:
        return []
    try:
        taken = linearize(sketch, linked.actions)
    except NotMentionedError as error:
        return _name_synonyms(linked, str(error.args[0]))
    if not replay(linked.actions, taken)[1]:
        return []
    words = [plain(word) for word in linked.read.words]

    def scores(choices: Sequence[Sequence[Synonym]]) -> np.ndarray:
        matchers = (reader.matcher.reworded(wordings_of([*known, *each], words)) for each in choices)
        encoded = reader.encode([linked._replace(matcher=matcher) for matcher in matchers])
        return likelihoods(reader.network, encoded, linked.actions, taken)

    guesses, learned = _guesses(linked, sketch, used_places(linked.actions, taken)), list[Synonym]()
    while guesses and len(learned) < _MAX_SYNONYMS:
        before, *after = scores([learned, *([*learned, guess] for guess in guesses)])
        gains = {guess: score - before for guess, score in zip(guesses, after, strict=True)}
        ranked = sorted(guesses, key=lambda guess: -gains[guess] - _SIMILARITY_WEIGHT * guesses[guess])
        if not (helpful := [guess for guess in ranked if gains[guess] >= _MIN_GAIN]):
            break
        learned.append(helpful[0])
        others = [guess for guess in ranked if guess.words != helpful[0].words]
        guesses = {guess: guesses[guess] for guess in others[: _MAX_GUESSES // 3]}
    return learned


def _guesses(linked: Linked, sketch: Sketch, mentioned: set[int]) -> dict[Synonym, float]:
    """Each free word with each label of the sketch, and how alike they are.

    A word that spells a label keeps that meaning. A modifier never stands for a kind, which would drop its condition.
    """
    (read, actions, matcher), labels = linked, label_texts(sketch)
    similarity = matcher.match(read.words, labels).similarity
    guesses = {
        Synonym(plain(read.words[place]), label): float(similarity[place, column])
        for place in _free_places(linked, mentioned)
        for column, label in enumerate(labels)
        if label not in actions.catalog.kinds or read.tree.labels[place] not in ("amod", "acomp", "advmod")
    }
    return dict(sorted(guesses.items(), key=lambda pair: -pair[1])[:_MAX_GUESSES])


def _free_places(linked: Linked, mentioned: set[int]) -> list[int]:
    """The places of the content words that are no constant, no whole label, and none of the words of any query."""
    read, actions, matcher = linked
    matches = matcher.match(read.words, labels_of(actions.catalog))
    spelled = matches.same[:, matches.share == 1].any(1)
    return [
        place
        for place, word in enumerate(read.words)
        if is_content_word(word) and not (place in mentioned or spelled[place] or plain(word) in ANY_QUERY)
    ]


def _name_synonyms(linked: Linked, name: str) -> list[Synonym]:
    """The words that must stand for a name which no mention gives, if only one run of words is left for it."""
    certain = {place for mention in linked.read.mentions if mention.certain for place in mention.words}
    free = enumerate(_free_places(linked, certain))
    runs = [[linked.read.words[place] for _, place in run] for _, run in groupby(free, lambda pair: pair[1] - pair[0])]
    return [Synonym(" ".join(map(plain, runs[0])), name=name)] if len(runs) == 1 and any(map(str.isalpha, name)) else []
