"""The features from which the confidence in a question's first reading is computed. Their weights are fitted on dev."""

import math
from collections.abc import Sequence

from kgqa.answer.reader.sketch_data_checks import DataChecks
from kgqa.model.reader.search import Found
from kgqa.query.sketch.mentions import Mention
from kgqa.query.sketch.tree import Sketch

_MIN_RUN_SHARE = 0.02  # from which a rival reading is run, to see whether it gives the same answer


def data_features(
    data: DataChecks, words: Sequence[str], readings: Sequence[tuple[Found, Sketch]], shares: Sequence[float]
) -> dict[str, float]:
    """Rival readings that give the first one's answer are no reason to doubt it. An empty answer is."""
    likely = [each for each, share in zip(readings, shares, strict=True) if share >= min(_MIN_RUN_SHARE, shares[0])]
    outcomes = [data.outcome(sketch, words) for _, sketch in likely]
    agreeing = [place for place, outcome in enumerate(outcomes) if not place or (outcome and outcome == outcomes[0])]
    return {
        "agreeing share": _logit(min(1.0, sum(shares[place] for place in agreeing))),
        "agreeing forward": _logit(min(1.0, sum(math.exp(likely[place][0].forward) for place in agreeing))),
        "empty": float(outcomes[0] in (frozenset(), frozenset("0"))),
        "who is no agent": float(data.gives_no_agent(readings[0][1], words)),
    }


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
