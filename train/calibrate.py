"""Fit the confidence of workspaces that exist, on their dev questions: `python train/calibrate.py FOLDER...`."""

import sys
from pathlib import Path

from kgqa.answer.workspace import Workspace
from kgqa.training.calibrating import MOST, calibrate

if __name__ == "__main__":
    for folder in sys.argv[1:]:
        calibrate(Workspace(Path(folder), cached=2 * MOST))
