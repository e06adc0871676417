"""The links that save a card of the page as a figure or a table."""

from pathlib import Path

import pypdfium2

from tests.ui.browsing import ask, downloaded


def test_the_cards_of_an_answer_are_saved(page):
    ask(page, "What is the capital of Peru?")
    with page.expect_download() as download:
        page.click(".graph [data-export='subgraph.pdf']")
    assert download.value.suggested_filename == "subgraph.pdf"
    text = pypdfium2.PdfDocument(Path(download.value.path()).read_bytes())[0].get_textpage().get_text_range()
    assert "Answer: Lima" in text
    assert ">Lima</text>" in downloaded(page, "[data-export='ranks.svg']")
    assert "\nLima \\\\\n" in downloaded(page, "[data-export='answers.tex']")
