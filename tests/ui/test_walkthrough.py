"""docs/guide/walkthrough.md, clicked through in its written order.

The names and figures come from the `code` in each of its steps. After a retraining, a failure shows the new value to
write there. With KGQA_SCREENSHOTS=1 the test also takes the page's two screenshots again.
"""

import os
import re
import sys

import pytest
from huggingface_hub.constants import HF_HOME
from playwright.sync_api import expect

from kgqa.paths import ASSETS, ROOT
from tests.ui.browsing import answers, click, settle

ANALYSIS_TIMEOUT = 240_000  # ms


@pytest.fixture(scope="module")
def address(launch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("walkthrough")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KGQA_NOTES", str(folder / "notes.sqlite"))
        patch.setenv("HF_HOME", HF_HOME)
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        workspaces = ("--workspace", "atlas", "--workspace", "atlas-half")
        with launch([sys.executable, "-um", "kgqa", "serve", "--local", *workspaces], folder) as address:
            yield address


def quoted_in_step(number):
    text = (ROOT / "docs/guide/walkthrough.md").read_text(encoding="utf-8")
    (step,) = (paragraph for paragraph in text.split("\n\n") if paragraph.startswith(f"**{number}. "))
    return re.findall(r"`([^`]+)`", " ".join(step.split()))


def screenshot(page, name):
    if os.environ.get("KGQA_SCREENSHOTS"):
        page.evaluate("scrollTo(0, 0)")
        page.wait_for_timeout(1500)  # for the subgraph and the words' effects
        page.screenshot(path=ASSETS / "screenshots" / name, full_page=True)


def test_the_walkthrough_holds_when_followed_in_order(page):
    workspace, count = quoted_in_step(1)
    click(page, f"nav [data-workspace={workspace}]")
    page.click("[data-view=errors]")
    page.click("[data-analysis=start]")
    cause = page.locator(".cause", has_text="a later stage overturned a right answer")
    cause.wait_for(timeout=ANALYSIS_TIMEOUT)
    expect(page.locator(".cause").first).to_contain_text("declined")
    expect(cause.locator("b")).to_have_text(count)
    shipped = page.locator(".ablations tr", has=page.locator("th:text-is('full')")).locator("b")
    expect(page.locator(".hits b")).to_have_text(shipped.inner_text())
    cause.locator("button").click()
    expect(page.locator(".matching")).to_contain_text(f"of {count}")
    screenshot(page, "errors.png")

    (search,), (gold, wrong), (edge,) = map(quoted_in_step, (2, 3, 4))
    page.fill("#search", search)
    expect(page.locator(".causes h2")).to_contain_text("that the filters leave")
    golds = page.locator(".questions tbody td:nth-of-type(1)").all_inner_texts()
    assert golds.count(gold) > 1

    click(page, ".questions tbody button")
    assert answers(page)[0] == wrong
    click(page, ".golden [data-why]")
    expect(page.locator("[data-finding=why-not]")).to_contain_text(re.compile(r"hop 1\..*forward \S+ rank 1\b", re.S))
    expect(page.locator("[data-finding=why-not]")).to_contain_text(edge)
    click(page, "text=Find the smallest cut")
    expect(page.locator("[data-finding=cut]")).to_contain_text("Without this edge")
    screenshot(page, "why-not.png")

    click(page, "text=Add it")
    assert answers(page)[0] == f"{gold} gold"
    click(page, "[data-undo=add]")

    page.click("text=Predicted edges")
    settle(page)
    assert wrong not in answers(page)
    page.click("[data-view=errors]")
    page.wait_for_selector(".difference .filtered", timeout=ANALYSIS_TIMEOUT)
    expect(page.locator(".difference .whole")).to_contain_text(*quoted_in_step(6))

    page.click("[data-view=ask]")
    page.fill("[name=tags]", "wrong guess")
    expect(page.locator(".note-status")).to_have_text("Note saved.")
    page.click("[data-view=errors]")
    expect(page.locator(".note-list mark")).to_have_text("wrong guess")
