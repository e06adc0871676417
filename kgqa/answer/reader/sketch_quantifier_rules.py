"""Rules for "all", "only" and "at least", which a reading must not take for a plain "some" or "is"."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kgqa.query.sketch.tree import ORDERINGS, AnyOf, Named, Not, Related, Sketch, Test, Value, parts_of

_ONLY = frozenset({"only", "solely", "exclusively"})
_SHOWING = frozenset(
    {"the", "show", "list", "give", "me", "name", "names", "but", "and", ",", "."}
)  # before a mild "only"
_EVERY = frozenset({"all", "every", "each", "everyone", "everybody", "everything", "always"})
_NONE = frozenset({"nobody", "none", "nothing", "noone"})
_BOUND = re.compile(
    r"\bat (least|most) (?!(?:one|once|1|a single)\b)\w|\b(?:or|and) (higher|lower|better|worse|above|below)\b"
)


def unquantified_places(words: Sequence[str], sketch: Sketch) -> set[int]:
    """Return the places of the quantifiers that a sketch does not honour."""
    return {*_missing_all(words, sketch), *_missing_only(words, sketch), *_missing_bound(words, sketch)}


def _missing_all(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    """The "all" of "are all orders shipped", and likewise "none". A yes or no says whether there is one such thing."""
    if sketch.yes_or_no:
        has_pair = any(isinstance(part, Named) and len(part.names) > 1 for part in parts_of(sketch))
        for place, (before, word) in enumerate(pairwise(["", *words])):
            if word in _NONE or (before, word) == ("no", "one"):
                yield place
            if (word in _EVERY and before not in ("at", "after")) or (word == "both" and has_pair):
                yield place


def _missing_only(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    """The "only" of "who has only played Fen", if the sketch also keeps those who played elsewhere too."""
    parts = list(parts_of(sketch))
    if sketch.having or any(isinstance(part, Not) or (isinstance(part, Related) and part.count) for part in parts):
        return
    ways_back = [hop.opposite for hop in sketch.columns[0].path] if sketch.conditions else []
    onward = [part.hop for part in parts if isinstance(part, Related) and part.conditions]
    if not all(hop.leads_to_one for hop in [*ways_back, *onward]):
        for place, (before, word) in enumerate(pairwise(words), 1):
            if word in _ONLY and before not in _SHOWING and place > 1:
                yield place


def _missing_bound(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    """The "least" of "at least medium priority", if the sketch only tests for one value."""
    for part in parts_of(sketch):
        is_bound = isinstance(part, Test) and (_is_said_bound(part) or len(part.operands) > 1)
        if is_bound or isinstance(part, AnyOf) or part is sketch.sort:
            return
    text = " ".join(words)
    yield from (text.count(" ", 0, match.start(match.lastindex or 0)) for match in _BOUND.finditer(text))


def _is_said_bound(test: Test) -> bool:
    return test.operator in ORDERINGS and not any(isinstance(each, Value) and not each.words for each in test.operands)
