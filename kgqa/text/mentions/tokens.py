"""Cutting a question into the reader's words. Unlike `words.split`, it keeps numbers whole and keeps symbols."""

import re

from kgqa.text.words import Word

MAX_WORDS = 60
_TOKEN = re.compile(
    "|".join(
        (
            r"[^\W_]+(?=n['’]t\b)|n['’]t\b|(?<=[\w\]])['’](?:s|m|d|re|ve|ll)\b",  # contractions
            r"(?:(?<![\w.)])[-+.])?\d+(?:[.,:/-]\d+)*[^\W_]*",  # 1,200.50, 3rd, 21:35, -5
            r"[^\W_]+(?:\+\+?|#)(?![\w+])|\b[a-z]{1,2}-(?![\w-])",  # C++, C#, AB-
            r"[^\W_]+|[<>!]=|[,.?!:;&$€£¥%<>=≤≥≠+/]",
        )
    ),
    re.IGNORECASE,
)


def reader_words(question: str) -> list[Word]:
    """Return the words of a tidy question, without the punctuation that ends it."""
    words = [Word(match[0], match.start(), match.end(), False) for match in _TOKEN.finditer(question)]
    while words and words[-1].text in ("?", ".", "!"):
        words.pop()
    return words
