"""Evaluation speed and latency on MetaQA and FB15k: `python benchmarks/large_graphs.py`.

Latency is of test questions without their brackets, and of questions about the entities that have the most edges. All
caches of recent questions are emptied before each.
"""

import random
import time
from functools import partial

import numpy as np
from timing import bare_encoder, clock, timings

from kgqa.answer.workspace import Workspace
from kgqa.evaluation.measure import grade
from kgqa.workspace.locations import find_workspace

COUNT = 200
HUB_TEXTS = {
    "metaqa": ["which movies are {}", "who directed the {} movies", "which actors are in the films from {}"],
    "webqsp": ["who is from {}", "what is {} part of", "which films were released in {}"],
}


def hub_questions(workspace: Workspace) -> list[str]:
    graph = workspace.graph
    hubs = [graph.names[i] for i in np.argsort(-graph.degrees)[:34]]
    return [text.format(f"[{hub}]") for text in HUB_TEXTS[workspace.manifest.graph] for hub in hubs]


def measure(name: str) -> str:
    timings.clear()
    workspace = Workspace(find_workspace(name))
    test, rates = workspace.questions("test"), []
    for link in (False, True):
        workspace.forget()
        started = time.perf_counter()
        rates.append(sum(1 for _ in grade(workspace, test, link)) / (time.perf_counter() - started))
    bare_pass, typed = bare_encoder(), [question.unmarked for question in random.Random(0).sample(test, COUNT)]
    for title, questions in {"new": typed, "hub": hub_questions(workspace)}.items():
        for question in questions:
            workspace.forget()
            clock("bare", partial(bare_pass, question))
            clock(title, partial(workspace.ask, question))
            clock("toggle", partial(workspace.ask, question, alpha=0.2))
    unit, cells = np.median(timings["bare"]), [f"`{name}`", *(f"{rate:,.0f}" for rate in rates)]
    for title in ("new", "hub", "toggle"):
        median, slow = np.percentile(timings[title], [50, 99])
        cells.append(f"{median / unit:.1f}; {slow:.0f} ms")
    return f"| {' | '.join(cells)} | {unit:.1f} ms |"


def main() -> None:
    print("| | eval, a second | with `--link` | new question | at a hub | toggle | bare pass |")
    print("|---" + "|--:" * 6 + "|")
    for name in ("metaqa", "metaqa-half", "webqsp"):
        print(measure(name), flush=True)


if __name__ == "__main__":
    main()
