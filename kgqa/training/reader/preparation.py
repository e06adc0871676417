"""From the questions of a domain to the tensors that the reader is fitted on."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np
import torch

from kgqa.model.reader.features import reader_input
from kgqa.model.reader.inputs import Steps
from kgqa.model.reader.search import MAX_ACTIONS, as_steps
from kgqa.model.reader.shortlist import Item, relevance, shortlisted, unsaid_values
from kgqa.query.sketch.catalog import Catalog, Field, Hop
from kgqa.query.sketch.grammar import KEY, Actions, Choice, replay
from kgqa.query.sketch.linearize import NotMentionedError, linearize
from kgqa.query.sketch.tree import (
    AGGREGATES,
    ORDERINGS,
    TEXT_SEARCHES,
    Column,
    Sketch,
    labels_in,
    parts_of,
)
from kgqa.text.label_matching import LabelMatcher
from kgqa.text.mentions.finder import MentionFinder
from kgqa.text.mentions.name_table import NameTable
from kgqa.text.mentions.tokens import MAX_WORDS, reader_words
from kgqa.text.parser import Parser, Tree
from kgqa.text.words import plain
from kgqa.training.reader.corpus import Domain, Example
from kgqa.training.reader.literals import literals
from kgqa.training.reader.losses import Prepared
from kgqa.training.reader.mistakes import mistakes, without_field
from kgqa.training.reader.variation import Relabelling, retyped, with_coincidences
from kgqa.unicode import tidy

TODAY = date(2027, 1, 4)  # for "last year" and the like
_PER_RELABELLING = 40  # questions
_LABELS = (14, 18, 22, 26, 30, 44)  # kept of a large catalog; fewer than in answering, to save time
_FIELD_REMOVED = 0.07
_INTERCHANGEABLE = (
    ("=", *ORDERINGS),
    TEXT_SEARCHES,
    AGGREGATES[1:],
    ("asc", "desc"),
    ("true", "false"),
    ("top", "nth"),
)


class Preparer:
    def __init__(self, matcher: LabelMatcher, parser: Parser, english: dict[str, int]) -> None:
        self._matcher, self._parser, self._english, self._rng = matcher, parser, english, random.Random()
        self._trees: dict[tuple[str, ...], Tree] = {}

    def prepare(
        self, domains: Sequence[Domain], copies: float, seed: int, outcomes: Counter[str]
    ) -> Iterator[Prepared]:
        """Yield about `copies` variations of each question, and count in `outcomes` why any is left out."""
        (rng := self._rng).seed(seed)
        for domain in domains:
            examples = domain.examples
            chosen = [*examples * int(copies), *rng.sample(examples, round(len(examples) * (copies % 1)))]
            for start in range(0, len(chosen), _PER_RELABELLING):
                relabelling, some = Relabelling(domain.catalog, rng), chosen[start : start + _PER_RELABELLING]
                varied = [Example(retyped(tidy(q), rng), relabelling.apply(sketch), unmet) for q, sketch, unmet in some]
                yield from self._prepare_some(relabelling.catalog, varied, outcomes)

    def _prepare_some(self, catalog: Catalog, examples: list[Example], outcomes: Counter[str]) -> Iterator[Prepared]:
        finder = MentionFinder(catalog, NameTable.of(literals(catalog, examples)), self._english)
        texts = [tuple(plain(word.text) for word in reader_words(example.question)) for example in examples]
        new = [text for text in dict.fromkeys(texts) if 0 < len(text) <= MAX_WORDS and text not in self._trees]
        self._trees.update(zip(new, self._parser.parse(new), strict=True))
        self._matcher.vectors([word for text in texts for word in text if word.isalpha()] or ["a"])
        for example, text in zip(examples, texts, strict=True):
            try:
                prepared = self._one(catalog, finder, example, self._trees[text]) if text in self._trees else None
                outcomes["prepared" if prepared else "not in the grammar"] += 1
            except NotMentionedError:
                prepared = None
                outcomes["a constant was not found"] += 1
            yield from filter(None, [prepared])

    def _one(self, catalog: Catalog, finder: MentionFinder, example: Example, tree: Tree) -> Prepared | None:
        rng, spans = self._rng, reader_words(example.question)
        words = [word.text for word in spans]
        mentions = with_coincidences(finder.find(example.question, spans, TODAY), words, catalog, rng)
        scores = relevance(catalog, words, mentions, self._matcher)
        sketch, answers = example.sketch or _tempting(catalog, scores), not example.unmet
        teaches, needed = example.sketch is not None, labels_in(sketch)
        used = [item for item in needed if isinstance(item, Field)]
        is_simple = not sketch.having and sum(isinstance(part, Sketch) for part in parts_of(sketch)) == 1
        if answers and used and is_simple and rng.random() < _FIELD_REMOVED:
            removed = rng.choice(used)
            others = [f for f in catalog.fields_of[removed.kind] if f.type == removed.type and f not in needed]
            sketch = without_field(sketch, removed, rng.choice([*others, None]))
            catalog = Catalog(catalog.kinds, catalog.links, tuple(f for f in catalog.fields if f != removed))
            teaches, answers, needed = False, False, labels_in(sketch)
            del scores[removed]
        catalog = shortlisted(catalog, scores, rng.choice(_LABELS), needed)
        mentions += unsaid_values(catalog, words, mentions, self._matcher)
        actions, flags = Actions(catalog, mentions, words), (teaches, answers)
        return prepared(actions, tree, self._matcher, sketch, rng, example.unmet, flags)


def prepared(
    actions: Actions,
    tree: Tree,
    matcher: LabelMatcher,
    sketch: Sketch,
    rng: random.Random,
    unmet: Sequence[str] = (),
    flags: tuple[bool, bool] = (True, True),
) -> Prepared | None:
    """Return the tensors of one linked question, or None if the grammar cannot write its sketch."""
    if not (right := _written(sketch, actions)):
        return None
    steps, choices = right
    allowed = np.zeros((len(choices), actions.size), bool)
    for row, choice in zip(allowed, choices, strict=True):
        row[choice.allowed] = True
    unmet_words = {plain(word.text) for word in reader_words(" ".join(unmet))}
    return Prepared(
        reader_input(actions, tree, matcher),
        steps,
        torch.from_numpy(allowed),
        _wrong(sketch, actions, steps, rng),
        torch.tensor([plain(word) in unmet_words for word in actions.words]),
        torch.tensor(_classes(actions), dtype=torch.int8),
        torch.tensor(flags),
    )


def _wrong(sketch: Sketch, actions: Actions, right: Steps, rng: random.Random) -> Steps:
    options = [other for other in mistakes(sketch, actions.catalog, rng) if other != sketch]
    for other in rng.sample(options, min(3, len(options))):
        if (wrong := _written(other, actions)) and not torch.equal(wrong[0].actions, right.actions):
            return wrong[0]
    return Steps(*torch.zeros(3, 1, dtype=torch.int16))


def _written(sketch: Sketch, actions: Actions) -> tuple[Steps, list[Choice]] | None:
    taken = linearize(sketch, actions)
    choices, written = replay(actions, taken)
    return (as_steps(taken, choices), choices) if written and len(taken) <= MAX_ACTIONS else None


def _tempting(catalog: Catalog, scores: dict[Item, float]) -> Sketch:
    """For a question that nothing answers, the field that seems most relevant."""
    best = max(catalog.fields, key=scores.__getitem__, default=None)
    return Sketch(best.kind, (), (Column((), best),)) if best else Sketch(catalog.kinds[0])


def _classes(actions: Actions) -> Sequence[int]:
    """Fields of one type can take one another's place, and so can hops, kinds, and some keywords."""
    types = ("number", "date", "boolean", "text")
    classes = [
        1 + types.index(i.type) if isinstance(i, Field) else 5 if isinstance(i, Hop) else 6 for i in actions.items
    ]
    classes[: len(KEY)] = [0] * len(KEY)
    for number, keywords in enumerate(_INTERCHANGEABLE, 7):
        for keyword in keywords:
            classes[KEY[keyword]] = number
    return [*classes, *[0] * (actions.size - len(classes))]
