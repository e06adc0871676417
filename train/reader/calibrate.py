"""Fit the reader's confidence on dev: `python train/reader/calibrate.py DUMP... [--reader FOLDER]`.

A dump is written by `python benchmarks/reader_accuracy.py --split dev --dump DUMP`.
"""

import argparse
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from kgqa.workspace.reader_weights import SHIPPED, read_reader_manifest, write_reader_manifest

PENALTY = 0.002
LEAST_WEIGHTS = {"empty": -1.2}  # the public sets leave out questions whose answer is empty, which people do ask


def fit(features: np.ndarray, right: np.ndarray, least: list[float | None]) -> np.ndarray:
    """Logistic regression with a small penalty on the weights."""

    def loss(values: np.ndarray) -> float:
        return float(PENALTY * values @ values - log_expit(np.where(right, 1, -1) * (features @ values)).mean())

    return np.asarray(minimize(loss, np.zeros(features.shape[1]), bounds=[(low, None) for low in least]).x)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("dumps", nargs="+", type=Path)
    arguments.add_argument("--reader", type=Path, default=SHIPPED)
    options = arguments.parse_args()
    rows = [json.loads(line) for path in options.dumps for line in path.read_text(encoding="utf-8").splitlines()]
    sizes = Counter(row["set"] for row in rows)
    rows = [row for row in rows if row["features"] and not row["features"]["unused"]]
    names = [name for name in rows[0]["features"] if name != "unused"]
    table = np.array([[row["features"][name] for name in names] for row in rows])
    right = np.array([row["right"] for row in rows])
    values = fit(table, right, [LEAST_WEIGHTS.get(name) for name in names])
    calibration = dict(zip(names, values.round(3).tolist(), strict=True))
    write_reader_manifest(options.reader, replace(read_reader_manifest(options.reader), calibration=calibration))
    print(calibration)
    for name in sizes:
        chances, hits = (column[[row["set"] == name for row in rows]] for column in (expit(table @ values), right))
        for least in (0.6, 0.7, 0.75, 0.8):
            given = chances >= least
            print(f"{name}, from {least}: {hits[given].sum()} right and {(~hits[given]).sum()} wrong of {sizes[name]}")
