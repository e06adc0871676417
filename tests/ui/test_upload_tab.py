"""The Your graph tab in Chromium: a graph of ten triples, with the default settings."""

import re
import sys

from playwright.sync_api import expect

from tests.zoo import MARKUP

GRAPH = f"""Emma;written_by;Jane Austen
Persuasion;written_by;Jane Austen
1984;written_by;George Orwell
Animal Farm;written_by;George Orwell
Dracula;written_by;Bram Stoker
Emma;hasGenre;romance
Persuasion;hasGenre;romance
1984;hasGenre;dystopia
Dracula;hasGenre;horror
Dracula;setIn;{MARKUP}
Candide;;Voltaire
"""


def test_upload_preview_cancel_train_and_ask(browser, launch, data, tmp_path, monkeypatch):
    monkeypatch.setenv("KGQA_WORKSPACES", str(tmp_path / "mine"))
    monkeypatch.setenv("KGQA_NOTES", str(tmp_path / "notes"))
    with launch([sys.executable, "-m", "kgqa", "serve", "--local"], data) as address:
        page = browser.new_page()
        page.set_default_timeout(400_000)
        page.goto(address)
        page.wait_for_selector("#kgqa[aria-busy=false]")
        page.click("[data-view=upload]")
        page.set_input_files("[name=graph]", {"name": "books.csv", "mimeType": "", "buffer": b"one,two\n"})
        expect(page.locator(".upload > .error")).to_have_text(re.compile("^books.csv, line 1: expected a head"))
        expect(page.locator("[data-upload=train]")).to_be_disabled()
        page.set_input_files("[name=graph]", {"name": "books.csv", "mimeType": "", "buffer": GRAPH.encode()})
        for text in ("10 triples", "books.csv, line 11", "its relation is missing", MARKUP):
            expect(page.locator(".preview")).to_contain_text(text)

        page.click("[data-upload=train]")
        page.wait_for_selector(".running li")
        page.click("[data-upload=cancel]")
        expect(page.locator(".outcome")).to_contain_text("Cancelled")
        assert not (tmp_path / "mine" / "books").exists()

        page.click("[data-upload=train]")
        page.click(".outcome .primary, .upload > .error:visible")
        page.wait_for_selector("nav [data-workspace=books][aria-pressed=true]")
        for question, answer in {"Who wrote 1984?": "George Orwell", "Where is Dracula set?": MARKUP}.items():
            page.fill("#question", question)
            page.press("#question", "Enter")
            expect(page.locator(".answers")).to_have_text(answer)
        assert page.evaluate("window.ran ?? document.querySelector('#injected')") is None

        page.click("[data-view=upload]")
        page.click("[data-upload=train]")
        expect(page.locator(".upload > .error")).to_contain_text("You have a workspace called books")
        page.close()
