"""Questions along paths that are drawn from the graph itself, since most chains of a large schema lead nowhere."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from kgqa.formats.questions import SPLITS
from kgqa.graph.edges import Ints, firsts
from kgqa.graph.graph import Chain, Graph
from kgqa.progress import track
from kgqa.text.grouping import Grouped, group_questions
from kgqa.text.phrasing.phrase_files import Phrasebook
from kgqa.text.words import Masked
from kgqa.training.generation.generator import Generator
from kgqa.training.generation.topic_pools import MAX_ANSWERS, Pool, Pools
from kgqa.training.preparation import Searched, prompts_of
from kgqa.training.search import KEPT, Targets

SHARES = (0.3, 0.28, 0.22, 0.04, 0.16, 0)
_TURN_BACK_CHANCE = 0.25  # the chance that a walk undoes its last step, as in "the same director as"
_HUB_EDGES = 200  # a step with more edges from one entity is seldom part of a longer question
_NUMBER_WEIGHT = 0.2  # how often a number is a topic, or a stop on the way, against any other entity
MANY_RELATIONS = 100  # from here on, more of the texts are needed to meet every relation
_TRIED = {1: 60, 2: 16, 3: 12}  # by hops, the number of topics that are tried for each chain
_MOST_EDGES = 3_000  # the most edges that one topic may cross in one hop
_MAX_TRAINING_ANSWERS = 60  # the most answers that a training question keeps


class TakerPools(Pools):
    """Pools that try only the topics that have an edge along the chain's first step.

    If all of a step's topics would be held out, two of them are moved to the train split.
    """

    def __init__(self, graph: Graph, rng: random.Random) -> None:
        super().__init__(graph, rng)
        self._split = np.full(len(graph.entities), -1)
        for (_, split), members in self.topics.items():
            self._split[members] = SPLITS.index(split)
        for takers in self.takers:
            usable = takers[self._split[takers] >= 0]
            if not (self._split[usable] == 0).any():  # 0 is the train split
                self._split[usable[:2]] = 0
        self.topics = {
            (kind, split): np.flatnonzero((graph.kind_of == kind) & (self._split == SPLITS.index(split))).tolist()
            for kind, split in self.topics
        }
        self.starting = cache(self._starting)

    def _starting(self, kind: int, step: int, split: str) -> Ints:
        takers = self.takers[step]
        return takers[(self._graph.kind_of[takers] == kind) & (self._split[takers] == SPLITS.index(split))]

    def _find(self, kind: int, chain: Chain, split: str) -> Pool:
        topics = self.starting(kind, chain[0], split)
        tried = topics[self._rng.sample(range(len(topics)), min(_TRIED[len(chain)], len(topics)))]
        if self._is_pointless_detour(chain, tried, _MOST_EDGES):
            return []
        reached = self._graph.follow_all(tried, chain, most=_MOST_EDGES * (len(chain) > 1))
        return [
            self._filling(topic, answers[:: len(answers) // _MAX_TRAINING_ANSWERS + 1] if split == "train" else answers)
            for topic, answers in zip(tried.tolist(), reached, strict=True)
            if len(answers) and (split == "train" or len(answers) <= MAX_ANSWERS[len(chain)])
        ]


class PathSampler(Generator):
    """A generator that draws its chains by random walks over the graph's edges."""

    pools, noise = TakerPools, 0.4  # there are few texts, so most must be plainly worded
    _pools: TakerPools

    def __init__(
        self, graph: Graph, book: Phrasebook, other_words: Sequence[str], seed: int, asked: Sequence[Chain]
    ) -> None:
        super().__init__(graph, book, other_words, seed, asked=asked)
        self._asked_shares = dict.fromkeys((1, 2, 3), 0.4)
        many = len(graph.relations) > MANY_RELATIONS
        self._shares = (0.55, 0.18, 0.07, 0.02, 0.15, 0) if many else SHARES
        self._ends = set(book.ends)
        self._step_weights = cache(self._steps_from)

    def explained(self, texts: int, topics_per_text: int, left_out: Grouped) -> Searched:
        """Generate training questions with the chains that they follow as targets. Texts in `left_out` are skipped."""
        graph, grouped = self._graph, defaultdict[Masked, list[tuple[str, tuple[str, ...]]]](list)
        votes: dict[tuple[Masked, int], Counter[Chain]] = defaultdict(Counter)
        for draft in track(self.drafts("train", texts), "Writing questions", texts):
            chains = draft.chains[::-1] if 0 <= draft.text.find("{y}") < draft.text.find("{x}") else draft.chains
            for index, (text, cases) in enumerate(group_questions(self.fill(draft, topics_per_text, "train")).items()):
                if text not in left_out:
                    grouped[text] += cases
                    votes[text, graph.kind_of.item(graph.ids[cases[0][0]])].update(chains[index : index + 1])
        prompts = prompts_of(graph, grouped)
        shape = (len(prompts), KEPT)
        targets = Targets(np.full((*shape, self._max_hops), -1), np.zeros(shape, bool), np.zeros(shape, np.float32))
        for row, prompt in enumerate(prompts):
            found = [chain for chain, _ in votes[prompt.text, prompt.kind].most_common(KEPT // 2)]
            gates = (True,) if any(case.topic in case.answers for case in prompt.cases) else (False, True)
            gated = [(chain, gate) for chain in found for gate in ((False,) if graph.turns_back(chain) else gates)]
            for index, (chain, gate) in enumerate(gated):
                targets.chains[row, index, : len(chain)] = chain
                targets.returns[row, index], targets.weights[row, index] = gate, 1
        return Searched(prompts, targets)

    def _start_weight(self, chain: Chain) -> float:
        return super()._start_weight(chain) * (_NUMBER_WEIGHT if (self._graph.opposite(chain[0]),) in self._ends else 1)

    def _joint_phrase_chance(self, first: int, second: int) -> float:
        return super()._joint_phrase_chance(first, second) if second == self._graph.opposite(first) else 0.4

    def _is_usual(self, counts: Ints) -> list[bool]:
        """Also ask a kind about a step if many of its entities take the step, or if no kind takes it more often."""
        return (
            np.array(super()._is_usual(counts)) | (counts > 0.3 * self._kind_sizes) | (counts == counts.max(initial=1))
        ).tolist()

    def _walk(self, hops: int, kind: int | None = None) -> tuple[int, list[Chain]]:
        graph, rng = self._graph, self._rng
        kind, fragments = super()._walk(0, kind)
        chain, topics = list(fragments[0][:1]), self._pools.starting(kind, fragments[0][0], "train")
        entity = int(rng.choice(topics)) if len(topics) else -1
        while len(chain) < hops and ((chain[-1],) not in self._ends or rng.random() < _NUMBER_WEIGHT):
            low, high = (int(bound[0]) for bound in graph.edges.bounds(np.array([entity]), np.array(chain[-1:])))
            if low == high:
                break
            entity = graph.edges.end.item(rng.randrange(low, high))
            back = graph.opposite(chain[-1])
            onward = {step: weight for step, weight in self._step_weights(entity).items() if step != back}
            turning = not onward or (chain[-2:-1] != [back] and rng.random() < _TURN_BACK_CHANCE)
            chain.append(back if turning else rng.choices(list(onward), list(onward.values()))[0])
        return kind, self._fragments_of(tuple(chain))[1]

    def _steps_from(self, entity: int) -> dict[int, float]:
        """Return the steps that leave an entity, each with its weight in a random walk."""
        low, high = (int(bound[0]) for bound in self._graph.edges.bounds(np.array([entity])))
        steps = self._graph.edges.step[low:high]
        starts = np.flatnonzero(firsts(steps))
        weights = np.where(np.diff(starts, append=len(steps)) > _HUB_EDGES, 0.2, 1.0)
        return dict(zip(steps[starts].tolist(), weights.tolist(), strict=True))
