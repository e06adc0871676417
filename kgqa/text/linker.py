"""Stage 1: finding the words that name entities. Where that is open to doubt, every reading is returned."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from kgqa.graph.graph import Graph
from kgqa.text.names import Match, NameIndex, name_key, typos_allowed
from kgqa.text.word_classes import LIGHT, OPERATORS, is_dictionary_word
from kgqa.text.words import Masked, Word, fold, mask, plain, split

MAX_TOPICS = 3
_MAX_READINGS = 4
_USUAL = 600  # the most frequent question words, which are never taken for a name that was meant
_NEGATIVE_PREFIXES = ("un", "in", "im", "ir", "ex", "de", "re", "co", "no", "a")  # "unlisted" is no typo for "listed"
_TYPO_SPAN = 4  # words
_MAX_UNKNOWN = 12  # unknown words looked at, which bounds the work on noise


@dataclass(frozen=True)
class Mention:
    start: int  # words `start` up to `end`
    end: int
    matches: tuple[Match, ...]
    doubtful: bool = False  # it may be just a word: "us", "mobile"
    everyday: bool = False  # it is a word that questions are made of
    misspelled: bool = False


@dataclass(frozen=True)
class Linking:
    """One way to read a question: its words, with each topic's words joined into one."""

    words: tuple[str, ...]  # as typed, with typos corrected
    places: tuple[int, ...]
    mentions: tuple[Mention, ...]
    foreign: bool  # most other words are not English
    typos: tuple[tuple[str, str], ...] = ()  # each corrected word outside the topics, as typed and as corrected
    repeats: frozenset[str] = frozenset()  # words that name a topic a second time: "the French" beside "France"

    @property
    def masked(self) -> list[Masked]:
        return mask([plain(word) for word in self.words], self.places)


class Linker:
    def __init__(
        self, graph: Graph, question_words: Sequence[str], english: Container[str], graph_words: Iterable[str] = ()
    ) -> None:
        """`question_words` are those of the training questions, most frequent first, and `english` is a dictionary.

        `graph_words` say the graph's relations and kinds. A typo is corrected only to one of them, or to a small word.
        """
        self.names = NameIndex(graph)
        self._graph, self._english = graph, english
        self._everyday = frozenset(question_words)
        self._known = {*graph_words, *LIGHT, *OPERATORS}
        frequency = {word: place for place, word in enumerate(question_words)}
        # An operator wins a tie, so that "nto" is never read as "to" where "not" is as close.
        self._corrections = sorted(self._known, key=lambda w: (w not in OPERATORS, frequency.get(w, len(frequency)), w))
        self._usual = frozenset(question_words[:_USUAL])

    def link(self, question: str, topics: Sequence[tuple[Match, ...]] = ()) -> list[Linking]:
        """The readings of a tidy question, fullest first. `topics` overrides the entities that it names."""
        words = split(question)
        named = self._mentions(question, words)
        mentions = named if any(word.forced for word in words) else _without_repeats(named)
        repeats = frozenset(plain(word.text) for m in named if m not in mentions for word in words[m.start : m.end])
        sure = [mention for mention in mentions if not mention.doubtful]
        if topics:
            options = [self._override(words, mentions, topics)]
        elif sure:
            extra = [m for m in mentions if m.doubtful and not m.everyday]
            options = [*([*sure, mention] for mention in extra), sure]
        else:
            options = [
                [mention] for mention in sorted(mentions, key=lambda m: (m.everyday, m.everyday * (m.start - m.end)))
            ]
            options = options[:_MAX_READINGS]
        return [self._linking(question, words, chosen, repeats) for chosen in options[-_MAX_READINGS:]]

    def suggest(self, question: str) -> tuple[str, ...]:
        """Names near the words that are least like a question's own."""
        odd = [word.text for word in split(question) if word.forced or plain(word.text) not in self._usual]
        odd = [text for text in odd if len(fold(text)) > 2][:_MAX_UNKNOWN]
        return self.names.near([*odd, *map(" ".join, pairwise(odd))])

    def _mentions(self, question: str, words: list[Word]) -> list[Mention]:
        if any(word.forced for word in words):
            forced = [
                Mention(i, i + 1, self.names.named(word.text), misspelled=not self.names.spelled(word.text))
                for i, word in enumerate(words)
                if word.forced
            ]
            return forced if all(mention.matches for mention in forced) else []
        keys = [fold(word.text) for word in words]
        found = self._spelled(question, words, keys)
        covered = {i for mention in found for i in range(mention.start, mention.end)}
        unknown = [i for i, word in enumerate(words) if i not in covered and self._unknown(word.text)]
        named = any(not mention.doubtful for mention in found)
        for typo in filter(None, (self._misspelled(words, keys, i) for i in unknown[:_MAX_UNKNOWN])):
            found.append(replace(typo, doubtful=True) if named and typo.end - typo.start == 1 else typo)
        chosen: list[Mention] = []
        usual = [key in self._usual for key in keys]
        for mention in sorted(found, key=lambda m: (m.start - m.end, m.doubtful, sum(usual[m.start : m.end]), m.start)):
            if all(mention.end <= other.start or other.end <= mention.start for other in chosen):
                chosen.append(mention)
        return self._qualified(words, sorted(chosen, key=lambda mention: mention.start))

    def _spelled(self, question: str, words: list[Word], keys: list[str]) -> list[Mention]:
        found = []
        for start in (i for i, key in enumerate(keys) if key and plain(words[i].text)[0] != "'"):
            key = ""
            for end in (i + 1 for i in range(start, len(keys)) if keys[i]):
                key = f"{key} {keys[end - 1]}".lstrip()
                if key not in self.names.prefixes:
                    break
                if matches := self.names.matches.get(key):
                    typed = question[words[start].start : words[end - 1].end]
                    capitalised = start > 0 and typed[0].isupper() and not question.istitle() and not question.isupper()
                    full_name = " " in key and matches[0].exact and not self._usual.issuperset(key.split())
                    everyday = not (capitalised or full_name) and self._everyday.issuperset(key.split())
                    doubtful = everyday or not (capitalised or any(match.proper for match in matches))
                    if everyday and not typed.isupper():  # "my" is not the code MY
                        matches = tuple(m for m in matches if not (m.exact and self._graph.names[m.entity].isupper()))
                    found += [Mention(start, end, matches, doubtful, everyday)] * bool(matches)
        return found

    def _misspelled(self, words: list[Word], keys: list[str], place: int) -> Mention | None:
        """The name around an unknown word, unless that word is closer to one that questions are made of."""
        found = []
        for start in range(max(place - _TYPO_SPAN + 1, 0), place + 1):
            for end in range(place + 1, min(start + _TYPO_SPAN, len(keys)) + 1):
                if (
                    keys[start]
                    and keys[end - 1]
                    and (typo := self.names.misspelled(" ".join(filter(None, keys[start:end]))))
                ):
                    found.append((typo[1], start - end, start, typo[0]))
        if not found:
            return None
        edits, minus_length, start, key = min(found)
        word = plain(words[place].text)
        corrected = self._correct(word)
        rival = OSA.distance(word, corrected) if corrected != word and minus_length == -1 else edits + 1
        if rival < edits:
            return None
        return Mention(start, start - minus_length, self.names.matches[key], doubtful=rival == edits, misspelled=True)

    def _qualified(self, words: list[Word], mentions: list[Mention]) -> list[Mention]:
        """Join "Hyderabad, Pakistan" into one mention: a name beside something that the entity points to."""
        joined: list[Mention] = []
        for mention in mentions:
            last = joined[-1] if joined else None
            beside = last and all(word.text == "," for word in words[last.end : mention.start])
            if last and beside and (fitting := self._within(last, mention) or self._within(mention, last)):
                joined[-1] = Mention(last.start, mention.end, fitting, misspelled=last.misspelled or mention.misspelled)
            else:
                joined.append(mention)
        return joined

    def _within(self, name: Mention, qualifier: Mention) -> tuple[Match, ...]:
        return () if qualifier.everyday or name.everyday else self.names.within(name.matches, qualifier.matches)

    def _override(self, words: list[Word], found: list[Mention], topics: Sequence[tuple[Match, ...]]) -> list[Mention]:
        """Give each chosen topic the words that name it; else another name's words; else the likest word."""
        wanted = [{match.entity for match in matches} for matches in topics]
        own = [next((m for m in found if any(match.entity in w for match in m.matches)), None) for w in wanted]
        spare = [m for m in sorted(found, key=lambda m: m.doubtful) if m not in own and not m.everyday]
        chosen: list[Mention] = []
        for matches, mention in zip(topics, own, strict=True):
            if mention is None or any(mention.start == other.start for other in chosen):
                taken = {i for m in (*chosen, *filter(None, own)) for i in range(m.start, m.end)}
                mention = spare.pop(0) if spare else self._likest(words, taken, matches[0].entity)
            chosen.append(replace(mention, matches=matches, doubtful=False, everyday=False, misspelled=False))
        return chosen

    def _likest(self, words: list[Word], taken: set[int], entity: int) -> Mention:
        """Where no word could be the name, the name is added to `words`."""
        name = self._graph.names[entity]
        odd = [
            i
            for i, word in enumerate(words)
            if i not in taken and fold(word.text) and plain(word.text) not in self._usual
        ]
        if not odd:
            odd = [len(words)]
            words.append(Word(name, 0, 0, forced=True))
        place = max(odd, key=lambda i: (words[i].forced, fuzz.ratio(fold(words[i].text), name_key(name))))
        return Mention(place, place + 1, ())

    def _linking(self, question: str, words: list[Word], mentions: list[Mention], repeats: frozenset[str]) -> Linking:
        mentions = sorted(mentions, key=lambda mention: mention.start)
        starts = {mention.start: mention for mention in mentions}
        inside = {i for mention in mentions for i in range(mention.start, mention.end)}
        texts: list[str] = []
        places, strange, typos = [], [], []
        for i, word in enumerate(words):
            if mention := starts.get(i):
                places.append(len(texts))
                texts.append(word.text if word.forced else question[word.start : words[mention.end - 1].end])
            elif i not in inside:
                texts.append(self._correct(plain(word.text)) if self._unknown(word.text) else word.text)
                if plain(texts[-1]) != plain(word.text):
                    typos.append((word.text, texts[-1]))
                if word.text.isalpha():
                    strange.append(self._unknown(texts[-1]) or not word.text.isascii())
        foreign = sum(strange) > len(strange) / 2
        return Linking(tuple(texts), tuple(places), tuple(mentions), foreign, tuple(typos), repeats)

    def _unknown(self, text: str) -> bool:
        word = plain(text)
        listed = word in self._known or word in self._everyday or word in self._english
        return word.isalpha() and not listed and not is_dictionary_word(word)

    def _correct(self, word: str) -> str:
        allowed = max(typos_allowed(word), len(word) == 3)
        found = process.extractOne(word, self._corrections, scorer=OSA.distance, score_cutoff=allowed)
        negated = found and word in (prefix + found[0] for prefix in _NEGATIVE_PREFIXES)
        return found[0] if found and not negated else word


def _without_repeats(mentions: list[Mention]) -> list[Mention]:
    """ "What do the French speak in France" has one topic: the mention that leaves the least doubt."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.doubtful, len(mention.matches))):
        entities = {match.entity for match in mention.matches}
        if not any(other.matches[0].entity in entities for other in kept):
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.start)
