"""Turning the bytes of a user's file into text."""

import re

from bs4.dammit import UnicodeDammit

from kgqa.errors import KgqaError

_CONTROL = re.compile("[\0-\b\x0e-\x1a]")  # characters of which binary files are full


def decode(content: bytes, name: str) -> str:
    """Decode UTF-8, UTF-16 with its byte-order mark, or Windows-1252. Every line of the result ends in a line feed."""
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup if content else ""
    if text is None or len(_CONTROL.findall(opening := text[:4096])) > len(opening) / 20:
        raise KgqaError(f"{name} is not a text file. Save it as CSV (in a spreadsheet: CSV UTF-8).")
    return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
