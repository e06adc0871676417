"""Every feature through every interface: `python benchmarks/speed.py [WORKSPACE]... [--skip FEATURE]...`.

The default is `atlas`, and `metaqa` where its data is present. Training is `--graph` on that workspace's own triples.
With `--against CHECKOUT`, that checkout's own script runs too, and each time is printed as a ratio to its time.
With `--reader`, it measures only the reader, on made-up tables and without training.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, islice, product
from pathlib import Path

import numpy as np
import pyarrow.csv
from huggingface_hub.constants import HF_HOME
from playwright.sync_api import Page
from timing import CLICK_TO_PAINT, IN_ERRORS, TYPED, bare_encoder, browser_page, clock, poster, served, timings

import kgqa
from kgqa import workbench
from kgqa.datasets.catalogue import absent
from kgqa.formats.questions import spread

INTERFACES = ("page", "HTTP", "CLI", "Python")
FEATURES = ("--help", "visible", "start-up", "load", "ask", "toggle", "why not", "batch", "evaluate", "export", "train")
BATCH = 200  # questions
ORDER_QUESTIONS = (
    "how many orders weigh over {}",
    "what is the total of order {}",
    "top {} orders by total",
    "average total for each city of orders heavier than {}",
    "was order {} shipped",
    "open orders from Leeds in 2021 with a total under {}",
)
MEASURES = (  # their product gives a thousand labels
    ("gross", "net", "planned", "actual", "peak", "monthly", "yearly", "first", "last", "expected"),
    ("fuel", "labour", "packing", "freight", "storage", "customs", "repair", "insurance", "power", "water"),
    ("cost", "rate", "index", "score", "volume", "delay", "budget", "limit", "fee", "margin"),
)
_RUN_AND_DUMP = """
import json, pathlib, runpy, sys, timing
out = pathlib.Path(sys.argv.pop(1))
runpy.run_path("speed.py", run_name="__main__")
out.write_text(json.dumps(timing.timings))
"""


class Trial:
    """Times the features of one workspace, with a method for each interface."""

    def __init__(self, name: str, scratch: Path, skipped: list[str]) -> None:
        self._name, self._scratch, self._skipped, self._folders = name, scratch, skipped, count()
        self._workspace = workspace = kgqa.load(name)
        self._test = workspace.questions("test")
        texts = TYPED if name == "atlas" else [question.unmarked for question in spread(self._test, 2 * BATCH)]
        self._texts, self._batch = list(dict.fromkeys(texts)), texts[:BATCH]
        graph, self._graph = workspace.graph, scratch / "graph.tsv"
        self._other = graph.names[len(graph.names) // 2]
        rows = (f"{graph.names[h]}\t{graph.relations[r]}\t{graph.names[t]}\n" for h, r, t, _ in graph.triples.tolist())
        self._graph.write_text("".join(rows), encoding="utf-8")
        self.size = f"{len(graph.triples):,} triples, {len(self._test):,} test questions"

    def _clock(self, feature: str, interface: str, action: Callable[[], object]) -> None:
        if feature not in self._skipped:
            clock(f"{feature}, {interface}", action)

    def _out(self) -> Path:
        return self._scratch / f"out-{next(self._folders)}"

    def python(self) -> None:
        workspace, bare_pass, timed = self._workspace, bare_encoder(), partial(self._clock, interface="Python")
        start = [sys.executable, "-c", f"import kgqa; kgqa.load({self._name!r})"]
        timed("start-up", action=partial(subprocess.check_call, start))
        timed("load", action=partial(kgqa.load, self._name))
        for text in self._texts[::2]:
            workspace.forget()
            clock("bare", partial(bare_pass, text))
            timed("ask", action=partial(workspace.ask, text))
            timed("toggle", action=partial(workspace.ask, text, alpha=0.2))
            if workspace.ask(text).candidates:
                timed("why not", action=partial(workbench.why_not, workspace, text, self._other))
                timed("export", action=partial(workbench.export, workspace, text, "html"))
        workspace.forget()
        timed("batch", action=lambda: list(workspace.ask_many(self._batch)))
        workspace.forget()
        timed("evaluate", action=partial(workbench.analyse, workspace, cache=False))
        timed("train", action=partial(kgqa.train, self._graph, self._out()))

    def cli(self) -> None:
        (batch := self._scratch / "batch.txt").write_text("\n".join(self._batch), encoding="utf-8")
        chosen, text = ("--workspace", self._name), self._workspace.manifest.examples[0].question
        commands: dict[str, list[object]] = {
            "--help": ["--help"],
            "ask": ["ask", text, *chosen],
            "toggle": ["ask", text, "--alpha", "0.2", *chosen],
            "why not": ["probe", text, "--why-not", self._other, *chosen],
            "batch": ["ask", "--file", batch, *chosen],
            "evaluate": ["eval", *chosen],
            "export": ["probe", text, "--export", self._scratch / "out.html", *chosen],
            "export a Space": ["export-space", self._out(), *chosen],
            "train": ["train", "--graph", self._graph, "--out", self._out()],
        }
        for feature, arguments in commands.items():
            command = [sys.executable, "-m", "kgqa", *map(str, arguments)]
            self._clock(feature, "CLI", partial(subprocess.run, command, check=True, capture_output=True))

    def http(self) -> None:
        started = time.perf_counter()
        with served("--workspace", self._name) as (address, _):
            (post := poster(address))(question=self._texts[0])
            timings["start-up, HTTP"].append(1000 * (time.perf_counter() - started))
            time.sleep(15)  # the other variants and the predicted edges are loaded meanwhile
            for text in self._texts[-50:]:
                self._clock("ask", "HTTP", partial(post, question=text))
                self._clock("toggle", "HTTP", partial(post, question=text, alpha=0.2))
            self._clock("batch", "HTTP", partial(post, questions=self._batch))

    def page(self, page: Page) -> None:
        def since(feature: str, selector: str, start: float) -> None:
            page.wait_for_selector(selector)
            timings[f"{feature}, page"].append(1000 * (time.perf_counter() - start))

        def click(feature: str, selector: str, script: str = CLICK_TO_PAINT) -> None:
            if feature not in self._skipped:
                timings[f"{feature}, page"].append(page.evaluate(script, selector))

        def download() -> None:
            with page.expect_download():
                page.click("[data-export=html]")

        def train() -> None:
            page.click("[data-view=upload]")
            page.set_input_files("[name=graph]", self._graph)
            page.click("[data-upload=train]")
            page.wait_for_selector(".outcome .primary")

        started, folders = time.perf_counter(), {name: str(self._out()) for name in ("KGQA_WORKSPACES", "KGQA_NOTES")}
        with served("--local", "--workspace", self._name, **folders) as (address, _):
            page.goto(address, wait_until="commit")
            since("visible", "#question", started)
            since("start-up", "#kgqa[aria-busy=false]", started)
            time.sleep(15)
            started = time.perf_counter()
            page.reload()
            since("load", "#kgqa[aria-busy=false]", started)
            for text in self._texts[1::8]:
                page.fill("#question", text)
                click("ask", ".asking .primary")
                for _ in range(2):
                    click("toggle", "[data-switch=backward]")
                page.wait_for_timeout(400)  # the words' effects come meanwhile
                if page.locator("tr[data-candidate]").count():
                    page.fill("[data-form=why] input", self._other)
                    click("why not", "[data-form=why] button")
                    self._clock("export", "page", download)
            sent = poster(address, "/kgqa/call/view")
            timings["bytes"] = [len(sent(question=text, backward=False)) for text in self._texts]
            page.click("[data-view=errors]")
            page.wait_for_selector(".error-analysis[aria-busy=false]")
            page.select_option("[data-question-set]", "test")
            click("evaluate", "[data-analysis=start]", IN_ERRORS)
            self._clock("train", "page", train)


def table(title: str) -> str:
    unit = np.median(timings["bare"])

    def cell(values: list[float] | None) -> str:
        median = np.median(values or [0])
        return (
            ""
            if not values
            else f"{median / 1000:.1f} s"
            if median >= 1000
            else f"{median:.0f} ms; {median / unit:.1f}"
        )

    features = dict.fromkeys([*FEATURES, *(key.partition(", ")[0] for key in timings if ", " in key)])
    rows = [
        [feature, *(cell(timings.get(f"{feature}, {interface}")) for interface in INTERFACES)] for feature in features
    ]
    lines = [f"| {' | '.join(row)} |" for row in ([title, *INTERFACES], *rows) if any(row[1:])]
    sizes = f"{np.median(timings['bytes']) / 1000:.0f} KB, and at most {max(timings['bytes']) / 1000:.0f}"
    return "\n".join(
        [
            lines[0],
            "|---" + "|--:" * 4 + "|",
            *lines[1:],
            f"\nA bare pass: {unit:.1f} ms. A toggle sends {sizes}, before gzip.\n",
        ]
    )


def write_orders(path: Path, rows: int, extra_columns: int = 0) -> Path:
    """Write a made-up table with five facts in each row, and one more for each extra column."""
    rng = np.random.default_rng(0)
    columns = {
        "name": [f"Order {number}" for number in range(rows)],
        "total": rng.integers(5, 900, rows),
        "weight": rng.integers(1, 80, rows),
        "placed": np.datetime64("2020-01-01") + rng.integers(0, 1500, rows).astype("timedelta64[D]"),
        "status": rng.choice(["open", "shipped", "cancelled"], rows),
        "city": rng.choice(["Leeds", "Lyon", "Porto", "Turin", "Ghent"], rows),
    }
    labels = map(" ".join, product(*MEASURES))
    columns |= {label: rng.integers(0, 99, rows) for label in islice(labels, extra_columns)}
    pyarrow.csv.write_csv(pyarrow.table(columns), path)
    return path


def reader_targets(scratch: Path, largest: int) -> Iterator[str]:
    """Yield a line for each of the reader's targets, with the target in brackets."""
    texts, bare_pass = [text.format(number) for number in range(11, 31) for text in ORDER_QUESTIONS], bare_encoder()
    for relations, rows in ((5, 5_000), (999, 100)):  # with its key, the widest table that is read
        workspace = kgqa.from_graph(write_orders(scratch / "orders.csv", rows, relations - 5))
        workspace.ask("how many orders are there")
        timings.clear()
        for text in texts:
            clock("bare", partial(bare_pass, text))
            clock("ask", partial(workspace.ask, text))
        passes, slowest = np.median(timings["ask"]) / np.median(timings["bare"]), np.percentile(timings["ask"], 99)
        yield f"{relations:,} relations: {passes:.1f} bare passes [10], {slowest:.0f} ms at the 99th percentile [300]"
        workspace.forget()
        clock("batch", partial(list, workspace.ask_many(texts)))
        yield f"  {1000 * len(texts) / timings['batch'][0]:.0f} questions a second in a batch [60]"
    for triples, target in ((largest, 90), (25_000, 8)):
        path = write_orders(scratch / "orders.csv", triples // 5)
        command = [sys.executable, "-m", "kgqa", "ask", texts[0], "--graph", str(path)]
        clock("cold", partial(subprocess.run, command, check=True, capture_output=True))
        yield f"From a file of {triples:,} triples to the first answer: {timings['cold'][-1] / 1000:.1f} s [{target}]"
    with served("--local", "--graph", path) as (address, process):
        poster(address)(questions=texts)
        yield f"Serving the last: {process.memory_info().rss / 1e9:.2f} GB [1.5]"


def ratios(checkout: Path, name: str, skipped: list[str], scratch: Path) -> str:
    """Run another checkout's script, and give each median time here over the median time there."""
    out, arguments = scratch / "timings.json", [name, *(f"--skip={feature}" for feature in skipped)]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    command = [sys.executable, "-c", _RUN_AND_DUMP, str(out), *arguments]
    subprocess.run(command, cwd=checkout / "benchmarks", env=environment, check=True, stdout=subprocess.DEVNULL)
    other = json.loads(out.read_bytes())
    found = {key: np.median(times) / np.median(other[key]) for key, times in timings.items() if key in other}
    return "\n".join(f"{key:24}{ratio:5.2f}{'  slower' * bool(ratio > 1.1)}" for key, ratio in found.items())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspaces", nargs="*", default=["atlas", *["metaqa"] * (not absent("metaqa"))])
    parser.add_argument("--skip", action="append", default=[], metavar="FEATURE", help="such as train or evaluate")
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="another checkout to compare with")
    parser.add_argument("--reader", action="store_true", help="measure the reader's targets instead")
    parser.add_argument("--largest", type=int, default=5_000_000, metavar="TRIPLES", help="with --reader")
    options = parser.parse_args()
    if options.reader:
        with tempfile.TemporaryDirectory() as scratch:
            for line in reader_targets(Path(scratch), options.largest):
                print(line, flush=True)
        sys.exit()
    for name in options.workspaces:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ |= {"HF_HOME": HF_HOME, "XDG_CACHE_HOME": scratch}  # so that no analysis is one that was kept
            timings.clear()
            trial = Trial(name, Path(scratch), options.skip)
            trial.python()
            trial.cli()
            trial.http()
            with browser_page() as opened:
                trial.page(opened)
            print(table(f"`{name}`: {trial.size}"), flush=True)
            if options.against:
                print(ratios(options.against.resolve(), name, options.skip, Path(scratch)), flush=True)
