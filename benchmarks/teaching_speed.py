"""Times saving a correction until it is in force, and a stored workspace taking new rows.

python benchmarks/teaching_speed.py [ROWS]
"""

import random
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import kgqa
from kgqa.answer.answerer import Answerer

CORRECTIONS = 100


def timed(action: Callable[[], object]) -> tuple[float, float]:
    """Return the seconds on the clock, and those of the processor."""
    wall, cpu = time.perf_counter(), time.process_time()
    action()
    return time.perf_counter() - wall, time.process_time() - cpu


def show(title: str, times: list[tuple[float, float]]) -> None:
    wall, cpu = zip(*times, strict=True)
    print(
        f"{title}: median {statistics.median(wall):.2f} s, slowest {max(wall):.2f} s"
        f" (processor: {statistics.median(cpu):.2f} s and {max(cpu):.2f} s)"
    )


def write_table(path: Path, rows: int) -> None:
    rng = random.Random(0)
    lines = (f"Drone {n},{rng.randrange(10, 99)},{10_000 + 7 * n},Maker {rng.randrange(30)}" for n in range(rows))
    path.write_text("\n".join(["name,kv1,kv2,maker", *lines]))


def correct(workspace: Answerer, number: int) -> None:
    """Correct a question that has a new invented word, from its answer alone, and check that this is in force."""
    question = f"what is the zor{chr(97 + number // 26)}{chr(97 + number % 26)}k of Drone {number}"
    saved = workspace.teach(question, answers=10_000 + 7 * number)
    assert saved.number in workspace.ask(question).corrections


def main(rows: int) -> None:
    with TemporaryDirectory() as scratch:
        table, folder = Path(scratch, "drones.csv"), Path(scratch, "workspace")
        write_table(table, rows)
        kgqa.from_graph(table).save(folder)
        (workspace := kgqa.load(folder)).ask("who is the maker of Drone 1")
        times = [timed(partial(correct, workspace, number)) for number in range(CORRECTIONS)]
        show(f"Each of {CORRECTIONS} corrections on {rows:,} rows, from its answer until it is in force", times)
        write_table(table, rows + rows // 10)
        question = f"who is the maker of Drone {rows + 1}"
        show("Taking a tenth more rows, and answering about one", [timed(lambda: kgqa.load(folder).ask(question))])


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
