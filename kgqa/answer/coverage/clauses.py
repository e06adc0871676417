"""Telling the request in a question from remarks about whoever asks it, which put no condition on the answers."""

from collections.abc import Container, Iterator, Sequence
from itertools import pairwise

from kgqa.text.word_classes import (
    LIGHT,
    NEGATION,
    OPERATORS,
    PERSONAL,
    PUNCTUATION,
    RESTRICTING,
    SMALL_TALK,
    WISHING,
)

QUESTION_WORDS = frozenset({"what", "whats", "wat", "which", "wich", "who", "whos", "whom", "whose"})
QUESTION_WORDS |= {"where", "wheres", "when", "why", "how"}
AUXILIARIES = frozenset(
    {"is", "are", "was", "were", "do", "does", "did", "has", "have", "can", "could", "will", "would"}
)
_COMMANDS = frozenset({"list", "name", "tell", "give", "show", "find", "identify", "provide", "enumerate"})
_SUBJECTS = frozenset({"i", "we", "im", "ive"})
_KNOWING = frozenset({"know", "idea", "clue", "remember", "recall", "learned", "sure"})
_JOINING = frozenset({"and", "but", "so", "if", "when", "while", "because", "before", "as", "since"})
_PREPOSITIONS = frozenset({"in", "on", "at", "of", "by", "with", "among", "for", "from", "to", "as", "under"})


def split_clauses(words: Sequence[str]) -> list[range]:
    """Return the places of each clause. One ends at punctuation, or before "and I", "so what" and the like."""
    bounds = [0]
    for place, (word, following) in enumerate(pairwise([*words, ""])):
        starts_clause = following in _SUBJECTS or following in QUESTION_WORDS
        if (word in PUNCTUATION and (word != "-" or starts_clause)) or (
            word in _KNOWING and following in QUESTION_WORDS
        ):
            bounds.append(place + 1)
        elif word in _JOINING and starts_clause:
            bounds.append(place)
    return [range(start, end) for start, end in pairwise([*bounds, len(words)]) if start < end]


def opening(words: Sequence[str], clause: range) -> int | None:
    """Return the place of the word that makes a clause a question: "which", or the "is" of "is Lima a city"."""
    first = words[clause[0]]
    if first in _JOINING and words[clause[0] + 1 : clause[0] + 2] and words[clause[0] + 1] in _SUBJECTS:
        return None
    content = [place for place in clause if words[place] not in LIGHT and words[place] not in _JOINING - {"when"}]
    for place in clause:
        if words[place] in QUESTION_WORDS and (not content or place <= content[0] or place >= content[-1]):
            return place
    asks_politely = len(clause) > 1 and words[clause[1]] in ("you", "u", "someone", "anyone", "i", "we")
    if first in AUXILIARIES and not asks_politely and QUESTION_WORDS.isdisjoint(words[place] for place in clause):
        return clause[0]
    return None


def requests(words: Sequence[str], asking: Container[int]) -> list[range]:
    """Return the clauses that ask for something. Failing any, the last one with a word in `asking` does."""
    clauses = split_clauses(words)
    found = [
        clause
        for clause in clauses
        if opening(words, clause) is not None or not _COMMANDS.isdisjoint(words[place] for place in clause[:3])
    ]
    naming = [clause for clause in clauses if any(place in asking for place in clause)]
    if naming and not any(clause in naming for clause in found):
        found.append(naming[-1])
    return found or clauses


def remarks(
    words: Sequence[str], topics: Sequence[int], asking: Container[int], answer_words: Container[int], is_list: bool
) -> set[int]:
    """Return the places of the words that only tell the asker's circumstances.

    `asking` holds the places of the words that say the last relation, and `answer_words` of those that name the kind
    of the answers. `is_list` says that the answers are a list of things, which nearly any word could narrow, and not
    an attribute of the topic.
    """
    asked = requests(words, asking)
    found: set[int] = set()
    for clause in split_clauses(words):
        said = [words[place] for place in clause]
        if clause in asked:
            found.update(() if is_list else _personal_purpose(words, clause, asking))
        elif all(word in LIGHT or word in SMALL_TALK for word in said):
            found.update(clause)
        elif not _restricts(said, is_list) and not (is_list and any(place in answer_words for place in clause)):
            introduces_topic = any(topic in clause for topic in topics) and said[0] not in _PREPOSITIONS
            if not PERSONAL.isdisjoint(said) or (introduces_topic and clause[0] < asked[-1][0]):
                found.update(place for place in clause if not _modifies_topic(words, place, topics))
    return found


def _restricts(said: Sequence[str], is_list: bool) -> bool:
    """Whether a remark may be meant to narrow the answers: "I only want the ones...", "I like beaches"."""
    is_year = any(len(word) >= 4 and word[:4].isdecimal() for word in said)
    wishes = any(word in WISHING and following != "to" for word, following in pairwise([*said, ""]))
    excludes = not NEGATION.isdisjoint(said) and not all(word in LIGHT or word in NEGATION for word in said[:-1])
    return (
        is_year
        or not RESTRICTING.isdisjoint(said[1:] if said[1:2] in (["i"], ["we"]) else said)
        or (is_list and (wishes or excludes))
    )


def _personal_purpose(words: Sequence[str], clause: range, asking: Container[int]) -> Iterator[int]:
    """The words after "my" or "I", once the relation has been named: "what cash do I need for my trip"."""
    named = personal = False
    for place in clause:
        if personal and words[place] not in OPERATORS | RESTRICTING | {"and"} and words[place].isalpha():
            yield place
        personal |= named and words[place] in PERSONAL
        named |= place in asking


def _modifies_topic(words: Sequence[str], place: int, topics: Sequence[int]) -> bool:
    """Whether a word stands right before a topic, after a small word, as "northern" does in "to northern Italy"."""
    return place + 1 in topics and place > 0 and words[place - 1] in _PREPOSITIONS - {"to"} | {"the"}
