"""Opening a folder as the kind of workspace that its manifest says it is."""

from pathlib import Path

from kgqa.answer.answerer import Answerer
from kgqa.answer.workspace import Workspace
from kgqa.choice.workspace import ChoiceWorkspace
from kgqa.progress import report
from kgqa.workspace.checkpoint import read_manifest


def open_workspace(folder: Path, parser: str | None = None) -> Answerer:
    try:
        return (ChoiceWorkspace if read_manifest(folder).choosing else Workspace)(folder, parser)
    finally:
        report("")
