"""The page on a small laptop and on a phone, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.ui.browsing import answers, click, edge_position, settle

OVERFLOW = "(element) => element.scrollWidth - element.clientWidth"


@pytest.fixture
def phone(browser, address):
    page = browser.new_page(viewport={"width": 375, "height": 740}, is_mobile=True, has_touch=True)
    page.goto(address)
    settle(page)
    yield page
    page.close()


def test_nothing_is_clipped_at_any_width(page):
    for width in (1280, 1250, 1024, 870, 375):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator("html").evaluate(OVERFLOW) == 0, width
        assert page.locator(".scores .scroll").evaluate(OVERFLOW) == 0, width
        assert page.locator("#kgqa header").bounding_box()["height"] < (45 if width > 860 else 100), width


def test_one_tap_cuts_nothing_and_a_finger_scrolls_past_the_subgraph(phone):
    phone.tap("#network", position=edge_position(phone, "1:Chile", "2:Chilean Peso"))
    expect(phone.locator(".tapped-edge")).to_contain_text("Chile → currency → Chilean Peso")
    assert "Chilean Peso" in answers(phone)
    click(phone, ".tapped-edge button")
    assert "Chilean Peso" not in answers(phone)

    phone.locator("#network").evaluate("(element) => element.scrollIntoView({ block: 'center' })")
    before, touch = phone.evaluate("scrollY"), phone.context.new_cdp_session(phone)
    for kind, y in (("touchStart", 400), ("touchMove", 350), ("touchMove", 280), ("touchMove", 280)):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 180, "y": y}]})
    phone.wait_for_function("(before) => scrollY > before + 50", arg=before)
