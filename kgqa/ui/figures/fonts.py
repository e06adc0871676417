"""The figures' fonts: finding one for each character, and measuring and wrapping text with them.

Matplotlib shapes the text, so the widths include kerning, ligatures and the joined forms of scripts such as Arabic.
"""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import matplotlib
from anyascii import anyascii
from matplotlib.font_manager import FontEntry, FontProperties, fontManager, ttfFontProperty
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import text_to_path

from kgqa.paths import ASSETS
from kgqa.ui.figures.labels import one_line

SIZE = 7.0  # points, of all text
LINE = 8.6  # points from one line of text to the next
MAX_CHARACTERS = 2_000  # of one label or paragraph

_SHIPPED = ASSETS / "fonts"
_MATPLOTLIBS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
_UNSPACED = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"  # Chinese and Japanese, which may break after any character
_UNBROKEN = re.compile(rf"[{_UNSPACED}] ?|[^ {_UNSPACED}]+?(?:[_/-](?=[^\W\d])| |$|(?=[{_UNSPACED}]))")


class Font(NamedTuple):
    path: str
    family: str
    bold: bool


def printable(text: str) -> str:
    """Make a text a label. A character that no font has is spelled in Latin letters."""
    if len(text := one_line(text)) > MAX_CHARACTERS:
        text = text[: MAX_CHARACTERS - 1] + "…"
    return " ".join("".join(char if font_of(char) else anyascii(char) for char in text).split())


@lru_cache(maxsize=20_000)
def font_of(char: str, bold: bool = False) -> Font | None:
    """Return the first font that has a character."""
    return next((font for font in _fonts(bold) if ord(char) in _characters(font.path)), None)


def fonts_of(text: str, bold: bool) -> list[Font]:
    """Return the fonts that a printable text needs, in the order in which they are tried."""
    needed = {font_of(char, bold) for char in f" {text}"}
    return sorted(filter(None, needed), key=_fonts(bold).index)


def font_properties(text: str, bold: bool) -> FontProperties:
    """Describe the fonts of a printable text to Matplotlib, whatever the user's own settings for it are."""
    families = [_registered(font) for font in fonts_of(text, bold)]
    return FontProperties(family=families, style="normal", weight="normal", stretch="normal", size=SIZE)


@lru_cache(maxsize=20_000)
def text_width(text: str, bold: bool = False) -> float:
    """Measure a printable text in points. Matplotlib measures only the ink, so the text is put between two bars."""
    properties = font_properties(text, bold)
    outer, bars = (text_to_path.get_text_width_height_descent(s, properties, False)[0] for s in (f"|{text}|", "||"))
    return outer - bars


def full_width(text: str, bold: bool = False) -> float:
    """Return the width that any text takes on one line."""
    return text_width(printable(text), bold)


def least_width(text: str, bold: bool = False) -> float:
    """Return the least width to which a text can be wrapped without breaking a word."""
    return max((text_width(word.rstrip(), bold) for word in _UNBROKEN.findall(printable(text))), default=0.0)


def wrap(text: str, width: float, bold: bool = False) -> list[str]:
    """Break any text into printable lines that fit a width. A word is broken only if it is wider than a line."""

    def fits(line: str) -> bool:
        return text_width(line.rstrip(), bold) <= width + 0.01

    if fits(text := printable(text)):
        return [text]
    lines = [""]
    for word in _UNBROKEN.findall(text):
        for piece in [word] if fits(word) else _letters(word):
            if lines[-1] and not fits(lines[-1] + piece):
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]


def _letters(word: str) -> list[str]:
    """Split a word into its letters, each with the marks that belong to it."""
    letters: list[str] = []
    for char in word:
        attached = letters and len(letters[-1]) < 4 and unicodedata.category(char).startswith("M")
        letters.append(letters.pop() + char if attached else char)
    return letters


@cache
def _fonts(bold: bool) -> list[Font]:
    """List the fonts in the order of preference: those that come with kgqa and Matplotlib, then the installed ones."""
    paths = [
        *(_SHIPPED / "LiberationSans-Bold.ttf", _MATPLOTLIBS / "DejaVuSans-Bold.ttf") * bold,
        *(_SHIPPED / "LiberationSans-Regular.ttf", _MATPLOTLIBS / "DejaVuSans.ttf"),
        *sorted(_SHIPPED.glob("Noto*.ttf")),
        _SHIPPED / "wqy-microhei.ttc",
    ]
    entries = [ttfFontProperty(FT2Font(str(path))) for path in paths]
    entries += sorted(filter(_is_plain_installed, fontManager.ttflist), key=lambda e: ("Sans" not in e.name, e.fname))
    return [Font(entry.fname, entry.name, entry.weight == 700) for entry in entries]


def _is_plain_installed(entry: FontEntry) -> bool:
    is_plain = (entry.style, entry.weight, entry.index) == ("normal", 400, 0) and entry.name.replace(" ", "").isalnum()
    return is_plain and Path(entry.fname).is_file() and not Path(entry.fname).is_relative_to(_MATPLOTLIBS)


@cache
def _characters(path: str) -> frozenset[int]:
    return frozenset(FT2Font(path).get_charmap())


@cache
def _registered(font: Font) -> str:
    """Make a font known to Matplotlib under a name that no installed font has, and return that name."""
    name = f"kgqa: {font.path}"
    fontManager.ttflist.append(FontEntry(fname=font.path, name=name, size="scalable"))
    return name
