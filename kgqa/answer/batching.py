"""Batches and caches of questions, bounded by the questions' length as well as their number."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from cachetools import LRUCache

from kgqa.answer.options import MAX_QUESTION
from kgqa.answer.prediction import QuestionInput

USUAL_WORDS = 24  # a question of up to this many words counts as one in a cache, and a longer one as several
USUAL_CHARACTERS = 100  # likewise in a batch

Value = TypeVar("Value")


def cache_by_words(size: int, count_words: Callable[[Value], int]) -> LRUCache[Any, Value]:
    """Make a cache for `size` questions of the usual length. The longest question always fits."""
    return LRUCache(max(size * USUAL_WORDS, MAX_QUESTION), lambda value: max(count_words(value), USUAL_WORDS))


def chunks(questions: Iterable[QuestionInput], size: int) -> Iterator[list[QuestionInput]]:
    """Split questions, in order, into lists of at most `size`, and of fewer where they are long."""
    chunk: list[QuestionInput] = []
    characters = 0
    for asked in questions:
        chunk.append(asked)
        characters += max(len(asked.question), USUAL_CHARACTERS)
        if characters >= size * USUAL_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk
