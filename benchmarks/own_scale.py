"""From a file to the first answer, as a user runs it: `python benchmarks/own_scale.py [GRAPH]...`.

A graph is a number of triples to generate, or a file. The default is 25,000, 500,000 and 5,000,000, with CK25,
`graphs/freebase_tiny_kg.csv` and FB15k where `KGQA_DATA` holds them.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import kgqa
from kgqa.datasets.catalogue import data_folder

SCHEMA = {  # for each relation: its head, its tail, and its share of the triples
    "works_for": ("person", "company", 2),
    "born_in": ("person", "city", 2),
    "knows": ("person", "person", 5),
    "hasManager": ("person", "person", 1),
    "bought": ("person", "product", 5),
    "written_by": ("book", "person", 1),
    "has_genre": ("book", "genre", 1),
    "manufacturer": ("product", "company", 1),
    "category": ("product", "genre", 1),
    "headquarters": ("company", "city", 0.3),
    "partner_of": ("company", "company", 0.6),
    "located_in": ("city", "country", 0.1),
}
SIZES = {"person": 0.1, "product": 0.05, "book": 0.04, "company": 0.012, "city": 0.004, "genre": 1e-4, "country": 4e-5}


def write_graph(path: Path, triples: int) -> None:
    """Write a graph with an entity for every five triples. Tails are drawn unevenly, so there are hubs."""
    rng, syllables = np.random.default_rng(0), np.array([c + v for c in "bdfgklmnprstvz" for v in "aeiou"])

    def name(parts: list[str]) -> str:
        return f"{''.join(parts[:3])} {''.join(parts[3:])}".title()

    names = {
        kind: list(map(name, rng.choice(syllables, (max(int(share * triples), 20), 6)).tolist()))
        for kind, share in SIZES.items()
    }
    total = sum(share for _, _, share in SCHEMA.values())
    with path.open("w", encoding="utf-8") as file:
        for relation, (head, tail, share) in SCHEMA.items():
            count = int(triples * share / total)
            heads = np.arange(count) % len(names[head])
            tails = (rng.random(count) ** 3 * len(names[tail])).astype(int)
            file.writelines(
                f"{names[head][h]},{relation},{names[tail][t]}\n" for h, t in zip(heads, tails, strict=True)
            )


def run(*arguments: object) -> tuple[float, float, str]:
    """Run a kgqa command, and return its seconds, its peak gigabytes, and the last line that it printed."""
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "kgqa", *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as process:
        *_, last = process.stdout or [""]
        usage = os.wait4(process.pid, 0)[2]
    return time.perf_counter() - started, usage.ru_maxrss / 1e6, last


def measure(title: str, graph: Path, out: Path) -> str:
    """Train on a graph and ask it, and return the table's row."""
    training, memory, printed = run("train", "--graph", graph, "--out", out, "--json")
    result = json.loads(printed)
    first, _, _ = run("ask", "--workspace", out, result["examples"][0])
    workspace, times = kgqa.load(out), []
    for question in workspace.questions("test")[::3]:
        started = time.perf_counter()
        workspace.ask(question.unmarked)
        times.append(time.perf_counter() - started)
    scores, counts = next(iter(result["scores"].values())), workspace.graph
    hits = " | ".join(f"{100 * scores[key]:.1f}" for key in ("forward_hits@1", "hits@1"))
    cells = (
        f"{len(counts.triples):,}",
        f"{len(counts.relations):,}",
        f"{training:.0f} s",
        f"{training + first:.0f} s",
        f"{memory:.1f} GB",
    )
    return f"| {title} | {' | '.join(cells)} | {1000 * statistics.median(times):.0f} ms | {hits} |"


if __name__ == "__main__":
    real = (
        data_folder() / name for name in ("graphs/ck25-company.ttl", "graphs/freebase_tiny_kg.csv", "fb15k/triples.tsv")
    )
    print("| graph | triples | relations | training | first answer | peak | median answer | forward hits@1 | final |")
    for given in sys.argv[1:] or ["25000", "500000", "5000000", *(str(path) for path in real if path.exists())]:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch) / "generated.csv" if given.isdecimal() else Path(given)
            if given.isdecimal():
                write_graph(path, int(given))
            with ProcessPoolExecutor(1) as pool:  # a command's peak memory starts from that of its caller
                print(pool.submit(measure, path.name, path, Path(scratch) / "workspace").result(), flush=True)
