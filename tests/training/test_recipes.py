import pytest

from kgqa.errors import KgqaError
from kgqa.paths import RECIPES
from kgqa.training.choice.recipe import ChoiceRecipe
from kgqa.training.recipe import Recipe
from kgqa.training.recipe_files import read_recipe

COMMITTED = [path for pattern in ("*.toml", "bsem/*.toml", "dssagn/*.toml") for path in RECIPES.glob(pattern)]


def read(folder, text):
    (folder / "mine.toml").write_text(text)
    return read_recipe(str(folder / "mine.toml"))[0]


@pytest.mark.parametrize("path", COMMITTED, ids=lambda path: path.stem)
def test_every_committed_recipe_reads(path):
    assert read_recipe(str(path))[0].name == path.stem


def test_a_setting_may_stand_at_the_top_or_in_its_table(tmp_path):
    flat = read(tmp_path, 'graph = "atlas"\nepochs = 2\nwidth = 16\ntau = 2')
    assert (flat.data.graph, flat.fitting.epochs, flat.network.width, flat.fitting.tau) == ("atlas", 2, 16, 2.0)
    assert read(tmp_path, 'graph = "atlas"\n[fitting]\nepochs = 2\ntau = 2\n[network]\nwidth = 16') == flat


def test_like_overrides_single_settings_and_not_whole_tables(tmp_path):
    (tmp_path / "base.toml").write_text('graph = "atlas"\nnegatives = 9\n[fitting]\nepochs = 2\nbatch_size = 5')
    fitting = read(tmp_path, 'like = "base.toml"\nepochs = 3\n[fitting]\nnegatives = 7').fitting
    assert (fitting.epochs, fitting.batch_size, fitting.negatives) == (3, 5, 7)


@pytest.mark.parametrize("kind", [Recipe, ChoiceRecipe])
def test_no_two_groups_share_the_name_of_a_setting(kind):
    groups = kind.groups()
    for group in filter(None, groups.values()):
        assert group not in groups and {groups[name] for name in vars(kind.model_fields[group].default)} == {group}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("graph = ", "not valid TOML"),
        ("epochs = 2", "must name its graph"),
        ('graph = "atlas"\nepoch = 2', "'epoch' is not a setting"),
        ('graph = "atlas"\nepochs = "2"', "'epochs': Input should be a valid integer"),
        ('graph = "atlas"\nepochs = 0', "'epochs': Input should be greater than 0"),
        ('graph = "atlas"\ntau = nan', "'tau': Input should be a finite number"),
        ('graph = "atlas"\nvariants = ["bsem"]', "must include full"),
        ('graph = "atlas"\n[network]\nepochs = 2', r"'epochs' belongs in \[fitting\]"),
        ('graph = "atlas"\nepochs = 2\n[fitting]\nepochs = 3', "given twice"),
        ('benchmark = "imdb"', "or a benchmark: metaqa, webqsp"),
        ('benchmark = ["csqa"]', "'benchmark': Input should be a valid string"),
        ('graph = "atlas"\nwidth = 7', "'width': Input should be a multiple of 2"),
        ('like = "mine.toml"', "in a circle"),
        ('like = "nothing.toml"', "no recipe 'nothing'"),
        ('benchmark = "metaqa"\nencoder = "none"', "needs a pretrained encoder"),
        ('benchmark = "obqa"\nexams = ["csqa"]', "must include obqa"),
        ('benchmark = "obqa"\nhalf = true', "not a setting"),
        ('benchmark = "obqa"\nrank = 0', "'rank': Input should be greater than 0"),
    ],
)
def test_a_bad_recipe_is_explained(tmp_path, text, message):
    with pytest.raises(KgqaError, match=message):
        read(tmp_path, text)
