"""Stage 1 finds the words that name entities. Where that is open to doubt, every reading is returned."""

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
_NUM_FREQUENT_WORDS = 600  # the most frequent question words, which are never taken for a name that was meant
_NEGATIVE_PREFIXES = ("un", "in", "im", "ir", "ex", "de", "re", "co", "no", "a")  # "unlisted" is no typo for "listed"
_TYPO_SPAN = 4  # the most words in a misspelled name
_MAX_UNKNOWN = 12  # unknown words looked at, which bounds the work on noise


@dataclass(frozen=True)
class Mention:
    """A run of a question's words, with the entities that it may name."""

    start: int  # the index of the first word; `end` is one past the last
    end: int
    matches: tuple[Match, ...]
    doubtful: bool = False  # it may be just a word: "us", "mobile"
    everyday: bool = False  # it is a word that questions are made of
    misspelled: bool = False


@dataclass(frozen=True)
class Linking:
    """One way to read a question: its words, with each topic's words joined into one."""

    words: tuple[str, ...]  # as typed, with typos corrected
    places: tuple[int, ...]  # the index in `words` of each mention
    mentions: tuple[Mention, ...]
    foreign: bool  # most other words are not English
    typos: tuple[tuple[str, str], ...] = ()  # each corrected word outside the topics, as typed and as corrected
    repeats: frozenset[str] = frozenset()  # words that name a topic a second time: "the French" beside "France"

    @property
    def masked(self) -> list[Masked]:
        return mask([plain(word) for word in self.words], self.places)


class Linker:
    """Finds a graph's entities in questions, and corrects typos in the other words."""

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
        self._frequent_words = frozenset(question_words[:_NUM_FREQUENT_WORDS])

    def link(self, question: str, topics: Sequence[tuple[Match, ...]] = ()) -> list[Linking]:
        """Return the readings of a tidied question, those with the most topics first.

        If `topics` are given, they take the place of the entities that the question names.
        """
        words = split(question)
        named = self._mentions(question, words)
        mentions = named if any(word.forced for word in words) else _without_repeats(named)
        repeats = frozenset(plain(word.text) for m in named if m not in mentions for word in words[m.start : m.end])
        sure = [mention for mention in mentions if not mention.doubtful]
        if topics:
            options = [self._assign_topics(words, mentions, topics)]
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
        """Return entity names that resemble the question's unusual words."""
        unusual = [word.text for word in split(question) if word.forced or plain(word.text) not in self._frequent_words]
        unusual = [text for text in unusual if len(fold(text)) > 2][:_MAX_UNKNOWN]
        return self.names.near([*unusual, *map(" ".join, pairwise(unusual))])

    def _mentions(self, question: str, words: list[Word]) -> list[Mention]:
        """Return mentions that do not overlap, preferring long ones. If any name is in brackets, only those count."""
        if any(word.forced for word in words):
            forced = [
                Mention(i, i + 1, self.names.named(word.text), misspelled=not self.names.spelled(word.text))
                for i, word in enumerate(words)
                if word.forced
            ]
            return forced if all(mention.matches for mention in forced) else []
        keys = [fold(word.text) for word in words]
        found = self._exact_mentions(question, words, keys)
        covered = {i for mention in found for i in range(mention.start, mention.end)}
        unknown = [i for i, word in enumerate(words) if i not in covered and self._is_unknown(word.text)]
        named = any(not mention.doubtful for mention in found)
        for typo in filter(None, (self._misspelled_mention(words, keys, i) for i in unknown[:_MAX_UNKNOWN])):
            found.append(replace(typo, doubtful=True) if named and typo.end - typo.start == 1 else typo)
        chosen: list[Mention] = []
        usual = [key in self._frequent_words for key in keys]
        for mention in sorted(found, key=lambda m: (m.start - m.end, m.doubtful, sum(usual[m.start : m.end]), m.start)):
            if all(mention.end <= other.start or other.end <= mention.start for other in chosen):
                chosen.append(mention)
        return self._join_qualifiers(words, sorted(chosen, key=lambda mention: mention.start))

    def _exact_mentions(self, question: str, words: list[Word], keys: list[str]) -> list[Mention]:
        """Return every run of words that spells a name or an alias. The runs may overlap."""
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
                    full_name = " " in key and matches[0].exact and not self._frequent_words.issuperset(key.split())
                    everyday = not (capitalised or full_name) and self._everyday.issuperset(key.split())
                    doubtful = everyday or not (capitalised or any(match.proper for match in matches))
                    if everyday and not typed.isupper():  # "my" is not the code MY
                        matches = tuple(m for m in matches if not (m.exact and self._graph.names[m.entity].isupper()))
                    found += [Mention(start, end, matches, doubtful, everyday)] * bool(matches)
        return found

    def _misspelled_mention(self, words: list[Word], keys: list[str], index: int) -> Mention | None:
        """Return the misspelled name that includes the unknown word at `index`.

        Return None if there is no such name, or if the word is closer to an ordinary question word.
        """
        found = []
        for start in range(max(index - _TYPO_SPAN + 1, 0), index + 1):
            for end in range(index + 1, min(start + _TYPO_SPAN, len(keys)) + 1):
                if (
                    keys[start]
                    and keys[end - 1]
                    and (typo := self.names.misspelled(" ".join(filter(None, keys[start:end]))))
                ):
                    found.append((typo[1], start - end, start, typo[0]))
        if not found:
            return None
        edits, minus_length, start, key = min(found)
        word = plain(words[index].text)
        corrected = self._correct(word)
        edits_to_word = OSA.distance(word, corrected) if corrected != word and minus_length == -1 else edits + 1
        if edits_to_word < edits:
            return None
        return Mention(
            start, start - minus_length, self.names.matches[key], doubtful=edits_to_word == edits, misspelled=True
        )

    def _join_qualifiers(self, words: list[Word], mentions: list[Mention]) -> list[Mention]:
        """Join a name and a neighbouring name that its entity points to, as in "Hyderabad, Pakistan"."""
        joined: list[Mention] = []
        for mention in mentions:
            previous = joined[-1] if joined else None
            adjacent = previous and all(word.text == "," for word in words[previous.end : mention.start])
            if (
                previous
                and adjacent
                and (fitting := self._within(previous, mention) or self._within(mention, previous))
            ):
                joined[-1] = Mention(
                    previous.start, mention.end, fitting, misspelled=previous.misspelled or mention.misspelled
                )
            else:
                joined.append(mention)
        return joined

    def _within(self, name: Mention, qualifier: Mention) -> tuple[Match, ...]:
        return () if qualifier.everyday or name.everyday else self.names.within(name.matches, qualifier.matches)

    def _assign_topics(
        self, words: list[Word], found: list[Mention], topics: Sequence[tuple[Match, ...]]
    ) -> list[Mention]:
        """Return a mention for each chosen topic.

        A topic gets the words that name it. Failing that, it gets the words of another name, or else the word that is
        most similar to its name.
        """
        wanted = [{match.entity for match in matches} for matches in topics]
        naming = [
            next((m for m in found if any(match.entity in entities for match in m.matches)), None)
            for entities in wanted
        ]
        spare = [m for m in sorted(found, key=lambda m: m.doubtful) if m not in naming and not m.everyday]
        chosen: list[Mention] = []
        for matches, mention in zip(topics, naming, strict=True):
            if mention is None or any(mention.start == other.start for other in chosen):
                taken = {i for m in (*chosen, *filter(None, naming)) for i in range(m.start, m.end)}
                mention = spare.pop(0) if spare else self._most_similar_word(words, taken, matches[0].entity)
            chosen.append(replace(mention, matches=matches, doubtful=False, everyday=False, misspelled=False))
        return chosen

    def _most_similar_word(self, words: list[Word], taken: set[int], entity: int) -> Mention:
        """Return the free word that is most like the entity's name. If there is none, append the name to `words`."""
        name = self._graph.names[entity]
        unusual = [
            i
            for i, word in enumerate(words)
            if i not in taken and fold(word.text) and plain(word.text) not in self._frequent_words
        ]
        if not unusual:
            unusual = [len(words)]
            words.append(Word(name, 0, 0, forced=True))
        index = max(unusual, key=lambda i: (words[i].forced, fuzz.ratio(fold(words[i].text), name_key(name))))
        return Mention(index, index + 1, ())

    def _linking(self, question: str, words: list[Word], mentions: list[Mention], repeats: frozenset[str]) -> Linking:
        """Build the reading that has these mentions as its topics, and correct typos in the other words."""
        mentions = sorted(mentions, key=lambda mention: mention.start)
        starts = {mention.start: mention for mention in mentions}
        inside = {i for mention in mentions for i in range(mention.start, mention.end)}
        texts: list[str] = []
        places, is_foreign, typos = [], [], []
        for i, word in enumerate(words):
            if mention := starts.get(i):
                places.append(len(texts))
                texts.append(word.text if word.forced else question[word.start : words[mention.end - 1].end])
            elif i not in inside:
                texts.append(self._correct(plain(word.text)) if self._is_unknown(word.text) else word.text)
                if plain(texts[-1]) != plain(word.text):
                    typos.append((word.text, texts[-1]))
                if word.text.isalpha():
                    is_foreign.append(self._is_unknown(texts[-1]) or not word.text.isascii())
        foreign = sum(is_foreign) > len(is_foreign) / 2
        return Linking(tuple(texts), tuple(places), tuple(mentions), foreign, tuple(typos), repeats)

    def _is_unknown(self, text: str) -> bool:
        word = plain(text)
        listed = word in self._known or word in self._everyday or word in self._english
        return word.isalpha() and not listed and not is_dictionary_word(word)

    def _correct(self, word: str) -> str:
        """Return the known word that `word` is a typo for, or else `word` itself."""
        allowed = max(typos_allowed(word), len(word) == 3)
        found = process.extractOne(word, self._corrections, scorer=OSA.distance, score_cutoff=allowed)
        negated = found and word in (prefix + found[0] for prefix in _NEGATIVE_PREFIXES)
        return found[0] if found and not negated else word


def _without_repeats(mentions: list[Mention]) -> list[Mention]:
    """Keep only the least doubtful of the mentions that name one entity.

    "What do the French speak in France" then has one topic.
    """
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.doubtful, len(mention.matches))):
        entities = {match.entity for match in mention.matches}
        if not any(other.matches[0].entity in entities for other in kept):
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.start)
