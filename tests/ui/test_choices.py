"""Multiple choice on the page, in Chromium, and over HTTP."""

import sys

import pytest
import requests
from playwright.sync_api import expect

from tests.ui.browsing import answers, ask, click, edges

HOSTILE = '<img src=x onerror="alert(1)">{{ 7*7 }}'
SLOW = """
import sys, time
from kgqa.choice import workspace
from kgqa.cli.main import main
load_book = workspace.load_book
workspace.load_book = lambda choosing: (load_book(choosing), time.sleep(1.5))[0]
main(["serve", "--workspace", "atlas", "--workspace", sys.argv[1]])
"""


@pytest.fixture(scope="module")
def address(launch, exam_folder):
    with launch([sys.executable, "-uc", SLOW, exam_folder / "obqa"], exam_folder / "data") as address:
        yield address


def offer(page, question, *choices):
    if page.is_visible("[data-clear]"):
        page.click("[data-clear]")
    while page.locator(".choices input").count() < len(choices):
        page.click(".add-choice")
    for box, choice in zip(page.locator(".choices input").all(), choices, strict=False):
        box.fill(choice)
    ask(page, question)


def test_it_opens_late_with_progress_and_shows_every_source(page):
    page.click("nav [data-workspace=obqa]")
    expect(page.locator(".opening")).to_contain_text("Reading the open book", timeout=30_000)
    expect(page.locator(".opening")).to_be_hidden(timeout=30_000)
    assert answers(page) == ["desk"]
    assert [box.input_value() for box in page.locator(".choices input").all()] == ["desk", "attic", "a zorblax"]
    expect(page.locator("tr[data-candidate='a zorblax']")).to_contain_text("not in the graph")
    expect(page.locator(".concept")).to_have_count(3)
    expect(page.locator(".sources > div")).to_have_count(4)
    expect(page.locator("ul.book li")).to_have_count(2)
    expect(page.locator("[data-switch=top_k]")).to_be_disabled()
    expect(page.locator("[data-switch=predicted]")).to_be_hidden()
    assert ["computer speaker", "AtLocation", "desk"] in [edge["triple"] for edge in edges(page)]

    for switch, left in (("book", 3), ("graph", 2), ("text", 1)):
        table = page.inner_text(".scores")
        click(page, f"[data-switch={switch}]")
        expect(page.locator(".sources > div")).to_have_count(left)
        assert page.inner_text(".scores") != table

    click(page, ".examples [data-choices='[]']")
    expect(page.locator(".choices")).to_be_hidden()
    expect(page.locator(".verdict h2")).to_contain_text("the graph proposed")
    expect(page.locator("[data-switch=top_k]")).to_be_enabled()

    offer(page, "Where is a speaker?", HOSTILE, "Garage", "", "garage")
    expect(page.locator(".scores tbody button")).to_have_count(2)
    expect(page.locator(".scores")).to_contain_text(HOSTILE)
    expect(page.locator(".remark")).to_contain_text("given 2 times")
    assert page.locator("#kgqa img").count() == 0


def test_the_atlas_takes_choices_too(page):
    expect(page.locator("[data-switch=text]")).to_be_hidden()
    offer(page, "What is the capital of Peru?", "Quito", "lima", "Gotham")
    assert answers(page) == ["lima"]
    expect(page.locator("tr[data-candidate=Gotham]")).to_contain_text("not in the graph")
    offer(page, "What is the capital of Peru?", "Quito", "")
    expect(page.locator(".asking .error")).to_contain_text("at least two")
    offer(page, "What is the capital of Peru?", *"abcdefgh")
    expect(page.locator(".add-choice")).to_be_disabled()
    offer(page, "What is the capital of Peru?")
    assert answers(page) == ["Lima"]


def test_choices_over_http(address):
    body = {
        "workspace": "obqa",
        "question": "Where is a computer speaker?",
        "choices": ["barn", "desk"],
        "text": False,
    }
    answer = requests.post(f"{address}/api/ask", json=body, timeout=60).json()
    assert (answer["answers"], answer["candidates"][0]["text"]) == (["desk"], None)
    assert requests.post(f"{address}/api/ask", json=body | {"choices": ["a"]}, timeout=60).status_code == 400
