"""A recipe: everything that decides what training produces."""

import tomllib
from dataclasses import dataclass, fields
from pathlib import Path

from kgqa.errors import KgqaError
from kgqa.model.variants import VARIANTS
from kgqa.paths import RECIPES

_MAY_BE_ZERO = ("seed", "n3", "dropout", "label_smoothing")


@dataclass(frozen=True)
class Recipe:
    name: str
    graph: str  # "atlas", or a graph folder relative to the recipe; a phrases.toml in it words the questions
    description: str = ""
    half: bool = False  # train on half of the triples; the answers still come from all of them
    seed: int = 0
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    encoder_revision: str = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
    parser: str = "shipped"
    variants: tuple[str, ...] = tuple(VARIANTS)
    examples: tuple[str, ...] = ()  # shown on the page, before those found on dev

    train_texts: int = 66_000
    topics_per_text: int = 8
    held_out_texts: int = 4_000  # for dev, and again for test

    dimensions: int = 64  # complex dimensions of an entity
    graph_steps: int = 2_000
    graph_learning_rate: float = 0.1
    n3: float = 0.01

    epochs: int = 7
    batch_size: int = 128
    learning_rate: float = 0.004
    dropout: float = 0.2
    label_smoothing: float = 0.05
    contrast_steps: int = 200
    top_k: int = 100
    tau: float = 1.0


def read_recipe(name: str) -> tuple[Recipe, Path]:
    """A shipped recipe by name, or a TOML file; and the folder that it lies in."""
    path = Path(name) if Path(name).is_file() else RECIPES / f"{name}.toml"
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        shipped = ", ".join(sorted(file.stem for file in RECIPES.glob("*.toml")))
        raise KgqaError(f"There is no recipe '{name}'. Give a TOML file, or one of: {shipped}.") from None
    except ValueError as error:
        raise KgqaError(f"{path} is not valid TOML in UTF-8: {error}") from error
    defaults = Recipe(name="", graph="")
    known = {field.name: type(getattr(defaults, field.name)) for field in fields(Recipe)}
    settings = {"name": path.stem} | {key: tuple(v) if isinstance(v, list) else v for key, v in settings.items()}
    for key, value in settings.items():
        if key not in known:
            raise KgqaError(f"{path}: '{key}' is not a setting. The settings are: {', '.join(known)}.")
        if not isinstance(value, (int, float) if known[key] is float else known[key]):
            raise KgqaError(f"{path}: '{key}' must be of type {known[key].__name__}, not {value!r}.")
        if known[key] in (int, float) and value <= 0 and not (value == 0 and key in _MAY_BE_ZERO):
            raise KgqaError(f"{path}: '{key}' must be above 0, not {value}.")
    if "graph" not in settings:
        raise KgqaError(f'{path} must name its graph, as in: graph = "atlas"')
    recipe = Recipe(**settings)
    if "full" not in recipe.variants or not set(recipe.variants) <= set(VARIANTS):
        raise KgqaError(f"{path}: 'variants' must include full, and be among: {', '.join(VARIANTS)}.")
    return recipe, path.parent
