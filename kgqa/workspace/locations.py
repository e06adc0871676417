"""Where workspaces are found."""

import os
from contextlib import suppress
from os import PathLike
from pathlib import Path

from platformdirs import user_data_path

from kgqa.errors import KgqaError
from kgqa.paths import CHECKPOINTS

MANIFEST = "workspace.json"


def shipped_workspaces() -> list[str]:
    return sorted(path.parent.name for path in CHECKPOINTS.glob(f"*/{MANIFEST}"))


def workspaces_folder() -> Path:
    """The folder in which the page keeps the workspaces that it trains."""
    return Path(os.environ.get("KGQA_WORKSPACES") or user_data_path("kgqa") / "workspaces").expanduser().absolute()


def trained_workspaces() -> list[Path]:
    return sorted(path.parent for path in workspaces_folder().glob(f"*/{MANIFEST}"))


def find_workspace(name: str | PathLike[str]) -> Path:
    """Look `name` up as a shipped workspace, then as a folder, then as a workspace that the page trained."""
    if name in shipped_workspaces():
        return CHECKPOINTS / name
    with suppress(OSError):  # a name may be too long to be a path
        if Path(name).is_dir():
            return Path(name)
    trained = {folder.name: folder for folder in trained_workspaces()}
    if name in trained:
        return trained[str(name)]
    known = ", ".join([*shipped_workspaces(), *trained])
    raise KgqaError(f"There is no workspace '{name}'. Give a folder, or one of: {known}.")
