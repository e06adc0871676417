"""`kgqa train` from start to finish, on a graph of sixteen triples."""

import errno
import subprocess
import sys

import pytest

import kgqa
from kgqa.cli.main import main
from kgqa.formats.graph_folder import write_graph
from kgqa.training import graph_run, variants

RECIPE = """
graph = "books"
variants = ["full", "no-contrast", "embedkgqa"]
train_texts = 1200
held_out_texts = 60
dimensions = 8
graph_steps = 100
table_steps = 100
epochs = 8
batch_size = 32
width = 32
head_width = 16
contrast_steps = 10
"""

WITHOUT_TEXT_LIBRARIES = """
import sys

class Uninstalled:
    def find_spec(name, *_):
        if name in ("spacy", "transformers", "gradio"):
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Uninstalled)
from kgqa.cli.main import main
sys.exit(main())
"""


@pytest.fixture
def recipe(tmp_path, library):
    (tmp_path / "books").mkdir()
    write_graph(library, tmp_path / "books")
    (tmp_path / "library.toml").write_text(RECIPE)
    return tmp_path / "library.toml"


def fill_the_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_training_resumes_fits_without_spacy_and_leaves_a_workspace_that_answers(recipe, tmp_path, monkeypatch, capsys):
    out = tmp_path / "out"
    command = ["train", str(recipe), "--out", str(out)]
    assert main([*command, "--until", "prepare"]) == 0

    subprocess.run([sys.executable, "-c", WITHOUT_TEXT_LIBRARIES, *command, "--until", "fit"], check=True)
    assert not out.exists()

    monkeypatch.setattr(variants, "fit_jointly", lambda *_: pytest.fail("fitted again"))
    with monkeypatch.context() as patch:
        patch.setattr(graph_run, "write_split", fill_the_disk)
        assert main(command) == 1
    assert "No space left on device. The finished stages are in" in capsys.readouterr().err and not out.exists()
    assert main(command) == 0
    assert not (tmp_path / "out.work").exists()
    assert main(command) == 1
    assert "--force" in capsys.readouterr().err

    workspace = kgqa.load(out.rename(tmp_path / "moved"))
    assert workspace.ask("What is the author of Dracula?").answers == ("Bram Stoker",)
    assert set(workspace.ask("Which book has the author George Orwell?").answers) == {"1984", "Animal Farm"}


def test_two_processes_give_the_weights_of_one(recipe, tmp_path, with_torchrun):
    recipe.write_text(RECIPE.replace("1200", "300").replace("epochs = 8", "epochs = 2"))
    one, two = (with_torchrun(count, recipe, tmp_path / str(count)) for count in (1, 2))
    assert (one.sha256, one.variants) == (two.sha256, two.variants)


def test_a_folder_that_is_no_workspace_is_never_replaced(recipe, tmp_path, capsys):
    assert main(["train", str(recipe), "--out", str(tmp_path / "books"), "--force"]) == 1
    assert "not a workspace" in capsys.readouterr().err
    assert any((tmp_path / "books").iterdir())


def test_a_recipe_never_replaces_the_graph_that_it_reads(recipe, old_workspace, capsys):
    recipe.write_text(RECIPE.replace("books", f"{old_workspace.name}/graph"))
    assert main(["train", str(recipe), "--out", str(old_workspace), "--force"]) == 1
    assert "is an input of this run" in capsys.readouterr().err


def test_a_missing_graph_is_explained_and_leaves_nothing(recipe, tmp_path, capsys):
    recipe.write_text('graph = "nowhere"')
    assert main(["train", str(recipe), "--out", str(tmp_path / "out")]) == 1
    assert "nowhere" in capsys.readouterr().err and not list(tmp_path.glob("out*"))
