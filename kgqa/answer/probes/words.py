"""What each word of a question does, measured by leaving it out."""

import math
from dataclasses import replace
from typing import Any

from kgqa.answer.answerer import Answerer, Request
from kgqa.answer.explanation import Explanation
from kgqa.formats.choices import MAX_CHOICES, clean_choices
from kgqa.text.words import plain

MAX_WORDS = 40  # distinct ones; each costs a pass of the encoder


def word_effects(workspace: Answerer, question: str, **options: Any) -> dict[str, float]:
    """Give each word, in lower case, the share of its score that the first candidate loses without it, from 0 to 1.

    A word that occurs twice is left out twice. A masked topic cannot be left out. Where the answer is the result of a
    query, it is the share of its confidence that the result loses, and all of it if the result changes.
    """
    request = workspace.request(question, **options).quick()
    whole = request.ask()
    if whole.exact:
        return _effects_on_result(request, [plain(token.text) for token in whole.tokens])
    if not whole.candidates:
        return {}
    asked, best = request.asked, whole.candidates[0].name
    if whole.proposed and len(whole.candidates) > 1:  # the same candidates must be compared in every trial
        asked = asked._replace(choices=clean_choices([candidate.name for candidate in whole.candidates[:MAX_CHOICES]]))
    masked = [topic.token for topic in whole.topics] if workspace.traits.masks_topics else []
    words = [*dict.fromkeys(plain(token.text) for i, token in enumerate(whole.tokens) if i not in masked)][:MAX_WORDS]
    trials = [asked, *(asked._replace(omitted=(*asked.omitted, word)) for word in words)]
    explanations = workspace.answer(trials, replace(request.switches, reader=False), request.topics, request.top)
    full, *reduced = (_score_of(best, explanation) for explanation in explanations)
    return {word: max(0.0, 1 - left / full) if full else 0.0 for word, left in zip(words, reduced, strict=True)}


def _effects_on_result(request: Request, tokens: list[str]) -> dict[str, float]:
    if request.switches.reading:  # a reading that the user chose depends on no word
        return {}
    asked, words = request.asked, [*dict.fromkeys(tokens)][:MAX_WORDS]
    trials = [asked, *(asked._replace(omitted=(*asked.omitted, word)) for word in words)]
    whole, *reduced = request.workspace.predict(trials, request.switches, request.topics)
    if not whole.confidence:
        return {}
    expected = whole.answers or whole.candidates
    kept = (trial.confidence if (trial.answers or trial.candidates) == expected else 0.0 for trial in reduced)
    return {word: max(0.0, 1 - left / whole.confidence) for word, left in zip(words, kept, strict=True)}


def _score_of(name: str, explanation: Explanation) -> float:
    """Give a candidate's probability if it has one, or else its graph score, or else its embedding scores' share."""
    candidate = next((listed for listed in explanation.candidates if listed.name == name), None)
    if not candidate:
        return 0.0
    if candidate.probability is not None:
        return candidate.probability
    if candidate.graph is not None:
        return candidate.graph or candidate.score
    return 1 / sum(math.exp(min(rival.score - candidate.score, 50)) for rival in explanation.candidates)
