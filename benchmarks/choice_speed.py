"""Multiple choice through each interface, in bare encoder passes of one run: `python benchmarks/choice_speed.py`.

The questions are drawn from dev. Every bare pass is the unchanged model in transformers, with its tokenizer.
"""

import random
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from timing import CLICK_TO_PAINT, browser_page, clock, poster, served, timings
from transformers import AutoModel, AutoTokenizer

import kgqa
from kgqa.datasets.exams import EXAMS, read_exam
from kgqa.formats.questions import Question
from kgqa.model.precision import has_bfloat16
from kgqa.paths import CHECKPOINTS
from kgqa.workspace.checkpoint import read_manifest

COUNT = 40
UNIT = "bare pass: the question and its choices as one text"
TOGGLES: list[dict[str, Any]] = [{"alpha": 0.2}, {"graph": False}, {"book": False}, {"variant": "no-gcn"}]


def bare_encoder(dtype: torch.dtype) -> Callable[[list[str]], None]:
    manifest = read_manifest(CHECKPOINTS / EXAMS[0])
    tokenizer = AutoTokenizer.from_pretrained(manifest.encoder, revision=manifest.encoder_revision)
    model = AutoModel.from_pretrained(manifest.encoder, revision=manifest.encoder_revision, dtype=dtype)

    @torch.inference_mode()
    def bare_pass(texts: list[str]) -> None:
        model(**tokenizer(texts, return_tensors="pt", padding=True))

    bare_pass(["warm up"])
    return bare_pass


def time_python(name: str, questions: list[Question]) -> None:
    workspace = kgqa.load(name)
    same, usual = (
        bare_encoder(torch.bfloat16 if has_bfloat16(torch.device("cpu")) else torch.float32),
        bare_encoder(torch.float32),
    )
    for switches in TOGGLES:
        workspace.ask("Where is a cat?", **switches)
    for question in questions:
        text, choices = question.text, question.choices
        ask = partial(workspace.ask, text, choices=choices)
        whole, facts = " </s>".join([text, *choices]), ask().book  # oneDNN compiles once for each new length
        copies = [f"{text} {choice}" for choice in choices]
        passes = {
            UNIT: partial(same, [whole]),
            "bare pass: the same in float32, as transformers loads it": partial(usual, [whole]),
            "bare pass: each choice with its own copy of the question": partial(same, copies),
        }
        if facts:
            passes["bare pass: one text, with the book's facts"] = partial(same, [". ".join([*facts, whole])])
        for title, bare_pass in passes.items():
            if "float32" not in title:
                bare_pass()
            clock(title, bare_pass)
        workspace.forget()
        clock("Python: new question", ask)
        for switches in TOGGLES:
            clock("Python: toggle", partial(ask, **switches))
        clock("Python: new question without choices", partial(workspace.ask, text))
    workspace.forget()
    started = time.perf_counter()
    list(workspace.ask_many((question.text, question.choices) for question in questions))
    timings["Python: each question of a batch"].append(1000 * (time.perf_counter() - started) / len(questions))


def time_served(name: str, address: str, questions: list[Question]) -> None:
    def post(question: Question, **more: Any) -> None:
        send(workspace=name, question=question.text, choices=question.choices, **more)

    send = poster(address)
    with browser_page() as page:
        page.goto(address)
        page.wait_for_selector("#kgqa[aria-busy=false]")
        timings["page: first opening"].append(page.evaluate(CLICK_TO_PAINT, f"nav [data-workspace={name}]"))
        for question in questions[::2]:
            page.fill("#question", question.text)
            for box, choice in zip(page.locator(".choices input").all(), question.choices, strict=True):
                box.fill(choice)
            timings["page: new question"].append(page.evaluate(CLICK_TO_PAINT, ".asking .primary"))
            for control in ("[data-switch=graph]", "[value=no-gcn]", "[data-action=reset]"):
                timings["page: toggle"].append(page.evaluate(CLICK_TO_PAINT, control))
    for question in questions[1::2]:
        clock("HTTP: new question", partial(post, question))
        clock("HTTP: toggle", partial(post, question, alpha=0.2))


def main() -> None:
    columns, drawn = {}, {name: random.Random(0).sample(read_exam(name, "dev"), COUNT) for name in EXAMS}
    with served() as (address, process):
        for name, questions in drawn.items():
            timings.clear()
            time_python(name, questions)
            time_served(name, address, questions)
            command = [sys.executable, "-m", "kgqa", "ask", "--workspace", name, questions[0].text]
            command += [f"--choice={choice}" for choice in questions[0].choices]
            clock("CLI: ask, from cold", partial(subprocess.check_output, command))
            columns[name] = {title: float(np.median(values)) for title, values in timings.items()}
        memory = process.memory_info().rss
    print("| median, ms; and in bare passes | " + " | ".join(f"`{name}`" for name in EXAMS) + " |\n|---|--:|--:|")
    for title in columns[EXAMS[-1]]:
        cells = (
            f"{times[title]:,.0f}; {times[title] / times[UNIT]:.2f}" if title in times else ""
            for times in columns.values()
        )
        print(f"| {title} | {' | '.join(cells)} |")
    print(f"\nThe server, with both of these and both atlas workspaces open, holds {memory / 1e9:.2f} GB.")


if __name__ == "__main__":
    main()
