"""Rules that every reading must pass, whatever the graph and however sure the network is.

A name, a number, a negation or a unit must not be dropped, and "who", "where", "when" and "how many" must get the sort
of answer that they ask for.
"""

from collections.abc import Iterator, Sequence

from kgqa.query.sketch.grammar import Actions
from kgqa.query.sketch.tree import AnyOf, Column, Named, Not, Part, Sketch, Test, Value, parts_of
from kgqa.text.word_classes import LIGHT, NEGATION, UNITS
from kgqa.text.words import label_words, plain

_ASKING = ("who", "where", "when", "how", "what", "which")


def used_places(actions: Actions, taken: Sequence[int]) -> set[int]:
    """Return the places of the words that a sketch's constants came from."""
    used = {place for action in taken if actions.is_mention(action) for place in actions.mention(action).words}
    return used | {action - actions.first_word for action in taken if action >= actions.first_word}


def dropped_places(actions: Actions, taken: Sequence[int], sketch: Sketch) -> set[int]:
    """Return the places of the words that a sketch plainly does not honour."""
    words, used = [plain(word) for word in actions.words], used_places(actions, taken)
    dropped = {place for m in actions.mentions if m.certain and used.isdisjoint(m.words) for place in m.words}
    if not any(map(_can_negate, parts_of(sketch))):
        dropped |= {place for place, word in enumerate(words) if word in NEGATION} - used
    return dropped.union(_other_units(words, sketch), _other_sort_asked(words, sketch))


def is_implausible(actions: Actions, taken: Sequence[int], sketch: Sketch) -> bool:
    """Return whether a sketch only gives back the thing named, uses one name twice, or ranks by a text unasked."""
    names_one = any(isinstance(each, Named) and len(each.names) == 1 for each in sketch.conditions)
    if names_one and sketch.columns == (Column(),) and not sketch.yes_or_no:
        return True
    if (column := sketch.sort) and sketch.top and column.field and not column.aggregate and column.field.type == "text":
        return not any(plain(word).startswith("alphabet") for word in actions.words)
    places = [place for action in taken if actions.is_mention(action) for place in actions.mention(action).words]
    return len(set(places)) < len(places) and not any(
        isinstance(part, AnyOf | Sketch) for part in list(parts_of(sketch))[1:]
    )


def _can_negate(part: Part) -> bool:
    """Whether a part can be what a negation asks for: "no more than 3" is a bound, and "no stock" may be a zero."""
    if isinstance(part, Test):
        label = label_words(part.field.label) if part.field else ""
        in_label = not NEGATION.isdisjoint(label.split()) or label.startswith(("un", "dis", "ina", "non"))
        is_zero = any(isinstance(operand, Value) and operand.value == 0 for operand in part.operands)
        return in_label or is_zero or part.operator in ("<", "<=", ">", ">=")
    return isinstance(part, Not)


def _other_units(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    """The "weeks" of "two weeks", where the field is in days. No value is ever converted."""
    for part in parts_of(sketch):
        if isinstance(part, Test) and part.field and part.field.type == "number":
            units = {UNITS[word] for word in label_words(part.field.label).split() if word in UNITS}
            for last in (operand.words[-1] for operand in part.operands if operand.words):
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
