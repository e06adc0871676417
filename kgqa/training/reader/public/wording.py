"""Checks that a paraphrase still says what its query does. Crowd workers often lose, add or reverse a condition."""

import re

from kgqa.errors import KgqaError
from kgqa.query.sketch.canonical import canonical
from kgqa.query.sketch.catalog import Catalog
from kgqa.query.sketch.notation import parse_sketch, write_sketch
from kgqa.query.sketch.tree import ORDERINGS, AnyOf, Column, Named, Not, Operator, Part, Sketch, Test, Value, parts_of
from kgqa.training.reader.corpus import Example

_MORE = "(?:more|greater|higher|larger|bigger|longer|taller|heavier|faster|better|later|after|above|over|exceed\\w*)"
_LESS = "(?:less|lesser|fewer|lower|smaller|shorter|lighter|slower|cheaper|earlier|sooner|before|below|under|prior)"
_EQUAL = "(?:equal|equals|same|on|in|at)"
_INCLUSIVE = (
    r"at {bound}|{limit} of(?= \d)|(?:no|not) (?:\w+ )?{opposite}|{way} (?:\w+ ){{0,3}}or (?:the )?{equal}"
    r"|{equal} (?:to |as )?or {way}|(?:or|and) {way}(?! than)|or {way}"
)
_COMPARISONS: dict[Operator, str] = {
    ">=": _INCLUSIVE.format(bound="least", limit="minimum", way=_MORE, opposite=_LESS, equal=_EQUAL) + "|and up|since",
    "<=": _INCLUSIVE.format(bound="most", limit="maximum", way=_LESS, opposite=_MORE, equal=_EQUAL) + "|up to",
    ">": _MORE.replace("|over", "|over(?! (?:a|the|an|one|any|all) )"),
    "<": _LESS,
}
_HIGHEST = "most|max|maximum|top|best|last|(?:high|larg|bigg|great|long|tall|heavi|fast|lat|new|young|wid|strong)est"
_LOWEST = "least|min|minimum|worst|first|(?:low|small|few|short|light|slow|earli|old|cheap|quick|soon|weak)est"
_AGGREGATES = {"count": r"how many|number|count|amount|quantity", "sum": "total|sum|combined", "avg": "average|mean"}
_NEGATION = r"not|no|non\w*|\w+n't|(?:do|does|did|is|are|was|were|has|have)nt|without|except|other than|besides|never"
_SMALL_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


class InexactError(Exception):
    """No sketch says exactly what a query does, or its question says something else."""


def says(question: str, pattern: str) -> bool:
    return bool(re.search(rf"(?<!\w)(?:{pattern})(?!\w)", question))


def comparisons(text: str) -> tuple[set[Operator], str]:
    """Return the orderings that a text speaks of, and the text without their words."""
    found = set()
    for operator, pattern in _COMPARISONS.items():
        text, times = re.subn(rf"\b(?:{pattern})\b", " ", text)
        found |= {operator} if times else set()
    return found, text


def numbers(text: str) -> set[float]:
    digits = re.findall(r"(?<![\w.])-?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?", text)
    spelled = {float(number) for number, word in enumerate(_SMALL_NUMBERS) if says(text, word)}
    return spelled | {float(number.replace(",", "")) for number in digits}


def checked(question: str, sketch: Sketch, catalog: Catalog, labels: tuple[str, ...] = ()) -> Example:
    """Return the example as a corpus file would give it back. Words inside names and `labels` are no operators."""
    try:
        sketch = canonical(parse_sketch(write_sketch(sketch, catalog), catalog))
    except KgqaError as error:
        raise InexactError("the notation does not allow it") from error
    parts, text = list(parts_of(sketch)), question.lower()
    names = [str(name.value).lower() for part in parts if isinstance(part, Named) for name in part.names]
    values = [part.value for part in parts if isinstance(part, Value) and part is not sketch.top]
    if not all(name in text for name in names) or not {v for v in values if isinstance(v, float)} <= numbers(text):
        raise InexactError("a constant is lost")
    for phrase in sorted([*(v.lower() for v in values if isinstance(v, str)), *labels], key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(phrase)}(?!\w)", "_", text)
    said, rest = comparisons(text)
    tests = [part for part in parts if isinstance(part, Test)]
    if said != {test.operator for test in tests if test.operator in ORDERINGS}:
        raise InexactError("the comparisons differ")
    extremes = {highest for highest, pattern in ((True, _HIGHEST), (False, _LOWEST)) if says(rest, pattern)}
    if (sketch.descending not in extremes) if sketch.sort else extremes:
        raise InexactError("the superlatives differ")
    if says(rest, _NEGATION) != any(map(_is_negative, parts)):
        raise InexactError("the negations differ")
    choices = [len(part.names) for part in parts if isinstance(part, Named)] + [len(t.operands) for t in tests]
    has_choice = max(choices, default=0) > 1 or any(isinstance(part, AnyOf) for part in parts)
    if says(rest, "or") != has_choice or says(rest, "between"):
        raise InexactError("the alternatives differ")
    aggregates = [column.aggregate for column in sketch.columns if column.aggregate]
    if not all(says(question.lower(), _AGGREGATES[name]) for name in aggregates) or (
        sketch.columns == (Column(),) and says(rest, "how many|how much")
    ):
        raise InexactError("the aggregates differ")
    return Example(question, sketch)


def _is_negative(part: Part) -> bool:
    return isinstance(part, Not) or (isinstance(part, Value) and part.value is False)
