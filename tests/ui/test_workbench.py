"""The workbench, driven in Chromium."""

import json
import sys
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HOME
from playwright.sync_api import expect

from kgqa.ui.tabs.ask_tab import Page
from kgqa.ui.tabs.errors_tab import ErrorsTab
from kgqa.ui.workspace_registry import WorkspaceRegistry
from tests.ui.test_browser import answers, ask, click, settle

FILE = """question,answers
Which countries border Peru?,Bolivia
What is the capital of Peru?,Lima
What is the capital of Chile?,Chilean Peso
=1+1 <img src=x> capital of Cuba,Oslo
"""


@pytest.fixture(scope="module")
def address(launch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KGQA_NOTES", str(folder / "notes.sqlite"))
        patch.setenv("HF_HOME", HF_HOME)
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))  # an analysis that the user kept would end at once
        with launch([sys.executable, "-um", "kgqa", "serve", "--local", "--workspace", "atlas"], folder) as address:
            yield address


def upload(page, content=FILE):
    page.click("[data-view=errors]")
    page.set_input_files(".bench [type=file]", {"name": "mine.csv", "mimeType": "text/csv", "buffer": content.encode()})


def downloaded(page, selector):
    with page.expect_download() as download:
        page.click(selector)
    return Path(download.value.path()).read_text()


def test_a_split_shows_progress_and_can_be_cancelled(page):
    page.click("[data-view=errors]")
    page.check(".toolbar [type=checkbox]")
    page.click("[data-bench=start]")
    expect(page.locator(".toolbar progress")).to_be_visible()
    page.click("[data-bench=cancel]")
    expect(page.locator("[data-bench=start]")).to_be_visible()
    expect(page.locator(".analysis")).to_be_empty()
    upload(page, "a,b,c\n")
    expect(page.locator(".bench .error")).to_contain_text("mine.csv, line 1")


def test_from_a_file_to_a_cause_to_the_missing_edge_and_a_note(page):
    upload(page)
    rows = page.locator(".questions tbody tr")
    expect(page.locator(".headline")).to_contain_text("25.0% right", timeout=30_000)
    expect(rows).to_have_count(3)
    assert page.locator("#kgqa img").count() == 0
    assert "\"'=1+1" in downloaded(page, "[data-download=csv]")
    assert "Reliability" in downloaded(page, "[data-download=report]")
    page.click(".cause :text('wrong relation')")
    expect(rows.locator("button")).to_have_text(["What is the capital of Chile?"])
    page.click("[data-bench=clear]")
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
    expect(page.locator(".keeping .done")).to_have_text("Note saved.")
    page.wait_for_url(lambda url: "add=" in url)
    page.reload()
    expect(page.locator("[name=text]")).to_have_value("Oslo is not in Cuba")
    upload(page)
    page.select_option("[data-select=show]", label="with a note")
    expect(page.locator(".questions mark")).to_have_text("bad gold")
    assert "Oslo is not in Cuba" in downloaded(page, "[data-download=notes]")


def test_two_settings_are_compared_in_both_tabs(page):
    page.fill("[name=relation]", "currency")
    click(page, "text=Force it")
    expect(page.locator(".sides b")).to_have_text(["full", "full, forced 1"])
    upload(page)
    expect(page.locator(".difference")).to_contain_text("1 fixed and 1 broken", timeout=30_000)
    page.click(".difference :text('1 broken')")
    expect(page.locator(".questions .was")).to_have_text("was Lima")
    click(page, "[data-action=pin]")
    click(page, "[data-undo=force]")
    expect(page.locator(".difference h2")).to_have_text("Against full, forced 1")
    expect(page.locator(".alpha circle")).to_have_count(11)


def test_edits_undo_and_travel_in_the_link(page, browser):
    usual = answers(page)
    expect(page.locator(".tree h2")).to_contain_text("loses without each word")
    click(page, "[data-omit=currency]")
    assert answers(page) != usual
    click(page, "[data-undo=omit]")
    click(page, "[data-action=cut]")
    click(page, "[data-sever]")
    assert answers(page) == usual[1:]
    click(page, "[value=no-gcn]")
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


def test_a_stranger_keeps_no_notes_and_an_unknown_upload_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("KGQA_NOTES", str(tmp_path / "notes"))
    registry = WorkspaceRegistry(["atlas"])
    page = Page(registry, local=False)
    assert "--local" in page.note({"workspace": "atlas", "question": "q", "tags": "t", "text": ""})["error"]
    assert not (tmp_path / "notes").exists()
    bench, state = ErrorsTab(registry, False, page.notes), {"visitor": "v", "upload": "unknown", "start": True}
    while (view := bench.view(state)).get("running"):
        pass
    assert "Upload it again" in view["error"]
