"""The part of the graph that lies between a question's concepts and its choices'. Only those nodes' edges are read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from kgqa.answer.edited_graph import EditedGraph
from kgqa.choice.concept_linker import Concept
from kgqa.choice.network import ConceptSubgraph
from kgqa.graph.edges import Edges, Ints
from kgqa.graph.graph import Graph


class Links(NamedTuple):
    """The choices' concepts, less those that the question itself names."""

    entities: Ints
    choices: Ints
    shares: Sequence[float]

    @classmethod
    def of(cls, concepts: Sequence[Sequence[Concept]], topics: Ints) -> "Links":
        asked = set(topics.tolist())
        rows = [(c.entity, i, c.share) for i, own in enumerate(concepts) for c in own if c.entity not in asked]
        entities, choices = (np.array([row[column] for row in rows], np.int64) for column in range(2))
        return cls(entities, choices, [row[2] for row in rows])


def find_hops(edited_graph: EditedGraph, topics: Ints, ends: Ints) -> tuple[Edges, Edges]:
    """The first and second edges of every path from `topics` to `ends`, each sorted by start."""
    graph, first, last = (
        edited_graph.graph,
        edited_graph.leaving(np.sort(topics)),
        edited_graph.leaving(np.unique(ends)),
    )
    last = last[np.isin(last.end, first.end) & (last.start != last.end)]
    forwards = np.where(graph.symmetric[last.step // 2], last.step, last.step ^ 1)
    second = replace(last, start=last.end, step=forwards, end=last.start).distinct()
    return first[np.isin(first.end, np.concatenate([ends, second.start]))], second


def subgraph_tensors(
    graph: Graph, topics: Ints, links: Links, hops: tuple[Edges, Edges], count: int
) -> ConceptSubgraph:
    """Degrees and reach come from the stated edges, so that cutting an edge removes its paths and changes no other."""
    edges = Edges.concatenate(list(hops))
    nodes = np.unique(np.concatenate([topics, links.entities, edges.end]))
    hop = np.arange(len(hops)).repeat([len(own) for own in hops])
    return ConceptSubgraph(
        torch.from_numpy(np.log1p(graph.degrees[nodes])).float(),
        torch.from_numpy(nodes.searchsorted(topics)),
        torch.from_numpy(_reach(graph, topics, links, count)).float(),
        torch.from_numpy(
            np.stack([nodes.searchsorted(edges.start), nodes.searchsorted(edges.end), hop, edges.step], 1)
        ),
        torch.from_numpy(np.stack([nodes.searchsorted(links.entities), links.choices], 1)),
        torch.tensor(links.shares),
    )


def _reach(graph: Graph, topics: Ints, links: Links, count: int) -> np.ndarray:
    """A question is mostly about the concept that stands in one relation to several of its choices."""
    origin, edges = graph.edges.find(topics)
    arrives = np.isin(edges.end, links.entities)
    edge, link = np.nonzero(edges.end[arrives][:, None] == links.entities)
    reached = np.zeros((len(topics), graph.num_steps, count))
    where = (origin[arrives][edge], edges.step[arrives][edge], links.choices[link])
    np.maximum.at(reached, where, np.array(links.shares)[link])
    return reached.mean(2).max(1)


# TEMPORARY aliases
as_bridge = subgraph_tensors
