"""Grouping errors that are worded alike or were misread alike, so that one cure can be found for many."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import sqrt
from typing import Literal, NamedTuple

from kgqa.evaluation.analysis.records import Record
from kgqa.text.word_classes import LIGHT

MIN_ERRORS = 2
_MAX_WORDS = 6  # of a phrase
_MAX_PHRASES = 30
_SAMPLED = 1_500  # errors, and as many right answers, in which phrases are looked for
_WORD = re.compile(r"\[[^\[\]]*\]|[^\W_]+(?:'t\b)?")
_GAP = "…"  # stands for a topic in brackets


class Group(NamedTuple):
    """Errors that share a phrase of the question, or what went wrong."""

    by: Literal["wording", "misreading"]
    value: str
    errors: int
    questions: int | None  # all that have the phrase, whether right or wrong
    example: str


def wording_of(question: str) -> str:
    """Write a question's words in lower case, each between spaces, so that a phrase is found as a substring."""
    words = _WORD.findall(question.casefold().replace("’", "'"))
    return f" {' '.join(_GAP if word[0] == '[' else word for word in words)} "


def phrase_key(phrase: str) -> str:
    """Write a phrase as it occurs in what `wording_of` gives."""
    return wording_of(phrase.replace(_GAP, "[]"))


def find_groups(records: Sequence[Record], wordings: Sequence[str]) -> list[Group]:
    """List the groups, the largest first. An error can be in several. `wordings` are the records' own."""
    errors = [(record, wording) for record, wording in zip(records, wordings, strict=True) if not record.right]
    members: dict[str, list[Record]] = defaultdict(list)
    for record, _ in errors:
        for misreading in record.misreadings:
            members[misreading].append(record)
    groups = [Group("misreading", key, len(found), None, found[0].question) for key, found in members.items()]
    rights = [wording for record, wording in zip(records, wordings, strict=True) if record.right]
    for phrase in _telling_phrases([wording for _, wording in errors], rights):
        key = f" {phrase} "
        found = [record for record, wording in errors if key in wording]
        groups.append(
            Group("wording", phrase, len(found), len(found) + sum(key in w for w in rights), found[0].question)
        )
    return sorted((group for group in groups if group.errors >= MIN_ERRORS), key=lambda g: (-g.errors, g.by, g.value))


def _telling_phrases(errors: Sequence[str], rights: Sequence[str]) -> list[str]:
    """Find phrases whose questions go wrong much more often than others, each of which adds mostly new errors.

    They are taken in order of their z-score against the usual rate of errors. Of phrases that cover the same
    questions, the longest is taken.
    """
    if not errors:
        return []
    usual = min(len(errors) / (len(errors) + len(rights)), 0.8)  # so that a file of errors alone has groups too
    sampled_errors, sampled_rights = (texts[:: len(texts) // _SAMPLED + 1] for texts in (errors, rights))
    error_weight, right_weight = len(errors) / len(sampled_errors), len(rights) / max(len(sampled_rights), 1)
    places: dict[str, set[int]] = defaultdict(set)
    for place, wording in enumerate(sampled_errors):
        for phrase in _phrases(wording):
            places[phrase].add(place)
    in_rights = Counter(phrase for wording in sampled_rights for phrase in _phrases(wording) if phrase in places)
    scored = []
    for phrase, found in places.items():
        rate = len(found) * error_weight / (len(found) * error_weight + in_rights[phrase] * right_weight)
        if len(found) >= MIN_ERRORS and rate >= min(2 * usual, (1 + usual) / 2):
            scored.append(((rate - usual) * sqrt(len(found) / rate), phrase.count(" "), phrase))
    chosen: list[str] = []
    covered: set[int] = set()
    for _, _, phrase in sorted(scored, reverse=True):
        if len(chosen) < _MAX_PHRASES and 2 * len(places[phrase] - covered) > len(places[phrase]):
            chosen.append(phrase)
            covered |= places[phrase]
    return chosen


def _phrases(wording: str) -> Iterable[str]:
    """Return the distinct runs of words that have more than small words."""
    words = wording.split()
    telling = [word not in LIGHT and word not in (_GAP, "and") for word in words]
    return {
        " ".join(words[start:end])
        for start in range(len(words))
        for end in range(start + 1, min(start + _MAX_WORDS, len(words)) + 1)
        if any(telling[start:end])
    }
