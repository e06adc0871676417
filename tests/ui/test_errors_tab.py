"""The Errors tab, the probes and notes, driven in Chromium."""

import csv
import gzip
import io
import json
import sys

import openpyxl
import pytest
from huggingface_hub.constants import HF_HOME
from playwright.sync_api import expect

from tests.ui.browsing import answers, ask, click, downloaded, settle, wait_for_word_effects

FILE = b"""question,answers
Which countries border Peru?,Bolivia
What is the capital of Peru?,Lima
What is the capital of Chile?,Chilean Peso
What is the capital of Cuba?,Oslo|<img src=x>|=1+1
"""


@pytest.fixture(scope="module")
def address(launch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KGQA_NOTES", str(folder / "notes.sqlite"))
        patch.setenv("HF_HOME", HF_HOME)
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))  # an analysis that the user kept would end at once
        with launch([sys.executable, "-um", "kgqa", "serve", "--local", "--workspace", "atlas"], folder) as address:
            yield address


def upload(page, content=FILE, name="mine.csv"):
    page.click("[data-view=errors]")
    page.set_input_files(".errors-tab [type=file]", {"name": name, "mimeType": "text/plain", "buffer": content})


def test_the_natural_questions_start_at_once_and_a_split_can_be_cancelled(page):
    page.click("[data-view=errors]")
    expect(page.locator(".headline")).to_be_visible(timeout=30_000)
    expect(page.locator("[data-question-set]")).to_have_value("natural")
    page.select_option("[data-question-set]", "test")
    expect(page.locator(".toolbar [type=checkbox]")).to_be_checked()  # as for the table of variants
    page.click("[data-analysis=start]")
    expect(page.locator(".toolbar progress")).to_be_visible()
    page.click("[data-analysis=cancel]")
    expect(page.locator("[data-analysis=start]")).to_be_visible()
    expect(page.locator(".analysis")).to_be_empty()
    upload(page, b"question,answers\n")
    expect(page.locator(".errors-tab .error")).to_contain_text("mine.csv holds no questions")


def test_from_a_file_to_a_cause_to_the_missing_edge_and_a_note(page):
    upload(page)
    rows = page.locator(".questions tbody tr")
    expect(page.locator(".headline")).to_contain_text("25.0% right", timeout=30_000)
    expect(rows).to_have_count(3)
    assert page.locator("#kgqa img").count() == 0
    assert "Oslo|<img src=x>" in downloaded(page, "[data-download=csv]")
    assert "Reliability" in downloaded(page, "[data-download=report]")
    page.click(".cause :text('wrong relation')")
    expect(rows.locator("button")).to_have_text(["What is the capital of Chile?"])
    page.click("[data-analysis=clear]")
    page.select_option("[data-select=show]", label="right and wrong")
    expect(rows).to_have_count(4)
    page.click(".slices button:text-is('capital')")
    expect(rows).to_have_count(3)
    page.locator("#search").press_sequentially("cuba oslo", delay=20)
    expect(rows).to_have_count(1)
    expect(page.locator("#search")).to_have_value("cuba oslo")

    click(page, ".questions tbody button")
    assert answers(page) == ["Havana"]
    click(page, ".golden [data-why=Oslo]")
    expect(page.locator("[data-finding=why-not]")).to_contain_text("Cuba → capital → Oslo")
    click(page, "[data-mend]")
    expect(page.locator(".answers")).to_contain_text("Oslo gold")
    expect(page.locator("[data-panel=edits]")).to_contain_text("would need retraining")

    page.fill("[name=tags]", "bad gold")
    page.fill("[name=text]", "Oslo is not in Cuba")
    page.click("text=Save note")
    expect(page.locator(".note-status")).to_have_text("Note saved.")
    page.wait_for_url(lambda url: "add=" in url)
    page.reload()
    expect(page.locator("[name=text]")).to_have_value("Oslo is not in Cuba")
    upload(page)
    page.fill("#search", "bad gold")
    expect(page.locator(".questions mark")).to_have_text("bad gold")
    assert "Oslo is not in Cuba" in downloaded(page, "[data-download-notes]")


def test_two_files_of_predictions_are_grouped_sliced_and_compared(page):
    def upload_predictions(name, *names):
        capitals = (("Peru", "Lima", "a"), ("Chile", "Santiago", "a"), ("Cuba", "Havana", "<b>"))
        rows = (
            f"capital of {land},{gold},{given},{part}"
            for (land, gold, part), given in zip(capitals, names, strict=True)
        )
        content = "\n".join(["question,gold,prediction,part", *rows]).encode()
        page.set_input_files("[data-predictions]", {"name": name, "mimeType": "text/csv", "buffer": content})

    page.click("[data-view=errors]")
    upload_predictions("old.csv", "Cusco", "Arica", "Gotham")
    expect(page.locator(".causes h2")).to_contain_text("old.csv", timeout=30_000)
    rows = page.locator(".questions tbody tr")
    page.click(".groups :text('in place of')")
    expect(rows).to_have_count(2)
    page.click(".chosen-group button")
    page.click(".slices :text('part: <b>')")
    expect(rows).to_contain_text(["the answer is not in the graph"])
    upload_predictions("new.csv", "Lima", "Arica", "Havana")
    expect(page.locator(".difference .whole")).to_contain_text("2 fixed and 0 broken")
    page.select_option("[data-side=against]", "kgqa")
    expect(page.locator(".side-by-side thead th")).to_have_text(["", "new.csv", "kgqa full"], timeout=30_000)


def test_a_workbook_and_a_compressed_file_are_read_like_csv(page):
    workbook, content = openpyxl.Workbook(), io.BytesIO()
    for row in ("Question", "Expected answer"), ("capital of Costa Rica", "San Jose"), ("capital of Peru", "Gotham"):
        workbook.active.append(row)
    workbook.save(content)
    upload(page, content.getvalue(), "mine.xlsx")
    expect(page.locator(".headline")).to_contain_text("50.0% right", timeout=30_000)
    expect(page.locator(".absent-gold")).to_contain_text("Gotham")
    upload(page, gzip.compress(FILE), "mine.csv.gz")
    expect(page.locator(".headline")).to_contain_text("25.0% right", timeout=30_000)


def test_the_comparison_says_which_questions_it_is_of(page):
    page.fill("[name=relation]", "currency")
    click(page, "text=Force it")  # it belongs to one question, so Errors does without it
    upload(page)
    expect(page.locator(".causes h2")).to_contain_text("full all 4 questions", timeout=30_000)
    click(page, "[data-view=ask]")
    ask(page, "What is the capital of Peru?")
    click(page, "[data-action=cut]")
    click(page, "[data-sever]")
    page.click("[data-view=errors]")
    expect(page.locator(".difference .whole")).to_contain_text("Of all 4 questions: 0 fixed and 1 broken")
    page.fill("#search", "chile")
    expect(page.locator(".difference .filtered")).to_contain_text("Of the 1 that the filters leave: 0 fixed and 0")
    assert "Of all 4 questions" in downloaded(page, "[data-download=report]")
    page.click(".difference .whole :text('1 broken')")
    expect(page.locator(".questions .was").first).to_have_text("was Lima")
    assert next(csv.DictReader(io.StringIO(downloaded(page, "[data-download=csv]"))))["baseline_best"] == "Lima"
    expect(page.locator(".alpha circle")).to_have_count(11)

    click(page, ".questions tbody button")
    click(page, ".golden [data-why=Lima]")
    assert "you cut Peru → capital → Lima" in downloaded(page, "[data-export=html]")
    click(page, "text=Undo the cut")
    assert answers(page) == ["Lima gold"]


def test_a_note_survives_a_reload_and_a_stale_tab(page, browser):
    note, status = page.locator("[name=text]"), page.locator(".note-status")
    ask(page, "What is the capital of Kenya?")
    page.wait_for_url(lambda url: "Kenya" in url)
    stale = browser.new_page()
    stale.goto(page.url)
    expect(stale.locator("[name=text]")).to_be_enabled()

    note.fill("first")
    expect(status).to_have_text("Note saved.")
    page.route("**/save_note", lambda route: route.abort())
    note.fill("first, and more")
    expect(status).to_contain_text("Not saved")
    page.reload()
    expect(note).to_have_value("first, and more")
    page.unroute("**/save_note")
    page.click("text=Save note")
    expect(status).to_have_text("Note saved.")

    stale.fill("[name=text]", "from the other tab")
    expect(stale.locator(".note-conflict blockquote")).to_have_text("first, and more")
    expect(stale.locator(".note-status")).to_have_text("Not saved yet.")
    stale.click("text=Keep both")
    expect(stale.locator(".note-status")).to_have_text("Note saved.")
    stale.close()

    ask(page, "capital of Peru")
    page.click("[data-view=errors]")
    page.fill(".notes-list input", "OTHER tab")
    expect(page.locator(".note-list button")).to_have_text(["What is the capital of Kenya?"])
    click(page, ".note-list button")
    expect(note).to_have_value("first, and more\nfrom the other tab")


def test_edits_undo_and_travel_in_the_link(page, browser):
    usual = answers(page)
    wait_for_word_effects(page)
    click(page, "[data-omit=currency]")
    assert answers(page) != usual
    click(page, "[data-undo=omit]")
    click(page, "[data-action=cut]")
    click(page, "[data-sever]")
    assert answers(page) == usual[1:]
    click(page, "[value=no-gcn]")
    wait_for_word_effects(page)
    click(page, "[data-omit=used]")
    table = page.inner_text(".scores")

    page.wait_for_url(lambda url: "omit=%5B%22used" in url)
    other = browser.new_page()
    other.goto(page.url)
    settle(other)
    assert (other.inner_text(".scores"), other.inner_text("[data-panel=edits]")) == (
        table,
        page.inner_text("[data-panel=edits]"),
    )
    other.goto(page.url.split("?")[0] + "?cut=nonsense")
    expect(other.locator(".asking .error")).to_contain_text("link could not be followed")
    assert answers(other) == usual  # the first visitor's edits are not this one's
    other.close()

    assert json.loads(downloaded(page, "[data-export=json]"))["switches"]["omitted"] == ["used"]
    assert downloaded(page, "[data-export=svg]").startswith("<svg")
    assert "Dependency tree" in downloaded(page, "[data-export=html]")
    ask(page, "capital of Peru")
    page.wait_for_url(lambda url: "omit" not in url)
