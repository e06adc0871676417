"""Latency through each interface, as multiples of one bare encoder pass in the same run: `python benchmarks/speed.py`.

The questions are those of `typed/test.tsv`. The page is timed in Chromium, from the click to the next painted frame.
"""

import csv
import http.client
import json
import re
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import torch
from playwright.sync_api import sync_playwright
from transformers import AutoModel, AutoTokenizer

from kgqa.answer.workspace import Workspace
from kgqa.paths import find_workspace

with (Path(__file__).parent / "typed" / "test.tsv").open(encoding="utf-8", newline="") as file:
    QUESTIONS = [row["question"] for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)]
HUBS = [
    "Which cities are in China?",
    "Which cities are in the countries that speak English?",
    "What time zones are the cities of Asia in?",
]
TOGGLES: dict[str, dict[str, Any]] = {
    "α": {"alpha": 0.2},
    "predicted edges": {"predicted": True},
    "graph stage off": {"graph": False},
    "variant": {"variant": "no-joint"},
}
CLICK_TO_PAINT = """async (selector) => {
  const root = document.querySelector("#kgqa"), started = performance.now();
  document.querySelector(selector).click();
  await new Promise((done) => {
    new MutationObserver(() => root.ariaBusy === "false" && done()).observe(root, { attributes: true });
  });
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - started;
}"""

timings: dict[str, list[float]] = defaultdict(list)


def clock(title: str, action: Callable[[], object]) -> None:
    started = time.perf_counter()
    action()
    timings[title].append(1000 * (time.perf_counter() - started))


def bare_encoder(workspace: Workspace) -> Callable[[str], None]:
    name, revision = workspace.manifest.encoder, workspace.manifest.encoder_revision
    tokenizer, model = (kind.from_pretrained(name, revision=revision) for kind in (AutoTokenizer, AutoModel))

    @torch.inference_mode()
    def bare_pass(question: str) -> None:
        model(**tokenizer(question, return_tensors="pt"))

    bare_pass("warm up")
    return bare_pass


def time_python() -> None:
    workspace = Workspace(find_workspace("atlas"))
    bare_pass = bare_encoder(workspace)
    for switches in TOGGLES.values():
        workspace.ask("capital of Peru", **switches)
    for question in QUESTIONS:
        workspace.forget()
        clock("bare encoder pass", partial(bare_pass, question))
        clock("Python: new question", partial(workspace.ask, question))
        for title, switches in TOGGLES.items():
            clock(f"Python: toggle, {title}", partial(workspace.ask, question, **switches))
    for question in HUBS * 10:
        workspace.forget()
        clock("Python: new question at a hub", partial(workspace.ask, question))
    workspace.forget()
    started = time.perf_counter()
    count = len(list(workspace.ask_many(QUESTIONS)))
    timings["Python: each question of a batch"].append(1000 * (time.perf_counter() - started) / count)


@contextmanager
def served(*options: str) -> Iterator[tuple[str, psutil.Process]]:
    started = time.perf_counter()
    command = [sys.executable, "-um", "kgqa", "serve", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(found[0] for line in server.stdout or () if (found := re.search(r"http://\S+", line)))
            timings["CLI: serve, until it answers"].append(1000 * (time.perf_counter() - started))
            yield address, psutil.Process(server.pid)
        finally:
            server.kill()


def time_http(address: str, questions: list[str]) -> None:
    connection = http.client.HTTPConnection(address.removeprefix("http://"))

    def post(**body: Any) -> None:
        connection.request("POST", "/api/ask", json.dumps(body).encode())
        assert "status" in json.load(connection.getresponse())

    for question in questions:
        clock("HTTP: new question", partial(post, question=question))
        clock("HTTP: toggle", partial(post, question=question, alpha=0.2))


def time_page(address: str, questions: list[str], variant: str) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        clock("page: open, until answered", lambda: (page.goto(address), page.wait_for_selector("[aria-busy=false]")))
        for question in questions:
            page.fill("#question", question)
            timings["page: new question"].append(page.evaluate(CLICK_TO_PAINT, ".primary"))
            for control in ("[data-switch=graph]", f"[value={variant}]", "[data-action=reset]"):
                timings["page: toggle"].append(page.evaluate(CLICK_TO_PAINT, control))


def time_cli() -> None:
    for title, arguments in {"--help": ["--help"], "ask, from cold": ["ask", QUESTIONS[0]]}.items():
        for _ in range(3):
            clock(f"CLI: {title}", partial(subprocess.check_output, [sys.executable, "-m", "kgqa", *arguments]))


def main() -> None:
    time_python()
    with served() as (address, process):
        time_http(address, QUESTIONS[::2])
        time_page(address, QUESTIONS[1::6], "no-gcn")
        memory = process.memory_info().rss
    time_cli()
    unit = np.median(timings["bare encoder pass"])
    print("| | median, ms | 95th percentile, ms | median, in bare passes |\n|---|--:|--:|--:|")
    for title, values in timings.items():
        median, slow = np.percentile(values, [50, 95])
        print(f"| {title} | {median:,.1f} | {f'{slow:,.1f}' if len(values) >= 20 else ''} | {median / unit:,.2f} |")
    print(f"\nThe server, with every variant of both atlas workspaces loaded, holds {memory / 1e9:.2f} GB.")


if __name__ == "__main__":
    main()
