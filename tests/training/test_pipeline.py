"""`kgqa train` from start to finish, on a graph of sixteen triples."""

import subprocess
import sys

import pytest

import kgqa
from kgqa.cli.main import main
from kgqa.formats.graph_folder import write_graph
from kgqa.training import variants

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
contrast_steps = 10
"""


@pytest.fixture
def recipe(tmp_path, library):
    (tmp_path / "books").mkdir()
    write_graph(library, tmp_path / "books")
    (tmp_path / "library.toml").write_text(RECIPE)
    return tmp_path / "library.toml"


def test_training_resumes_fits_without_spacy_and_leaves_a_workspace_that_answers(recipe, tmp_path, monkeypatch, capsys):
    out = tmp_path / "out"
    command = ["train", str(recipe), "--out", str(out)]
    assert main([*command, "--until", "prepare"]) == 0

    without = (
        "import sys; sys.modules.update(spacy=None, transformers=None, gradio=None); from kgqa.cli.main import main"
    )
    subprocess.run([sys.executable, "-c", f"{without}; sys.exit(main({[*command, '--until', 'fit']}))"], check=True)
    assert not out.exists()

    monkeypatch.setattr(variants, "fit_jointly", lambda *_: pytest.fail("fitted again"))
    assert main(command) == 0
    assert not (tmp_path / "out.work").exists()
    assert main(command) == 1
    assert "--force" in capsys.readouterr().err

    workspace = kgqa.load(out.rename(tmp_path / "moved"))
    assert workspace.ask("What is the author of Dracula?").answers == ("Bram Stoker",)
    assert set(workspace.ask("Which book has the author George Orwell?").answers) == {"1984", "Animal Farm"}


def test_two_processes_give_the_weights_of_one(recipe, tmp_path, in_team):
    recipe.write_text(RECIPE.replace("1200", "300").replace("epochs = 8", "epochs = 2"))
    one, two = (in_team(count, recipe, tmp_path / str(count)) for count in (1, 2))
    assert (one.sha256, one.variants) == (two.sha256, two.variants)


def test_a_folder_that_is_no_workspace_is_never_replaced(recipe, tmp_path, capsys):
    assert main(["train", str(recipe), "--out", str(tmp_path / "books"), "--force"]) == 1
    assert "not a workspace" in capsys.readouterr().err
    assert (tmp_path / "books" / "triples.tsv").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("graph = ", "not valid TOML"),
        ("epochs = 2", "must name its graph"),
        ('graph = "atlas"\nepoch = 2', "'epoch' is not a setting"),
        ('graph = "atlas"\nepochs = "2"', "must be of type int"),
        ('graph = "atlas"\nepochs = 0', "must be above 0"),
        ('graph = "atlas"\nvariants = ["bsem"]', "must include full"),
        ('benchmark = "imdb"', "or a benchmark: metaqa, webqsp"),
        ('graph = "atlas"\nwidth = 7', "'width': Input should be a multiple of 2"),
        ('like = "library.toml"', "in a circle"),
        ('like = "nothing.toml"', "no recipe 'nothing'"),
        ('benchmark = "metaqa"\nencoder = "none"', "needs a pretrained encoder"),
        ('graph = "nowhere"', "cannot be read"),
    ],
)
def test_a_bad_recipe_is_explained(recipe, tmp_path, capsys, text, message):
    recipe.write_text(text)
    assert main(["train", str(recipe), "--out", str(tmp_path / "out")]) == 1
    assert message in capsys.readouterr().err
