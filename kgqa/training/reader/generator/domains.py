"""Domains of generated questions, of which some cannot be answered."""

import re
from collections.abc import Mapping, Sequence
from types import MappingProxyType

from kgqa.query.sketch.canonical import canonical
from kgqa.query.sketch.catalog import Catalog
from kgqa.query.sketch.tree import Related, Value, parts_of
from kgqa.text.word_classes import COMPARING, LIGHT, OPERATORS
from kgqa.training.reader.corpus import Domain, Example
from kgqa.training.reader.generator.clauses import Clause
from kgqa.training.reader.generator.field_clauses import FieldClauses
from kgqa.training.reader.generator.invented import invented_catalogs
from kgqa.training.reader.generator.pools import WORDS, Dice
from kgqa.training.reader.generator.questions import Questions
from kgqa.training.reader.generator.vocabulary import Vocabulary

_PER_DOMAIN, _UNANSWERABLE, _LENDERS = 40, 0.1, 60
_TERSE = 0.3  # the chance of cutting a simple request down to keywords
_FILLERS = re.compile(
    r"^(?:list|show|find|give|get|name|display|return)(?: me)? (?!of)"
    r"|\b(?:the|an?|all|that|which|who|is|are|was|were|whose) "
)
_USUAL_WORDS, _MAX_WORDS = 13, 28
_SMALL_WORDS = LIGHT | OPERATORS | COMPARING | {"and", "how", "also", "then", "="}


def generate(
    catalogs: Sequence[Catalog], count: int, seed: int, aliases: Mapping[str, Sequence[str]] = MappingProxyType({})
) -> list[Domain]:
    """Return `count` questions, in domains that take the catalogs in turn in a random order.

    `aliases` gives other ways to say a label's words.
    """
    dice, domains = Dice(seed), list[Domain]()
    order = dice.sample(list(catalogs), len(catalogs))
    lenders = [Vocabulary(catalog, {}) for catalog in invented_catalogs(_LENDERS, seed) if catalog.fields]
    vocabularies: dict[Catalog, Vocabulary] = {}
    for number, start in enumerate(range(0, count, _PER_DOMAIN)):
        catalog = order[number % len(order)]
        if catalog not in vocabularies:
            vocabularies[catalog] = Vocabulary(catalog, aliases)
        questions, examples = Questions(vocabularies[catalog], dice), list[Example]()
        for _ in range(min(_PER_DOMAIN, count - start)):
            example, is_answerable = None, not dice.chance(_UNANSWERABLE)
            while not example or not _is_short(dice, example.question):
                example = _answerable(questions) if is_answerable else _unanswerable(questions, dice.choice(lenders))
            examples.append(
                example._replace(
                    question=_tidied(dice, _as_keywords(example) if dice.chance(_TERSE) else example.question)
                )
            )
        domains.append(Domain(f"generated {number}", catalog, examples))
    return domains


def _is_short(dice: Dice, question: str) -> bool:
    """Accept a long question by a chance that falls with its length."""
    return len(question.split()) <= dice.uniform(_USUAL_WORDS, _MAX_WORDS)


def _answerable(questions: Questions, stray: Clause | None = None) -> Example:
    questions.stray = stray
    text, sketch = questions.draw()
    return Example(text, canonical(sketch))


def _unanswerable(questions: Questions, lender: Vocabulary) -> Example | None:
    """Add words that the catalog cannot express to a question. Return None if they would mean something in it."""
    dice, roll, borrowed = questions.dice, questions.dice.random(), FieldClauses(lender, questions.dice)
    field = dice.choice(lender.catalog.fields)
    is_foreign = all(noun.split()[-1][:4] not in questions.vocabulary.stems for noun in lender.fields[field]["nouns"])
    if field.type == "date" and any(map(questions.fields.is_date, questions.catalog.fields)):
        is_foreign = False  # another date may well be meant
    if "reference" in lender.fields[field]["nouns"]:
        is_foreign = False  # a thing's name may well be meant
    if roll < 0.2:
        added = dice.one_of(WORDS[dice.choice(("vague", "qualities", "qualities"))])
        example = _answerable(questions, Clause((), "be", "", adjective=added))
    elif roll < 0.32:
        verb, added = dice.say("stray_clause").split(" ", 1)
        example = _answerable(questions, Clause((), verb, added))  # type: ignore[arg-type]
    elif roll < 0.7 and is_foreign:
        clause = borrowed.draw(field, True)._replace(conditions=(), adjective="", alternative="")
        example, added = _answerable(questions, clause), clause.text
    elif roll < 0.85 and is_foreign and field.type != "boolean":
        kind, added = dice.choice(questions.catalog.kinds), borrowed.noun(field)
        text = dice.say("value", f=added, x=questions.reference(kind, dice.choice((0, 0, 1))).text)
        example = Example(text, None)
        if dice.chance(0.5):
            example = _answerable(questions)
            example = example._replace(question=dice.say("also", question=example.question.rstrip("?."), f=added))
    elif roll > 0.85:
        example = _answerable(questions)
        counted = re.match(r"(?:how many|(?:what is |what's )?the number of) (.+)", example.question)
        summed = re.match(r"(?:what is|what's) the ((?:total|average) .+)", example.question)
        if counted or summed:
            added = dice.say("share" if counted else "change")
            text = f"what {added} of {counted[1]}" if counted else f"what is the {added} in {summed and summed[1]}"
        elif dice.chance(0.25):
            added = dice.say("second_request")
            text = f"{example.question.rstrip('?.')}{dice.choice((' and', ', and', ', then'))} {added}"
        else:
            return None
        example = example._replace(question=text)
    else:
        return None
    words = [word.strip("'\"") for word in added.lower().split() if word not in _SMALL_WORDS]
    is_meaningful = any(word[:4] in questions.vocabulary.stems for word in words if len(word) > 3)
    if not words or is_meaningful or not all(word in example.question.lower() for word in words):
        return None
    return example._replace(unmet=tuple(words))


def _as_keywords(example: Example) -> str:
    """Drop the small words of a request, unless they are in a constant or tell which way a link is followed."""
    parts = list(parts_of(example.sketch)) if example.sketch else []
    edges = [part for part in parts if isinstance(part, Related)]
    if (
        example.unmet
        or re.search(r"\?|n't|same|^(?:name|list)s? (?:and|for)|\bwh(?:at|en)\b", example.question)
        or len(edges) > 1
        or any(edge.hop.start == edge.hop.end for edge in edges)
        or any(_FILLERS.search(f" {part.value} ") for part in parts if isinstance(part, Value))
    ):
        return example.question
    return _FILLERS.sub("", example.question)


def _tidied(dice: Dice, question: str) -> str:
    text = re.sub(r" (?=[?,.](?: |$))", "", " ".join(question.split()))
    text = re.sub(r"\ba (?=[aeioAEIO]|un[^i]|ur|up)", "an ", text)
    return text[0].upper() + text[1:] if dice.chance(0.55) else text.rstrip("?.")
