"""Users' text as a label of a figure or a cell of a table."""

import unicodedata

_JOINERS = "\u200c\u200d"  # they are invisible, but Persian and Indic spelling needs them
_INVISIBLE = ("Cc", "Cf", "Cs", "Cn")


def one_line(text: str) -> str:
    """Put a text on one line, without invisible characters. Unlike `tidy`, it does not turn 10² into 102."""
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    return "".join(char for char in text if char in _JOINERS or unicodedata.category(char) not in _INVISIBLE)
