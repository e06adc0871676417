"""Finding everything in a question that may be a constant of its query. The reader decides which are."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from datetime import date

from rapidfuzz import process
from rapidfuzz.distance import OSA

from kgqa.query.sketch.catalog import Catalog, Field
from kgqa.query.sketch.mentions import Mention
from kgqa.text.mentions.category_phrases import CategoryPhrases
from kgqa.text.mentions.countries import country_names
from kgqa.text.mentions.dates import find_dates
from kgqa.text.mentions.name_table import Meanings, NameTable, Owner, key_of
from kgqa.text.mentions.numbers import find_numbers
from kgqa.text.mentions.units import FieldUnits
from kgqa.text.word_classes import (
    COMPARING,
    GREATEST,
    LEAST,
    LIGHT,
    OPERATORS,
    QUERY_WORDS,
    forms_of,
    is_dictionary_word,
)
from kgqa.text.words import Word, label_words

MAX_MENTIONS = 14
_LONGEST_NAME, _LONGEST_TYPO, _MAX_TYPOS = 14, 3, 4  # words
_OFTEN_MISTYPED = (QUERY_WORDS | LEAST | GREATEST | OPERATORS | COMPARING).union(("which", "what", "their", "with"))
_SPEAKING = frozenset(("speak", "speaks", "speaking", "speaker", "speakers", "spoken", "language", "languages"))
_QUOTED = re.compile(r"""(?<!\w)(?:"([^"]+)"|“([^”]+)”|'([^']+)'|‘([^’]+)’|\[([^\]]+)\])(?!\w)""")
_FUNCTION_WORDS = LIGHT | OPERATORS | COMPARING | {"and", "how", "many", "much", "when", "where", "why", "most", "&"}
_STATUSES = frozenset(("done", "to do", "doing", "full", "current", "present", "correct", "actual", "ok", "check"))


class MentionFinder:
    def __init__(self, catalog: Catalog, names: NameTable, english: Container[str], days: Container[str] = ()) -> None:
        """`english` has everyday words and names, which are never taken for typos. `days` are those in the graph."""
        self._names, self._english, self._days = names, english, days
        labels = (*catalog.kinds, *(f.label for f in catalog.fields), *(link.label for link in catalog.links))
        self._label_words = frozenset(word for label in labels for word in label_words(label).split())
        self._has_dates = any(field.type == "date" for field in catalog.fields)
        self._phrases, self._units = CategoryPhrases(catalog), FieldUnits(catalog)
        self._spellings = sorted({*self._label_words, *(word + "s" for word in self._label_words), *_OFTEN_MISTYPED})
        self._synonyms: Mapping[str, str] = {}

    def with_synonyms(self, names: Mapping[str, str]) -> "MentionFinder":
        """Return a finder that also takes each of these phrases for a name."""
        finder = copy(self)
        finder._synonyms = {key_of(phrase): key_of(name) for phrase, name in names.items()}
        return finder

    def owners_of(self, name: str) -> set[Owner]:
        """Return the kinds that have a thing of this name, and the fields that have it as a text."""
        return set(self._names.spelled(key_of(name)))

    def find(self, question: str, words: Sequence[Word], today: date) -> list[Mention]:
        """Return one mention for each span of words that stands for anything, in the order of the question."""
        lower = [word.text.lower().replace("’", "'") for word in words]
        dates = list(find_dates(lower, today, self._days))
        inside_dates = {place for mention in dates if len(mention.words) > 1 for place in mention.words}
        numbers = [mention for mention in find_numbers(lower) if not inside_dates.issuperset(mention.words)]
        numbers = self._units.converted(lower, numbers, inside_dates)
        found = [*self._find_names(question, words, lower), *_find_quoted(question, words), *dates]
        found += self._phrases.find(question, words, found)
        by_span: dict[range, Mention] = {}
        for mention in (*found, *(number for number in numbers if number.exact)):
            by_span[mention.words] = _joined(by_span[mention.words], mention) if mention.words in by_span else mention
        codes = [set(m.words) for m in found if m.exact and len(m.words) > 1 and not any(map(str.isalpha, m.text))]
        by_span = {span: m for span, m in by_span.items() if not any(set(span) < code for code in codes)}
        mentions = [*by_span.values(), *(number for number in numbers if not number.exact)]
        mentions = [replace(m, certain=False) if self._is_label(lower, m.words) else m for m in mentions]
        mentions = sorted(mentions, key=lambda mention: (not mention.certain, not mention.exact))[:MAX_MENTIONS]
        mentions.sort(key=lambda mention: (mention.words.start, -mention.words.stop))
        if self._has_dates and not any(mention.date == str(today) for mention in mentions):
            mentions.append(Mention("today", range(0), date=str(today), exact=False))  # for "overdue" and "upcoming"
        return mentions

    def respelled(self, words: Sequence[str], mentions: Sequence[Mention]) -> dict[int, str]:
        """Return, by place, what was meant by a word that is no word and is one slip from a label's or a query's."""
        mentioned, found = {place for mention in mentions for place in mention.words}, {}
        for place, word in enumerate(words):
            is_strange = len(word) > 3 and word.isalpha() and not self.is_english(word.lower())
            if is_strange and place not in mentioned and (word.islower() or not place):
                near = process.extract(word.lower(), self._spellings, scorer=OSA.distance, score_cutoff=1, limit=None)
                if len({each.removesuffix("s") for each, *_ in near}) == 1 and not _is_other_role(word, near[0][0]):
                    found[place] = near[0][0]
        return found

    def _find_names(self, question: str, words: Sequence[Word], lower: list[str]) -> Iterator[Mention]:
        keys, cased = list(map(key_of, lower)), not (question.isupper() or question.istitle())
        capitalised = [
            cased and word.text[0].isupper() and (place > 0 or word.text[1:].isupper())
            for place, word in enumerate(words)
        ]
        covered: set[int] = set()
        spans = [span for span in _spans(keys, lower) if _can_be_name(span, lower, capitalised)]
        for exact, look_up in (
            (True, self._spelled),
            (False, self._inflected),
            (False, self._country),
            (False, self._partly),
            (False, self._misspelled),
        ):
            for span in spans:
                if (
                    exact or covered.isdisjoint(span) or (look_up == self._misspelled and not covered.issuperset(span))
                ) and (meanings := look_up(span, keys, lower, capitalised)):
                    is_word = len(span) == 1 and not capitalised[span[0]] and self.is_english(lower[span[0]])
                    certain = (not is_word or lower[span[0]] == "done") and not covered.issuperset(span)
                    covered.update(span)
                    things = {owner: names for owner, names in meanings.items() if isinstance(owner, str)}
                    texts = {owner: names for owner, names in meanings.items() if isinstance(owner, Field)}
                    text = question[words[span[0]].start : words[span[-1]].end]
                    yield Mention(
                        text, span, things, texts, exact=exact, misspelled=look_up == self._misspelled, certain=certain
                    )

    def _spelled(self, span: range, keys: list[str], *_: object) -> Meanings:
        key = "".join(keys[span.start : span.stop])
        key = self._synonyms.get(key, key)
        return self._names.spelled(key) or (self._names.spelled("the" + key) if len(key) > 3 else {})

    def _inflected(self, span: range, keys: list[str], lower: list[str], _: object) -> Meanings:
        """ "Laptops" for the value "laptop", or "engineers" for "engineering"."""
        if len(span) > _LONGEST_TYPO or len(keys[span[-1]]) < 4 or not keys[span[-1]].isalpha():
            return {}
        before = "".join(keys[span.start : span.stop - 1])
        forms = sorted(
            {*forms_of(keys[span[-1]]), keys[span[-1]] + "s"},
            key=lambda form: (abs(len(form) - len(lower[span[-1]])), form),
        )
        return next(filter(None, (self._names.spelled(before + form) for form in forms)), {})

    def _country(self, span: range, keys: list[str], lower: list[str], _: object) -> Meanings:
        """ "British" or "the UK" for the value "United Kingdom". Where languages are spoken of, it may be one."""
        others = country_names().get("".join(keys[span.start : span.stop]), ()) if _SPEAKING.isdisjoint(lower) else ()
        return next(filter(None, map(self._names.spelled, others)), {})

    def _partly(self, span: range, keys: list[str], lower: list[str], capitalised: list[bool]) -> Meanings:
        """A surname or a first name. An everyday word stands for a name only if it is a part of no other."""
        key = "".join(keys[span.start : span.stop])
        if self._is_label(lower, span) or (len(key) < 3 and not key.isdecimal()) or lower[span[0]] in _FUNCTION_WORDS:
            return {}
        meanings = self._names.partly(key)
        is_word = len(span) == 1 and not capitalised[span[0]] and is_dictionary_word(key)
        return {} if is_word and sum(map(len, meanings.values())) > 1 else meanings

    def _misspelled(self, span: range, keys: list[str], lower: list[str], _: object) -> Meanings:
        strange = (
            [place for place, word in enumerate(lower) if word.isalpha() and not self.is_english(word)][:_MAX_TYPOS]
            if len(span) <= _LONGEST_TYPO
            else []
        )
        if not any(place in span for place in strange) or {lower[span[0]], lower[span[-1]]} & _FUNCTION_WORDS:
            return {}
        return self._names.misspelled("".join(keys[span.start : span.stop]))

    def is_english(self, word: str) -> bool:
        """Say whether a word in lower case is an everyday one, or a label's."""
        return word in self._english or word in self._label_words or word in _FUNCTION_WORDS or is_dictionary_word(word)

    def _is_label(self, lower: list[str], span: range) -> bool:
        return all(not self._label_words.isdisjoint(forms_of(lower[place])) for place in span)


def _is_other_role(typed: str, near: str) -> bool:
    """Whether two words differ as "referrer" and "referred" do, or "inviter" and "invitee", which is no typo."""
    endings = {word.lower().removesuffix("s")[-2:] for word in (typed, near)}
    return len(endings) == 2 and endings <= {"er", "ee", "ed"}


def _spans(keys: list[str], lower: list[str]) -> Iterator[range]:
    """Every run of words that begins and ends with letters or digits, the longest first."""
    for size in range(min(_LONGEST_NAME, len(keys)), 0, -1):
        for start in range(len(keys) - size + 1):
            if keys[start] and keys[start + size - 1] and lower[start][0] != "'":
                yield range(start, start + size)


def _can_be_name(span: range, lower: list[str], capitalised: list[bool]) -> bool:
    """Small words alone are a name only with a capital: "US", but not "us" or "to go". Some are often a status."""
    if " ".join(lower[span.start : span.stop]) in _STATUSES:
        return True
    return any(lower[place] not in _FUNCTION_WORDS or (capitalised[place] and lower[place] != "i") for place in span)


def _find_quoted(question: str, words: Sequence[Word]) -> Iterator[Mention]:
    for match in _QUOTED.finditer(question):
        if inside := [place for place, word in enumerate(words) if match.start() < word.end < match.end()]:
            yield Mention(match[0][1:-1], range(inside[0], inside[-1] + 1), quoted=True, certain=True)


def _joined(first: Mention, second: Mention) -> Mention:
    """One mention with the meanings of two for the same words: 1984 as a number, a year and a book."""
    return Mention(
        second.text if second.quoted else first.text,
        first.words,
        {**second.things, **first.things},
        {**second.texts, **first.texts},
        first.number if first.number is not None else second.number,
        first.date or second.date,
        first.month or second.month,
        first.quoted or second.quoted,
        first.exact or second.exact,
        first.misspelled or second.misspelled,
        first.certain or second.certain,
        first.unit or second.unit,
    )
