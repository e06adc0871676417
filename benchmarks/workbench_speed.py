"""The workbench on MetaQA's test questions, in Python and on the page: `python benchmarks/workbench_speed.py`."""

import os
import random
import tempfile
import time
from functools import partial

import numpy as np
from huggingface_hub.constants import HF_HOME
from playwright.sync_api import Page
from timing import CLICK_TO_PAINT, IN_ERRORS, bare_encoder, browser_page, clock, served, timings

from kgqa.answer.workspace import Workspace
from kgqa.workbench import Analysis, analyse, smallest_cut, why_not, word_effects
from kgqa.workspace.locations import find_workspace

NAME, COUNT = "metaqa-half", 100
IN_SEARCH = IN_ERRORS.replace(
    "document.querySelector(selector).click()",
    'Object.assign(document.querySelector(selector), {value: "WORDS"})'
    '.dispatchEvent(new Event("input", {bubbles: true}))',
)
FILTERS = (".cause button", ".slices button", "[data-analysis=clear]", "[data-page='1']")


def time_python() -> None:
    workspace = Workspace(find_workspace(NAME))
    started, analysis = time.perf_counter(), analyse(workspace, cache=False)
    timings[f"Python: analyse {len(analysis):,} questions"].append(1000 * (time.perf_counter() - started))
    for title, whole in (("", analysis), (", ten times the records", Analysis(list(analysis) * 10))):
        for search in ("who", "films director", "1994", ""):
            clock(f"Python: search and slices{title}", partial(lambda a, words: a.where(words).slices(), whole, search))
    bare_pass, names = bare_encoder(), workspace.graph.names
    for record in random.Random(0).sample(analysis.records, COUNT):
        text, first = record.question, workspace.ask(record.question)
        clock("bare encoder pass", partial(bare_pass, text))
        for name in (record.gold[-1], random.Random(text).choice(names)):
            clock("Python: why not", partial(why_not, workspace, text, name))
        for path in first.candidates[0].paths[:1]:
            clock("Python: a cut", partial(workspace.ask, text, cut=[path.edges[0].triple]))
        clock("Python: smallest cut", partial(smallest_cut, workspace, text))
        clock("Python: every word's effect", partial(word_effects, workspace, text))


def time_page(page: Page) -> None:
    page.click("[data-view=errors]")
    page.wait_for_selector(".error-analysis[aria-busy=false]")
    timings["page: analyse"].append(page.evaluate(IN_ERRORS, "[data-analysis=start]"))
    for control in FILTERS * 5:
        timings["page: filter"].append(page.evaluate(IN_ERRORS, control))
    for words in ("w", "who", "films director", "1994", "the", ""):
        timings["page: search"].append(page.evaluate(IN_SEARCH.replace("WORDS", words), "#search"))
    for row in range(1, 11):
        page.click("[data-view=errors]")
        page.wait_for_selector(".error-analysis[aria-busy=false]")
        timings["page: open an error"].append(page.evaluate(CLICK_TO_PAINT, f".questions tr:nth-child({row}) button"))
        page.wait_for_timeout(400)
        timings["page: why not"].append(page.evaluate(CLICK_TO_PAINT, "[data-why]"))


def main() -> None:
    time_python()
    with tempfile.TemporaryDirectory() as cache:
        os.environ.setdefault("HF_HOME", HF_HOME)
        os.environ["XDG_CACHE_HOME"] = cache  # so that the page's analysis is not one that was kept
        with served("--workspace", NAME) as (address, _), browser_page() as page:
            page.goto(address)
            page.wait_for_selector("#kgqa[aria-busy=false]")
            time_page(page)
    unit = np.median(timings["bare encoder pass"])
    print("| | median, ms | slowest, ms | median, in bare passes |\n|---|--:|--:|--:|")
    for title, values in timings.items():
        slowest = f"{max(values):,.0f}" if len(values) > 1 else ""
        print(f"| {title} | {np.median(values):,.1f} | {slowest} | {np.median(values) / unit:,.1f} |")


if __name__ == "__main__":
    main()
