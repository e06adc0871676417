"""Reads phrase files, which list the ways to say each step. Each phrase is assigned to train, dev or test."""

import tomllib
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from kgqa.errors import KgqaError
from kgqa.graph.graph import Chain, Graph
from kgqa.graph.steps import steps_of
from kgqa.paths import ASSETS
from kgqa.text.words import label_words, short_label, stable_hash

GRAMMAR: dict[str, Any] = tomllib.loads((ASSETS / "phrases" / "english.toml").read_text(encoding="utf-8"))
_HELD_OUT = {0: "dev", 1: "test"}
_BUCKETS = 9


@dataclass(frozen=True)
class Phrase:
    """A template that says a step or a chain of steps. In its text, `{x}` stands for the topic."""

    form: str  # which of the grammar's templates it fits: noun, clause, modifier, thing, ask, direct, owner, sharer
    text: str
    split: str
    plain: bool  # the first of its list: never held out, and drawn more often


@dataclass(frozen=True)
class Phrasebook:
    """All the phrases and words from which questions about one graph are written."""

    steps: dict[Chain, list[Phrase]]  # a phrase may cover several steps: "the same currency as"
    kinds: dict[str, list[str]]
    unknown: list[Phrase]  # phrases that ask for something that the graph does not hold
    mistaken: list[tuple[str, str]]  # pairs of kinds: the first's questions make no sense of the second
    ends: list[Chain]  # steps after which a question does not go on
    written: list[Chain]  # the chains that the file has phrases for
    counted: Container[str] = ()  # kinds of numbers, for which "how many" is no count but a path
    roles: dict[str, list[str]] = field(default_factory=dict)  # by kind, what a topic is often called: "the actor X"


_Forms = dict[Literal["noun", "clause", "modifier", "thing", "ask", "direct", "owner", "sharer", "pair"], list[str]]


class _PhrasesFile(BaseModel, extra="forbid"):
    steps: dict[str, _Forms] = {}
    kinds: dict[str, Annotated[list[str], Field(min_length=1)]] = {}
    implied: dict[str, list[str]] = {}
    unknown: _Forms = {}
    ends: list[str] = []
    mistaken: list[tuple[str, str]] = []


def read_phrases(graph: Graph, path: Path | None = None) -> Phrasebook:
    """Read the phrase file at `path`. A relation that the file leaves out gets its label as its only noun."""
    try:
        given = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path else {}
        given = _PhrasesFile.model_validate(given).model_dump(exclude_unset=True)
    except ValidationError as error:
        problem = error.errors()[0]
        raise KgqaError(f"{path}: {'.'.join(map(str, problem['loc']))}: {problem['msg']}.") from error
    except (OSError, ValueError) as error:
        raise KgqaError(f"{path} cannot be read as TOML in UTF-8: {error}") from error
    steps: dict[Chain, list[Phrase]] = defaultdict(list)
    for key, forms in given.get("steps", {}).items():
        steps[parse_chain(graph, key)] += _phrases(forms)
    written = list(steps)
    for relation, label in enumerate(graph.relations):
        forward, backward = steps_of(relation), graph.opposite(steps_of(relation))
        if not steps[forward,]:
            steps[forward,] += _phrases({"noun": [label_words(short_label(label))]})
        if forward != backward:
            nouns = [phrase for phrase in steps[forward,] if phrase.form == "noun"]
            steps[backward,] += [replace(noun, form="owner", plain=False) for noun in nouns]
            steps[forward, backward] += [replace(noun, form="sharer") for noun in nouns]
    for implied_chain, stated_chains in given.get("implied", {}).items():
        for key in stated_chains:
            phrases = [phrase for phrase in steps[parse_chain(graph, key)] if phrase.form != "direct"]
            steps[parse_chain(graph, f"{implied_chain}>{key}")] += phrases
    kinds = {kind: [label_words(kind)] for kind in graph.kinds} | given.get("kinds", {})
    unknown = [*_phrases(GRAMMAR["unknown"]), *_phrases(given.get("unknown", {}))]
    ends = [parse_chain(graph, key) for key in given.get("ends", [])]
    return Phrasebook(dict(steps), kinds, unknown, given.get("mistaken", []), ends, written)


def parse_chain(graph: Graph, text: str) -> Chain:
    """Parse a text such as `located in>~capital` into steps. A `~` marks a step against its relation."""
    chain = []
    for part in text.split(">"):
        label = part.removeprefix("~")
        if label not in graph.relations:
            raise KgqaError(f"'{label}' is not a relation of this graph. It has: {', '.join(graph.relations[:50])}.")
        step = steps_of(graph.relation_ids[label])
        chain.append(step if label == part else graph.opposite(step))
    return tuple(chain)


def _phrases(forms: dict[str, list[str]]) -> Iterator[Phrase]:
    """Check the texts of each form and yield them as phrases, with a split that their hash decides."""
    for form, texts in forms.items():
        for index, text in enumerate(texts):
            if text.count("[") != text.count("]") or (
                ("{x}" in text) == (form in ("noun", "owner", "sharer")) and form != "thing"
            ):
                raise KgqaError(f"In the {form} phrase {text!r:.80}, close every [, and use {{x}} unless it is a noun.")
            split = _HELD_OUT.get(stable_hash(text) % _BUCKETS, "train") if index else "train"
            yield Phrase(form, text, split, plain=index == 0)
