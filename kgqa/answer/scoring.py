"""Stages 4 and 5 for one question: every entity's embedding scores, and a walk from each topic."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from kgqa.answer.ranking import Evidence, gather
from kgqa.answer.reading import Reading
from kgqa.answer.switches import Switches
from kgqa.answer.terrain import Terrain
from kgqa.answer.topics import Subject
from kgqa.answer.walk import Walk, walk
from kgqa.graph.edges import Floats, Ints
from kgqa.graph.graph import Graph
from kgqa.model.complex import forward_probe
from kgqa.model.network import Network


@dataclass(frozen=True)
class Scored:
    subject: Subject
    readings: Sequence[Reading]  # one for each topic, as are the walks
    walks: Sequence[Walk]
    forward: Floats  # of every entity
    evidence: Evidence


@torch.inference_mode()
def score(
    subject: Subject,
    readings: Sequence[Reading],
    switches: Switches,
    network: Network,
    entities: Tensor,
    graph: Graph,
    terrain: Terrain,
) -> Scored:
    """With several topics, the embedding scores are the mean of each one's."""
    topics = list(subject.topics)
    vectors = entities[topics]
    probes = [network.probe(vectors, torch.stack([reading.forward for reading in readings]))]
    if switches.backward:
        queries = [reading.backward for reading in readings if reading.backward is not None]
        probes.append(network.probe(vectors, torch.stack(queries), backward=True))
    forward, *backward = (entities.mv(probe.mean(0)).numpy() for probe in probes)
    proposed = forward.copy()
    proposed[topics] = -np.inf  # only a path can make a topic its own answer

    routes = [reading.route for reading in readings if reading.route and switches.graph]
    walks = [
        (walk(terrain, topic, route), max(route.weight, 1e-9)) for topic, route in zip(topics, routes, strict=False)
    ]
    certainty = min(reading.certainty if switches.graph else reading.answerable for reading in readings)
    evidence = gather(proposed, backward[0] if backward else None, switches.top_k, walks, graph.prominence, certainty)
    return Scored(subject, readings, [walked for walked, _ in walks], forward, evidence)


@torch.inference_mode()
def topic_ranks(entities: Tensor, candidates: Ints, query: Tensor, topic: int) -> list[int]:
    """Going back from each candidate a, the topic's rank among all other entities x by Re⟨a, q⁻, x̄⟩ (BSEM Eq. 6)."""
    scores = (forward_probe(entities[candidates], query) @ entities.T).numpy()
    own = scores[:, [topic]]
    scores[np.arange(len(candidates)), candidates] = -np.inf
    return [1 + int(np.count_nonzero(row)) for row in scores > own]
