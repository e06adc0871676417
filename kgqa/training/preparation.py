"""From questions to tensors: parse, encode, and search for the chains that explain the answers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from kgqa.answer.hops.network_inputs import describe_graph, encode_texts
from kgqa.graph.graph import Chain, Graph
from kgqa.model.inputs import GraphFeatures
from kgqa.model.precision import best_device, mixed_precision
from kgqa.model.shape import Shape
from kgqa.progress import track
from kgqa.text.encoder import Encoder
from kgqa.text.grouping import Grouped, digest
from kgqa.text.parser import Parser
from kgqa.text.words import OTHER, Masked
from kgqa.training.prepared import Prepared
from kgqa.training.recipe import Recipe
from kgqa.training.search import Case, Targets, search_chains

SEARCHED = 128  # questions of one text that the search looks at


class Prompt(NamedTuple):
    text: Masked
    kind: int
    cases: list[Case]


class Searched(NamedTuple):
    """Prompts, with the chains that explain their answers."""

    prompts: list[Prompt]
    targets: Targets

    @property
    def chains(self) -> list[Chain]:
        """The best chain of each prompt that has one."""
        best = self.targets.chains[self.targets.weights[:, 0] > 0, 0].tolist()
        return [tuple(step for step in chain if step >= 0) for chain in best]

    @property
    def answerable(self) -> "Searched":
        rows = np.flatnonzero(self.targets.weights[:, 0]).tolist()
        return Searched([self.prompts[row] for row in rows], self.targets.of(rows))

    def join(self, other: "Searched") -> "Searched":
        columns: Iterable[Any] = zip(self.targets, other.targets, strict=True)
        return Searched([*self.prompts, *other.prompts], Targets(*map(np.concatenate, columns)))


def find_chains(
    graph: Graph,
    grouped: Grouped,
    recipe: Recipe,
    given: bool,
    narrow: Callable[[Graph, list[list[Case]]], set[Chain]] | None = None,
) -> Searched:
    """Search for the chains that explain each text's answers. `narrow` picks those to try, if all are too many.

    A `given` text, from a benchmark or a user, means the same of any topic, so its questions pool their evidence.
    A generated one may mean another chain for another kind of topic: "the currency of" a city, or of a country.
    """
    prompts = prompts_of(graph, grouped)
    pooled: dict[tuple[Masked, int | None], list[Case]] = defaultdict(list)
    for prompt in sorted(prompts, key=lambda prompt: (bool(graph.unplaced[prompt.kind]), -len(prompt.cases))):
        pooled[prompt.text, None if given else prompt.kind] += prompt.cases[:SEARCHED]
    evidence = [cases[:SEARCHED] if any(case.answers for case in cases) else [] for cases in pooled.values()]
    partial = np.array([OTHER in text for text, _ in pooled], bool)
    among = narrow(graph, evidence) if narrow else None
    targets = search_chains(
        graph, evidence, partial, recipe.network.max_hops, given and recipe.data.filtered, among, recipe.data.per_hop
    )
    place = {key: i for i, key in enumerate(pooled)}
    rows = [place[prompt.text, None if given else prompt.kind] for prompt in prompts]
    return Searched(prompts, targets.of(rows))


def prepare(
    graph: Graph,
    given: Searched,
    generated: Searched,
    garbled: Searched,
    parser: Parser,
    encoder: Encoder,
    shape: Shape,
) -> Prepared:
    """Parse and encode every prompt, and lay prompts, questions and graph out as tensors."""
    prompts, targets = given.join(generated).join(garbled)
    chains, returns, weights = map(torch.from_numpy, targets)
    texts = list(dict.fromkeys(prompt.text for prompt in prompts))
    progress = track(encode_texts(texts, parser, encoder), "Parsing and encoding", len(texts))
    with mixed_precision(best_device()):
        by_text = {text: encoded._replace(vectors=encoded.vectors.half()) for text, encoded in progress}
    encoded = [by_text[prompt.text] for prompt in prompts]
    answered = [[case for case in prompt.cases if case.answers] for prompt in prompts]
    cases = list(chain.from_iterable(answered))
    schema, kind = describe_graph(graph, encoder, shape), torch.tensor([prompt.kind for prompt in prompts])
    return Prepared(
        vectors=torch.cat([prompt.vectors for prompt in encoded]),
        heads=torch.cat([prompt.heads for prompt in encoded]),
        arcs=torch.cat([prompt.arcs for prompt in encoded]),
        word_bounds=_bounds([len(prompt.text) for prompt in prompts]),
        digests=torch.tensor([digest(prompt.text) for prompt in prompts]),
        given=torch.arange(len(prompts)) < len(given.prompts),
        judged=torch.arange(len(prompts)) < len(given.prompts) + len(generated.prompts),
        topic_at=torch.tensor([prompt.topic_at for prompt in encoded]),
        kind=kind,
        chains=chains,
        returns=returns,
        chain_weights=weights * _possible(chains, kind, schema),
        question_bounds=_bounds([len(prompt) for prompt in answered]),
        topics=torch.tensor([case.topic for case in cases]),
        answer_bounds=_bounds([len(case.answers) for case in cases]),
        answers=torch.from_numpy(np.fromiter(chain.from_iterable(case.answers for case in cases), np.int64)),
        edges=torch.from_numpy(graph.edges.stacked()),
        entity_kinds=torch.tensor(graph.kind_of),
        relation_vectors=schema.relations,
        kind_vectors=schema.kinds,
        leaves=schema.leaves,
        follows=schema.follows,
        arrivals=schema.arrivals,
    )


def prompts_of(graph: Graph, grouped: Grouped) -> list[Prompt]:
    """Make a prompt of each text for every kind of its topics. Names that the graph lacks are left out."""
    ids, kind_of = graph.ids, graph.kind_of.tolist()

    @cache
    def numbered(answers: tuple[str, ...]) -> tuple[int, ...]:
        return tuple(sorted({ids[name] for name in answers if name in ids}))

    prompts: dict[tuple[Masked, int], list[Case]] = defaultdict(list)
    for text, cases in grouped.items():
        for topic, answers in cases:
            if topic in ids:
                prompts[text, kind_of[ids[topic]]].append(Case(ids[topic], numbered(answers)))
    return [Prompt(text, kind, cases) for (text, kind), cases in prompts.items()]


def _possible(chains: Tensor, kind: Tensor, schema: GraphFeatures) -> Tensor:
    """[prompts, chains]: 0 where pooled evidence chose a first step that this kind of topic never takes."""
    return schema.leaves[kind[:, None], chains[..., 0]]


def _bounds(sizes: Sequence[int]) -> Tensor:
    return torch.tensor([0, *sizes]).cumsum(0)
