"""The part of the graph that lies between a question's concepts and those of its choices."""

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
from kgqa.graph.steps import are_reversed, relations_of, steps_of


class Links(NamedTuple):
    """The choices' concepts, without those that the question itself names."""

    entities: Ints
    choices: Ints
    shares: Sequence[float]

    @classmethod
    def of(cls, concepts: Sequence[Sequence[Concept]], topics: Ints) -> "Links":
        asked = set(topics.tolist())
        rows = [(c.entity, i, c.share) for i, found in enumerate(concepts) for c in found if c.entity not in asked]
        entities, choices = (np.array([row[column] for row in rows], np.int64) for column in range(2))
        return cls(entities, choices, [row[2] for row in rows])


def find_hops(edited_graph: EditedGraph, topics: Ints, ends: Ints) -> tuple[Edges, Edges]:
    """Find the first and second edges of every path from `topics` to `ends`, each sorted by start."""
    graph, first, last = (
        edited_graph.graph,
        edited_graph.leaving(np.sort(topics)),
        edited_graph.leaving(np.unique(ends)),
    )
    last = last[np.isin(last.end, first.end) & (last.start != last.end)]
    forwards = np.where(
        graph.symmetric[relations_of(last.step)], last.step, steps_of(relations_of(last.step), ~are_reversed(last.step))
    )
    second = replace(last, start=last.end, step=forwards, end=last.start).distinct()
    return first[np.isin(first.end, np.concatenate([ends, second.start]))], second


def subgraph_tensors(
    graph: Graph, topics: Ints, links: Links, hops: tuple[Edges, Edges], count: int
) -> ConceptSubgraph:
    """Renumber the subgraph. Degrees and reach use stated edges, so that a cut changes only the paths through it."""
    edges = Edges.concatenate(list(hops))
    nodes = np.unique(np.concatenate([topics, links.entities, edges.end]))
    hop = np.arange(len(hops)).repeat(list(map(len, hops)))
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
    """For each topic, find the greatest share of the choices that one step reaches. The main topic's is high."""
    origin, edges = graph.edges.find(topics)
    arrives = np.isin(edges.end, links.entities)
    edge, link = np.nonzero(edges.end[arrives][:, None] == links.entities)
    reached = np.zeros((len(topics), graph.num_steps, count))
    where = (origin[arrives][edge], edges.step[arrives][edge], links.choices[link])
    np.maximum.at(reached, where, np.array(links.shares)[link])
    return reached.mean(2).max(1)
