"""Reading a question against any catalog: link, encode, decode with a beam, and check each sketch backwards."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import expit, logsumexp

from kgqa.answer.reader.sketch_reader_checks import WordEvidence, doubted_places, meaning_key, words_of_steps
from kgqa.answer.reader.sketch_reader_rules import dropped_places, is_implausible
from kgqa.model.reader.features import reader_input
from kgqa.model.reader.inputs import stack
from kgqa.model.reader.search import Found, search
from kgqa.model.reader.shortlist import relevance, shortlisted, unsaid_values
from kgqa.query.sketch.catalog import Catalog
from kgqa.query.sketch.grammar import Actions, replay
from kgqa.query.sketch.mentions import Mention
from kgqa.query.sketch.tree import Sketch
from kgqa.text.encoder import Pretrained, load_encoder
from kgqa.text.label_matching import LabelMatcher
from kgqa.text.mentions.finder import MentionFinder
from kgqa.text.mentions.tokens import MAX_WORDS, reader_words
from kgqa.text.parser import SHIPPED as SHIPPED_PARSER
from kgqa.text.parser import Tree, load_parser
from kgqa.text.words import plain
from kgqa.unicode import tidy
from kgqa.workspace.reader_weights import SHIPPED, read_reader_manifest, read_reader_network

MIN_CONFIDENCE = 0.7
_BROKEN_RULE = 6.0  # in log-probability


class SketchReading(NamedTuple):
    sketch: Sketch
    forward: float  # the decoder's probability of the sketch, given the question
    backward: float  # the check's probability that the sketch restores the question
    share: float  # of the joint score of all the readings


@dataclass(frozen=True)
class ReadQuestion:
    words: tuple[str, ...]
    tree: Tree = Tree((), ())  # noqa: RUF009
    mentions: tuple[Mention, ...] = ()
    readings: tuple[SketchReading, ...] = ()  # the best first
    confidence: float = 0.0  # the chance that the first reading is right
    unused: tuple[int, ...] = ()  # the places of the words that it does not account for
    typos: tuple[tuple[str, str], ...] = ()  # names that it takes for others: as typed, and as the graph has them
    weights: tuple[float, ...] = ()  # for each word, the decoder's greatest attention to it
    features: dict[str, float] = field(default_factory=dict)  # from which the confidence is computed


class Reader:
    """It holds nothing of any graph, and can be shared between threads."""

    def __init__(self, folder: Path) -> None:
        self.manifest = manifest = read_reader_manifest(folder)
        encoder = load_encoder(manifest.encoder, manifest.encoder_revision)
        assert isinstance(encoder, Pretrained)
        self._network = read_reader_network(folder, manifest, encoder.model.state_dict())
        self._matcher, self._parser = LabelMatcher(encoder), load_parser(SHIPPED_PARSER)

    @staticmethod
    @cache
    def shipped() -> "Reader":
        return Reader(SHIPPED)

    @torch.inference_mode()
    def read(
        self,
        question: str,
        catalog: Catalog,
        finder: MentionFinder,
        *,
        syntax: bool = True,
        gcn: bool = True,
        check: bool = True,
        omitted: Container[str] = (),
    ) -> ReadQuestion:
        """Without the `check`, the decoder alone orders the readings and gives the confidence."""
        text = tidy(question)
        spans = [word for word in reader_words(text) if plain(word.text) not in omitted]
        words = tuple(word.text for word in spans)
        if not 0 < len(words) <= MAX_WORDS or not catalog.kinds:
            return ReadQuestion(())
        mentions = finder.find(text, spans, date.today())
        catalog = shortlisted(catalog, relevance(catalog, words, mentions, self._matcher))
        actions = Actions(catalog, [*mentions, *unsaid_values(catalog, words, mentions, self._matcher)], words)
        (tree,) = self._parser.parse([tuple(map(plain, words))])
        given = stack([reader_input(actions, tree, self._matcher)])
        found = search(self._network, self._network.encode(given, torch.tensor([syntax]), torch.tensor([gcn])), actions)
        read = ReadQuestion(words, tree, tuple(mentions))
        return self._with_readings(read, actions, found, check) if found else read

    def _with_readings(self, read: ReadQuestion, actions: Actions, found: list[Found], check: bool) -> ReadQuestion:
        """A reading that passes the rules comes before any that does not, unless it is far less likely."""
        merged = _merged(actions, found)
        dropped = [dropped_places(actions, each.taken, sketch) for each, sketch in merged]
        scores = np.array([each.forward + check * each.backward for each, _ in merged])
        odd = [is_implausible(actions, each.taken, sketch) for each, sketch in merged]
        scores -= _BROKEN_RULE * (np.array(list(map(bool, dropped))) | odd)
        order = np.argsort(-scores, kind="stable")
        merged, shares = [merged[place] for place in order], np.exp(scores[order] - logsumexp(scores)).tolist()
        best, sketch = merged[0]
        used = [actions.mention(action) for action in best.taken if actions.is_mention(action)]
        evidence = WordEvidence(actions, best, sketch, self._matcher)
        features = _features(best, shares[0], used) | evidence.features()
        calibrated = float(expit(sum(weight * features[name] for name, weight in self.manifest.calibration.items())))
        calibrated = min(calibrated, math.exp(best.backward))
        unexplained = dropped[order[0]] | evidence.other_labels() | evidence.surplus(read.tree)
        unused = tuple(sorted(unexplained | doubted_places(actions, best) if check else unexplained))
        return replace(
            read,
            readings=tuple(
                SketchReading(sketch, math.exp(each.forward), math.exp(each.backward), share)
                for (each, sketch), share in zip(merged, shares, strict=True)
            ),
            confidence=0.0 if unused or odd[order[0]] else calibrated if check else math.exp(best.forward),
            unused=unused,
            typos=tuple(_typos(used)),
            weights=tuple(best.attention.max(0).tolist()),
            features=features | {"unused": float(len(unused))},
        )


def _merged(actions: Actions, found: Sequence[Found]) -> list[tuple[Found, Sketch]]:
    """Sketches that mean the same are one reading, with the sum of their probabilities."""
    by_meaning: dict[object, tuple[Found, Sketch]] = {}
    for each in found:
        sketch = replay(actions, each.taken, words_of_steps(actions, each))[1]
        assert sketch
        if (key := meaning_key(sketch)) in by_meaning:
            first, sketch = by_meaning[key]
            each = first._replace(forward=float(np.logaddexp(first.forward, each.forward)))
        by_meaning[key] = each, sketch
    return list(by_meaning.values())


def _features(best: Found, share: float, used: Sequence[Mention]) -> dict[str, float]:
    def logit(probability: float) -> float:
        return math.log((probability + 1e-3) / (1.001 - probability))

    return {
        "constant": 1.0,
        "forward": logit(min(1.0, math.exp(best.forward))),
        "backward": logit(math.exp(best.backward)),
        "share": logit(share),
        "weakest word": logit(float(best.accounted.min())),
        "weakest action": logit(float(best.asked_for.min())),
        "actions": math.log(len(best.taken)),
        "unsaid values": float(sum(not mention.words for mention in used)),
    }


def _typos(used: Sequence[Mention]) -> list[tuple[str, str]]:
    meant = ((mention, (*mention.things.values(), *mention.texts.values())) for mention in used if mention.misspelled)
    return list(dict.fromkeys((mention.text, names[0][0]) for mention, names in meant))
