import pytest

from kgqa.answer.reader.sketch_reader import Reader
from kgqa.paths import ROOT
from kgqa.training.reader import fitting
from kgqa.training.reader.recipe import Phase, ReaderRecipe
from kgqa.training.reader.run import read_reader_recipe, train_reader

CORPUS = """schema garden
kind plant: price number, evergreen boolean, colour [red|blue]
plants under 15 => plant(price < 15)
how many evergreens are there => plant(evergreen) show count(self)
the dearest red plant => plant(colour = "red") sort price desc top 1
which plants do bees like => ! bees
"""
RECIPE = ReaderRecipe(phases=(Phase(name="only", rates=(1, 0), copies={"corpus": 2}),), batch_size=4, warm_up=1)


def test_the_shipped_recipe_is_the_one_that_made_the_shipped_weights():
    recipe = read_reader_recipe(ROOT / "train/reader/recipe.toml")
    assert ReaderRecipe.model_validate(Reader.shipped().manifest.recipe) == recipe


def test_an_interrupted_run_ends_with_the_weights_of_an_unbroken_one(tmp_path, monkeypatch):
    (tmp_path / "garden.txt").write_text(CORPUS, encoding="utf-8")
    train_reader(RECIPE, tmp_path, tmp_path / "unbroken.work", tmp_path / "unbroken")

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(fitting, "_SAVE_EVERY", 1)
        patch.setattr(fitting.log, "info", interrupt)
        with pytest.raises(KeyboardInterrupt):
            train_reader(RECIPE, tmp_path, tmp_path / "resumed.work", tmp_path / "resumed")
    assert not (tmp_path / "resumed").exists()
    train_reader(RECIPE, tmp_path, tmp_path / "resumed.work", tmp_path / "resumed")
    assert Reader(tmp_path / "resumed").manifest == Reader(tmp_path / "unbroken").manifest
