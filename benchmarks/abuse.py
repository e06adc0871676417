"""Try to exhaust a server: `python benchmarks/abuse.py [CASE]...`.

It starts a server of its own on loopback, and plays the proxy in front of it, so that it can be several visitors. While
each case runs, an ordinary visitor keeps asking questions. It prints how far the server's memory rose above its usual
size and how long that visitor waited, and exits with 1 if either passed its limit or the visitor was refused.
"""

import argparse
import base64
import gzip
import http.client
import io
import json
import socket
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import count
from statistics import median
from typing import Any

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
from timing import TYPED, served

MAX_MEGABYTES, MAX_SECONDS = 300, 1.0
PASSWORD = "only-for-this-run"
HOLD_SECONDS = 12  # longer than a connection may stall
UPLOAD, VIEW, ASK = "/kgqa/call/upload_questions", "/kgqa/call/view", "/api/ask"
LONG_QUESTION = "Which countries border the countries that border Russia " + "and use the euro or speak French " * 25
_numbers = count(1)

Outcomes = Iterator[int | str]
"""What became of each of a case's requests: its status, or a word for how it ended."""


class Client:
    """One visitor, whom the server knows by an address of their own."""

    def __init__(self, port: int) -> None:
        self.port, self.address = port, f"2001:db8:{next(_numbers):x}::1"

    def another(self) -> "Client":
        return Client(self.port)

    def headers(self, password: str = PASSWORD) -> dict[str, str]:
        """The first address is forged anew each time, and the second is the one that a proxy would add."""
        return {"X-Forwarded-For": f"198.51.100.{next(_numbers) % 256}, {self.address}", "X-Password": password}

    def send(self, path: str, body: Any, method: str = "POST", password: str = PASSWORD) -> int | str:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)
        try:
            connection.request(
                method, path, body if isinstance(body, bytes) else json.dumps(body), self.headers(password)
            )
            response = connection.getresponse()
            refused = response.read().startswith(b'{"error')
            return "error" if refused and response.status == 200 else response.status
        except (OSError, http.client.HTTPException):
            return "closed"
        finally:
            connection.close()

    def head(self, path: str, length: int, method: str = "POST") -> bytes:
        headers = self.headers() | {"Host": "localhost", "Content-Length": str(length), "Accept-Encoding": "br"}
        lines = [f"{method} {path} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
        return "\r\n".join([*lines, "", ""]).encode()

    def stall(self, requests: Iterator[bytes]) -> Outcomes:
        """Send each on a connection of its own, and then neither send nor read."""
        with ExitStack() as stack:
            for request in requests:
                connection = stack.enter_context(socket.socket())
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4_096)
                connection.settimeout(5)
                with suppress(OSError):
                    connection.connect(("127.0.0.1", self.port))
                    connection.sendall(request)
                yield "stalled"
            time.sleep(HOLD_SECONDS)


def at_once(threads: int, times: int, send: Callable[[int], int | str]) -> Outcomes:
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(send, range(times))


def upload_body(name: str, content: bytes) -> bytes:
    return json.dumps({"name": name, "content": base64.b64encode(content).decode()}).encode()


def many_answers(client: Client) -> Outcomes:
    body = upload_body("a.tsv", b"capital of Peru\t" + "|".join(f"{n:x}" for n in range(830_000)).encode())
    return at_once(2, 10, lambda _: client.another().send(UPLOAD, body))


def many_uploads(client: Client) -> Outcomes:
    rows = (f"capital of Peru {n}\t" + "|".join(f"{n}{letter}" * 3 for letter in "abcd") for n in range(49_000))
    body = upload_body("a.tsv", "\n".join(rows).encode())
    return at_once(2, 10, lambda _: client.another().send(UPLOAD, body))


def files_that_expand(client: Client) -> Outcomes:
    column = pa.DictionaryArray.from_arrays(pa.array([0] * 90_000), ["x" * 10_000])
    pq.write_table(pa.table({"question": column, "answers": column}), parquet := io.BytesIO(), store_schema=False)
    files = {
        "a.tsv.gz": gzip.compress(b"a\tb\n" * 45_000_000, 1),
        "a.tsv": b"a\tb\n" * 1_240_000,
        "a.jsonl": b"[]\n" * 1_600_000,
        "a.parquet": parquet.getvalue(),
        "a.ttl": b"<a:a> <a:a> " + b"<<( <a:a> <a:a> " * 20_000 + b"<a:a>" + b" )>>" * 20_000 + b" .",
    }
    for name, content in files.items():
        yield client.send(UPLOAD, upload_body(name, content))
        yield client.send(f"/kgqa/upload?name={name}", content, "PUT")
    yield client.send(UPLOAD, b"[" + b"[]," * 2_000_000 + b"[]]")


def text_that_expands(client: Client) -> Outcomes:
    question = "Peru " + "\ufdfa" * 975
    yield client.send(ASK, {"questions": [question] * 8})
    yield from at_once(8, 8, lambda _: client.send(VIEW, {"question": question}))


def stalled_headers(client: Client) -> Outcomes:
    return client.stall(b"POST /api/ask HTTP/1.1\r\nX: " + b"x" * 15_000 for _ in range(900))


def stalled_bodies(client: Client) -> Outcomes:
    return client.stall(client.another().head(UPLOAD, 6_600_000) + b" " * 6_599_999 for _ in range(150))


def unread_replies(client: Client) -> Outcomes:
    body = json.dumps({"questions": ["Which countries border Brazil?"] * 60, "top": 100, "graph": False}).encode()
    return client.stall(client.head(ASK, len(body)) + body for _ in range(100))


def unread_files(client: Client) -> Outcomes:
    return client.stall(client.head("/kgqa/vis-network.min.js", 0, "GET") * 20 for _ in range(900))


def largest_replies(client: Client) -> Outcomes:
    body = {"questions": ["Which cities are in the countries that border Russia?"] * 200, "top": 100, "top_k": 10_000}
    return at_once(2, 2, lambda _: client.send(ASK, body))


def longest_questions(client: Client) -> Outcomes:
    def batch(number: int) -> list[str]:
        return [f"capital of Peru {number} {n} " + "a b " * 240 for n in range(95)]

    return at_once(2, 4, lambda number: client.send(ASK, {"questions": batch(number)}))


def password_guesses(client: Client) -> Outcomes:
    return at_once(32, 1_000, lambda n: client.send(ASK, {}, password=str(n)))


def flood(client: Client) -> Outcomes:
    return at_once(64, 2_000, lambda n: client.send(VIEW, {"question": f"{TYPED[n % len(TYPED)]} {n}"}))


def every_queue(client: Client) -> Outcomes:
    def send(number: int) -> int | str:
        question = f"{LONG_QUESTION} {number}"
        requests = [
            (VIEW, {"question": question, "top_k": 10_000, "predicted": True}),
            (ASK, {"questions": [f"{question} {n}" for n in range(8)]}),
            ("/api/word-effects", {"question": question}),
            ("/api/analyse", {"questions": [{"question": f"{question} {n}", "answers": ["Peru"]} for n in range(8)]}),
            ("/kgqa/call/progress", "atlas"),
        ]
        return client.send(*requests[number % len(requests)])

    return at_once(200, 300, send)


def gradio_routes(client: Client) -> Outcomes:
    body, paths = b"x" * 20_000_000, ("/gradio_api/upload", "/gradio_api/queue/join")
    yield from at_once(8, 40, lambda n: client.send(paths[n % 2], body))
    paths = ("/gradio_api/file=app.py", "/static/ffmpeg/ffmpeg-core.wasm")
    yield from at_once(32, 200, lambda n: client.send(paths[n % 2], b"", "GET"))
    yield from at_once(32, 200, lambda _: client.send("/", b"", "GET"))


CASES: list[Callable[[Client], Outcomes]] = [
    *(many_answers, many_uploads, files_that_expand, text_that_expands, longest_questions),
    *(stalled_headers, stalled_bodies, unread_replies, unread_files, largest_replies),
    *(password_guesses, flood, every_queue, gradio_routes),
]


def megabytes(server: psutil.Process) -> float:
    """Count the server and any process in which it reads a file."""
    total = 0
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6


def peak_memory(server: psutil.Process, running: Future[Any]) -> float:
    peak = megabytes(server)
    while not running.done():
        peak = max(peak, megabytes(server))
        time.sleep(0.05)
    return peak


def timed_question(visitor: Client) -> float:
    """Return the seconds that a new question takes, or infinity if it is not answered."""
    number, started = next(_numbers), time.perf_counter()
    status = visitor.send(VIEW, {"question": f"{TYPED[number % len(TYPED)]} {number}"})
    return time.perf_counter() - started if status == 200 else float("inf")


def main() -> int:
    cases = {case.__name__: case for case in CASES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"default: all of {', '.join(cases)}")
    chosen, passed = [cases[name] for name in parser.parse_args().cases or cases], True
    variables = {"GRADIO_SERVER_NAME": "127.0.0.1", "KGQA_PROXIES": "127.0.0.1", "KGQA_PASSWORD": PASSWORD}
    with served("--workspace=atlas", **variables) as (address, server), ThreadPoolExecutor(2) as pool:
        visitor = Client(int(address.rpartition(":")[2]))
        timed_question(visitor)
        for _ in range(60):  # The server goes on loading the other variants.
            if server.cpu_percent(interval=2) < 2:
                break
        alone, usual = median(timed_question(visitor) for _ in range(50)), megabytes(server)
        print(f"Undisturbed, the server has {usual:,.0f} MB and answers in {1000 * alone:.0f} ms.\n")
        print("| case | memory, MB more | median wait, ms | longest, ms | its requests |\n|---|--:|--:|--:|---|")
        for case in chosen:
            running = pool.submit(lambda case=case: Counter(case(visitor.another())))  # type: ignore[misc]
            peak, waits = pool.submit(peak_memory, server, running), [timed_question(visitor)]
            while not running.done():
                time.sleep(0.1)
                waits.append(timed_question(visitor))
            rise, outcomes = peak.result() - usual, ", ".join(f"{n} × {kind}" for kind, n in running.result().items())
            figures = f"{rise:,.0f} | {1000 * median(waits):,.0f} | {1000 * max(waits):,.0f}"
            print(f"| {case.__name__.replace('_', ' ')} | {figures} | {outcomes} |", flush=True)
            passed &= rise <= MAX_MEGABYTES and max(waits) <= MAX_SECONDS
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
