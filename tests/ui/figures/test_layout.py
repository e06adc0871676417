"""No label of a figure is cut, and none meets another label, a line or the edge of a box."""

import random
from itertools import combinations, pairwise
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest

from kgqa.ui.figures.catalogue import draw
from kgqa.ui.figures.drawing import ANSWER, Box
from kgqa.ui.figures.fonts import LINE, MAX_CHARACTERS, SIZE, printable, text_width, wrap
from kgqa.ui.figures.modes import mode_for
from kgqa.ui.figures.names import FIGURES
from kgqa.ui.figures.pdf import as_pdf
from kgqa.ui.figures.svg import as_svg
from tests.ui.figures import random_sources

SEEDS = range(4)
WIDTHS = (8.5, 7, 17.5)
MODES = ("chain", "choices", "query")


def text_boxes(drawing):
    """Each line's left, top, right and bottom. Letters fill the font's size, and not the whole line."""
    margin = (LINE - SIZE) / 2
    boxes = [
        (t.left, t.top + margin, t.left + text_width(t.text, t.bold), t.top + LINE - margin) for t in drawing.texts
    ]
    return np.array(boxes)


def outline(shape):
    """Points along a line or around a box."""
    steps = np.linspace(0, 1, 60)[:, None]
    if isinstance(shape, Box):
        right, bottom = shape.left + shape.width, shape.top + shape.height
        corners = [(shape.left, shape.top), (right, shape.top), (right, bottom), (shape.left, bottom)]
        points = np.array([*corners, corners[0]])
    else:
        points = np.array(shape.points)
    if isinstance(shape, Box) or not shape.curved:
        return np.concatenate([start + steps * (end - start) for start, end in pairwise(points)])
    weights = np.hstack([(1 - steps) ** 3, 3 * steps * (1 - steps) ** 2, 3 * steps**2 * (1 - steps), steps**3])
    return np.concatenate([weights @ points[start : start + 4] for start in range(0, len(points) - 1, 3)])


def check(drawing, *labels):
    boxes = text_boxes(drawing)
    points = np.concatenate([np.empty((0, 2)), *map(outline, drawing.shapes)])
    corners = np.concatenate([boxes.reshape(-1, 2), points])
    assert (corners >= 0).all() and (corners <= (drawing.width, drawing.height)).all()
    for text, (left, top, right, bottom) in zip(drawing.texts, boxes, strict=True):
        met = (boxes[:, 0] < right) & (boxes[:, 2] > left) & (boxes[:, 1] < bottom) & (boxes[:, 3] > top)
        assert met.sum() == 1, text
        assert not ((points > (left, top)) & (points < (right, bottom))).all(axis=1).any(), text
    written = "".join(text.text for text in drawing.texts).replace(" ", "")
    assert "…" not in written
    for label in labels:
        assert label.replace(" ", "") in written


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seed", SEEDS)
def test_the_figures_of_a_question(seed, mode):
    explanation, width = random_sources.explanation(random.Random(f"{mode}{seed}"), mode), WIDTHS[seed % 3]
    network = mode_for(explanation).subgraph(explanation, None).network
    subgraph = draw(explanation, "subgraph", width)
    check(subgraph, explanation.question, *(part for edge in network["edges"] for part in edge["triple"]))
    curves = [tuple(shape.points) for shape in subgraph.shapes if getattr(shape, "curved", False)]
    assert len(set(curves)) == len(network["edges"])
    assert sum(shape.style == ANSWER for shape in subgraph.shapes) >= 2  # on a node, and in the legend
    nodes = [shape for shape in subgraph.shapes if isinstance(shape, Box)]
    for a, b in combinations(nodes, 2):
        assert min(a.left + a.width, b.left + b.width) < max(a.left, b.left) or (
            min(a.top + a.height, b.top + b.height) < max(a.top, b.top)
        )

    names = [candidate.name for candidate in explanation.candidates]
    check(draw(explanation, "tree", width, {"lima": 0.5}), *(token.text for token in explanation.tokens))
    check(draw(explanation, "scores", width), *([r.text for r in explanation.readings] if mode == "query" else names))
    check(draw(explanation, "ranks", width), *names)
    check(draw(explanation, "answers", width), *names, *explanation.table.columns)


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_the_charts_of_an_analysis_and_the_schema(seed):
    chance, width = random.Random(seed), WIDTHS[seed % 3]
    selection, inspection = random_sources.selection(chance), random_sources.inspection(chance)
    for name in FIGURES["analysis"]:
        check(draw(selection, name, width), selection.whole.title)
    assert len(inspection.schema.kinds) > 1
    check(draw(inspection, "schema", width), *(link.head for link in inspection.schema.links))


def test_the_pdf_is_vector_and_its_letters_lie_where_they_were_measured():
    explanation = random_sources.explanation(random.Random(1), "chain")
    drawing = draw(explanation, "subgraph")
    drawing.paragraph(" ".join(random_sources.WORDS))
    pdf = as_pdf(drawing)
    page = pypdfium2.PdfDocument(pdf)[0]
    assert page.get_width() == pytest.approx(8.5 / 2.54 * 72)
    assert pdf.count(b"/FontFile2") == pdf.count(b"/FontDescriptor") // 2 > 3
    assert not any(part in pdf for part in (b"/Type3", b"/Subtype /Image", b"LastResort"))
    assert "Владивосток" in page.get_textpage().get_text_range()

    drawing.shapes.clear()
    rows, columns = np.nonzero(
        pypdfium2.PdfDocument(as_pdf(drawing))[0].render(4, grayscale=True).to_numpy().squeeze() < 128
    )
    ink, boxes = np.column_stack([columns, rows]) / 4, text_boxes(drawing)
    slack = np.array([0.5, 1.5])
    inside = [((ink > box[:2] - slack) & (ink < box[2:] + slack)).all(axis=1) for box in boxes]
    assert np.any(inside, axis=0).all()


def test_the_svg_has_its_text_as_text_and_its_fonts_inside():
    drawing = draw(random_sources.explanation(random.Random(2), "query"), "scores")
    root = ElementTree.fromstring(as_svg(drawing).encode())
    assert [text.text for text in root.findall("{*}text")] == [text.text for text in drawing.texts]
    assert root.get("width") == "240.94pt" and root.get("font-size") == "7"
    assert "data:font/woff" in root.find("{*}style").text


def test_text_breaks_between_words_and_keeps_marks_with_their_letters():
    assert wrap("United  Kingdom\nof", 40) == ["United", "Kingdom of"]
    assert wrap("plays_in_club", 25) == ["plays_", "in_club"]
    assert wrap("-5 to -3", 9) == ["-5", "to", "-3"]
    assert all(line[0] not in "ुिी्" for line in wrap("दिल्ली" * 6, 12))


def test_only_text_that_cannot_be_shown_is_changed(monkeypatch):
    assert printable("km² \x00a\u202eb\ufffe 東京") == "km² ab 東京"
    assert printable("x" * 3_000) == "x" * (MAX_CHARACTERS - 1) + "…"
    monkeypatch.setattr("kgqa.ui.figures.fonts.font_of", str.isascii)
    assert printable("Αθήνα") == "Athina"
