"""Stages 4 and 5 for a batch of questions: every entity's forward score, and a walk from each topic."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, islice, pairwise

import numpy as np
import torch
from torch import Tensor

from kgqa.answer.edited_graph import EditedGraph, forced_steps
from kgqa.answer.network_outputs import MaskedQuestion, NetworkOutput
from kgqa.answer.ranking import Evidence, gather
from kgqa.answer.switches import Switches
from kgqa.answer.topics import Subject
from kgqa.answer.trained_model import TrainedModel
from kgqa.answer.walk import Walk, walk
from kgqa.graph.edges import Floats, Ints
from kgqa.graph.graph import Graph

BATCH = 128  # questions that are scored at once


@dataclass(frozen=True)
class Scored:
    """A question with all its scores, before its candidates are ranked."""

    linked: Subject
    outputs: Sequence[NetworkOutput]  # one for each topic
    walks: Sequence[Walk]  # one for each topic, or none without the graph stage
    forward: Floats  # the forward score of every entity
    evidence: Evidence
    gather: Callable[[Ints], Evidence]  # gives the evidence for another shortlist

    def among(self, entities: Ints) -> "Scored":
        """Return the same scores with these entities as the only candidates."""
        return replace(self, evidence=self.gather(entities).only_shortlisted())


@dataclass(frozen=True)
class Scorer:
    switches: Switches
    model: TrainedModel
    edited_graph: EditedGraph
    absent_step: float  # as in Settings

    def score(self, questions: Sequence[Subject], outputs: Mapping[MaskedQuestion, NetworkOutput]) -> Iterator[Scored]:
        """Score the questions in order. With several topics, the embedding scores are the mean of the topics'."""
        for start in range(0, len(questions), BATCH):
            batch = questions[start : start + BATCH]
            yield from self._score_batch(batch, [outputs[masked] for linked in batch for masked in linked.prompts])

    def _score_batch(self, questions: Sequence[Subject], outputs: Sequence[NetworkOutput]) -> Iterator[Scored]:
        switches, table = self.switches, self.model.tables["entities"].numpy()
        topics = np.array([topic for linked in questions for topic in linked.topics])
        bounds = [0, *accumulate(len(linked.topics) for linked in questions)]
        forward, shortlists, backward = self._embedding_scores(topics, outputs, bounds)
        if switches.graph and self.absent_step < 1:
            outputs = list(map(self._prefer_present_steps, topics.tolist(), outputs))
        if switches.graph and switches.forced:
            outputs = [with_forced(output, self.edited_graph.graph, switches) for output in outputs]
        predictions = [output.hops for output in outputs if output.hops and switches.graph]
        walks = walk(self.edited_graph, topics, predictions) if predictions else iter(())
        for row, (low, high) in enumerate(pairwise(bounds)):
            by_topic = outputs[low:high]
            certainty = min(output.certainty if switches.graph else output.answerable for output in by_topic)
            units = [max(hops.weight, 1e-9) for hops in predictions[low:high]]
            topic_walks = list(islice(walks, high - low))
            among = partial(
                gather,
                forward[row],
                None if backward is None else (table, backward[row]),
                list(zip(topic_walks, units, strict=True)),
                self.edited_graph.graph.prominence,
                certainty,
            )
            yield Scored(questions[row], by_topic, topic_walks, forward[row], among(shortlists[row]), among)

    @torch.inference_mode()
    def _embedding_scores(
        self, topics: Ints, outputs: Sequence[NetworkOutput], bounds: list[int]
    ) -> tuple[Floats, list[Ints], Floats | None]:
        """Compute every entity's forward score, the top K, and the vectors that give the backward scores."""
        switches, sizes = self.switches, np.diff(bounds)
        network, vectors = self.model.network(switches.variant), self.model.tables["entities"][topics]
        question = np.arange(len(sizes)).repeat(sizes)

        def probes(queries: list[Tensor], backward: bool) -> Floats:
            each = network.probe(vectors, torch.stack(queries), backward).numpy()
            return (np.add.reduceat(each, bounds[:-1]) / sizes[:, None]).astype(np.float32)

        forward = torch.from_numpy(probes([output.forward for output in outputs], False)) @ self.model.entity_columns
        scores, of_topics = forward.numpy(), forward.numpy()[question, topics]
        scores[question, topics] = -np.inf  # only a path can make a topic its own answer
        best, places = (part.numpy() for part in forward.topk(min(switches.top_k, forward.shape[1]), sorted=False))
        scores[question, topics] = of_topics
        queries = [output.backward for output in outputs if output.backward is not None and switches.backward]
        return scores, list(map(np.extract, np.isfinite(best), places)), probes(queries, True) if queries else None

    def _prefer_present_steps(self, topic: int, output: NetworkOutput) -> NetworkOutput:
        steps = self.edited_graph.leaving(np.array([topic])).step
        return replace(output, hops=output.hops and output.hops.preferring(steps, self.absent_step))


def with_forced(output: NetworkOutput, graph: Graph, switches: Switches) -> NetworkOutput:
    """Apply the hops that the user forced."""
    if not output.hops or not switches.forced:
        return output
    return replace(output, hops=output.hops.forcing(forced_steps(graph, switches)))
