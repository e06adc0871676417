"""Training a workspace from a recipe, in one process or under `torchrun`."""

from pathlib import Path
from typing import NamedTuple

from kgqa.training import distributed
from kgqa.training.choice.choice_run import ChoiceRun
from kgqa.training.graph_run import GraphRun
from kgqa.training.recipe import Recipe
from kgqa.training.recipe_files import read_recipe
from kgqa.training.runner import Scores


class RecipeOutcome(NamedTuple):
    out: Path
    work: Path
    scores: Scores | None  # None if the run stopped early


def train_recipe(
    name: str, out: Path | None = None, *, force: bool = False, only_full: bool = False, until: str | None = None
) -> RecipeOutcome | None:
    """Train a shipped recipe or a TOML file, by default into NAME-trained. All processes but the first return None."""
    recipe, beside = read_recipe(name)
    if only_full:
        recipe = recipe.with_settings(variants=("full",))
    out = out or Path(f"{recipe.name}-trained")
    with distributed.process_group():
        run = GraphRun(recipe, beside, out, force) if isinstance(recipe, Recipe) else ChoiceRun(recipe, out, force)
        scores = run.execute(until)
        return RecipeOutcome(out, run.work.folder, scores) if distributed.is_first() else None
