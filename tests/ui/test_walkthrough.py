"""docs/guide/walkthrough.md, clicked through in its written order.

The names and figures that the page must show are the `code` in each of its steps. After a retraining, run this test
with KGQA_REFRESH=1: it then picks a question that fits the story, and rewrites those values and the screenshots.
"""

import json
import os
import re
import sys

import pytest
from huggingface_hub.constants import HF_HOME
from playwright.sync_api import expect

from kgqa.paths import ASSETS, ROOT
from tests.ui.browsing import answers, ask, click, downloaded, settle

DOC = ROOT / "docs/guide/walkthrough.md"
CODE = re.compile(r"`([^`]+)`")
REFRESHING = bool(os.environ.get("KGQA_REFRESH"))
ANALYSIS_TIMEOUT = 600_000  # ms


@pytest.fixture(scope="module")
def address(launch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("walkthrough")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KGQA_NOTES", str(folder / "notes.sqlite"))
        patch.setenv("HF_HOME", HF_HOME)
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        patch.setenv("XDG_DATA_HOME", str(folder / "data"))
        workspaces = ("--workspace", "atlas", "--workspace", "atlas-half")
        with launch([sys.executable, "-um", "kgqa", "serve", "--local", *workspaces], folder) as address:
            yield address


def step_text(number):
    (step,) = (part for part in DOC.read_text(encoding="utf-8").split("\n\n") if part.startswith(f"**{number}. "))
    return step


def check_step(number, *shown):
    """Compare the values that the page shows with those in a step of the doc."""
    if REFRESHING:
        values, old = iter(shown), step_text(number)
        new = CODE.sub(lambda _: f"`{next(values)}`", old)
        DOC.write_text(DOC.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    assert tuple(CODE.findall(step_text(number))) == shown


def check_command(command):
    if REFRESHING:
        DOC.write_text(re.sub(r"kgqa probe .*", lambda _: command, DOC.read_text(encoding="utf-8")), encoding="utf-8")
    assert command in DOC.read_text(encoding="utf-8")


def screenshot(page, name, height=None):
    if REFRESHING:
        page.evaluate("scrollTo(0, 0)")
        page.mouse.move(0, 0)
        page.wait_for_timeout(1500)  # for the subgraph and the words' effects
        clip = height and {"x": 0, "y": 0, "width": page.viewport_size["width"], "height": height}
        page.screenshot(path=ASSETS / "screenshots" / name, full_page=True, clip=clip)


def show_errors(page, action):
    action()
    page.wait_for_selector(".error-analysis[aria-busy=false]", timeout=ANALYSIS_TIMEOUT)


def fits_the_story(page, question):
    """Open a listed question and ask why not. Its forward score must be right, and a predicted edge must be wrong."""
    show_errors(page, lambda: page.click("[data-view=errors]"))
    page.get_by_role("button", name=question, exact=True).first.click()
    settle(page)
    click(page, ".golden [data-why]")
    finding = " ".join(page.inner_text("[data-finding=why-not]").split())
    guessed = len(answers(page)) == 1 and "predicted" in page.inner_html(".card.answer")
    return guessed and re.search(r"breaks at hop 1\. forward \S+ rank 1 .* Add it", finding)


def test_a_wrong_answer_is_explained_as_the_walkthrough_says(page):
    click(page, "nav [data-workspace=atlas-half]")
    click(page, "label:has([data-switch=reader])")
    click(page, "text=Pin as baseline")
    page.click("[data-view=errors]")
    show_errors(page, lambda: page.select_option("[data-question-set]", "test"))
    show_errors(page, lambda: page.click("[data-analysis=start]"))
    cause = page.locator(".cause", has_text="a later stage overturned a right answer")
    check_step(1, cause.locator("b").inner_text())
    stored_hits = page.locator(".ablations tr", has=page.locator("th:text-is('full')")).locator("b").inner_text()
    show_errors(page, cause.locator("button").click)
    hits = page.inner_text(".hits b")
    screenshot(page, "errors.png", 1000)

    show_errors(page, lambda: page.select_option("[data-select=hops]", label="1 hop(s)"))

    listed = sorted(page.locator(".questions tbody button").all_inner_texts(), key=len)
    question = next(q for q in (listed if REFRESHING else CODE.findall(step_text(3))[:1]) if fits_the_story(page, q))
    gold, (wrong,) = page.get_attribute(".golden [data-why]", "data-why"), answers(page)
    check_step(3, question, gold, wrong)
    check_command(f'kgqa probe "{question}" --workspace atlas-half --no-reader --why-not "{gold}"')

    check_step(4, " → ".join(json.loads(page.get_attribute("[data-mend]", "data-mend"))))
    click(page, "text=Find the smallest cut")
    expect(page.locator("[data-finding=cut]")).to_contain_text("Without this edge")
    screenshot(page, "why-not.png")

    click(page, "text=Add it")
    assert answers(page)[0] == f"{gold} gold"
    click(page, "[data-undo=add]")

    click(page, "label:has([data-switch=predicted])")
    assert wrong not in answers(page)
    show_errors(page, lambda: page.click("[data-view=errors]"))
    expect(page.locator(".difference .filtered")).to_contain_text("that the filters leave")
    fixed, broken = page.locator(".difference .whole button").all_inner_texts()
    check_step(6, f"{fixed} and {broken}")
    assert "more than chance" in (whole := page.inner_text(".difference .whole")) and "or -" in " ".join(whole.split())

    page.click("[data-view=ask]")
    page.fill("[name=tags]", "wrong guess")
    expect(page.locator(".note-status")).to_have_text("Note saved.")
    page.click("[data-view=errors]")
    expect(page.locator(".note-list mark")).to_have_text("wrong guess")
    assert hits == stored_hits


def use_card(page, action):
    action()
    page.wait_for_selector(".teach[aria-busy=false]")


def test_one_correction_mends_a_group_as_the_walkthrough_says(page):
    show_errors(page, lambda: page.click("[data-view=errors]"))
    show_errors(page, page.locator(".groups button", has_text="“ccy”").first.click)
    group = page.locator(".questions tbody button").all_inner_texts()
    page.get_by_role("button", name=(question := CODE.findall(step_text(9))[0]), exact=True).click()
    settle(page)
    use_card(page, lambda: page.click("[data-action=teach]"))
    use_card(page, lambda: page.click("text=Find its readings"))
    reading = page.locator(".teach-preview .line span").nth(1).inner_text()
    check_step(9, question, page.input_value(".teach [name=answers]"), reading, page.inner_text(".teach-learned"))
    assert len(group) > 2
    assert page.locator(".teach-changes mark").all_inner_texts()[: len(group)] == ["fixed"] * len(group)
    screenshot(page, "teach.png", 1000)

    use_card(page, lambda: page.click("text=Save the correction"))
    expect(page.locator(".verdict")).to_contain_text("This answer rests on correction 1")
    assert json.loads(downloaded(page, "[data-action=teach-export]"))["corrections"][0]["question"] == question
    ask(page, *CODE.findall(step_text(10)))
    expect(page.locator(".answers")).to_have_text("Brazilian Real")
    if REFRESHING:  # It asks every question a second time.
        show_errors(page, lambda: page.click("[data-view=errors]"))
        expect(page.locator(".listing .empty")).to_be_visible()
        page.click("[data-view=ask]")
    use_card(page, lambda: page.click("[data-teach-forget]"))
    expect(page.locator(".verdict")).not_to_contain_text("correction")


def test_a_part_of_a_hop_heads_reading_is_edited_and_saved(page):
    ask(page, "What is the capital of Peru?")
    use_card(page, lambda: page.click("[data-action=teach-edit]"))
    use_card(page, lambda: page.select_option(".teach [aria-label=Relation]", "currency"))
    for name, shown in (("Atlantis", "No country is named 'Atlantis'."), ("japan", "Japanese Yen")):
        page.fill(".teach [aria-label=Name]", name)
        use_card(page, lambda: page.press(".teach [aria-label=Name]", "Enter"))
        expect(page.locator(".teach")).to_contain_text(shown)
    use_card(page, lambda: page.click("text=Save the correction"))
    expect(page.locator(".answers")).to_have_text("Japanese Yen")
    use_card(page, lambda: page.click("[data-teach-forget]"))
    expect(page.locator(".answers")).to_have_text("Lima")
