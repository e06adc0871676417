"""A recipe: everything that decides what training produces."""

import tomllib
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from kgqa.datasets.benchmark import BENCHMARKS
from kgqa.datasets.exams import EXAMS
from kgqa.errors import KgqaError
from kgqa.model.shape import Shape
from kgqa.model.variants import VARIANTS
from kgqa.paths import RECIPES
from kgqa.text.encoder import NONE, SMALL, SMALL_REVISION
from kgqa.training.choice.recipe import ChoiceRecipe
from kgqa.training.search import LENGTH_PENALTY

Kind = TypeVar("Kind")
_MAX_LIKE = 10
_MAY_BE_ZERO = (
    "seed",
    "n3",
    "among_own",
    "tie_weight",
    "least_confidence",
    "dropout",
    "label_smoothing",
    "only_hops",
    "train_texts",
    "garbled_texts",
    "facts",
)


@dataclass(frozen=True)
class Recipe:
    name: str
    graph: str = ""  # "atlas", or a graph folder relative to the recipe; a phrases.toml in it words the questions
    benchmark: str = ""  # in place of a graph: "metaqa" or "webqsp", with its own questions
    only_hops: int = 0  # of a benchmark's questions, only those of this hop count
    filtered: bool = False  # its answers are often a part of a relation's ends, as for "who played Lois in X"
    per_hop: float = LENGTH_PENALTY  # what a further hop multiplies a chain's weight by, when answers are explained
    description: str = ""
    half: bool = False  # train on half of the triples; the answers still come from all of them
    seed: int = 0
    encoder: str = SMALL
    encoder_revision: str = SMALL_REVISION
    parser: str = "shipped"
    variants: tuple[str, ...] = tuple(VARIANTS)
    examples: tuple[str, ...] = ()  # shown on the page, before those found on dev
    learned: bool = False  # whether learned edges are on by default
    try_predicted: bool = True  # whether dev may switch predicted edges on by default
    least_confidence: float = 0.0  # the lowest threshold for an answer that dev may choose
    tie_weight: float = 0.0  # the embedding's say between candidates that the graph supports equally
    absent_step: float = 1.0  # multiplies the fit of a first step that the topic lacks

    train_texts: int = 66_000  # generated
    garbled_texts: int = 0  # damaged copies of a benchmark's
    topics_per_text: int = 8
    held_out_texts: int = 4_000  # for dev, and again for test
    dev_questions: int = 6_000  # at most this many of a benchmark's choose the settings

    # The networks; kgqa/model/shape.py says what each means.
    width: int = Shape.width
    head_width: int = Shape.head_width
    lstm: bool = Shape.lstm
    separate: bool = Shape.separate
    max_hops: int = Shape.max_hops
    lexical: bool = Shape.lexical
    bsem_only: bool = Shape.bsem_only

    dimensions: int = 64  # complex dimensions of an entity
    graph_steps: int = 2_000
    graph_learning_rate: float = 0.1
    n3: float = 0.01
    table_steps: int = 3_000  # in which questions tune the entities,
    table_prompts: int = 128  # each with this many prompts
    table_questions: int = 2  # and this many questions of each

    start_from: str = ""  # a shipped workspace whose reader, judge and hop head each variant begins with
    epochs: int = 7
    given_visits: int = 1  # how often a benchmark's prompt comes in an epoch
    batch_size: int = 128  # prompts
    questions_per_prompt: int = 2
    among_own: float = 0.0  # the share of the hop head's loss that ranks a topic's own first steps only
    negatives: int = 512
    learning_rate: float = 0.004
    dropout: float = 0.2
    label_smoothing: float = 0.05
    contrast_steps: int = 200
    top_k: int = 100
    tau: float = 1.0

    @property
    def shape(self) -> Shape:
        return TypeAdapter(Shape).validate_python(
            {field.name: getattr(self, field.name) for field in fields(Shape) if hasattr(self, field.name)}
        )

    def flaw(self) -> str:
        """What is wrong with these settings together, if anything."""
        if bool(self.graph) == bool(self.benchmark) or self.benchmark not in ("", *BENCHMARKS):
            return f'it must name its graph, as in graph = "atlas", or a benchmark: {", ".join([*BENCHMARKS, *EXAMS])}.'
        if not self.benchmark and (self.only_hops or not self.train_texts):
            return "without a benchmark, 'train_texts' must be above 0 and 'only_hops' has no meaning."
        if self.encoder == NONE and (self.train_texts or self.garbled_texts):
            return "generating questions needs a pretrained encoder. Set train_texts = 0 and garbled_texts = 0."
        if self.start_from and (self.encoder, replace(self.shape, lexical=False)) != (SMALL, Shape()):
            return "'start_from' needs the default encoder and the default sizes of the networks."
        if max(self.absent_step, self.tie_weight, self.among_own) > 1:
            return "'absent_step', 'tie_weight' and 'among_own' must be at most 1."
        return f"'only_hops' must be at most {self.max_hops}." if self.only_hops > self.max_hops else ""


def read_recipe(name: str) -> tuple[Recipe | ChoiceRecipe, Path]:
    """A shipped recipe by name, or a TOML file; and the folder that it lies in."""
    path = Path(name) if Path(name).is_file() else RECIPES / f"{name}.toml"
    settings = _read(path)
    kind = ChoiceRecipe if settings.get("benchmark") in EXAMS else Recipe
    known = {field.name: type(getattr(kind(name=""), field.name)) for field in fields(kind)}
    settings = {"name": path.stem} | {key: tuple(v) if isinstance(v, list) else v for key, v in settings.items()}
    for key, value in settings.items():
        if key not in known:
            raise KgqaError(f"{path}: '{key}' is not a setting. The settings are: {', '.join(known)}.")
        if not isinstance(value, (int, float) if known[key] is float else known[key]):
            raise KgqaError(f"{path}: '{key}' must be of type {known[key].__name__}, not {value!r}.")
        if known[key] in (int, float) and value <= 0 and not (value == 0 and key in _MAY_BE_ZERO):
            raise KgqaError(f"{path}: '{key}' must be above 0, not {value}.")
    recipe = kind(**settings)
    if flaw := recipe.flaw():
        raise KgqaError(f"{path}: {flaw}")
    try:
        recipe.shape  # noqa: B018
    except ValidationError as error:
        raise KgqaError(f"{path}: '{error.errors()[0]['loc'][0]}': {error.errors()[0]['msg']}.") from error
    if "full" not in recipe.variants or not set(recipe.variants) <= set(VARIANTS):
        raise KgqaError(f"{path}: 'variants' must include full, and be among: {', '.join(VARIANTS)}.")
    return recipe, path.parent


def read_recipe_of(kind: type[Kind], name: str) -> Kind:
    """For a caller that needs one kind of recipe."""
    recipe = read_recipe(name)[0]
    if not isinstance(recipe, kind):
        raise KgqaError(f"{name} is not a {kind.__name__}.")
    return recipe


def _read(path: Path, depth: int = 0) -> dict[str, Any]:
    """Its settings, over those of the recipe that it is `like`."""
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError:
        shipped = ", ".join(sorted(file.stem for file in RECIPES.glob("*.toml")))
        raise KgqaError(f"There is no recipe '{path.stem}'. Give a TOML file, or one of: {shipped}.") from None
    except ValueError as error:
        raise KgqaError(f"{path} is not valid TOML in UTF-8: {error}") from error
    if "like" not in settings:
        return settings
    if depth > _MAX_LIKE:
        raise KgqaError(f"{path}: 'like' leads round in a circle.")
    return _read(path.parent / str(settings.pop("like")), depth + 1) | settings
