"""Which words of a corrected question stand for which labels and names.

Each guess is tried on the reader: a word is a synonym if it makes the right sketch clearly likelier, and the synonyms
are kept only if the reader then finds that sketch's labels by itself.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch

from kgqa.answer.reader.sketch_reader import Linked, Reader, ReaderQuestion
from kgqa.answer.reader.sketch_reader_checks import ANY_QUERY, NOUNS
from kgqa.answer.reader.sketch_reader_rules import dropped_mentions, used_places
from kgqa.answer.reader.taught import Synonym, label_texts, wordings_of
from kgqa.model.reader.features import labels_of
from kgqa.model.reader.search import checked, likelihoods, search
from kgqa.query.sketch.grammar import replay
from kgqa.query.sketch.linearize import NotMentionedError, linearize
from kgqa.query.sketch.tree import Sketch, labels_in
from kgqa.text.label_matching import is_content_word
from kgqa.text.word_classes import forms_of
from kgqa.text.words import plain

_MIN_GAIN = 0.7  # in log-probability
_SIMILARITY_WEIGHT = 8.0
_UNSAID_LABEL = 5.0  # a label that no word says goes before one that needs none
_RELATED, _ALIKE = 0.35, 0.55  # similarities between a word and a label
_MODIFIERS = ("amod", "acomp", "advmod", "compound")
_RIVALS = (16, 9.0)  # the width and the margin of the beam in which readings with the same answer are sought
_MAX_GUESSES = 10
_MAX_SYNONYMS = 3  # from one question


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
    words, learned = [plain(word) for word in linked.read.words], list[Synonym]()

    def reworded(synonyms: Sequence[Synonym]) -> Linked:
        wordings = wordings_of([*known, *synonyms], words)
        return linked._replace(matcher=reader.matcher.reworded(wordings), asked=asked._replace(wordings=wordings))

    def scores(choices: Sequence[Sequence[Synonym]]) -> np.ndarray:
        return likelihoods(reader.network, reader.encode(list(map(reworded, choices))), linked.actions, taken)

    doubtful = _doubtful_labels(reader, linked, taken)
    while (trial := _trial(reader, reworded(learned), taken)).missed or trial.unused:
        guesses = _guesses(reworded(learned), taken, trial, doubtful, [*known, *learned])
        if not guesses or len(learned) == _MAX_SYNONYMS:
            break
        before, *after = scores([learned, *([*learned, guess] for guess in guesses)])
        gains = {guess: score - before for guess, score in zip(guesses, after, strict=True)}
        if not (helpful := [guess for guess in guesses if gains[guess] >= _MIN_GAIN or guesses[guess].is_unused]):
            break
        learned.append(max(helpful, key=lambda guess: gains[guess] + guesses[guess].prior))
    return [] if trial.missed else learned


class _Trial(NamedTuple):
    """What keeps the reader from the right sketch."""

    missed: set[str]  # its labels that the reader's own first reading lacks
    unused: tuple[int, ...]  # the places of the words that would stop it from being answered


class _Guess(NamedTuple):
    prior: float  # beside the gain, from how alike the word and the label are, and from the word being a noun
    is_unused: bool


def _sketch(linked: Linked, taken: Sequence[int]) -> Sketch:
    sketch = replay(linked.actions, taken)[1]
    assert sketch
    return sketch


def _trial(reader: Reader, linked: Linked, taken: Sequence[int]) -> _Trial:
    encoded, actions = reader.encode([linked]), [linked.actions]
    written = search(reader.network, encoded, actions)[0]
    own, right = (checked(reader.network, encoded, actions, [each])[0] for each in (written, [(tuple(taken), 0.0)]))
    first = {label for each in reader.with_readings(linked, own).readings[:1] for label in label_texts(each.sketch)}
    return _Trial(set(label_texts(_sketch(linked, taken))) - first, reader.with_readings(linked, right).unused)


def _doubtful_labels(reader: Reader, linked: Linked, taken: Sequence[int]) -> set[str]:
    """The labels that another likely reading, with the same answer, does without. One answer says nothing of them."""
    sketch, data, words = _sketch(linked, taken), linked.asked.data, linked.read.words
    labels, answer, doubtful = set(label_texts(sketch)), data.outcome(sketch, words), set[str]()
    for other, _ in search(reader.network, reader.encode([linked]), [linked.actions], *_RIVALS)[0]:
        lacking = labels - set(label_texts(rival := _sketch(linked, other)))
        if lacking - doubtful and not dropped_mentions(linked.actions, other) and data.outcome(rival, words) == answer:
            doubtful |= lacking
    return doubtful


def _guesses(
    linked: Linked, taken: Sequence[int], trial: _Trial, doubtful: set[str], known: Sequence[Synonym]
) -> dict[Synonym, _Guess]:
    """Pair the free words with the labels that the reader missed, and the words that it cannot use with any label.

    A kind, or a label that needs no word, takes only a word that is like it. Any other might be a condition that
    happens not to change this answer.
    """
    (read, actions, matcher, _), (missed, unused) = linked, trial
    labels = label_texts(_sketch(linked, taken))
    matches = matcher.match(read.words, labels)
    supplied = {
        field.label for action in taken if actions.is_mention(action) for field in actions.mention(action).texts
    }
    taught = {form for synonym in known for form in forms_of(synonym.words)}
    guesses = {}
    for place in _free_places(linked, used_places(actions, taken)):
        word, role = plain(read.words[place]), read.tree.labels[place]
        for column, label in enumerate(labels):
            similarity = float(matches.similarity[place, column])
            is_spare = label in supplied or label in actions.catalog.kinds or matches.share[column] == 1
            if word in taught or label in doubtful or (matches.same[place].any() and not matches.same[place, column]):
                continue
            if is_spare and similarity < (_ALIKE if role in _MODIFIERS else _RELATED):
                continue
            if place in unused or label in missed:
                prior = _SIMILARITY_WEIGHT * similarity + (role in NOUNS) + _UNSAID_LABEL * (not is_spare)
                guesses[Synonym(word, label)] = _Guess(prior, place in unused)
    return dict(sorted(guesses.items(), key=lambda pair: -pair[1].prior)[:_MAX_GUESSES])


def _free_places(linked: Linked, mentioned: set[int]) -> list[int]:
    """The places of the content words that are no constant, no whole label, and none of the words of any query."""
    read, actions, matcher, _ = linked
    matches = matcher.match(read.words, labels_of(actions.catalog))
    spelled = np.asarray(matches.same[:, matches.share == 1].any(1))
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
