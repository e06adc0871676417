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
    """A question without its choices, parsed and with its concepts found."""

    text: str  # as the encoder reads it
    words: Sequence[Word]
    concepts: Sequence[Concept]
    tree: Tree

    @property
    def topics(self) -> Ints:
        return np.array([concept.entity for concept in self.concepts], np.int64)


class StemEncoder:
    """Links and parses a question's stem, and makes the tensors that a ChoiceNetwork takes."""

    def __init__(self, graph: Graph, parser: Parser, encoder: AdaptedEncoder, names: NameVectors) -> None:
        self.graph, self._parser, self._encoder, self._names = graph, parser, encoder, names
        self.linker = ConceptLinker(graph.ids)
        self.relations = encoder.spell([label_words(label) for label in graph.relations])

    def link(self, questions: Sequence[str], given: Sequence[int] = ()) -> list[LinkedStem]:
        """Link and parse tidy questions. If any concepts are `given` or in [brackets], only those are topics."""
        texts = [" ".join(question.replace("[", "").replace("]", "").split()) for question in questions]
        words = list(map(split, texts))
        trees = self._parser.parse([tuple(plain(word.text) for word in of_text) for of_text in words])
        linked = []
        for question, text, of_text, tree in zip(questions, texts, words, trees, strict=True):
            concepts = self.linker.link(of_text)
            bracketed = [entity for word in split(question) if word.forced for entity in self.linker.named(word.text)]
            if forced := given or bracketed:
                found, root = {c.entity: c for c in concepts}, next(i for i, h in enumerate(tree.heads) if i == h)
                concepts = [found.get(entity, Concept(entity, root, root + 1, 1.0)) for entity in dict.fromkeys(forced)]
            linked.append(LinkedStem(text, of_text, concepts, tree))
        return linked

    @torch.no_grad()
    def vectors(self, names: Sequence[str]) -> Tensor:
        """Compute the entity vector of each name, [names, 2d]."""
        return self._names(self._encoder.spell([name.lower() for name in names]))

    def stem(self, linked: LinkedStem, vectors: Tensor) -> Stem:
        """Assemble the network's input. The words' `vectors` may be padded, or lack an overlong question's end."""
        concepts, degrees = linked.concepts, np.log1p(self.graph.degrees[linked.topics]).tolist()
        return Stem(
            torch.nn.functional.pad(vectors, (0, 0, 0, len(linked.words) - len(vectors))).clone(),
            torch.tensor(linked.tree.heads),
            torch.tensor([ARC_IDS.get(label, 0) for label in linked.tree.labels]),
            self.vectors([self.graph.names[concept.entity] for concept in concepts]),
            torch.tensor([concept.end - 1 for concept in concepts], dtype=torch.long),
            torch.tensor([[degree / 4, c.share] for degree, c in zip(degrees, concepts, strict=True)]).view(-1, 2),
        )
