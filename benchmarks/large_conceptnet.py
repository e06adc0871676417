"""`csqa` on a dump ten times the size of the edge list: `python benchmarks/large_conceptnet.py`.

It stands in for the whole of ConceptNet. The added edges join real concepts, as often as they have edges, to made-up
ones. The edge list is measured first, and then the dump: at its first opening, and at a later one.
"""

import gzip
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import kgqa
from kgqa.datasets.catalogue import ASSERTIONS, data_folder
from kgqa.datasets.conceptnet import read_conceptnet
from kgqa.evaluation.measure import grade, summarise

TIMES, QUESTIONS = 10, 400


def write_dump(folder: Path) -> None:
    graph, rng = read_conceptnet(), random.Random(0)
    names = [name.replace(" ", "_") for name in graph.names]
    with gzip.open(folder / ASSERTIONS, "wt", compresslevel=1, encoding="utf-8") as file:
        for head, relation, tail, _ in graph.triples.tolist():
            made_up = (f"x{rng.randrange(TIMES * len(names))}" for _ in range(TIMES - 1))
            for start, end in [
                (names[head], names[tail]),
                *((own, names[rng.choice((head, tail))]) for own in made_up),
            ]:
                file.write(f"/a/[]\t/r/{graph.relations[relation]}\t/c/en/{start}\t/c/en/{end}\t{{}}\n")


def measure(whole: bool) -> None:
    started = time.perf_counter()
    workspace = kgqa.load("csqa")
    workspace.ask("Where is a cat?", choices=["bed", "sea"])
    print(f"{len(workspace.graph.triples):,} edges, {len(workspace.graph.names):,} concepts:", end=" ")
    print(f"open in {time.perf_counter() - started:.0f} s", end="; ")
    if whole:
        dev, toggles = workspace.questions("dev")[:QUESTIONS], []
        summary = summarise(list(grade(workspace, dev)))
        for question in dev:
            started = time.perf_counter()
            workspace.ask(question.text, choices=question.choices, alpha=0.2)
            toggles.append(1000 * (time.perf_counter() - started))
        print(f"hits@1 {summary['hits@1']:.1%}, by the text alone {summary['text_hits@1']:.1%}", end="; ")
        print(
            "a toggle takes {:.0f} ms, and {:.0f} at the 99th percentile".format(*np.percentile(toggles, [50, 99])),
            end="; ",
        )
    print(f"at most {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")


def main() -> None:
    if len(sys.argv) > 1:
        return measure(sys.argv[1] == "again")
    subprocess.run([sys.executable, __file__, "again"], check=True)
    with tempfile.TemporaryDirectory() as name:
        shutil.copytree(data_folder() / "csqa", Path(name) / "csqa")
        (Path(name) / "conceptnet").mkdir()
        write_dump(Path(name) / "conceptnet")
        for opening in ("first", "again"):
            subprocess.run([sys.executable, __file__, opening], env=os.environ | {"KGQA_DATA": name}, check=True)
    return None


if __name__ == "__main__":
    main()
