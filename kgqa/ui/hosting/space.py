"""Writing a Hugging Face Space: its README, and either a gallery or the code and the workspaces of the live page."""

import json
import re
import shutil
from collections.abc import Sequence
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from kgqa.errors import KgqaError
from kgqa.output_files import write_errors
from kgqa.paths import ASSETS, CHECKPOINTS, ENCODER_FILES, ROOT
from kgqa.ui.hosting.export_folder import check_folder, other_files, replace_export
from kgqa.ui.hosting.public_data import UNKNOWN_LICENCE, ExportedWorkspace, exported_workspaces
from kgqa.workspace.corrections_file import CORRECTIONS
from kgqa.workspace.sources_file import write_rows

_PACKAGE = Path(__file__).resolve().parents[2]
_ABOUT = "Ask a knowledge graph a question in plain English, and see why it answered as it did."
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
    """Write a Space, and list all that uploading the whole folder would make public, the user's own files included."""
    public = write_space(Path(out), workspaces, static, questions, force)
    return public + [f"{name}: a file in the folder that kgqa did not write." for name in other_files(Path(out))]


def write_space(
    out: Path,
    names: Sequence[str | PathLike[str]],
    static: bool,
    questions: Sequence[tuple[str, Sequence[str]]],
    force: bool,
) -> list[str]:
    """Write a Space, and list the data that its files hold. In a gallery, `questions` are for the first workspace."""
    if questions and not static:
        raise KgqaError("--questions goes with --static. A live Space answers any question.")
    with write_errors(out):
        check_folder(out, force)
        first, *others = workspaces = exported_workspaces(names)
        lines = [
            *first.public_data(static, len(questions)),
            *(line for it in others for line in it.public_data(static)),
        ]
        public = list(dict.fromkeys(lines))
        out.resolve().parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".kgqa-", dir=out.resolve().parent) as scratch:
            draft = Path(scratch)
            if static:
                from kgqa.ui.hosting.gallery import write_gallery  # Only a gallery needs PyTorch.

                write_gallery(draft, workspaces, questions)
            else:
                _write_app(draft, workspaces)
            shutil.copyfile(ROOT / "LICENSE", draft / "LICENSE")
            (draft / "README.md").write_text(_readme(workspaces, public, static), encoding="utf-8")
            replace_export(draft, out)
    return public


def _write_app(out: Path, workspaces: list[ExportedWorkspace]) -> None:
    def copy(source: Path, target: str | Path) -> None:
        (out / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, out / target)

    for path in _PACKAGE.rglob("*.py"):
        copy(path, "kgqa" / path.relative_to(_PACKAGE))
    shared_models = (path for name in ("parser", "reader") for path in (CHECKPOINTS / name).rglob("[!.]*"))
    for path in (*ASSETS.glob("*/**/[!.]*"), *shared_models, ROOT / "requirements.txt"):
        if path.is_file() and path.parent.name != "screenshots":
            copy(path, path.relative_to(ROOT))
    folders = []
    for number, workspace in enumerate(workspaces, 1):
        folders.append(f"checkpoints/{number}-{re.sub('[^A-Za-z0-9]+', '-', workspace.name)}")
        for file in workspace.files():
            copy(workspace.folder / file, folders[-1] / file)
        if (rows := workspace.source_rows) and rows.graph:
            write_rows(out / folders[-1], rows.revision, rows.graph)
        if workspace.corrections.corrections:
            (out / folders[-1] / CORRECTIONS).write_bytes(workspace.corrections.to_bytes())
        for data_set in workspace.data_sets:
            for name in (*data_set.files, *data_set.instead):
                if (data_set.folder / name).is_file():
                    copy(data_set.folder / name, f"data/{data_set.name}/{name}")
    (out / "app.py").write_text(_APP.format(folders=json.dumps(folders)), encoding="utf-8")


def _readme(workspaces: list[ExportedWorkspace], public: list[str], static: bool) -> str:
    settings = ["title: kgqa", "short_description: Ask a knowledge graph, and see why it answered so"]
    if static:
        settings += ["sdk: static", "app_file: index.html"]
    else:
        settings += ["sdk: gradio", f"sdk_version: {version('gradio')}", 'python_version: "3.12"', "app_file: app.py"]
        settings += ["preload_from_hub:"] + [
            f"  - {name} {','.join(ENCODER_FILES)} {revision}"
            for name, revision in dict.fromkeys(workspace.encoder for workspace in workspaces)
            if re.fullmatch(r"[\w.-]+/[\w.-]+ \w+", f"{name} {revision}")  # A local folder cannot be preloaded.
        ]
    data = (f"- {_plain_markdown(line.removesuffix(UNKNOWN_LICENCE))}" for line in public)
    about = f"# kgqa\n\n{_ABOUT} The code is under the MIT licence.\n\n## Data\n"
    return "\n".join(["---", *settings, "---", "", about, *data, ""])


def _plain_markdown(text: str) -> str:
    """Put a text on one line, without the characters that Markdown or HTML would act on."""
    return re.sub(r"[][<>`*_!]", " ", " ".join(text.split()))
