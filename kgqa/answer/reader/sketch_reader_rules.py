"""Rules that every reading must pass, whatever the graph and however sure the network is.

A name, a number, a negation or a unit must not be dropped, and "who", "where", "when" and "how many" must get the sort
of answer that they ask for.
"""

import re
from collections.abc import Iterator, Sequence

from kgqa.answer.reader.sketch_count_rules import miscounted_places
from kgqa.answer.reader.sketch_money_rules import adds_unit_prices, unvalued_places
from kgqa.answer.reader.sketch_order_rules import misordered_places
from kgqa.answer.reader.sketch_quantifier_rules import unquantified_places
from kgqa.answer.reader.sketch_roles import doubled_places
from kgqa.query.sketch.catalog import Field
from kgqa.query.sketch.grammar import Actions
from kgqa.query.sketch.mentions import Mention
from kgqa.query.sketch.tree import (
    AnyOf,
    Average,
    Column,
    Condition,
    Named,
    Not,
    Part,
    Related,
    Sketch,
    Test,
    Value,
    labels_in,
    measured_fields,
    parts_of,
)
from kgqa.text.word_classes import COMPARING, LIGHT, NEGATION, UNITS, opposites_of
from kgqa.text.words import label_words, plain

_ASKING = ("who", "where", "when", "how", "what", "which")
_ASKS_AGAIN = re.compile(r"\band (?:\w\w )?(what|when|where|how|why)\b|\band (who) \w+ (?:it|them)\b|[?.] (also)\b")
_YEAR = re.compile(r"1[5-9]\d\d|20\d\d")
_EVERYTHING = frozenset({"all", "everything", "everyone", "everybody"})
_ID_WORDS = frozenset({"id", "ids", "identifier", "number", "numbers", "numbered", "first", "last"})
_UNORDERED = ("text", "boolean")
_AVERAGES = frozenset({"average", "avg"})


def used_places(actions: Actions, taken: Sequence[int]) -> set[int]:
    """Return the places of the words that a sketch's constants came from."""
    used = {place for action in taken if actions.is_mention(action) for place in actions.mention(action).words}
    return used | {action - actions.first_word for action in taken if action >= actions.first_word}


def dropped_mentions(actions: Actions, taken: Sequence[int]) -> set[int]:
    """Return the places of the names, numbers and dates that a sketch leaves out."""
    used = used_places(actions, taken)
    return {place for m in actions.mentions if m.certain and used.isdisjoint(m.words) for place in m.words}


def dropped_places(actions: Actions, taken: Sequence[int], sketch: Sketch) -> set[int]:
    """Return the places of the words that a sketch plainly does not honour."""
    words, used = [plain(word) for word in actions.words], used_places(actions, taken)
    dropped = dropped_mentions(actions, taken)
    if not any(map(_can_negate, parts_of(sketch))):
        dropped |= {place for place, word in enumerate(words) if word in NEGATION} - used
    dropped |= {
        *misordered_places(words, sketch, actions.catalog),
        *miscounted_places(words, sketch, actions.catalog),
        *doubled_places(words, sketch),
        *unquantified_places(words, sketch),
        *unvalued_places(words, sketch),
        *_other_polarity(words, sketch),
        *_missing_average(words, sketch),
        *_second_request(words, sketch),
        *_missing_comparison(words, sketch),
        *_asking_for_advice(words),
    } - used
    dropped.update(_misused_years(words, sketch))
    return dropped.union(_other_units(words, sketch, actions.mentions), _other_sort_asked(words, sketch))


def is_implausible(actions: Actions, taken: Sequence[int], sketch: Sketch) -> bool:
    """Return whether nobody would mean a sketch: it gives back the thing named, say, or ranks by a text or an id."""
    words = {plain(word) for word in actions.words}
    if words <= LIGHT - _EVERYTHING or (words.isdisjoint(_ID_WORDS) and any(map(_is_id, measured_fields(sketch)))):
        return True
    if _names_one(sketch.conditions) and sketch.columns == (Column(),) and not sketch.yes_or_no:
        return True
    if _groups_by_what_it_adds(sketch) or _gives_back_its_subject(actions.words, sketch):
        return True
    if adds_unit_prices(words, sketch, actions.catalog):
        return True
    if _counts_a_single_partner(sketch) or any(map(_compares_a_year_with_a_day, parts_of(sketch))):
        return True
    if (
        (column := sketch.sort)
        and sketch.top
        and column.field
        and not column.aggregate
        and column.field.type in _UNORDERED
    ):
        return not any(word.startswith("alphabet") for word in words)
    places = [place for action in taken if actions.is_mention(action) for place in actions.mention(action).words]
    return len(set(places)) < len(places) and not any(
        isinstance(part, AnyOf | Sketch) for part in list(parts_of(sketch))[1:]
    )


def _misused_years(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    """The "1900" of "the area of Peru in 1900", if the sketch keeps that many rows or compares an amount with it.

    An age is never compared with a year, as it would be for "older than 2018".
    """
    values = [part.top for part in parts_of(sketch) if isinstance(part, Sketch)]
    ages = (part for part in parts_of(sketch) if isinstance(part, Test) and part.field and _is_age(part.field))
    values += [each for test in ages for each in test.operands if isinstance(each, Value)]
    if _names_one(sketch.conditions) and not sketch.yes_or_no and (COMPARING | {"than"}).isdisjoint(words):
        tests = (each for each in sketch.conditions if isinstance(each, Test))
        amounts = (test for test in tests if test.field and test.field.type == "number" and not _is_year(test.field))
        values += [each for test in amounts for each in test.operands if isinstance(each, Value)]
    misused = set(filter(_YEAR.fullmatch, (str(each.value).removesuffix(".0") for each in values if each)))
    return (place for place, word in enumerate(words) if word in misused and words[place - 1] not in ("top", "first"))


def _is_year(field: Field) -> bool:
    return not {"year", "yr", "season"}.isdisjoint(label_words(field.label).split())


def _is_age(field: Field) -> bool:
    return label_words(field.label) == "age"


def _gives_back_its_subject(words: Sequence[str], sketch: Sketch) -> bool:
    """Whether "what did Ben get" is answered with those whose first name is Ben."""
    if sketch.columns != (Column(),) or not re.match(r"what (do|does|did) ", " ".join(words).lower()):
        return False
    tests = (each for each in sketch.conditions if isinstance(each, Test) and each.field)
    names = (test for test in tests if test.field and label_words(test.field.label).endswith("name"))
    return any(2 in operand.words for test in names for operand in test.operands)


def _groups_by_what_it_adds(sketch: Sketch) -> bool:
    """Whether a sketch sums or averages a field for each of its own values, or for each thing, which has just one."""
    added = [column for column in sketch.all_columns if column.aggregate in ("sum", "avg")]
    if any(column.aggregate == "avg" and not column.path for column in added) and sketch.columns[0] == Column():
        return len(sketch.columns) == 2 and not sketch.sort
    return any(Column(column.path, column.field) in sketch.all_columns for column in added)


def _compares_a_year_with_a_day(part: Part) -> bool:
    if not isinstance(part, Test) or not part.field or part.field.type != "date" or part.operator != "=":
        return False
    days = (each for each in part.operands if isinstance(each, Value) and len(str(each.value)) == len("2020-03-04"))
    return "year" in label_words(part.field.label).split() and any(days)


def _names_one(conditions: Sequence[Condition]) -> bool:
    return any(isinstance(each, Named) and len(each.names) == 1 for each in conditions)


def _counts_a_single_partner(sketch: Sketch) -> bool:
    """Whether a sketch counts the countries that one city is in, which no one would ask."""
    column, *others = sketch.columns
    if others or column.aggregate != "count" or column.field:
        return False
    if column.path:
        return _names_one(sketch.conditions) and all(hop.leads_to_one for hop in column.path)
    related = (each for each in sketch.conditions if isinstance(each, Related))
    return any(_names_one(each.conditions) and each.hop.opposite.leads_to_one for each in related)


def _is_id(field: Field) -> bool:
    *owner, last = label_words(field.label).split() or [""]
    return last == "id" or (last in ("no", "number") and owner == label_words(field.kind).split())


def _other_polarity(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    """The "unpaid" of a question whose sketch wants `paid` to be yes. A further negation is left to the network."""
    for part in parts_of(sketch) if NEGATION.isdisjoint(words) else ():
        if isinstance(part, Test) and part.field and part.field.type == "boolean" and part.operands == (Value(True),):
            label = set(label_words(part.field.label).split()) - LIGHT
            if not label.issubset(words):
                yield from (
                    place for place, word in enumerate(words) if word not in label and opposites_of(word) & label
                )


def _second_request(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    """The "when" of "who wrote it, and when", and the "also" of "Also give...", if the sketch shows only one column."""
    text = " ".join(words)
    if len(sketch.columns) == 1 and not {*_ASKING}.isdisjoint(words[:2]):
        yield from (text.count(" ", 0, match.start(match.lastindex or 0)) for match in _ASKS_AGAIN.finditer(text))


def _asking_for_advice(words: Sequence[str]) -> Iterator[int]:
    """The "see" of "what to see in Rome"."""
    for place, (first, second, verb) in enumerate(zip(words, words[1:], words[2:], strict=False), 2):
        if first in ("what", "things", "there") and second == "to" and verb in ("do", "see"):
            yield place


def _missing_comparison(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    """The "before" of "where did she work before Acme", if the sketch compares and orders nothing."""
    tests = (part for part in parts_of(sketch) if isinstance(part, Test))
    labels = {word for item in labels_in(sketch) for word in label_words(getattr(item, "label", "")).split()}
    if not sketch.sort and not any(test.field and test.field.type != "text" for test in tests):
        places = (place for place, word in enumerate(words[:-1]) if word in ("before", "after", "since", "until"))
        yield from (p for p in places if words[p] not in labels and not words[p - 1].startswith(("look", "name")))


def _missing_average(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    parts = list(parts_of(sketch))
    labels = " ".join(label_words(p.field.label) for p in parts if isinstance(p, Test | Column) and p.field)
    averages = any(
        isinstance(part, Average) or (isinstance(part, Column) and part.aggregate == "avg") for part in parts
    )
    if not averages and (_AVERAGES | {"mean"}).isdisjoint(labels.split()):
        yield from (place for place, word in enumerate(words) if word in _AVERAGES)


def _can_negate(part: Part) -> bool:
    """Whether a part can be what a negation asks for: "no more than 3" is a bound, and "no stock" may be a zero."""
    if isinstance(part, Test):
        label = label_words(part.field.label) if part.field else ""
        in_label = not NEGATION.isdisjoint(label.split()) or label.startswith(("un", "dis", "ina", "non"))
        is_zero = any(isinstance(operand, Value) and operand.value == 0 for operand in part.operands)
        return in_label or is_zero or part.operator in ("<", "<=", ">", ">=")
    return isinstance(part, Not)


def _other_units(words: Sequence[str], sketch: Sketch, mentions: Sequence[Mention]) -> Iterator[int]:
    """The "months" of "two months", where the field is in days, and a converted amount in a field without its unit."""
    for part in parts_of(sketch):
        if isinstance(part, Test) and part.field and part.field.type == "number":
            units = {UNITS[word] for word in label_words(part.field.label).split() if word in UNITS}
            for last in (operand.words[-1] for operand in part.operands if operand.words):
                if unit := next((m.unit for m in mentions if m.unit and m.words[-1] == last), None):
                    yield from [last] * (UNITS[unit] not in units)
                    continue
                for place, word in enumerate(words[last : last + 2], last):
                    said = UNITS.get(word.lstrip("0123456789.,"))
                    if said and said not in units and any(measure == said[0] for measure, _ in units):
                        yield place


def _other_sort_asked(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    place = next((place for place, word in enumerate(words) if word in _ASKING or word not in LIGHT), 0)
    types = {"number" if c.aggregate == "count" else c.field.type if c.field else "thing" for c in sketch.columns}
    if words[place : place + 2] in (["how", "many"], ["how", "much"]):
        fits = "number" in types
    else:
        fitting = {"who": ("thing", "text"), "where": ("thing", "text"), "when": ("date", "text", "number")}
        fits = words[place] not in fitting or not types.isdisjoint(fitting[words[place]])
    if not fits or (sketch.yes_or_no and words[place] in ("who", "where", "when", "which")):
        yield place
