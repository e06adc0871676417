"""Measure workspaces that exist again, and store their figures and examples: `python train/measure.py FOLDER...`."""

import sys
from pathlib import Path

from kgqa.answer.workspace import Workspace
from kgqa.evaluation.results import record_results

if __name__ == "__main__":
    for folder in sys.argv[1:]:
        record_results(Workspace(Path(folder), cached=20_000))
