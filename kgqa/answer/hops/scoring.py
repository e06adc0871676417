"""Stages 4 and 5 for a batch of questions: every entity's forward score, and a walk from each topic."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, islice, pairwise

import numpy as np
import torch
from torch import Tensor

from kgqa.answer.coverage.check import Coverage
from kgqa.answer.coverage.review import Review, WordReviewer
from kgqa.answer.edited_graph import EditedGraph, forced_steps
from kgqa.answer.hops.network_outputs import MaskedQuestion, NetworkOutput
from kgqa.answer.hops.ranking import Evidence, gather
from kgqa.answer.hops.topics import LinkedQuestion
from kgqa.answer.hops.trained_model import TrainedModel
from kgqa.answer.hops.walk import Walk, walk
from kgqa.answer.switches import Switches
from kgqa.graph.edges import Floats, Ints
from kgqa.graph.graph import Chain, Graph

BATCH = 128  # questions that are scored at once

Outputs = Mapping[MaskedQuestion, NetworkOutput]


@dataclass(frozen=True)
class Scored:
    """A question with all its scores, before its candidates are ranked."""

    linked: LinkedQuestion
    outputs: Sequence[NetworkOutput]  # one for each topic
    walks: Sequence[Walk]  # one for each topic, or none without the graph stage
    forward: Floats  # the forward score of every entity
    evidence: Evidence
    gather: Callable[[Ints], Evidence]  # gives the evidence for another shortlist
    coverage: Coverage  # how the chains account for the question's words
    chains: tuple[Chain, ...]  # those that were checked, one for each topic; none if no variant predicts hops
    corrected: bool  # whether they replace likelier ones that left words unused

    def among(self, entities: Ints) -> "Scored":
        """Return the same scores with these entities as the only candidates."""
        return replace(self, evidence=self.gather(entities).only_shortlisted())


@dataclass(frozen=True)
class Scorer:
    switches: Switches
    model: TrainedModel
    edited_graph: EditedGraph
    absent_step: float  # as in Settings
    reviewer: WordReviewer

    def score(self, questions: Sequence[LinkedQuestion], outputs: Outputs, with_hops: Outputs) -> Iterator[Scored]:
        """Score the questions in order. With several topics, the embedding scores are the mean of the topics'.

        `with_hops` are the outputs whose chains are checked: the variant's own or, if it has no hop head, `full`'s.
        """
        for start in range(0, len(questions), BATCH):
            batch = questions[start : start + BATCH]
            reviews = [self._review(linked, with_hops) for linked in batch]
            yield from self._score_batch(
                batch, [outputs[m] for linked in batch for m in linked.masked_questions], reviews
            )

    def _review(self, linked: LinkedQuestion, outputs: Outputs) -> Review:
        """Check the words against the chains that will be walked. A hop that the user forced needs no word."""
        predictions = [hops for masked in linked.masked_questions if (hops := outputs[masked].hops)]
        if not predictions:
            return Review(Coverage(), ())
        if self.absent_step < 1:
            present = (self.edited_graph.leaving(np.array([topic])).step for topic in linked.topics)
            predictions = [
                hops.preferring(steps, self.absent_step) for hops, steps in zip(predictions, present, strict=True)
            ]
        review = self.reviewer.review(linked, predictions, may_correct=True)
        if not (self.switches.graph and self.switches.forced):
            return review
        steps = forced_steps(self.edited_graph.graph, self.switches)
        forced = self.reviewer.review(linked, [hops.forcing(steps) for hops in review.predictions], may_correct=False)
        unused = tuple(place for place in review.coverage.unused if place in forced.coverage.unused)
        return forced._replace(coverage=Coverage(unused, True, forced.coverage.kinds))

    def _score_batch(
        self, questions: Sequence[LinkedQuestion], outputs: Sequence[NetworkOutput], reviews: Sequence[Review]
    ) -> Iterator[Scored]:
        switches, table = self.switches, self.model.tables["entities"].numpy()
        topics = np.array([topic for linked in questions for topic in linked.topics])
        bounds = [0, *accumulate(len(linked.topics) for linked in questions)]
        forward, shortlists, backward = self._embedding_scores(topics, outputs, bounds)
        predictions = [hops for review in reviews for hops in review.predictions if switches.graph]
        if predictions:
            outputs = [replace(output, hops=hops) for output, hops in zip(outputs, predictions, strict=True)]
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
            coverage, checked, corrected = reviews[row]
            chains = tuple(hops.chain for hops in checked)
            yield Scored(
                questions[row],
                by_topic,
                topic_walks,
                forward[row],
                among(shortlists[row]),
                among,
                coverage,
                chains,
                corrected,
            )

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


def with_forced(output: NetworkOutput, graph: Graph, switches: Switches) -> NetworkOutput:
    """Apply the hops that the user forced."""
    if not output.hops or not switches.forced:
        return output
    return replace(output, hops=output.hops.forcing(forced_steps(graph, switches)))
