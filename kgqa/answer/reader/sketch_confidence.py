"""The features from which the confidence in a question's first reading is computed. Their weights are fitted on dev."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from kgqa.answer.reader.sketch_data_checks import DataChecks
from kgqa.model.reader.search import Found
from kgqa.query.sketch.mentions import Mention
from kgqa.query.sketch.tree import Sketch
from kgqa.text.word_classes import forms_of
from kgqa.text.words import label_words, plain

_MIN_RUN_SHARE = 0.02  # from which a rival reading is run, to see whether it gives the same answer
_BY_SIZE = frozenset({"largest", "biggest", "smallest"})
_SIZES = frozenset({"area", "population", "size", "capacity", "headcount", "employees", "enrollment", "acres"})
_NAMING_A_SIZE = frozenset({"by", "terms", "wise", "people", "inhabitants", "land"})


def data_features(
    data: DataChecks, words: Sequence[str], readings: Sequence[tuple[Found, Sketch]], shares: Sequence[float]
) -> dict[str, float]:
    """Rival readings that give the first one's answer are no reason to doubt it. An empty answer is.

    Nor is a rival that only measures "largest" in another way, since the answer says which way was taken.
    """
    likely = [each for each, share in zip(readings, shares, strict=True) if share >= min(_MIN_RUN_SHARE, shares[0])]
    outcomes = [data.outcome(sketch, words) for _, sketch in likely]
    agreeing = [
        place
        for place, (outcome, (_, sketch)) in enumerate(zip(outcomes, likely, strict=True))
        if not place or (outcome and outcome == outcomes[0]) or _is_another_size(words, likely[0][1], sketch)
    ]
    return {
        "agreeing share": _logit(min(1.0, sum(shares[place] for place in agreeing))),
        "agreeing forward": _logit(min(1.0, sum(math.exp(likely[place][0].forward) for place in agreeing))),
        "empty": float(outcomes[0] in (frozenset(), frozenset("0"))),
        "who is no agent": float(data.gives_no_agent(readings[0][1], words)),
    }


def _is_another_size(words: Sequence[str], first: Sketch, rival: Sketch) -> bool:
    """Whether two readings of "the largest country" differ only in which size they rank by, and no word names one."""
    sorts, lower = [first.sort, rival.sort], [plain(word) for word in words]
    if not all(sort and sort.field and not _SIZES.isdisjoint(label_words(sort.field.label).split()) for sort in sorts):
        return False
    kind = label_words(first.kind).split()[-1]
    is_vague = any(word in _BY_SIZE and kind in forms_of(noun) for word, noun in pairwise(lower))
    return is_vague and (_SIZES | _NAMING_A_SIZE).isdisjoint(lower) and replace(rival, sort=first.sort) == first


def _logit(probability: float) -> float:
    return math.log((probability + 1e-3) / (1.001 - probability))


def network_features(best: Found, share: float, used: Sequence[Mention]) -> dict[str, float]:
    """Return the decoder's and the check's evidence for the first reading, which uses these mentions."""
    return {
        "constant": 1.0,
        "forward": _logit(min(1.0, math.exp(best.forward))),
        "backward": _logit(math.exp(best.backward)),
        "share": _logit(share),
        "weakest word": _logit(float(best.accounted.min())),
        "weakest action": _logit(float(best.asked_for.min())),
        "actions": math.log(len(best.taken)),
        "unsaid values": float(sum(not mention.words for mention in used)),
    }
