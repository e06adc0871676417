"""The direction of a link within one kind, such as `blocked by`, which grammar tells better than the network."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kgqa.query.sketch.catalog import Hop
from kgqa.query.sketch.tree import Column, Condition, Named, Not, Related, Sketch, Value, parts_of
from kgqa.text.word_classes import LIGHT, NEGATION, SHARING, forms_of, is_inflected_verb
from kgqa.text.words import label_words

_BEING = frozenset({"is", "are", "was", "were", "be", "been", "being"})
_AUXILIARIES = _BEING | {"do", "does", "did", "has", "have", "had"}
_FURTHER = SHARING | {"same", "else", "other", "indirectly"}  # these may ask for a link a second time


def redirected(words: Sequence[str], sketch: Sketch) -> Sketch:
    """Turn the link round if the question is "what blocks X" and the sketch gives what X blocks.

    Only a sketch with one link and at most one name is judged.
    """
    hops, names = _hops(sketch), [name for part in parts_of(sketch) if isinstance(part, Named) for name in part.names]
    if len(hops) != 1 or len(names) > 1 or sketch.sort or sketch.having or len(verbs := _verbs(words, hops[0])) != 1:
        return sketch
    hop, place, name = hops[0], verbs[0], next(iter(names), None)
    if (is_head := _is_head(words, place, name, label_words(hop.link.label).split())) is None:
        return sketch
    if not name and (sketch.columns[0].path or not any(_is_bare(part) for part in parts_of(sketch))):
        return sketch
    is_at_start = not name or any(isinstance(each, Named) for each in sketch.conditions)
    return sketch if is_head == (is_at_start != hop.reversed) else _turned(sketch)


def doubled_places(words: Sequence[str], sketch: Sketch) -> Iterator[int]:
    """Yield the place of a verb that is said once, if the sketch follows its link there and back."""
    hops = _hops(sketch)
    for hop in hops if _FURTHER.isdisjoint(words) else ():
        if hop.opposite in hops and len(verbs := _verbs(words, hop)) == 1:
            yield verbs[0]


def _is_head(words: Sequence[str], verb: int, name: Value | None, label: Sequence[str]) -> bool | None:
    """Whether the named thing, or else the thing asked for, is the link's head. None if the wording does not tell."""
    label_is_passive = label[-1] == "by"
    if words[verb].endswith(("er", "ers", "or", "ors")) and not label[0].startswith(words[verb].removesuffix("s")):
        beside = {verb - 2: "'s", verb + 2: "of"}  # "Ana's manager", or "the manager of Ana"
        is_owner = name and any(at in name.words and words[(at + verb) // 2] == word for at, word in beside.items())
        return label_is_passive if is_owner else None
    before = [w for place, w in enumerate(words[:verb]) if w not in NEGATION and not (name and place in name.words)]
    is_passive = words[verb].endswith("ed") and ("by" in words or not _BEING.isdisjoint(before[-1:]))
    if name is None:
        return label_is_passive if is_passive else None
    if not name.words:
        return None
    is_subject = name.words[-1] < verb
    if is_subject and (words[name.words[-1] + 1] == "'s" or _AUXILIARIES.isdisjoint(before[-1:])):
        return None  # the word may be a noun, as in "Ana's reports"
    return is_subject == (is_passive == label_is_passive)


def _is_bare(part: object) -> bool:
    return isinstance(part, Related) and not part.conditions and not part.count


def _hops(sketch: Sketch) -> list[Hop]:
    parts = list(parts_of(sketch))
    in_columns = dict.fromkeys(hop for part in parts if isinstance(part, Column) for hop in part.path)
    return [*(part.hop for part in parts if isinstance(part, Related)), *in_columns]


def _verbs(words: Sequence[str], hop: Hop) -> list[int]:
    """The places of the verb of a link within one kind, with a label like `manages`, `depends on` or `blocked by`."""
    first, *rest = label_words(hop.link.label).split() or [""]
    is_verb = first.endswith("ed") if rest == ["by"] else first.endswith("s") and LIGHT.issuperset(rest)
    if hop.start != hop.end or hop.link.symmetric or not is_verb or not (rest or is_inflected_verb(first)):
        return []
    return [
        place for place, word in enumerate(words) if first in forms_of(word) or word == first.removesuffix("d") + "r"
    ]


def _turned(sketch: Sketch) -> Sketch:
    def turn(condition: Condition) -> Condition:
        if isinstance(condition, Not):
            return replace(condition, condition=turn(condition.condition))
        return replace(condition, hop=condition.hop.opposite) if isinstance(condition, Related) else condition

    columns = tuple(replace(each, path=tuple(hop.opposite for hop in each.path)) for each in sketch.columns)
    return replace(sketch, conditions=tuple(map(turn, sketch.conditions)), columns=columns)
