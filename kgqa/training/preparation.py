"""From questions to tensors: mask, parse, encode, and search for the chains that explain the answers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from kgqa.answer.prompts import describe_graph, encode_texts
from kgqa.graph.graph import Graph
from kgqa.model.precision import mixed_precision
from kgqa.text.encoder import Encoder
from kgqa.text.parser import Parser
from kgqa.text.words import BRACKETED, OTHER, TOPIC, Masked, mask, plain, split, tidy
from kgqa.training.prepared import Prepared
from kgqa.training.questions import Question
from kgqa.training.search import Case, search_chains

SEARCHED = 32  # questions of one prompt that the search looks at

Grouped = dict[tuple[Masked, int], list[Case]]
"""Questions by prompt: a masked text and the kind of its topic."""


def group_questions(graph: Graph, questions: Iterable[Question]) -> Grouped:
    @cache
    def masked(template: str) -> list[Masked]:
        words = split(tidy(template))
        return mask([plain(word.text) for word in words], [i for i, word in enumerate(words) if word.forced])

    @cache
    def numbered(answers: tuple[str, ...]) -> tuple[int, ...]:
        return tuple(sorted(graph.ids[name] for name in answers))

    grouped: Grouped = defaultdict(list)
    for question in questions:
        topics = [graph.ids[name] for name in BRACKETED.findall(question.text)]
        for text, topic in zip(masked(BRACKETED.sub("[x]", question.text)), topics, strict=True):
            grouped[text, int(graph.kind_of[topic])].append(Case(topic, numbered(question.answers)))
    return grouped


def question_words(grouped: Grouped) -> tuple[str, ...]:
    """The words that questions are made of, most frequent first. The linker corrects typos towards them."""
    counts = Counter(word for text, _ in grouped for word in text if word not in (TOPIC, OTHER))
    return tuple(word for word, _ in counts.most_common() if word.isalpha())


def prepare(graph: Graph, grouped: Grouped, parser: Parser, encoder: Encoder) -> Prepared:
    texts = list(dict.fromkeys(text for text, _ in grouped))
    progress = tqdm(encode_texts(texts, parser, encoder), "parse and encode", len(texts), unit=" texts", disable=None)
    with mixed_precision(encoder.model.device):
        by_text = {text: encoded._replace(vectors=encoded.vectors.half()) for text, encoded in progress}
    prompts = [by_text[text] for text, _ in grouped]
    evidence = [cases[:SEARCHED] if any(case.answers for case in cases) else [] for cases in grouped.values()]
    targets = search_chains(graph, evidence, np.array([OTHER in text for text, _ in grouped]))
    answered = [[case for case in cases if case.answers] for cases in grouped.values()]
    cases = [case for prompt in answered for case in prompt]
    schema = describe_graph(graph, encoder)
    return Prepared(
        vectors=torch.cat([prompt.vectors for prompt in prompts]),
        heads=torch.cat([prompt.heads for prompt in prompts]),
        arcs=torch.cat([prompt.arcs for prompt in prompts]),
        word_bounds=_bounds([len(text) for text, _ in grouped]),
        topic_at=torch.tensor([prompt.topic_at for prompt in prompts]),
        kind=torch.tensor([kind for _, kind in grouped]),
        chains=torch.tensor(targets.chains),
        returns=torch.tensor(targets.returns),
        chain_weights=torch.tensor(targets.weights),
        question_bounds=_bounds([len(prompt) for prompt in answered]),
        topics=torch.tensor([case.topic for case in cases]),
        answer_bounds=_bounds([len(case.answers) for case in cases]),
        answers=torch.from_numpy(np.fromiter((answer for case in cases for answer in case.answers), np.int64)),
        edges=torch.from_numpy(np.stack([graph.edges.start, graph.edges.step, graph.edges.end])),
        entity_kinds=torch.tensor(graph.kind_of),
        relation_vectors=schema.relations,
        kind_vectors=schema.kinds,
        leaves=schema.leaves,
        follows=schema.follows,
    )


def _bounds(sizes: Sequence[int]) -> Tensor:
    return torch.tensor([0, *sizes]).cumsum(0)
