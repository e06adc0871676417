"""A workspace whose data is missing, in Chromium. The data comes from a server on loopback."""

import shutil
import sys

from playwright.sync_api import expect

from kgqa.cli.main import main
from kgqa.paths import RECIPES

RECIPE = f"""like = "{RECIPES / "bsem/metaqa-half-1hop.toml"}"
variants = ["full"]
examples = ["who directed Film 3"]
width = 8
graph_steps = 5
table_steps = 5
epochs = 1
contrast_steps = 1
"""
SERVE = """
import sys
from dataclasses import replace
from kgqa.cli.main import main
from kgqa.datasets.catalogue import DATA_SETS, Download
downloads = tuple(Download(f"{sys.argv[1]}/metaqa/{file}", file) for file in DATA_SETS["metaqa"].files)
DATA_SETS["metaqa"] = replace(DATA_SETS["metaqa"], downloads=downloads)
main(["serve", "--local", "--workspace", sys.argv[2]])
"""


def test_a_stranger_is_told_what_is_missing_and_can_go_elsewhere(page):
    page.click("nav [data-workspace=webqsp]")
    expect(page.locator(".missing")).to_contain_text("kgqa data fetch webqsp")
    expect(page.locator("#question")).to_be_hidden()
    page.click("nav [data-workspace=atlas-half]")
    expect(page.locator(".linked")).to_contain_text("Germany")
    page.wait_for_selector("#kgqa[aria-busy=false]")
    expect(page.locator(".missing")).to_be_hidden()


def test_the_button_reports_a_failure_and_then_fetches_and_opens(browser, launch, data, films, publisher, tmp_path):
    (tmp_path / "films.toml").write_text(RECIPE)
    assert main(["train", str(tmp_path / "films.toml"), "--out", str(tmp_path / "films")]) == 0
    withheld = shutil.move(data / "metaqa", tmp_path)
    with launch([sys.executable, "-uc", SERVE, publisher[1], tmp_path / "films"], data) as address:
        page = browser.new_page()
        page.goto(address)
        expect(page.locator(".missing")).to_contain_text("CC BY 3.0", timeout=30_000)
        page.click("[data-fetch]")
        expect(page.locator(".asking .error")).to_contain_text("could not be fetched: 404")
        shutil.move(withheld, publisher[0])
        page.click("[data-fetch]")
        expect(page.locator(".linked")).to_contain_text("Film 3", timeout=30_000)
        expect(page.locator(".asking .error")).to_be_hidden()
        page.close()
