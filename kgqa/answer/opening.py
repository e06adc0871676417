"""Opening a folder as the kind of workspace that its manifest says it is."""

from pathlib import Path

from kgqa.answer.base import Answerer
from kgqa.answer.choice.workspace import ChoiceWorkspace
from kgqa.answer.workspace import Workspace
from kgqa.model.checkpoint import read_manifest
from kgqa.progress import report


def open_workspace(folder: Path, parser: str | None = None) -> Answerer:
    try:
        return (ChoiceWorkspace if read_manifest(folder).choosing else Workspace)(folder, parser)
    finally:
        report("")
