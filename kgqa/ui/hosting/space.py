"""`kgqa export-space`: the folder, its README, and for a live Space the code and the workspaces."""

import json
import re
import shutil
from collections.abc import Sequence
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import kgqa
from kgqa.errors import KgqaError
from kgqa.paths import ASSETS, CHECKPOINTS, ENCODER_FILES, ROOT
from kgqa.ui.hosting.public_data import Exhibit, exhibits

MARK = ".kgqa-space"  # lists what was written
_APP = '''"""Opens the page."""

import os
from pathlib import Path

from kgqa.cli.main import main

HERE = Path(__file__).resolve().parent
WORKSPACES = {folders}

if __name__ == "__main__":
    os.environ.setdefault("KGQA_DATA", str(HERE / "data"))
    raise SystemExit(main(["serve", *(f"--workspace={{HERE / folder}}" for folder in WORKSPACES)]))
'''


def export_space(
    out: str | PathLike[str],
    workspaces: Sequence[str | PathLike[str]] = (),
    *,
    static: bool = False,
    questions: Sequence[tuple[str, Sequence[str]]] = (),
    force: bool = False,
) -> list[str]:
    """Return the data that the folder would make public. `questions` join the first workspace's in a gallery."""
    out = Path(out)
    if out.exists() and (out.is_file() or any(out.iterdir())):
        if not (out / MARK).is_file():
            raise KgqaError(f"{out} exists and is not an exported Space. Give another folder.")
        if not force:
            raise KgqaError(f"{out} already holds a Space. Pass --force to replace it.")
    if questions and not static:
        raise KgqaError("--questions goes with --static. A live Space answers any question.")
    shown = exhibits(workspaces)
    public = list(dict.fromkeys(line for own in shown for line in own.terms(static)))
    try:
        out.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".kgqa-", dir=out.resolve().parent) as scratch:
            draft = Path(scratch)
            if static:
                from kgqa.ui.hosting.gallery import write_gallery  # it needs the models

                write_gallery(draft, shown, questions)
            else:
                _write_app(draft, shown)
            shutil.copyfile(ROOT / "LICENSE", draft / "LICENSE")
            (draft / "README.md").write_text(_readme(shown, public, static), encoding="utf-8")
            _move_in(draft, out)
    except OSError as error:
        raise KgqaError(f"{out} cannot be written: {error.strerror or error}.") from error
    return public


def _move_in(draft: Path, out: Path) -> None:
    """What an earlier export wrote goes, so that none of it is published by mistake. The user's own files stay."""
    earlier = set((out / MARK).read_text(encoding="utf-8").splitlines()) if (out / MARK).exists() else set()
    written = [path.relative_to(draft) for path in sorted(draft.rglob("*")) if path.is_file()]
    (out / MARK).write_text("\n".join(sorted({*earlier, *(path.as_posix() for path in written)})), encoding="utf-8")
    for path in sorted(out.rglob("*"), reverse=True):
        if (name := path.relative_to(out).as_posix()) in earlier:
            path.unlink()
        elif path.is_dir() and not any(path.iterdir()) and not name.startswith("."):
            path.rmdir()
    for path in written:
        (out / path).parent.mkdir(parents=True, exist_ok=True)
        (draft / path).replace(out / path)
    (out / MARK).write_text("\n".join(path.as_posix() for path in written), encoding="utf-8")


def _write_app(out: Path, shown: list[Exhibit]) -> None:
    def copy(source: Path, target: str | Path) -> None:
        (out / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, out / target)

    package = Path(kgqa.__file__).parent
    for path in package.rglob("*.py"):
        copy(path, "kgqa" / path.relative_to(package))
    for path in (*ASSETS.rglob("*"), *(CHECKPOINTS / "parser").rglob("*"), ROOT / "requirements.txt"):
        if path.is_file() and path.parent.name != "screenshots":
            copy(path, path.relative_to(ROOT))
    folders = [f"checkpoints/{place}-{re.sub('[^A-Za-z0-9]+', '-', own.name)}" for place, own in enumerate(shown, 1)]
    for folder, own in zip(folders, shown, strict=True):
        for file in own.files:
            copy(own.folder / file, folder / file)
        for data_set in own.data_sets:
            for name in (*data_set.files, *data_set.instead):
                if (data_set.folder / name).is_file():
                    copy(data_set.folder / name, f"data/{data_set.name}/{name}")
    (out / "app.py").write_text(_APP.format(folders=json.dumps(folders)), encoding="utf-8")


def _readme(shown: list[Exhibit], public: list[str], static: bool) -> str:
    settings = ["title: kgqa", "short_description: Ask a knowledge graph, and see why it answered so"]
    if static:
        settings += ["sdk: static", "app_file: index.html"]
    else:
        settings += ["sdk: gradio", f"sdk_version: {version('gradio')}", 'python_version: "3.12"', "app_file: app.py"]
        encoders = [
            own
            for own in dict.fromkeys(own.encoder for own in shown)
            if re.fullmatch(r"[\w.-]+/[\w.-]+ \w+", " ".join(own))
        ]
        settings += [
            "preload_from_hub:",
            *(f"  - {name} {','.join(ENCODER_FILES)} {revision}" for name, revision in encoders),
        ]
    data = (
        f"- {re.sub(r'[][<>`*_!]', ' ', ' '.join(line.partition(' Licence: not known')[0].split()))}" for line in public
    )
    about = f"# kgqa\n\n{kgqa.__doc__} The code is under the MIT licence.\n\n## Data\n"
    return "\n".join(["---", *settings, "---", "", about, *data, ""])
