"""Stages 4 and 5 for a batch of questions: every entity's forward score, and a walk from each topic."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise

import numpy as np
import torch
from torch import Tensor

from kgqa.answer.edited_graph import EditedGraph, forced_steps
from kgqa.answer.ranking import Evidence, gather
from kgqa.answer.reading import Reading
from kgqa.answer.switches import Switches
from kgqa.answer.topics import Subject
from kgqa.answer.walk import Walk, walk
from kgqa.graph.edges import Floats, Ints
from kgqa.graph.graph import Graph
from kgqa.model.complex import forward_probe
from kgqa.model.network import Network

_BLOCK = 16_384  # entities whose scores stay in the processor's cache


@dataclass(frozen=True)
class Scored:
    subject: Subject
    readings: Sequence[Reading]  # one for each topic, as are the walks
    walks: Sequence[Walk]
    forward: Floats  # of every entity
    evidence: Evidence
    gather: Callable[[Ints], Evidence]  # for another shortlist

    def among(self, entities: Ints) -> "Scored":
        """With these as the only candidates."""
        return replace(self, evidence=self.gather(entities).only_shortlisted())


@dataclass(frozen=True)
class Scorer:
    switches: Switches
    network: Network
    entities: Tensor
    columns: Tensor  # the same table transposed, which one question reads twice as fast
    edited_graph: EditedGraph
    absent_step: float

    def score(self, subjects: Sequence[Subject], readings: Sequence[Reading]) -> Iterator[Scored]:
        """`readings` has one for each topic of each subject. With several, the embedding scores are their mean."""
        switches, table = self.switches, self.entities.numpy()
        topics = np.array([topic for subject in subjects for topic in subject.topics])
        bounds = [0, *accumulate(len(subject.topics) for subject in subjects)]
        forward, shortlists, backward = self._embed(topics, readings, bounds)
        if switches.graph and self.absent_step < 1:
            readings = list(map(self._from_topic, topics.tolist(), readings))
        if switches.graph and switches.forced:
            readings = [with_forced(reading, self.edited_graph.graph, switches) for reading in readings]
        routes = [reading.route for reading in readings if reading.route and switches.graph]
        walks = walk(self.edited_graph, topics, routes) if routes else []
        for row, (low, high) in enumerate(pairwise(bounds)):
            read = readings[low:high]
            certainty = min(reading.certainty if switches.graph else reading.answerable for reading in read)
            units = [max(route.weight, 1e-9) for route in routes[low:high]]
            among = partial(
                gather,
                forward[row],
                None if backward is None else (table, backward[row]),
                list(zip(walks[low:high], units, strict=True)),
                self.edited_graph.graph.prominence,
                certainty,
            )
            yield Scored(subjects[row], read, walks[low:high], forward[row], among(shortlists[row]), among)

    @torch.inference_mode()
    def _embed(
        self, topics: Ints, readings: Sequence[Reading], bounds: list[int]
    ) -> tuple[Floats, list[Ints], Floats | None]:
        """Every entity's forward score, the top K, and the vectors that give the backward scores."""
        sizes = np.diff(bounds)
        owner, vectors = np.arange(len(sizes)).repeat(sizes), self.entities[topics]

        def probes(queries: list[Tensor], backward: bool) -> Floats:
            each = self.network.probe(vectors, torch.stack(queries), backward).numpy()
            return (np.add.reduceat(each, bounds[:-1]) / sizes[:, None]).astype(np.float32)

        forward = torch.from_numpy(probes([reading.forward for reading in readings], False)) @ self.columns
        scores, own = forward.numpy(), forward.numpy()[owner, topics]
        scores[owner, topics] = -np.inf  # only a path can make a topic its own answer
        best, places = (part.numpy() for part in forward.topk(min(self.switches.top_k, forward.shape[1]), sorted=False))
        scores[owner, topics] = own
        queries = [reading.backward for reading in readings if reading.backward is not None and self.switches.backward]
        return scores, list(map(np.extract, np.isfinite(best), places)), probes(queries, True) if queries else None

    def _from_topic(self, topic: int, reading: Reading) -> Reading:
        steps = self.edited_graph.leaving(np.array([topic])).step
        return replace(reading, route=reading.route and reading.route.preferring(steps, self.absent_step))


def with_forced(reading: Reading, graph: Graph, switches: Switches) -> Reading:
    if not reading.route or not switches.forced:
        return reading
    return replace(reading, route=reading.route.forcing(forced_steps(graph, switches)))


@torch.inference_mode()
def topic_ranks(entities: Tensor, columns: Tensor, candidates: Ints, query: Tensor, topic: int) -> list[int]:
    """Going back from each candidate a, the topic's rank among all other entities x by Re⟨a, q⁻, x̄⟩ (BSEM Eq. 6)."""
    probes, higher = forward_probe(entities[candidates], query), np.empty((len(candidates), len(entities)), bool)
    own = (probes @ entities[topic]).numpy()[:, None]
    for block in (slice(start, start + _BLOCK) for start in range(0, len(entities), _BLOCK)):
        np.greater((probes @ columns[:, block]).numpy(), own, out=higher[:, block])
    higher[np.arange(len(candidates)), candidates] = higher[:, topic] = False
    return [1 + int(np.count_nonzero(row)) for row in higher]
