"""A crowd on loopback: `python benchmarks/load.py [--visitors 32] [--seconds 300] [--toggles 2] [--batch]`.

Each visitor asks a question as the page does, makes its toggles, and never pauses. The questions are the atlas's
natural ones, of every form, with other countries and numbers put in, so that most are new texts.
The script plays the proxy in front of the server, which therefore limits each visitor apart from the others.
Afterwards a sample of the requests is sent again, one at a time, to a fresh server.
"""

import argparse
import http.client
import json
import random
import re
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from hashlib import sha256
from typing import Any

import numpy as np
from timing import poster, served

from kgqa.formats.graph_folder import BUILT_IN, read_graph
from kgqa.formats.question_files import read_questions

TOGGLES: list[dict[str, Any]] = [
    {"alpha": 0.2},
    {"graph": False},
    {"backward": False},
    {"variant": "bsem"},
    {"predicted": True},
]
CHECKED = 1_500
VIEW = "/kgqa/call/view"
ATLAS = read_graph(BUILT_IN["atlas"])
COUNTRIES = [name for name, kind in zip(ATLAS.names, ATLAS.kind_of, strict=True) if ATLAS.kinds[kind] == "country"]
COUNTRIES = [name for name in COUNTRIES if "(" not in name]
REPLACEABLE = re.compile(rf"\b({'|'.join(map(re.escape, sorted(COUNTRIES, key=len, reverse=True)))}|\d+)\b", re.I)
QUESTIONS = [question.text for question in read_questions(str(BUILT_IN["atlas"] / "questions.jsonl"))]
QUESTIONS = [text for text in QUESTIONS if REPLACEABLE.search(text)]


def new_question(rng: random.Random) -> str:
    def other(found: re.Match[str]) -> str:
        return str(rng.randint(2, 2 * int(found[0]) + 9)) if found[0].isdigit() else rng.choice(COUNTRIES)

    return REPLACEABLE.sub(other, rng.choice(QUESTIONS))


def visitor(address: str, path: str, number: int) -> Callable[..., bytes]:
    """Return a function that posts its keywords as the visitor with this number, and returns the reply's body."""
    connection = http.client.HTTPConnection(address.removeprefix("http://"))

    def post(**body: Any) -> bytes:
        connection.request("POST", path, json.dumps(body).encode(), {"X-Forwarded-For": f"2001:db8:{number:x}::1"})
        return connection.getresponse().read()

    return post


class Crowd:
    def __init__(self, address: str, seconds: float) -> None:
        self._address, self.end = address, time.monotonic() + seconds
        self.times: dict[str, list[float]] = defaultdict(list)
        self.seen: list[tuple[dict[str, Any], bytes]] = []
        self.errors: list[str] = []

    def visit(self, seed: int, toggles: int) -> None:
        rng, post = random.Random(seed), visitor(self._address, VIEW, seed + 1)
        while time.monotonic() < self.end:
            asked = {"question": new_question(rng), "workspace": rng.choice(("atlas", "atlas-half"))}
            for kind, state in (
                ("question", asked),
                *(("toggle", asked | toggle) for toggle in rng.sample(TOGGLES, toggles)),
            ):
                started = time.perf_counter()
                try:
                    content = post(**state)
                except (OSError, http.client.HTTPException) as error:
                    content = json.dumps({"error": str(error)}).encode()
                self.times[kind].append(1000 * (time.perf_counter() - started))
                self.seen.append((state, sha256(content).digest()))
                if content.startswith(b'{"error'):
                    self.errors.append(content.decode())

    def send_batches(self) -> None:
        rng, post = random.Random(-1), visitor(self._address, "/api/ask", 0)
        while time.monotonic() < self.end:
            started = time.perf_counter()
            if (content := post(questions=[new_question(rng) for _ in range(200)])).startswith(b'{"error'):
                self.errors.append(content.decode())
            self.times["batch of 200"].append(1000 * (time.perf_counter() - started))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument(
        "--batch", action="store_true", help="one more client sends the largest batches, without a pause"
    )
    parser.add_argument("--toggles", type=int, default=2, choices=range(len(TOGGLES) + 1), help="after each question")
    options = parser.parse_args()
    with served(KGQA_PROXIES="127.0.0.1") as (address, process):
        poster(address)(question="Peru")
        time.sleep(10)  # the other variants are loaded meanwhile
        crowd, memory = Crowd(address, options.seconds), []
        threads = [
            threading.Thread(target=crowd.visit, args=(seed, options.toggles)) for seed in range(options.visitors)
        ]
        threads += [threading.Thread(target=crowd.send_batches)] * options.batch
        for thread in threads:
            thread.start()
        for _ in range(5):
            time.sleep(options.seconds / 5)
            memory.append(f"{process.memory_info().rss / 1e9:.2f}")
        for thread in threads:
            thread.join()
    with served(KGQA_PROXIES="127.0.0.1") as (address, _):
        sample = enumerate(crowd.seen[:: len(crowd.seen) // CHECKED + 1], 1)
        same = [sha256(visitor(address, VIEW, number)(**state)).digest() == seen for number, (state, seen) in sample]
    print("| | a second | median, ms | 95th percentile, ms |\n|---|--:|--:|--:|")
    for kind, values in crowd.times.items():
        median, slow = np.percentile(values, [50, 95])
        print(f"| {kind} | {len(values) / options.seconds:.1f} | {median:,.0f} | {slow:,.0f} |")
    print(f"\n{len(crowd.errors)} errors in {len(crowd.seen):,} requests.", *crowd.errors[:1])
    asked = [state["question"] for state, _ in crowd.seen if len(state) == 2]
    print(f"{len(set(asked)) / len(asked):.0%} of the questions were distinct, from {len(QUESTIONS)} wordings.")
    print(
        f"{same.count(False)} of {len(same):,} replies differ from those given alone. Memory, GB: {', '.join(memory)}."
    )


if __name__ == "__main__":
    main()
