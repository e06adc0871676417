"""Finding a category's long value, such as "Awaiting customer reply", where a question has most of its words."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kgqa.query.sketch.catalog import Catalog, Field
from kgqa.query.sketch.mentions import Mention
from kgqa.text.word_classes import LIGHT, NEGATION
from kgqa.text.words import Word, label_words, plain

_MIN_WORDS, _MIN_SHARE = 3, 0.6  # of a value's words that carry meaning
_STEM = 5  # letters, by which "violent" is taken for "violence"
_JOINING = LIGHT | {"and", ";", "&", "/"}


class _Phrase(NamedTuple):
    field: Field
    value: str
    stems: frozenset[str]


class CategoryPhrases:
    """A value is found only if no other is as near, and if its negation and its numbers are all in the question."""

    def __init__(self, catalog: Catalog) -> None:
        self._having: dict[str, list[_Phrase]] = defaultdict(list)
        for field in catalog.fields:
            for value in field.values:
                stems = frozenset(_stem(word) for word in label_words(value).split() if word not in _JOINING)
                for stem in stems if len(stems) >= _MIN_WORDS else ():
                    self._having[stem].append(_Phrase(field, value, stems))

    def find(self, question: str, words: Sequence[Word], found: Sequence[Mention]) -> list[Mention]:
        """Return at most one mention. Words that spell a name or a value in `found` exactly keep that meaning."""
        stems = (
            ["" if (word := plain(each.text)) in _JOINING else _stem(word) for each in words] if self._having else []
        )
        exact = [set(m.words) for m in found if m.exact and (m.things or m.texts)]
        near = []
        for start, stem in enumerate(stems):
            for phrase in self._having.get(stem, ()):
                span = _run_of(stems, start, phrase.stems)
                said = set(stems[span.start : span.stop]) - {""}
                is_enough = len(said) >= _MIN_SHARE * len(phrase.stems) and not any(map(_decides, phrase.stems - said))
                if is_enough and not any(len(other & set(span)) > 1 for other in exact):
                    near.append((len(said), span, phrase))
        best = [(span, phrase) for size, span, phrase in near if size == max(size for size, *_ in near)]
        if len({phrase.value for _, phrase in best}) != 1:
            return []
        span, texts = best[0][0], {phrase.field: (phrase.value,) for _, phrase in best}
        text = question[words[span[0]].start : words[span[-1]].end]
        return [Mention(text, span, texts=texts, exact=False, misspelled=True)]


def _stem(word: str) -> str:
    return "not" if word in NEGATION else word.removesuffix("s")[:_STEM] if word.isalpha() else word


def _decides(stem: str) -> bool:
    return stem == "not" or not stem.isalpha()


def _run_of(stems: Sequence[str], start: int, wanted: frozenset[str]) -> range:
    """The words from `start` that are a value's or only join them, up to the last of the value's."""
    stop = start
    for place in range(start, len(stems)):
        if stems[place] and stems[place] not in wanted:
            break
        stop = place + 1 if stems[place] else stop
    return range(start, stop)
