"""What each word does, measured by leaving it out."""

import math
from typing import Any

from kgqa.answer.answerer import Answerer
from kgqa.answer.explanation import Explanation
from kgqa.formats.choices import MAX_CHOICES, clean_choices
from kgqa.text.words import plain

MAX_WORDS = 40  # distinct ones; each costs a pass of the encoder


def word_effects(workspace: Answerer, question: str, **options: Any) -> dict[str, float]:
    """For each word, in lower case, the share of its standing that the first candidate loses without it, from 0 to 1.

    A word that occurs twice is left out twice. A masked topic cannot be left out.
    """
    query = workspace.request(question, **options).quick()
    first = query.ask()
    if not first.candidates:
        return {}
    asked, best = query.asked, first.candidates[0].name
    if first.proposed and len(first.candidates) > 1:  # the same candidates must be compared
        asked = asked._replace(choices=clean_choices([own.name for own in first.candidates[:MAX_CHOICES]]))
    masked = () if workspace.manifest.choosing else [topic.token for topic in first.topics]
    words = [*dict.fromkeys(plain(token.text) for i, token in enumerate(first.tokens) if i not in masked)][:MAX_WORDS]
    trials = [asked, *(asked._replace(omitted=(*asked.omitted, word)) for word in words)]
    whole, *without = (
        _standing(own, best) for own in workspace.answer(trials, query.switches, query.topics, query.top)
    )
    return {word: max(0.0, 1 - left / whole) if whole else 0.0 for word, left in zip(words, without, strict=True)}


def _standing(explanation: Explanation, name: str) -> float:
    """Its probability among choices; else its graph score; else its share by the embedding scores."""
    candidate = next((own for own in explanation.candidates if own.name == name), None)
    if not candidate:
        return 0.0
    if candidate.probability is not None:
        return candidate.probability
    if candidate.graph is not None:
        return candidate.graph or candidate.score
    return 1 / sum(math.exp(min(own.score - candidate.score, 50)) for own in explanation.candidates)
