"""The direction of "best" and "worst" for a number in which less is better, such as a rank or a handicap."""

from collections.abc import Sequence
from dataclasses import replace

from kgqa.query.sketch.catalog import Field
from kgqa.query.sketch.tree import ORDERINGS, Column, Operator, Sketch, Test, ValueOf
from kgqa.text.word_classes import NEGATION, UNITS, forms_of
from kgqa.text.words import label_words

_PLACINGS = frozenset({"rank", "ranking", "position", "place", "placing", "seed", "standing"})  # number 1 is highest
_MISTAKES = frozenset({"error", "fault", "defect", "complaint", "penalty", "foul", "loss", "conceded", "stroke"})
_DURATIONS = frozenset({"time", "pace", "lap", "latency", "delay", "downtime"})
_LESS_IS_BETTER = _PLACINGS | _MISTAKES | _DURATIONS | {"handicap", "churn", "emission", "unemployment", "mortality"}
_WANTS_LESS = {"best": True, "better": True, "worst": False, "worse": False}
_WANTS_LESS_OF_A_PLACING = {"top": True, "highest": True, "bottom": False, "lowest": False}
_WANTS_LESS_THAN_ANOTHER = {"higher": True, "above": True, "lower": False, "below": False}
_LITERAL = frozenset({"number", "value", "most", "least", "max", "maximum", "min", "minimum"})
_OPPOSITE: dict[Operator, Operator] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def best_first(words: Sequence[str], sketch: Sketch) -> Sketch:
    """Turn the order round if the question asks for the top rank and the sketch gives the greatest number.

    Only a sketch that orders by one thing is judged.
    """
    tests = [each for each in sketch.conditions if isinstance(each, Test) and each.operator in ORDERINGS]
    extremes = [each for each in sketch.columns if each.aggregate in ("min", "max")]
    orders: list[Test | Column] = [*tests, *extremes, *([sketch.sort] if sketch.sort else [])]
    if len(orders) != 1 or (wants_less := _wants_less(words, order := orders[0])) is None:
        return sketch
    if order is sketch.sort:
        return replace(sketch, descending=not wants_less)
    if isinstance(order, Column):
        extreme = replace(order, aggregate="min" if wants_less else "max")
        return replace(sketch, columns=tuple(extreme if each is order else each for each in sketch.columns))
    test = order if wants_less == (order.operator[0] == "<") else replace(order, operator=_OPPOSITE[order.operator])
    return replace(sketch, conditions=tuple(test if each is order else each for each in sketch.conditions))


def _wants_less(words: Sequence[str], order: Test | Column) -> bool | None:
    """Whether the question wants the lower numbers. None if its wording does not tell, or if more is better."""
    nouns = _last_noun(order.field)
    if _LESS_IS_BETTER.isdisjoint(nouns) or not (NEGATION | _LITERAL).isdisjoint(words):
        return None
    if isinstance(order, Column) and order.aggregate == "count":
        return None
    meanings = dict(_WANTS_LESS)
    if not _PLACINGS.isdisjoint(nouns):
        meanings |= _WANTS_LESS_OF_A_PLACING
        if isinstance(order, Test) and isinstance(order.operands[0], ValueOf):
            meanings |= _WANTS_LESS_THAN_ANOTHER
    own = label_words(order.field.label).split() if order.field else []  # as the "best" of a column "best time"
    said = {meanings.get(word) for word in words if (word in meanings or word.endswith("est")) and word not in own}
    return said.pop() if len(said) == 1 else None


def _last_noun(field: Field | None) -> set[str]:
    """The forms of the last word of a number's label, without its unit: "time" for `lap time (s)`."""
    label = label_words(field.label).split() if field and field.type == "number" else []
    return set(next((forms_of(word) for word in reversed(label) if word not in UNITS and len(word) > 1), ()))
