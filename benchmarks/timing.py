"""What the benchmarks of speed share. The page is timed in Chromium, from the click to the next painted frame."""

import csv
import http.client
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil
import torch
from playwright.sync_api import Page, sync_playwright
from transformers import AutoModel, AutoTokenizer

from kgqa.text.encoder import SMALL, SMALL_REVISION

with (Path(__file__).parent / "typed" / "test.tsv").open(encoding="utf-8", newline="") as file:
    TYPED = [row["question"] for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)]
CLICK_TO_PAINT = """async (selector) => {
  const root = document.querySelector("#kgqa"), started = performance.now();
  document.querySelector(selector).click();
  await new Promise((done) => {
    new MutationObserver(() => root.ariaBusy === "false" && done()).observe(root, { attributes: true });
  });
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - started;
}"""
IN_ERRORS = CLICK_TO_PAINT.replace('"#kgqa"', '".error-analysis"')

timings: dict[str, list[float]] = defaultdict(list)


def clock(title: str, action: Callable[[], object]) -> None:
    started = time.perf_counter()
    action()
    timings[title].append(1000 * (time.perf_counter() - started))


def bare_encoder() -> Callable[[str], None]:
    tokenizer, model = (kind.from_pretrained(SMALL, revision=SMALL_REVISION) for kind in (AutoTokenizer, AutoModel))

    @torch.inference_mode()
    def bare_pass(question: str) -> None:
        model(**tokenizer(question, return_tensors="pt"))

    bare_pass("warm up")
    return bare_pass


@contextmanager
def served(*options: object, **variables: str) -> Iterator[tuple[str, psutil.Process]]:
    """The address comes as soon as the page is served. The first request then waits for the model."""
    command = [sys.executable, "-m", "kgqa", "serve", *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | variables) as server:
        try:
            address = next(found[0] for line in server.stdout or () if (found := re.search(r"http://\S+", line)))
            yield address, psutil.Process(server.pid)
        finally:
            server.kill()


def poster(address: str, path: str = "/api/ask") -> Callable[..., bytes]:
    connection = http.client.HTTPConnection(address.removeprefix("http://"))

    def post(**body: Any) -> bytes:
        try:
            connection.request("POST", path, json.dumps(body).encode())
            response = connection.getresponse()
        except ConnectionError:  # the server closes a connection that has been idle for seconds
            connection.close()
            connection.request("POST", path, json.dumps(body).encode())
            response = connection.getresponse()
        content = response.read()
        if response.status != 200:
            raise RuntimeError(content.decode())
        return content

    return post


@contextmanager
def browser_page() -> Iterator[Page]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(900_000)
        yield page
