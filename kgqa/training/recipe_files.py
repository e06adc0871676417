"""Reading a recipe from a TOML file. A setting may stand in its group's table, or at the top of the file."""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import ValidationError

from kgqa.datasets.exams import EXAMS
from kgqa.errors import KgqaError
from kgqa.paths import RECIPES
from kgqa.training.choice.recipe import ChoiceRecipe
from kgqa.training.recipe import Recipe

Kind = TypeVar("Kind")
_MAX_LIKE = 10  # recipes that may build on one another


class _Setting(NamedTuple):
    value: Any
    table: str | None


def read_recipe(name: str) -> tuple[Recipe | ChoiceRecipe, Path]:
    """Read a TOML file, or a shipped recipe by its name. Return the recipe and the folder that it lies in."""
    try:
        path = Path(name) if Path(name).is_file() else RECIPES / f"{name}.toml"
    except OSError as error:
        raise KgqaError(f"{name} cannot be read: {error.strerror}.") from error
    settings = _read_settings(path)
    values = {"name": path.stem} | {key: setting.value for key, setting in settings.items()}
    kind = ChoiceRecipe if str(values.get("benchmark")) in EXAMS else Recipe
    groups = kind.groups()
    for key, (_, table) in settings.items():
        if key not in groups:
            raise KgqaError(f"{path}: '{key}' is not a setting. The settings are: {', '.join(groups)}.")
        if table not in (None, groups[key]):
            place = f"in [{groups[key]}]" if groups[key] else "above the first table"
            raise KgqaError(f"{path}: '{key}' belongs {place}, not in [{table}].")
    try:
        return kind.from_settings(**values), path.parent
    except ValidationError as error:
        first = error.errors()[0]
        setting = "".join(f"'{part}': " for part in first["loc"] if part in groups)
        raise KgqaError(f"{path}: {setting}{first['msg'].removeprefix('Value error, ')}.") from error


def read_recipe_of(kind: type[Kind], name: str) -> Kind:
    """Read a recipe that must be of one kind."""
    recipe = read_recipe(name)[0]
    if not isinstance(recipe, kind):
        raise KgqaError(f"{name} is not a {kind.__name__}.")
    return recipe


def _read_settings(path: Path, depth: int = 0) -> dict[str, _Setting]:
    """The file's settings, laid over those of the recipe that its `like` names."""
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError:
        shipped = ", ".join(sorted(file.stem for file in RECIPES.glob("*.toml")))
        raise KgqaError(f"There is no recipe '{path.stem}'. Give a TOML file, or one of: {shipped}.") from None
    except (ValueError, RecursionError) as error:
        raise KgqaError(f"{path} is not valid TOML in UTF-8: {error}") from error
    like, settings = document.pop("like", None), {}
    for outer, content in document.items():
        table, entries = (outer, content) if isinstance(content, dict) else (None, {outer: content})
        for key, value in entries.items():
            if key in settings:
                raise KgqaError(f"{path}: '{key}' is given twice.")
            settings[key] = _Setting(value, table)
    if like is None:
        return settings
    if depth > _MAX_LIKE:
        raise KgqaError(f"{path}: 'like' leads round in a circle.")
    return _read_settings(path.parent / str(like), depth + 1) | settings
