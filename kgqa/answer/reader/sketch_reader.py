"""Reading a question against any catalog: link, encode, decode with a beam, and check each sketch backwards."""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import expit, logsumexp

from kgqa.answer.reader.sketch_best_first import best_first
from kgqa.answer.reader.sketch_confidence import data_features, network_features
from kgqa.answer.reader.sketch_data_checks import DataChecks
from kgqa.answer.reader.sketch_reader_checks import WordEvidence, doubted_places, meaning_key, words_of_steps
from kgqa.answer.reader.sketch_reader_rules import dropped_places, is_implausible
from kgqa.answer.reader.sketch_roles import redirected
from kgqa.answer.reader.taught import label_texts
from kgqa.model.reader.features import reader_input
from kgqa.model.reader.inputs import stack
from kgqa.model.reader.network import Encoded
from kgqa.model.reader.search import Found, checked, search
from kgqa.model.reader.shortlist import Item, relevance, shortlisted, unsaid_values
from kgqa.query.sketch.grammar import Actions, replay
from kgqa.query.sketch.mentions import Mention
from kgqa.query.sketch.tree import Sketch
from kgqa.text.encoder import Pretrained, load_encoder
from kgqa.text.label_matching import LabelMatcher, is_content_word
from kgqa.text.mentions.finder import MentionFinder
from kgqa.text.mentions.tokens import MAX_WORDS, reader_words
from kgqa.text.parser import SHIPPED as SHIPPED_PARSER
from kgqa.text.parser import Tree, load_parser
from kgqa.text.word_classes import forms_of
from kgqa.text.words import Word, plain
from kgqa.unicode import tidy
from kgqa.workspace.reader_weights import SHIPPED, read_reader_manifest, read_reader_network

MIN_CONFIDENCE = 0.75
_BROKEN_RULE = 6.0  # in log-probability
_SURELY_ACCOUNTED = 0.9  # the check's chance, from which it overrules the comparison of a word with the labels


class SketchReading(NamedTuple):
    sketch: Sketch
    forward: float | None  # the decoder's probability of the sketch, given the question
    backward: float | None  # the check's probability that the sketch restores the question
    share: float  # of the joint score of all the readings


@dataclass(frozen=True)
class ReadQuestion:
    words: tuple[str, ...]
    tree: Tree = Tree((), ())  # noqa: RUF009
    mentions: tuple[Mention, ...] = ()
    readings: tuple[SketchReading, ...] = ()  # the best first
    confidence: float = 0.0  # the chance that the first reading is right
    unused: tuple[int, ...] = ()  # the places of the words that it does not account for
    typos: tuple[tuple[str, str], ...] = ()  # words that it takes for others: as typed, and as they are read
    weights: tuple[float, ...] = ()  # for each word, the decoder's greatest attention to it
    features: dict[str, float] = field(default_factory=dict)  # from which the confidence is computed


class ReaderQuestion(NamedTuple):
    """A question with the graph that it is about."""

    text: str
    data: DataChecks
    finder: MentionFinder
    omitted: Container[str] = ()
    wordings: Mapping[str, str] = {}  # for some labels, the words that this question uses for them


class Linked(NamedTuple):
    """A question with its mentions found, its labels shortlisted and its words parsed."""

    read: ReadQuestion  # without readings
    actions: Actions
    matcher: LabelMatcher
    asked: ReaderQuestion


Searched = tuple[Linked, list[Found]] | None
"""A question with the sketches that the decoder found, or None if it cannot be read."""


class Reader:
    """It holds nothing of any graph, and can be shared between threads."""

    def __init__(self, folder: Path) -> None:
        self.manifest = manifest = read_reader_manifest(folder)
        encoder = load_encoder(manifest.encoder, manifest.encoder_revision)
        assert isinstance(encoder, Pretrained)
        self.network = read_reader_network(folder, manifest, encoder.model.state_dict())
        self.matcher, self.parser = LabelMatcher(encoder), load_parser(SHIPPED_PARSER)
        self.known_words = frozenset(manifest.known_words)

    @staticmethod
    @cache
    def shipped() -> "Reader":
        return Reader(SHIPPED)

    def read(
        self, questions: Sequence[ReaderQuestion], *, syntax: bool = True, gcn: bool = True, check: bool = True
    ) -> list[ReadQuestion]:
        """Read a batch. Without the `check`, the decoder alone orders the readings and gives the confidence."""
        return [self.ordered(each, check) for each in self.searched(questions, syntax, gcn)]

    @torch.inference_mode()
    def searched(self, questions: Sequence[ReaderQuestion], syntax: bool = True, gcn: bool = True) -> list[Searched]:
        """Run the network on a batch. This is the slow part of `read`, and is the same with or without the check."""
        linked = self.link(questions)
        if not (readable := [each for each in linked if each]):
            return [None] * len(linked)
        encoded, actions = self.encode(readable, syntax, gcn), [each.actions for each in readable]
        found = iter(checked(self.network, encoded, actions, search(self.network, encoded, actions)))
        return [(each, next(found)) if each else None for each in linked]

    def ordered(self, searched: Searched, check: bool) -> ReadQuestion:
        return self.with_readings(*searched, check) if searched else ReadQuestion(())

    def link(self, questions: Sequence[ReaderQuestion], needed: Sequence[Item] = ()) -> list[Linked | None]:
        """Return None for a question without words or with too many. The labels `needed` are never left out."""
        texts = [tidy(question.text) for question in questions]
        spans = [
            [word for word in reader_words(text) if plain(word.text) not in question.omitted]
            for text, question in zip(texts, questions, strict=True)
        ]
        rows = [
            row for row, each in enumerate(spans) if 0 < len(each) <= MAX_WORDS and questions[row].data.catalog.kinds
        ]
        self.matcher.vectors(["a", *(w.text.lower() for row in rows for w in spans[row] if is_content_word(w.text))])
        mentions = [questions[row].finder.find(texts[row], spans[row], date.today()) for row in rows]
        reads = [
            _respelled(spans[row], found, questions[row].finder) for row, found in zip(rows, mentions, strict=True)
        ]
        trees = self.parser.parse([tuple(map(plain, read.words)) for read in reads])
        linked: list[Linked | None] = [None] * len(questions)
        for row, read, tree in zip(rows, reads, trees, strict=True):
            asked, words, found = questions[row], read.words, read.mentions
            matcher = self.matcher.reworded(asked.wordings)
            catalog = shortlisted(
                asked.data.catalog, relevance(asked.data.catalog, words, found, matcher), needed=needed
            )
            actions = Actions(catalog, [*found, *unsaid_values(catalog, words, found, matcher)], words)
            linked[row] = Linked(replace(read, tree=tree), actions, matcher, asked)
        return linked

    def encode(self, linked: Sequence[Linked], syntax: bool = True, gcn: bool = True) -> Encoded:
        given = stack([reader_input(actions, read.tree, matcher) for read, actions, matcher, _ in linked])
        return self.network.encode(given, torch.tensor([syntax] * len(linked)), torch.tensor([gcn] * len(linked)))

    def with_readings(self, linked: Linked, found: list[Found], check: bool = True) -> ReadQuestion:
        """Order the sketches. One that passes the rules comes before the others, unless it is far less likely."""
        read, actions, matcher, asked = linked
        if not found:
            return read
        merged = [(_with_taught_words(each, sketch, linked), sketch) for each, sketch in _merged(actions, found)]
        dropped = [dropped_places(actions, each.taken, sketch) for each, sketch in merged]
        scores = np.array([each.forward + check * each.backward for each, _ in merged])
        odd = [is_implausible(actions, each.taken, sketch) for each, sketch in merged]
        scores -= _BROKEN_RULE * (np.array(list(map(bool, dropped))) | odd)
        scores -= [asked.data.penalty(sketch, read.words) for _, sketch in merged]
        order = np.argsort(-scores, kind="stable")
        merged, shares = [merged[place] for place in order], np.exp(scores[order] - logsumexp(scores)).tolist()
        best, sketch = merged[0]
        used = [actions.mention(action) for action in best.taken if actions.is_mention(action)]
        evidence = WordEvidence(actions, best, sketch, matcher, self.known_words | _taught_words(sketch, asked))
        features = network_features(best, shares[0], used) | evidence.features()
        features |= data_features(asked.data, read.words, merged, shares)
        calibrated = float(expit(sum(weight * features[name] for name, weight in self.manifest.calibration.items())))
        suspect = evidence.other_labels() | evidence.surplus(read.tree)
        unexplained = dropped[order[0]] | {p for p in suspect if not check or best.accounted[p] < _SURELY_ACCOUNTED}
        unexplained |= evidence.foreign(read.words, read.tree) | evidence.other_fields(read.tree)
        unexplained |= asked.data.unsigned_places(sketch, read.words) | asked.data.untotalled_places(sketch, read.words)
        unused = tuple(sorted(unexplained | doubted_places(actions, best) if check else unexplained))
        return replace(
            read,
            readings=tuple(
                SketchReading(sketch, math.exp(each.forward), math.exp(each.backward), share)
                for (each, sketch), share in zip(merged, shares, strict=True)
            ),
            confidence=0.0 if unused or odd[order[0]] else calibrated if check else math.exp(best.forward),
            unused=unused,
            typos=(*read.typos, *_typos(used)),
            weights=tuple(best.attention.max(0).tolist()),
            features=features | {"unused": float(len(unused) or odd[order[0]])},
        )


def _respelled(spans: Sequence[Word], mentions: Sequence[Mention], finder: MentionFinder) -> ReadQuestion:
    typed = [word.text for word in spans]
    meant = finder.respelled(typed, mentions)
    words = tuple(meant.get(place, word) for place, word in enumerate(typed))
    return ReadQuestion(words, mentions=tuple(mentions), typos=tuple((typed[at], word) for at, word in meant.items()))


def _merged(actions: Actions, found: Sequence[Found]) -> list[tuple[Found, Sketch]]:
    """Sketches that mean the same are one reading, with the sum of their probabilities."""
    by_meaning: dict[object, tuple[Found, Sketch]] = {}
    words = [plain(word) for word in actions.words]
    for each in found:
        sketch = replay(actions, each.taken, words_of_steps(actions, each))[1]
        assert sketch
        sketch = best_first(words, redirected(words, sketch))
        if (key := meaning_key(sketch)) in by_meaning:
            first, sketch = by_meaning[key]
            each = first._replace(forward=float(np.logaddexp(first.forward, each.forward)))
        by_meaning[key] = each, sketch
    return list(by_meaning.values())


def _taught_words(sketch: Sketch, asked: ReaderQuestion) -> set[str]:
    """The words that the owner has tied to a label which this sketch has."""
    said = (asked.wordings.get(label, "") for label in label_texts(sketch)) if asked.wordings else ()
    return {form for wording in said for word in wording.split() for form in forms_of(word)}


def _with_taught_words(found: Found, sketch: Sketch, linked: Linked) -> Found:
    """A taught word is accounted for, whatever the backward check makes of it."""
    if not (taught := _taught_words(sketch, linked.asked)):
        return found
    is_taught = np.array([plain(word) in taught for word in linked.read.words])
    backward = min(0.0, found.backward - float(np.log(found.accounted[is_taught] + 1e-9).sum()))
    return found._replace(backward=backward, accounted=np.where(is_taught, np.float32(1), found.accounted))


def _typos(used: Sequence[Mention]) -> list[tuple[str, str]]:
    meant = ((mention, (*mention.things.values(), *mention.texts.values())) for mention in used if mention.misspelled)
    return list(dict.fromkeys((mention.text, names[0][0]) for mention, names in meant))
