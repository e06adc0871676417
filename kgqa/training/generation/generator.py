"""Generates questions for any graph by putting chains of steps into words. Whole phrases and topics are held out."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np

from kgqa.formats.questions import Question
from kgqa.graph.edges import Ints
from kgqa.graph.graph import MAX_HOPS, Chain, Graph
from kgqa.text.phrasing.phrase_files import Phrase, Phrasebook
from kgqa.training.generation.topic_pools import Pool, Pools
from kgqa.training.generation.wording import Part, Writer

_TWO_STEP_WEIGHT = 0.3  # how often a phrase for two steps is drawn, against one for a single step
MIN_SHARE = 0.1  # a kind is asked about a step only if it has this share of the entities that take the step
ASKED = {1: 0.6, 2: 0.85, 3: 0.9}  # by hops, the share of texts that follow a chain that people have asked
SHARES: tuple[float, ...] = (0.25, 0.25, 0.22, 0.03, 0.21, 0.04)  # of the texts, in the order of `drafts`
_ATTEMPTS = 200


class Draft(NamedTuple):
    """A text, and the topics that may fill it with their answers."""

    text: str
    fillings: Pool
    hops: int | None = None
    chains: tuple[Chain, ...] = ()  # the chain from {x}, and the one from {y} if there is one


class Generator:
    """Draws chains of steps at random, words them, and fills them with topics.

    A fragment is a part of a chain, of one step or more, that a single phrase says.
    """

    pools, noise = Pools, 1.0

    def __init__(
        self,
        graph: Graph,
        book: Phrasebook,
        other_words: Sequence[str],
        seed: int = 0,
        max_hops: int = MAX_HOPS,
        asked: Sequence[Chain] = (),
    ) -> None:
        """`other_words` are words that have nothing to do with the graph; they make unanswerable questions.

        Most questions follow the chains that people have `asked`, if any are known.
        """
        self._graph, self._book, self._rng = graph, book, random.Random(seed)
        self._writer = Writer(book, other_words, self._rng, self.noise)
        self._pools = self.pools(graph, self._rng)
        self._topics, self._pool = self._pools.topics, self._pools.get
        self._asked_shares, self._shares = ASKED, SHARES
        self._max_hops, kinds = max_hops, len(graph.kinds)
        self._kind_sizes = np.bincount(graph.kind_of)
        takers_by_kind = [np.bincount(graph.kind_of[takers], minlength=kinds) for takers in self._pools.takers]
        usual = list(map(self._is_usual, takers_by_kind))
        self._fragments = {kind: [chain for chain in book.steps if usual[chain[0]][kind]] for kind in range(kinds)}
        self._starts = [(kind, chain) for kind, chains in self._fragments.items() for chain in chains]
        self._starts_by_end_kind: dict[int, list[tuple[int, Chain]]] = defaultdict(list)
        for start in self._starts:
            self._starts_by_end_kind[self._end_kind(start[1])].append(start)
        self._asked = {hops: [chain for chain in asked if len(chain) == hops] for hops in range(1, max_hops + 1)}
        self._usual_kind = [int(counts.argmax()) for counts in takers_by_kind]
        self._weighted_starts = cache(self._weigh_starts)
        self._has_several_answers = cache(self._usually_several)
        self._distinctive_words = cache(self._find_distinctive_words)
        self._phrase_splits = {phrase.split for phrases in book.steps.values() for phrase in phrases}
        self._split_of_text: dict[str, str] = {}

    def questions(self, split: str, texts: int, topics_per_text: int = 1) -> list[Question]:
        """Return questions in about `texts` wordings. No wording is used in two splits, so ask for train first."""
        return [
            question for draft in self.drafts(split, texts) for question in self.fill(draft, topics_per_text, split)
        ]

    def drafts(self, split: str, texts: int) -> Iterator[Draft]:
        """Yield about `texts` drafts: paths of one to three hops, two-topic questions, and unanswerable ones."""
        paths = (partial(self._path, hops=hops) for hops in (1, 2, 3))
        makers: list[Callable[[str], Draft | None]] = [
            *paths,
            self._two_topics,
            self._unanswerable,
            self._wrong_namesake,
        ]
        for make, share in zip(makers, self._shares, strict=True):
            yield from islice(iter(partial(self._draft_for_split, make, split), None), round(texts * share))

    def _is_usual(self, counts: Ints) -> list[bool]:
        """Return for each kind whether to ask it about a step, given how many of its entities take that step."""
        return list((counts > MIN_SHARE * counts.sum()).tolist())

    def _draft_for_split(self, make: Callable[[str], Draft | None], split: str) -> Draft | None:
        """Return a draft from `make` whose text no other split uses, or None if every attempt fails."""
        for _ in range(_ATTEMPTS):
            if draft := make(split):
                text = self._writer.roughen(draft.text)
                if self._split_of_text.setdefault(text, split) == split:
                    return draft._replace(text=text)
        return None

    def fill(self, draft: Draft, count: int, split: str) -> list[Question]:
        """Make questions from a draft by filling in up to `count` topics that have answers.

        Training also gets a topic without an answer, because nothing else tells "capital of" from "located in".
        """
        answered, unanswered = (
            [filling for filling in draft.fillings if bool(filling[1]) is has] for has in (True, False)
        )
        chosen = self._rng.sample(answered, min(count, len(answered)))
        chosen += self._rng.sample(unanswered, 1) if unanswered and (split == "train" or not answered) else []
        questions, spaced = [], re.sub(r" ('s|n't|'m|'d|'re|'ve|[,.:?])(?!\w)", r"\1", draft.text)
        for topics, answers in chosen:
            names = [f"[{self._graph.names[topic]}]" for topic in topics]
            text = re.sub(r"\{([xy])\}", lambda slot: names[slot[1] == "y"], spaced)  # noqa: B023
            questions.append(Question(text, answers, draft.hops))
        return questions

    def _path(self, split: str, hops: int) -> Draft | None:
        """Draft a question that follows a chain of `hops` steps from one topic."""
        hops = min(hops, self._max_hops)
        asked = self._asked[hops] and self._rng.random() < self._asked_shares[hops]
        kind, fragments = self._fragments_of(self._rng.choice(self._asked[hops])) if asked else self._walk(hops)
        chain = sum(fragments, ())
        if len(chain) != hops or not (pool := self._pool(kind, chain, split)):
            return None
        parts = self._parts(fragments, split)
        text = parts and self._writer.question(self._graph.kinds[kind], parts)
        return Draft(text, pool, hops, (chain,)) if text else None

    def _two_topics(self, split: str) -> Draft | None:
        """Draft a question whose answers are one step from each of two topics."""
        rng = self._rng
        first = rng.choice(self._starts)
        same_step = rng.random() < 0.4
        second = first if same_step else rng.choice(self._starts_by_end_kind[self._end_kind(first[1])])
        parts = self._parts([first[1], second[1]], split)
        if len(first[1] + second[1]) != 2 or not parts:
            return None
        if same_step:
            subject = rng.choice(("both {x} and {y}", "{x} and {y}", "{x} as well as {y}"))
            text = self._writer.question(
                self._graph.kinds[first[0]], self._parts([first[1]], split) or parts[:1], subject
            )
        else:
            text = self._writer.both(*parts)
        left, right = self._pool(*first, split), self._pool(*second, split)
        if not (text and left and right):
            return None
        fillings = []
        tries = min(300, 2 * len(left) * len(right))
        for (x, x_answers), (y, y_answers) in zip(rng.choices(left, k=tries), rng.choices(right, k=tries), strict=True):
            if x != y and (shared := set(x_answers).intersection(y_answers)):
                fillings.append((x + y, tuple(sorted(shared))))
        return Draft(text, fillings, None, (first[1], second[1])) if len(set(fillings)) > 1 else None

    def _unanswerable(self, split: str) -> Draft | None:
        """Draft a question that the graph cannot answer."""
        rng, graph = self._rng, self._graph
        kind, fragments = self._walk(rng.choice((1, 1, 1, 2)))
        parts = self._parts(fragments, split)
        unknown = self._pick([phrase for phrase in self._book.unknown if phrase.split == split])
        if not parts or unknown is None:
            return None
        kinds, part, draw = [kind], Part(unknown, "thing"), rng.random()
        if unknown.form == "pair":
            kinds.append(rng.choice(self._starts)[0])
            text = self._writer.pair(unknown, parts[0]) if parts[0].phrase.form == "noun" else None
        elif draw < 0.2:
            text = self._writer.beyond(graph.kinds[kind], parts)
        elif draw < 0.3:  # a sound question about the wrong kind of thing: "the capital of Lyon"
            kinds = [rng.randrange(len(graph.kinds))]
            distinctive = self._distinctive_words(fragments[0], kinds[0])
            text = self._writer.question(graph.kinds[kinds[0]], parts[:1])
            text = text if text and distinctive.intersection(text.split()) else None
        elif draw < 0.35:
            text = self._writer.mislinked(graph.kinds[kind], parts)
        elif draw < 0.42 or unknown.form == "thing":  # "the capital of New X"
            text = self._writer.question(graph.kinds[kind], [part, *parts[: rng.randrange(2)]])
        else:
            text = self._writer.question(graph.kinds[kind], [*parts[: draw < 0.54], part])
        topics = [self._topics[kind, split] for kind in kinds]
        return Draft(text, [(tuple(map(rng.choice, topics)), ())]) if text and all(topics) else None

    def _wrong_namesake(self, split: str) -> Draft | None:
        """Draft a question whose topic is of the wrong kind, such as one about France asked of the language French."""
        if not self._book.mistaken or split != "train":  # unmarked, it would be a sound question
            return None
        meant, found = map(self._graph.kinds.index, self._rng.choice(self._book.mistaken))
        kind, fragments = self._walk(self._rng.choice((1, 1, 2)), meant)
        parts, topics = self._parts(fragments, split), self._topics[found, split]
        if not parts or not topics or parts[0].phrase.form == "direct":
            return None
        if any(parts[0].phrase in self._book.steps[chain] for chain in self._fragments[found]):
            return None
        if (
            self._end_kind(fragments[0]) != found and self._rng.random() < 0.6
        ):  # the step between them misleads the most
            return None
        text = self._writer.question(self._graph.kinds[kind], parts)
        return Draft(text, [((self._rng.choice(topics),), ())]) if text else None

    def _walk(self, hops: int, kind: int | None = None) -> tuple[int, list[Chain]]:
        """Draw a kind of topic, and fragments that lead on from it for at least `hops` steps where they can."""
        starts, cumulative = self._weighted_starts(kind)
        kind, first = self._rng.choices(starts, cum_weights=cumulative)[0]
        fragments = [first]
        while sum(map(len, fragments)) < hops and (onward := self._fragments[self._end_kind(fragments[-1])]):
            if fragments[-1][-1:] in self._book.ends:
                break
            fragments += self._rng.choices(onward, [_TWO_STEP_WEIGHT ** (len(chain) - 1) for chain in onward])
        return kind, fragments

    def _fragments_of(self, chain: Chain) -> tuple[int, list[Chain]]:
        """Return the usual kind of topic for a chain, and the chain cut into fragments.

        Two steps that have a phrase in common often become one fragment.
        """
        fragments = [chain[:1]]
        for step in chain[1:]:
            if (*fragments[-1], step) in self._book.steps and self._rng.random() < self._joint_phrase_chance(
                fragments[-1][-1], step
            ):
                fragments[-1] += (step,)
            else:
                fragments.append((step,))
        return self._usual_kind[chain[0]], fragments

    def _joint_phrase_chance(self, first: int, second: int) -> float:
        """Return the chance that two steps which have a phrase in common are said with it."""
        return 0.7

    def _weigh_starts(self, kind: int | None) -> tuple[list[tuple[int, Chain]], list[float]]:
        starts = [start for start in self._starts if kind in (None, start[0])]
        return starts, list(accumulate(self._start_weight(chain) for _, chain in starts))

    def _start_weight(self, chain: Chain) -> float:
        return _TWO_STEP_WEIGHT ** (len(chain) - 1)

    def _end_kind(self, fragment: Chain) -> int:
        return self._graph.usual_ends[fragment[-1]]

    def _parts(self, fragments: list[Chain], split: str) -> list[Part] | None:
        """Draw a phrase for each fragment. For dev and test, at least one is held out for that split, if any is."""
        held_out = self._rng.randrange(len(fragments)) if split in self._phrase_splits else None
        parts = []
        for index, fragment in enumerate(fragments):
            allowed = {split} if index == held_out else {split, "train"}
            phrase = self._pick([phrase for phrase in self._book.steps[fragment] if phrase.split in allowed])
            if phrase is None:
                return None
            parts.append(
                Part(phrase, self._graph.kinds[self._end_kind(fragment)], self._has_several_answers(fragment[-1]))
            )
        return parts

    def _pick(self, phrases: list[Phrase]) -> Phrase | None:
        weights = [3 if phrase.plain else 0.3 if phrase.form == "owner" else 1 for phrase in phrases]
        return self._rng.choices(phrases, weights)[0] if phrases else None

    def _usually_several(self, step: int) -> bool:
        partners = self._graph.partners(step)
        return bool(partners.sum() > 1.5 * len(partners))

    def _find_distinctive_words(self, fragment: Chain, kind: int) -> set[str]:
        """Return the words that are typical of `fragment` and that no question starting from `kind` uses."""

        def words(chain: Chain) -> Counter[str]:
            return Counter(word for p in self._book.steps[chain] for word in set(re.findall(r"[a-z]{4,}", p.text)))

        usual = {word for chain in self._fragments[kind] for word in words(chain)}
        return {word for word, count in words(fragment).items() if count >= 3} - usual
