"""An exam's training questions as tensors, with the encoder's outputs, so that a variant is fitted in a minute."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from kgqa.answer.edited_graph import EditedGraph
from kgqa.choice.adapted_encoder import APART, AdaptedEncoder
from kgqa.choice.network import ConceptSubgraph, Stem
from kgqa.choice.packing import Item
from kgqa.choice.question_stem import StemEncoder
from kgqa.choice.subgraph import Links, find_hops, subgraph_tensors

NEIGHBOURS = 12  # of its topics, drawn for each question as further wrong answers
_SIZES = ".sizes"
RELATIONS = "relations"


class Case(NamedTuple):
    """One training question."""

    stem: Stem
    bridge: ConceptSubgraph
    choices: Tensor  # [choices, 2d]
    neighbours: Tensor  # [at most NEIGHBOURS, 2d]
    text: Tensor  # [choices], the text scores from when the adapter first met the question
    gold: Tensor  # [1]


def prepare_cases(
    exam: Sequence[tuple[Item, int]],
    first_scores: Tensor,
    reader: StemEncoder,
    encoder: AdaptedEncoder,
    word_layer: int,
) -> dict[str, Tensor]:
    """Link, parse and encode an exam. Each field of its cases becomes one tensor, with a second of the sizes."""
    graph, rng = reader.graph, np.random.default_rng(0)
    edited_graph, linked = EditedGraph(graph, graph.edges), reader.link([item.question for item, _ in exam])
    packs = [
        encoder.packer.pack(Item(question.text, item.choices * (word_layer > APART)), question.words)
        for question, (item, _) in zip(linked, exam, strict=True)
    ]
    rows: list[list[Tensor]] = []
    for place, read in tqdm(encoder.read_each(packs, word_layer), "read the questions", len(packs), disable=None):
        (item, gold), topics = exam[place], linked[place].topics
        count, links = len(item.choices), Links.of(list(map(reader.linker.link_choice, item.choices)), topics)
        bridge = subgraph_tensors(graph, topics, links, find_hops(edited_graph, topics, links.entities), count)
        origin, edges = edited_graph.find(topics)
        keys = rng.exponential(np.bincount(origin)[origin]) + np.where(np.isin(edges.end, links.entities), np.inf, 0)
        drawn = edges.end[keys.argsort()[: min(NEIGHBOURS, np.isfinite(keys).sum())]]  # as many from each topic
        vectors = (reader.vectors(names) for names in (item.choices, [graph.names[i] for i in drawn]))
        stem, text = reader.stem(linked[place], read.words), first_scores[place, :count].nan_to_num()
        fields = (*stem, *bridge, *vectors, text, torch.tensor([gold]))
        rows.append([field.half() if field.is_floating_point() else field for field in fields])
    tensors = {RELATIONS: reader.relations}
    for number, column in enumerate(zip(*rows, strict=True)):
        tensors |= {str(number): torch.cat(column), f"{number}{_SIZES}": torch.tensor(list(map(len, column)))}
    return tensors


def unpack_cases(tensors: dict[str, Tensor]) -> list[Case]:
    """Split the tensors of `prepare_cases` into cases."""
    fields = []
    for number in range(len(tensors) // 2):
        whole = tensors[str(number)]
        fields.append(
            (whole.float() if whole.is_floating_point() else whole).split(tensors[f"{number}{_SIZES}"].tolist())
        )
    stem, bridge = len(Stem._fields), len(Stem._fields) + len(ConceptSubgraph._fields)
    return [
        Case(Stem(*row[:stem]), ConceptSubgraph(*row[stem:bridge]), *row[bridge:]) for row in zip(*fields, strict=True)
    ]
