"""Which words of a question a reading leaves unused, and which kinds the question allows at each hop."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from kgqa.answer.coverage.clauses import AUXILIARIES, opening, remarks, requests, split_clauses
from kgqa.answer.coverage.fragments import Fragments
from kgqa.graph.graph import Chain
from kgqa.graph.steps import Step
from kgqa.text.lexicon import Lexicon
from kgqa.text.word_classes import COMPARING, LIGHT, LIGHT_PAIRS, LOCATING, SHARING

Kinds = tuple[int, ...]
_BEYOND_CHAINS = re.compile(
    r"\bthe (most) \w+[^s\W]s\b"  # "the most languages"
    r"|\b(?:exactly|just) (one|the number)\b"
    r"|\b((?:start|begin|end)\w*) with (?:the letter )?[a-z]\b(?! \w)"
    r"|\b(?:what|things|there) to (do|see)\b"  # for advice, though both verbs are otherwise small words
    r"|\b(per) (?!\[)\w"
    r"|\bwith (their) (?!own)|[^\W\d]{4}s (their) \w+$"
)
_AROUND_TOPIC = frozenset({"the", "a", "an", "of", "is", "called", "named", ",", ":", "-"})


@dataclass(frozen=True)
class Coverage:
    unused: tuple[int, ...] = ()  # the places of the words that nothing accounts for
    asked_for: bool = True  # whether each step of each chain is asked for by some word
    kinds: tuple[tuple[Kinds | None, ...], ...] = ()  # for each topic and hop, the only kinds allowed, if any is named

    @property
    def complete(self) -> bool:
        return self.asked_for and not self.unused


class CoverageCheck:
    """One question, against which chains can be checked. Its words are in lower case, with each topic as one word."""

    def __init__(
        self, lexicon: Lexicon, words: Sequence[str], topics: Sequence[int], topic_kinds: Sequence[int]
    ) -> None:
        self._lexicon, self._graph = lexicon, lexicon.graph
        self._words, self._topics, self._topic_kinds = list(words), topics, topic_kinds
        self.fragments = Fragments(lexicon, words, topics)
        self._describing = {place for pair in zip(topics, topic_kinds, strict=True) for place in self._describes(*pair)}

    def check(self, chains: Sequence[Chain], explained: Sequence[int] = ()) -> Coverage:
        """Check one chain from each topic. The words at `explained` are known to be accounted for."""
        words, fragments = self._words, self.fragments
        used = {*self._topics, *self._describing, *explained, *fragments.places(LIGHT)}
        covers = [fragments.covers(*pair) for pair in zip(chains, self._topic_kinds, strict=True)]
        asking: set[int] = set()
        for chain, found in zip(chains, covers, strict=True):
            for cover in found or [tuple((step,) for step in chain)]:
                used.update(*map(fragments.accounted, cover))
                asking |= fragments.asking(cover[-1])
        restricted = [self._restrict(chain) for chain in chains]
        for chain, kinds in zip(chains, restricted, strict=True):
            for step, allowed in zip(chain, kinds, strict=True):
                used |= self._naming(allowed or self._lexicon.end_kinds(step))
        last = chains[0][-1]
        answer_kinds = restricted[0][-1] or self._lexicon.end_kinds(last)
        is_list = Step(last).reversed or self._graph.opposite(last) == last
        asides = remarks(words, self._topics, asking, self._naming(answer_kinds) - fragments.places(LOCATING), is_list)
        for place, pair in enumerate(pairwise([*words, ""])):
            if pair in LIGHT_PAIRS:
                used |= {place, place + 1}
            elif pair[0] == "and":
                used = used | {place} if self._joins(place, chains, is_list) else used - {place}
        used -= self._repeated(chains) | self._comparisons() | self._beyond_chains()
        for clause in requests(words, asking):
            if (first := opening(words, clause)) is not None:
                span, fits = self._question_word(first, last, answer_kinds, used)
                used = used | span if fits else used - span
        unused = tuple(place for place in range(len(words)) if place not in used and place not in asides)
        return Coverage(unused, all(covers) and not self._shares_a_step(chains), tuple(restricted))

    def _naming(self, kinds: Sequence[int]) -> set[int]:
        """The places of the words that name one of these kinds."""
        return self.fragments.places(frozenset().union(*(self._lexicon.kinds[kind] for kind in kinds)))

    def _describes(self, topic: int, kind: int) -> set[int]:
        """The places of the words that say what a topic is: "the city of X", "the actor X", "that country"."""
        naming = self.fragments.places(self._lexicon.kinds[kind] | self._lexicon.roles[kind])
        found = {place for place in naming if self._words[place - 1] in ("that", "this")}
        for direction in (-1, 1):
            place = topic + direction
            while 0 <= place < len(self._words) and (place in naming or self._words[place] in _AROUND_TOPIC):
                if self._words[place] in ("of", "is") and place - 1 in naming and not self._is_apposition(place):
                    break
                found.add(place)
                place += direction
        return found

    def _is_apposition(self, place: int) -> bool:
        """Whether "the city of X" may be X itself, unlike "the cities of X" and "which city is X"."""
        return self._words[place] == "of" and not self._words[place - 1].endswith("s")

    def _restrict(self, chain: Chain) -> tuple[Kinds | None, ...]:
        """The kinds that the question names, for each hop that has several. The last hop gets the first word."""
        taken = set(self._describing)
        restricted: list[Kinds | None] = []
        for step in reversed(chain):
            ends = self._lexicon.end_kinds(step)
            named = {kind: self._naming([kind]) - taken for kind in ends} if len(ends) > 1 else {}
            places = {place for place in set().union(*named.values()) if self._words[place] not in LIGHT}
            allowed = [kind for kind in named if places and min(places) in named[kind]]
            taken.update(sorted(places)[:1])
            if not allowed and not restricted and "who" in self._words[:3]:
                allowed = [kind for kind in named if self._lexicon.is_agent(kind)]
            restricted.append(self._lexicon.with_mixed(allowed) if 0 < len(allowed) < len(ends) else None)
        return tuple(reversed(restricted))

    def _question_word(self, place: int, last: int, kinds: Sequence[int], used: set[int]) -> tuple[set[int], bool]:
        """The words that say what sort of answer is wanted, and whether the last step gives that sort."""
        word, following = [*self._words, "", ""][place], [*self._words, "", ""][place + 1]
        leads_to, said = self._lexicon.leads_to(last), self._lexicon.fragments[last,]
        if word == "how" and following in ("many", "much"):
            return {place, place + 1}, leads_to == "number"
        if word in ("what", "which", "wich", "wat"):
            return self._wrong_noun(place, last, kinds), False
        if word in AUXILIARIES:
            return {place}, False
        if word in ("where", "wheres"):
            is_place = any("located" in self._lexicon.kinds[kind] for kind in kinds)
            return {place}, leads_to == "thing" and (is_place or "where" in said)
        if word == "when":
            return {place}, leads_to == "date"
        return {place}, place in used if word in ("how", "why") else leads_to == "thing"

    def _wrong_noun(self, place: int, last: int, kinds: Sequence[int]) -> set[int]:
        """The noun after "which", if it names another kind than the answers'. "Which country code" asks for a code."""
        noun = place + 1 + (self._words[place + 1 : place + 2] in (["other"], ["else"]))
        fitting = self._naming(kinds) | self.fragments.places(self._lexicon.labels[Step(last).relation])
        is_plural = noun < len(self._words) and self._words[noun].endswith("s")
        if Step(last).reversed:  # the label then names the topic, and not the answers
            fitting = self._naming(kinds) | fitting - self._naming(self._lexicon.end_kinds(self._graph.opposite(last)))
        names_other = noun in self._naming(range(len(self._graph.kinds))) - fitting - self.fragments.places(LIGHT)
        return {noun} if names_other and (is_plural or noun + 1 not in fitting) else set()

    def _joins(self, place: int, chains: Sequence[Chain], is_list: bool) -> bool:
        """Whether the "and" at this place asks for nothing more than the chains give."""
        words, fragments = self._words, self.fragments
        if self._topics[0] < place < self._topics[-1]:  # "the languages of X and Y" may mean either's
            return is_list or len(set(chains)) > 1 or not SHARING.isdisjoint(words)
        clauses = split_clauses(words)
        if any(clause[0] == place for clause in clauses):  # "I am off to X, and what..."
            return all(opening(words, clause) is None for clause in clauses if clause[0] < place)
        pair = {place - 1, place, place + 1}  # "towns and cities"
        return any(pair <= fragments.accounted((step,)) for chain in chains for step in chain) and not any(
            words[beside] in LIGHT for beside in (place - 1, place + 1)
        )

    def _repeated(self, chains: Sequence[Chain]) -> set[int]:
        """The second "manager" of "the manager of X's manager", where the chain takes that relation only once."""
        found: set[int] = set()
        taken = Counter(Step(step).relation for chain in chains for step in chain)
        for step in {step for chain in chains for step in chain}:
            if self._graph.leaves[self._graph.usual_ends[step], step]:
                saying = sorted(self.fragments.asking((step,)) - self._describing)
                label = self.fragments.places(self._lexicon.labels[Step(step).relation])
                kinds = self._naming(self._lexicon.end_kinds(step)) - label
                for stem in {self._words[place][:5] for place in saying if place not in kinds}:
                    found.update(
                        [place for place in saying if self._words[place][:5] == stem][taken[Step(step).relation] :]
                    )
        return found

    def _comparisons(self) -> set[int]:
        """The "under" of "under 15", which no relation accounts for."""
        numbers = [topic for topic in self._topics if self._words[topic].lstrip("$€£-")[:1].isdecimal()]
        return {topic - 1 for topic in numbers if topic and self._words[topic - 1] in COMPARING - {"to", "from"}}

    def _beyond_chains(self) -> set[int]:
        """The words that ask for a ranking, a count, a search, a table or advice, though they are known words."""
        text = " ".join(self._words)
        return {text.count(" ", 0, match.start(match.lastindex or 0)) for match in _BEYOND_CHAINS.finditer(text)}

    def _shares_a_step(self, chains: Sequence[Chain]) -> bool:
        """Whether two topics that no "and" joins both take a last step, as in "Asian neighbours of European ones"."""
        between = self._words[self._topics[0] : self._topics[-1]]
        is_shared = len(chains) == 2 and chains[0] == chains[1] and len(chains[0]) > 1
        return is_shared and {"and", ",", "&", "with", "as"}.isdisjoint(between)
