"""Rules for a reading about money: a count, a unit price or a sum of balances is not what something is worth."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from kgqa.query.sketch.catalog import Catalog
from kgqa.query.sketch.tree import Sketch, measured_fields
from kgqa.text.word_classes import UNITS, forms_of
from kgqa.text.words import label_words

_MONEY = frozenset({"value", "worth", "valuable", "revenue", "turnover", "price", "cost"})
_NO_MONEY = frozenset({"stock", "inventory", "qty", "quantity", "units", "discount"})
_UNIT_PRICES = ("price", "unit price", "price each", "unit cost")
_OTHER_UNITS = frozenset(unit for unit, (measure, _) in UNITS.items() if measure != "money")


def unvalued_places(words: Sequence[str], sketch: Sketch) -> set[int]:
    """Return the places of the words that ask for an amount of money which a sketch does not give."""
    return {*_missing_money(words, sketch), *_added_balances(words, sketch)}


def _missing_money(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    """The "value" of "the value of the stock", if the sketch only adds up or ranks how many there are.

    Hours or kilograms are no value either, unless the question names them.
    """
    said = {form for word in words for form in forms_of(word)}
    measured = [set(label_words(field.label).split()) for field in measured_fields(sketch)]
    others = [label for label in measured if label & _NO_MONEY or (label & _OTHER_UNITS and not label & said)]
    if measured and others == measured and not any(label & _MONEY for label in measured):
        yield from (place for place, word in enumerate(words) if word in _MONEY)
        if said.isdisjoint(_NO_MONEY | _OTHER_UNITS):
            yield from (place for place, pair in enumerate(pairwise(words), 1) if pair == ("total", "sales"))


def adds_unit_prices(words: set[str], sketch: Sketch, catalog: Catalog) -> bool:
    """Return whether a sketch takes a price for a row's value unasked, though a quantity stands beside it."""
    for column in sketch.all_columns if {"price", "prices", "priced"}.isdisjoint(words) else ():
        if column.field and label_words(column.field.label) in _UNIT_PRICES:
            is_value = column.aggregate == "sum" or not (_MONEY - {"cost"}).isdisjoint(words)
            beside = (label_words(each.label) for each in catalog.fields_of[column.field.kind])
            if is_value and not _NO_MONEY.isdisjoint(set(beside) - {"discount"}):
                return True
    return False


def _added_balances(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    """The "balance" of "what is my balance", if the sketch adds up a statement's running balances unasked."""
    first = sketch.columns[0]
    if first.aggregate == "sum" and first.field and label_words(first.field.label) == "balance" and "my" in words:
        yield from (place for place, word in enumerate(words) if word == "balance" and "total" not in words)
