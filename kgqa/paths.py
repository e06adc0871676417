"""Where the shipped files are: inside the package in a wheel, beside it in a checkout."""

from os import PathLike
from pathlib import Path

from kgqa.errors import KgqaError

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent
ASSETS = ROOT / "assets"
CHECKPOINTS = ROOT / "checkpoints"
RECIPES = ROOT / "train"
MANIFEST = "workspace.json"


def shipped_workspaces() -> list[str]:
    return sorted(path.parent.name for path in CHECKPOINTS.glob(f"*/{MANIFEST}"))


def find_workspace(name: str | PathLike[str]) -> Path:
    """A shipped workspace by its name, or else a folder."""
    if name in shipped_workspaces():
        return CHECKPOINTS / name
    if Path(name).is_dir():
        return Path(name)
    raise KgqaError(f"There is no workspace '{name}'. Give a folder, or one of: {', '.join(shipped_workspaces())}.")
