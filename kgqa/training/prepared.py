"""The training set as plain tensors. Fitting needs nothing else: no parser, encoder or network connection."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from kgqa.model.inputs import Prompts, Schema


class Lesson(NamedTuple):
    """Some questions of a batch of prompts, with their answers as (question, entity) pairs."""

    row: Tensor  # [questions], each one's prompt within the batch
    topic: Tensor  # [questions]
    question: Tensor  # [answers]
    answer: Tensor  # [answers]


@dataclass(frozen=True)
class Prepared:
    # By word, with all prompts end to end:
    vectors: Tensor
    heads: Tensor
    arcs: Tensor
    # By prompt:
    word_bounds: Tensor  # one longer than its table, as are the other bounds
    digests: Tensor
    given: Tensor  # a benchmark's or a user's, not generated
    judged: Tensor  # whether it is known to be answerable or not, as a garbled one is not
    topic_at: Tensor
    kind: Tensor
    chains: Tensor
    returns: Tensor
    chain_weights: Tensor
    question_bounds: Tensor  # an unanswerable prompt has no questions
    # By question:
    topics: Tensor
    answer_bounds: Tensor
    answers: Tensor
    # The graph:
    edges: Tensor  # [3, edges]: start, step, end
    entity_kinds: Tensor
    relation_vectors: Tensor
    kind_vectors: Tensor
    leaves: Tensor
    follows: Tensor
    arrivals: Tensor

    def tensors(self) -> dict[str, Tensor]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def schema(self) -> Schema:
        return Schema(self.relation_vectors, self.kind_vectors, self.leaves, self.follows, self.arrivals)

    @property
    def answerable(self) -> Tensor:
        return self.question_bounds.diff() > 0

    @cached_property
    def foremost(self) -> Tensor:
        """The given prompts, or all when none is given."""
        return self.given | ~self.given.any()

    def batches(self, size: int, given_visits: int = 1) -> list[Tensor]:
        """One shuffled epoch of prompt indices, each batch of one length. A given prompt comes several times."""
        lengths, visits = self.word_bounds.diff(), torch.repeat_interleave(torch.where(self.given, given_visits, 1))
        shuffled = visits[torch.randperm(len(visits))]
        groups = (shuffled[lengths[shuffled] == length] for length in lengths.unique())
        batches = [batch for group in groups for batch in group.tensor_split(-(-len(group) // size))]
        return [batches[i] for i in torch.randperm(len(batches))]

    def stream(self, size: int, given_visits: int) -> Iterator[Tensor]:
        while True:
            yield from self.batches(size, given_visits)

    def draws(self, size: int, count: int) -> Iterator[Tensor]:
        """Batches of one length, in which a prompt comes as often as it has questions; given ones only, if any."""
        lengths, questions = self.word_bounds.diff(), self.question_bounds.diff() * self.foremost
        for length in torch.multinomial(lengths.bincount(questions.float()), count, replacement=True):
            yield torch.multinomial((questions * (lengths == length)).float(), size, replacement=True)

    def prompts(self, batch: Tensor) -> Prompts:
        words = _spans(self.word_bounds, batch)[1].view(len(batch), -1)
        vectors = torch.nn.functional.embedding(words, self.vectors).float()
        return Prompts(vectors, self.heads[words], self.arcs[words], self.topic_at[batch], self.kind[batch])

    def own_steps(self, batch: Tensor) -> Tensor:
        """[batch, steps]: those of the topic of each prompt's first question."""
        topics = self.topics[self.question_bounds[batch].clamp(max=len(self.topics) - 1)]
        bounds = torch.searchsorted(self.edges[0], torch.stack([topics, topics + 1], 1).flatten())
        row, places = _spans(bounds, 2 * torch.arange(len(batch), device=batch.device))
        return self.leaves.new_zeros(len(batch), self.leaves.shape[1]).index_put(
            (row, self.edges[1, places]), self.leaves.new_ones(())
        )

    def lesson(self, batch: Tensor, per_prompt: int) -> Lesson:
        """Draw `per_prompt` questions for each answerable prompt; beside given prompts, one for each of the others."""
        first = self.question_bounds[batch]
        counts = self.question_bounds[batch + 1] - first
        row = torch.cat(
            [counts.nonzero()[:, 0], (counts * self.foremost[batch]).nonzero()[:, 0].repeat(per_prompt - 1)]
        )
        questions = first[row] + (torch.rand(len(row), device=row.device) * counts[row]).long()
        question, places = _spans(self.answer_bounds, questions)
        return Lesson(row, self.topics[questions], question, self.answers[places])


def _spans(bounds: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
    """Every place that `rows` cover, and beside each the position of its row in `rows`."""
    ends = bounds[rows + 1]
    sizes = ends - bounds[rows]
    owner = torch.repeat_interleave(sizes)
    return owner, torch.arange(len(owner), device=rows.device) + (ends - sizes.cumsum(0))[owner]
