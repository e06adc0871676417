"""Groups questions by their masked text. Hundreds of thousands of questions may share a few hundred texts."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from kgqa.formats.questions import Question
from kgqa.text.words import BRACKETED, OTHER, TOPIC, Masked, mask, plain, split, stable_hash
from kgqa.unicode import tidy

Grouped = dict[Masked, list[tuple[str, tuple[str, ...]]]]
"""For each masked text, the topic and the answers of each question that has it."""


def group_questions(questions: Iterable[Question]) -> Grouped:
    @cache
    def masked(template: str) -> list[Masked]:
        words = split(tidy(template))
        return mask([plain(word.text) for word in words], [i for i, word in enumerate(words) if word.forced])

    grouped: Grouped = defaultdict(list)
    for question in questions:
        parts = BRACKETED.split(question.text)
        for text, topic in zip(masked("[x]".join(parts[::2])), parts[1::2], strict=True):
            grouped[text].append((topic, question.answers))
    return dict(grouped)


def question_words(texts: Iterable[Masked]) -> tuple[str, ...]:
    """Return the words of these texts, the most frequent first."""
    counts = Counter(word for text in texts for word in text if word not in (TOPIC, OTHER))
    return tuple(word for word, _ in counts.most_common() if word.isalpha())


def digest(text: Masked) -> int:
    """Return a 63-bit hash by which a checkpoint can recognise a benchmark's text without storing it."""
    return stable_hash(" ".join(text)) >> 1
