"""Rules for a reading that counts or lists: it must be of the things that were asked for."""

from collections.abc import Iterator, Sequence

from kgqa.query.sketch.catalog import Catalog
from kgqa.query.sketch.tree import Sketch, Test, Value, labels_in, parts_of
from kgqa.text.word_classes import NEGATION, UNITS, forms_of, is_inflected_verb
from kgqa.text.words import label_words

_QUANTITIES = frozenset({"qty", "quantity", "units"}) | {
    unit for unit, (measure, _) in UNITS.items() if measure in ("mass", "volume")
}
_GROUPING = frozenset({"each", "per", "by", "every", "under"})
_LACKING = NEGATION | {"out", "zero", "0", "nil", "yet", "only", "free"}


def miscounted_places(words: Sequence[str], sketch: Sketch, catalog: Catalog) -> set[int]:
    """Return the places of the words that ask for other things than a sketch counts or lists."""
    return {
        *_role_without_its_link(words, sketch, catalog),
        *_role_as_a_group(words, sketch),
        *_rows_counted_for_an_amount(words, sketch, catalog),
        *_none_of_what_was_done(words, sketch),
    }


def _role_without_its_link(words: Sequence[str], sketch: Sketch, catalog: Catalog) -> Iterator[int]:
    """The "managers" of "how many managers", if a link has that name and the sketch takes every employee."""
    if sketch.conditions or any(column.path for column in sketch.all_columns):
        return
    own = {w for item in labels_in(sketch) for w in label_words(item if isinstance(item, str) else item.label).split()}
    roles = {label_words(link.label) for link in catalog.links if link.tail == sketch.kind}
    for place, word in enumerate(words):
        if word.removesuffix("s") in roles and own.isdisjoint(forms_of(word)):
            yield place


def _role_as_a_group(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    """The "managers" of "the average salary of managers", if the sketch averages each manager's staff.

    The same holds for the "employee" of "the average salary per employee".
    """
    if len(sketch.columns) != 2 or sketch.sort or not sketch.columns[1].field or sketch.columns[1].path:
        return
    if sketch.columns[1].aggregate and len(path := sketch.columns[0].path) == 1 and path[0].end == sketch.kind:
        role, kind = label_words(path[0].link.label), label_words(sketch.kind)
        if _GROUPING.isdisjoint(words):
            yield from (place for place, word in enumerate(words) if word.removesuffix("s") == role)
        elif words[-2:] == ["per", kind]:
            yield len(words) - 1


def _rows_counted_for_an_amount(words: Sequence[str], sketch: Sketch, catalog: Catalog) -> Iterator[int]:
    """The "most" of "which plot produced the most", if the sketch counts harvests and each has a weight."""
    column = sketch.sort
    place = len(words) - 1 - (not words[-1].isalpha())
    if not column or column.aggregate != "count" or words[place] not in ("most", "least"):
        return
    counted = column.path[-1].end if column.path else sketch.kind
    if any(not forms_of(word).isdisjoint(label_words(counted).split()) for word in words):
        return
    numbers = (each for each in catalog.fields_of.get(counted, ()) if each.type == "number")
    if any(label_words(each.label) in _QUANTITIES for each in numbers):
        yield place


def _none_of_what_was_done(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    """The "won" of "who won", if the sketch wants `wins` to be 0."""
    for part in parts_of(sketch) if _LACKING.isdisjoint(words) else ():
        if isinstance(part, Test) and part.field and part.field.type == "number" and part.operator == "=":
            label = label_words(part.field.label)
            if part.operands == (Value(0),):
                yield from (p for p, word in enumerate(words) if is_inflected_verb(word) and label in forms_of(word))
