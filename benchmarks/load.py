"""A crowd on loopback: `python benchmarks/load.py [--visitors 32] [--seconds 300] [--toggles 2] [--batch]`.

Each visitor asks a question as the page does, makes its toggles, and never pauses. Nearly every question is a new text.
The script plays the proxy in front of the server, which therefore limits each visitor apart from the others.
Afterwards a sample of the requests is sent again, one at a time, to a fresh server.
"""

import argparse
import http.client
import json
import random
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from hashlib import sha256
from typing import Any

import numpy as np
from timing import TYPED, poster, served

TOGGLES: list[dict[str, Any]] = [
    {"alpha": 0.2},
    {"graph": False},
    {"backward": False},
    {"variant": "bsem"},
    {"predicted": True},
]
CHECKED = 1_500
VIEW = "/kgqa/call/view"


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
            asked = {"question": self._question(rng), "workspace": rng.choice(("atlas", "atlas-half"))}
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
            if (content := post(questions=[self._question(rng) for _ in range(200)])).startswith(b'{"error'):
                self.errors.append(content.decode())
            self.times["batch of 200"].append(1000 * (time.perf_counter() - started))

    def _question(self, rng: random.Random) -> str:
        return f"{rng.choice(TYPED)} (question {rng.randrange(100_000)})"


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
    with served("--local") as (address, _):
        post, sample = poster(address, VIEW), crowd.seen[:: len(crowd.seen) // CHECKED + 1]
        differing = sum(sha256(post(**state)).digest() != digest for state, digest in sample)
    print("| | a second | median, ms | 95th percentile, ms |\n|---|--:|--:|--:|")
    for kind, values in crowd.times.items():
        median, slow = np.percentile(values, [50, 95])
        print(f"| {kind} | {len(values) / options.seconds:.1f} | {median:,.0f} | {slow:,.0f} |")
    print(f"\n{len(crowd.errors)} errors in {len(crowd.seen):,} requests.", *crowd.errors[:1])
    print(f"{differing} of {len(sample):,} replies differ from those given alone. Memory, GB: {', '.join(memory)}.")


if __name__ == "__main__":
    main()
