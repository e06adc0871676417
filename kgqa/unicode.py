"""Normalising text that a user typed or saved."""

import unicodedata


def tidy(text: str) -> str:
    """Return the text on one line, in Unicode form NFKC, without invisible characters."""
    spaced = " ".join(unicodedata.normalize("NFKC", text).split())
    if spaced.isprintable():
        return spaced
    return "".join(char for char in spaced if unicodedata.category(char) not in ("Cc", "Cf", "Cs"))
