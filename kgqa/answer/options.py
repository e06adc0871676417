"""The options of a question, declared once for Python, HTTP, the page and the command line."""

import reprlib
import unicodedata
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from kgqa.errors import KgqaError

MAX_QUESTION = 1_000  # characters, also of a name that is looked up
MAX_TOP = 1_000
MAX_TOP_K = 10_000
MAX_EDITS = 100
MAX_READINGS = 4
MAX_LISTED = 500  # topics, choices or omitted words; a question has no more words than this


def normalised_length(text: str) -> int:
    """Count a text's characters as typed or in Unicode form NFKC, whichever gives more.

    NFKC can make one character into eighteen. A text that is too long as typed is not normalised at all.
    """
    return len(text) if len(text) > MAX_QUESTION else max(len(text), len(unicodedata.normalize("NFKC", text)))


def _within_limit(text: str) -> str:
    if (length := normalised_length(text)) > MAX_QUESTION:
        raise ValueError(f"has {length:,} characters, and the limit is {MAX_QUESTION:,}")
    return text


ShortText = Annotated[str, AfterValidator(_within_limit)]
EdgeSpec = str | tuple[str, ...]
"""An edge as a user writes it: `"HEAD|RELATION|TAIL"`, or the three names."""
HopSpec = ShortText | tuple[int, ShortText] | tuple[int, ShortText, bool]
"""`"HOP|RELATION"`, with `~` before a relation that is walked from tail to head; or an item of `Switches.forced`."""


class SwitchOptions(BaseModel):
    """The ablations that a user asks for. One that is left out or None has its default, or the value chosen on dev."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    variant: ShortText = Field("full", description="the trained weights to use")
    alpha: float | None = Field(None, ge=0, le=1, description="the backward score's share, from 0 to 1")
    top_k: int | None = Field(None, ge=1, le=MAX_TOP_K, description="how many forward candidates are re-scored")
    backward: bool = Field(True, description="the backward score, and the reader's backward check")
    graph: bool = Field(True, description="the graph stage")
    text: bool = Field(True, description="the language model's score")
    book: bool = Field(True, description="the open book's facts")
    learned: bool | None = Field(None, description="walk learned edges")
    predicted: bool | None = Field(None, description="walk predicted edges")
    reader: bool = Field(True, description="the reader, which takes the questions that the hop head declines")
    reading: int | None = Field(None, ge=1, le=MAX_READINGS, description="run this one of the listed readings")
    cut: tuple[EdgeSpec, ...] = Field((), max_length=MAX_EDITS, description="cut an edge")
    add: tuple[EdgeSpec, ...] = Field((), max_length=MAX_EDITS, description="add an edge")
    omit: tuple[ShortText, ...] = Field((), max_length=MAX_LISTED, description="leave a word out")
    force: tuple[HopSpec, ...] = Field((), max_length=MAX_EDITS, description="force a hop's relation")

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate keyword arguments, and raise a KgqaError that names any that is wrong."""
        try:
            return cls.model_validate(dict(values))
        except ValidationError as error:
            raise KgqaError(describe_problems(error.errors())) from None

    @property
    def switch_keywords(self) -> dict[str, Any]:
        """The keyword arguments for `Answerer.switches`, without the fields that a subclass adds."""
        return {name: getattr(self, name) for name in SwitchOptions.model_fields}

    @model_validator(mode="before")
    @classmethod
    def _drop_none(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return {name: value for name, value in values.items() if value is not None or name not in cls.model_fields}

    @field_validator("cut", "add", "omit", "force", "topic", mode="before", check_fields=False)
    @classmethod
    def _wrap_single_text(cls, value: Any) -> Any:
        return (value,) if isinstance(value, str) else value


class Options(SwitchOptions):
    """Everything that `Answerer.ask` takes besides the question."""

    choices: tuple[ShortText, ...] = Field((), max_length=MAX_LISTED, description="one of two to eight choices")
    topic: tuple[ShortText, ...] = Field((), max_length=MAX_LISTED, description="use this entity, not the linked one")
    top: int = Field(10, ge=1, le=MAX_TOP, description="how many candidates to explain")

    @property
    def keywords(self) -> dict[str, Any]:
        """The keyword arguments for `Answerer.ask`, without the fields that a subclass adds."""
        return {name: getattr(self, name) for name in Options.model_fields}


_EXPECTED = {
    "alpha": "between 0 and 1",
    "top": f"between 1 and {MAX_TOP:,}",
    "reading": f"between 1 and {MAX_READINGS}",
    "top_k": f"between 1 and {MAX_TOP_K:,}",
    "cut": "a list of edges, each HEAD|RELATION|TAIL or three names",
    "add": "a list of edges, each HEAD|RELATION|TAIL or three names",
    "force": "a list of hops, each HOP|RELATION",
    "choices": "a list of texts",
    "answers": "a text or a list of texts",
    "topic": "a name or a list of names",
    "omit": "a word or a list of words",
}


def describe_problems(problems: Any, model: type[BaseModel] = Options) -> str:
    """Turn pydantic's `errors()` into a sentence for each of the first three fields that are wrong."""
    sentences: dict[str, str] = {}
    for problem in problems:
        name = str(next((part for part in problem["loc"] if part != "body"), "body"))[:50]
        sentences.setdefault(name, _describe_problem(name, problem, model))
    return " ".join(list(sentences.values())[:3])


def _describe_problem(name: str, problem: Mapping[str, Any], model: type[BaseModel]) -> str:
    kind, context, value = problem["type"], problem.get("ctx", {}), problem.get("input")
    if kind == "extra_forbidden":
        return f"There is no option '{name}'. The options are: {', '.join(model.model_fields)}."
    if kind == "missing" and problem["loc"][-1] == name:
        return f"{name} is missing."
    if kind == "value_error":
        return f"A text in {name} {context['error']}."
    if kind == "too_long":
        return f"{name} can have at most {context['max_length']:,} items."
    shown = "such a large number" if isinstance(value, int) and value.bit_length() > 64 else reprlib.repr(value)
    if kind == "bool_parsing":
        return f"{name} must be true or false, not {shown}."
    if kind == "less_than_equal" and name != "alpha":  # a subclass may have a lower limit
        return f"{name} must be at most {context['le']:,g}, not {shown}."
    if name in _EXPECTED:
        return f"{name} must be {'a whole number ' * kind.startswith('int')}{_EXPECTED[name]}, not {shown}."
    return f"{name} {problem['msg'].replace('Input should', 'must', 1)}, not {shown}."
