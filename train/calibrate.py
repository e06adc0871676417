"""Fit the confidence of workspaces that exist, on their dev questions: `python train/calibrate.py FOLDER...`."""

import sys
from pathlib import Path

from kgqa.answer.workspace import Workspace
from kgqa.training.calibration import MAX_QUESTIONS, calibrate

if __name__ == "__main__":
    for folder in sys.argv[1:]:
        calibrate(Workspace(Path(folder), cached=2 * MAX_QUESTIONS))
