"""How long a table of things with ten columns takes to read: `python benchmarks/table_speed.py [ROWS]...`.

The baseline is `pyarrow.csv` followed by a dictionary encoding of each column. Every size is read in a new process.
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from kgqa.formats.read_graph import inspect


def write_staff(path: Path, rows: int) -> None:
    """Write invented people, with a key, names, categories, a link, a date, numbers, a boolean and unique texts."""
    random = np.random.default_rng(0)

    def texts(prefix: str, numbers: np.ndarray, suffix: str = "") -> pa.Array:
        return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), suffix, "")

    ids = np.arange(1, rows + 1)
    columns = {
        "id": ids,
        "name": texts("Person ", random.permutation(rows)),
        "email": texts("p", ids, "@example.org"),
        "department": texts("Department ", random.integers(40, size=rows)),
        "city": texts("City ", random.integers(5_000, size=rows)),
        "manager_id": random.integers(1, rows // 10 + 2, size=rows),
        "start_date": np.datetime64("2000-01-01") + random.integers(9_000, size=rows),
        "salary": random.integers(20_000, 200_000, size=rows),
        "rating": random.integers(100, 500, size=rows) / 100,
        "active": random.random(rows) < 0.9,
    }
    csv.write_csv(pa.table(columns), path)


def measure(path: Path) -> tuple[float, float, float, float, int]:
    """The baseline's seconds; then the reader's seconds, CPU seconds, peak gigabytes and triples."""
    start = time.perf_counter()
    for column in csv.read_csv(path).columns:
        pc.dictionary_encode(column)
    middle, cpu = time.perf_counter(), time.process_time()
    triples = len(inspect(path).graph.triples)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return middle - start, time.perf_counter() - middle, time.process_time() - cpu, peak, triples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="*", default=[100_000, 1_000_000])
    before = None
    for rows in parser.parse_args().rows:
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as pool:
            write_staff(path := Path(folder, "staff.csv"), rows)
            baseline, seconds, cpu, peak, triples = pool.submit(measure, path).result()
        growth = f"; {rows / before[0]:g} times the rows cost {cpu / before[1]:.1f} times the CPU" if before else ""
        print(
            f"{rows:,} rows, {triples:,} triples: {seconds:.1f} s ({cpu:.1f} s of CPU), "
            f"{seconds / baseline:.0f} times the baseline's {baseline:.2f} s, {peak:.2f} GB{growth}"
        )
        before = rows, cpu


if __name__ == "__main__":
    main()
