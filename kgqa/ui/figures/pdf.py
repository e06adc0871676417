"""A drawing as a vector PDF of one page, with its fonts embedded."""

import io
import threading

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.patches import BoxStyle, PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from kgqa.ui.figures.drawing import WHITE, Box, Drawing, Line
from kgqa.ui.figures.fonts import font_properties, printable

_SETTINGS = {"pdf.fonttype": 42, "text.parse_math": False, "lines.scale_dashes": False}  # publishers refuse Type 3
_settings_lock = threading.Lock()  # Matplotlib's settings are global


def as_pdf(drawing: Drawing) -> bytes:
    """Write the PDF. It has no date, so the same drawing always gives the same file."""
    with _settings_lock, matplotlib.style.context(["default", _SETTINGS]):
        figure = Figure(figsize=(drawing.width / 72, drawing.height / 72), dpi=72, facecolor=WHITE)
        downwards = Affine2D().scale(1, -1).translate(0, drawing.height)
        for shape in drawing.shapes:
            fill, stroke, width, dashes = shape.style
            patch = PathPatch(_path(shape), facecolor=fill or "none", edgecolor=stroke or "none", linewidth=width)
            patch.set(linestyle=(0, dashes) if dashes else "solid", transform=downwards)
            figure.add_artist(patch)
        for text in drawing.texts:
            font = font_properties(text.text, text.bold)
            figure.text(text.left, text.baseline, text.text, color=text.colour, font=font, transform=downwards)
        file = io.BytesIO()
        figure.savefig(file, format="pdf", metadata={"Title": printable(drawing.title), "CreationDate": None})
    return file.getvalue()


def _path(shape: Box | Line) -> Path:
    if isinstance(shape, Box) and shape.width == shape.height == 2 * shape.radius:
        return Path.circle((shape.left + shape.radius, shape.top + shape.radius), shape.radius)
    if isinstance(shape, Box):
        return BoxStyle.Round(pad=0, rounding_size=shape.radius)(shape.left, shape.top, shape.width, shape.height, 1)
    onwards = Path.CURVE4 if shape.curved else Path.LINETO
    return Path(shape.points, [Path.MOVETO, *[onwards] * (len(shape.points) - 1)])
