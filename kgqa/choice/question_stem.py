"""Stages 1 and 2 for a question over concepts, and the tensors that a variant is given. Training uses them too."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kgqa.choice.adapted_encoder import AdaptedEncoder
from kgqa.choice.concept_linker import Concept, ConceptLinker
from kgqa.choice.network import NameVectors, Stem
from kgqa.graph.edges import Ints
from kgqa.graph.graph import Graph
from kgqa.model.inputs import ARC_IDS
from kgqa.text.parser import Parser, Tree
from kgqa.text.words import Word, label_words, plain, split


class LinkedStem(NamedTuple):
    text: str  # as the encoder reads it
    words: Sequence[Word]
    concepts: Sequence[Concept]
    tree: Tree

    @property
    def topics(self) -> Ints:
        return np.array([concept.entity for concept in self.concepts], np.int64)


class StemEncoder:
    def __init__(self, graph: Graph, parser: Parser, encoder: AdaptedEncoder, names: NameVectors) -> None:
        self.graph, self._parser, self._encoder, self._names = graph, parser, encoder, names
        self.linker = ConceptLinker(graph.ids)
        self.relations = encoder.spell([label_words(label) for label in graph.relations])

    def link(self, questions: Sequence[str], given: Sequence[int] = ()) -> list[LinkedStem]:
        """Tidy questions that have words. Concepts that are `given`, or else in [brackets], are the only topics."""
        texts = [" ".join(question.replace("[", "").replace("]", "").split()) for question in questions]
        words = list(map(split, texts))
        trees = self._parser.parse([tuple(plain(word.text) for word in own) for own in words])
        linked = []
        for question, text, own, tree in zip(questions, texts, words, trees, strict=True):
            concepts = self.linker.link(own)
            bracketed = [entity for word in split(question) if word.forced for entity in self.linker.named(word.text)]
            if forced := given or bracketed:
                found, root = {c.entity: c for c in concepts}, next(i for i, h in enumerate(tree.heads) if i == h)
                concepts = [found.get(entity, Concept(entity, root, root + 1, 1.0)) for entity in dict.fromkeys(forced)]
            linked.append(LinkedStem(text, own, concepts, tree))
        return linked

    @torch.no_grad()
    def vectors(self, names: Sequence[str]) -> Tensor:
        """[names, 2d]."""
        return self._names(self._encoder.spell([name.lower() for name in names]))

    def stem(self, linked: LinkedStem, vectors: Tensor) -> Stem:
        """`vectors` are the encoder's, of the words; they may be padded, or lack the end of an overlong question."""
        concepts, degrees = linked.concepts, np.log1p(self.graph.degrees[linked.topics]).tolist()
        return Stem(
            torch.nn.functional.pad(vectors, (0, 0, 0, len(linked.words) - len(vectors))).clone(),
            torch.tensor(linked.tree.heads),
            torch.tensor([ARC_IDS.get(label, 0) for label in linked.tree.labels]),
            self.vectors([self.graph.names[concept.entity] for concept in concepts]),
            torch.tensor([concept.end - 1 for concept in concepts], dtype=torch.long),
            torch.tensor([[degree / 4, c.share] for degree, c in zip(degrees, concepts, strict=True)]).view(-1, 2),
        )


# TEMPORARY aliases
StemReader = StemEncoder
