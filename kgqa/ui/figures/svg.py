"""A drawing as SVG, in which the text stays text."""

import base64
import io
from collections import defaultdict

from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont

from kgqa.ui.figures.drawing import Box, Drawing
from kgqa.ui.figures.fonts import SIZE, Font, fonts_of, printable
from kgqa.ui.views.rendering import render


def as_svg(drawing: Drawing, embed_fonts: bool = True) -> str:
    """Write the SVG. Where its fonts are not embedded, or a program ignores them, Arial has the same widths."""
    characters: dict[Font, str] = defaultdict(str)
    texts = []
    for text in drawing.texts:
        fonts = fonts_of(text.text, text.bold)
        texts.append((text, list(dict.fromkeys(font.family for font in fonts))[1:]))
        for font in fonts:
            characters[font] += text.text
    embedded = {font: _subset(font, used) for font, used in characters.items() if embed_fonts}
    shapes = [("box" if isinstance(shape, Box) else "line", shape) for shape in drawing.shapes]
    title = printable(drawing.title)
    return render("figure_svg", drawing=drawing, title=title, shapes=shapes, texts=texts, fonts=embedded, size=SIZE)


def _subset(font: Font, characters: str) -> str:
    """Return the part of a font that some characters need, as WOFF in base 64."""
    options = Options(hinting=False)
    options.drop_tables += ["FFTM"]  # fontTools would warn of this table, which holds only dates
    subsetter, file = Subsetter(options), io.BytesIO()
    subsetter.populate(text=characters)
    with TTFont(font.path, fontNumber=0, lazy=True, recalcTimestamp=False) as subset:
        subsetter.subset(subset)
        subset.flavor = "woff"
        subset.save(file)
    return base64.b64encode(file.getvalue()).decode()
