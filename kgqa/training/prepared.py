"""The training set as plain tensors. Fitting needs nothing else: no parser, encoder or network connection."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from kgqa.model.inputs import GraphFeatures, QuestionBatch


class DrawnQuestions(NamedTuple):
    """Some questions of a batch of prompts, with their answers as (question, entity) pairs."""

    row: Tensor  # [questions], each one's prompt within the batch
    topic: Tensor  # [questions]
    question: Tensor  # [answers]
    answer: Tensor  # [answers]


@dataclass(frozen=True)
class Prepared:
    """A prompt is a masked text with a kind of topic. Its questions are that text asked of particular topics."""

    # By word, with all prompts end to end:
    vectors: Tensor
    heads: Tensor
    arcs: Tensor
    # By prompt:
    word_bounds: Tensor  # one longer than its table, as are the other bounds
    digests: Tensor
    given: Tensor  # whether it comes from a benchmark or a user, and was not generated
    judged: Tensor  # whether it trains the judge; nobody knows whether a garbled prompt is answerable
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
    def schema(self) -> GraphFeatures:
        return GraphFeatures(self.relation_vectors, self.kind_vectors, self.leaves, self.follows, self.arrivals)

    @property
    def answerable(self) -> Tensor:
        return self.question_bounds.diff() > 0

    @cached_property
    def preferred(self) -> Tensor:
        """Which prompts are drawn more often: the given ones, or all if none is given."""
        return self.given | ~self.given.any()

    def batches(self, size: int, given_visits: int = 1) -> list[Tensor]:
        """One shuffled epoch of prompt indices, each batch of one length. A given prompt comes several times."""
        lengths, visits = self.word_bounds.diff(), torch.repeat_interleave(torch.where(self.given, given_visits, 1))
        shuffled = visits[torch.randperm(len(visits))]
        groups = (shuffled[lengths[shuffled] == length] for length in lengths.unique())
        batches = [batch for group in groups for batch in group.tensor_split(-(-len(group) // size))]
        return [batches[i] for i in torch.randperm(len(batches))]

    def stream(self, size: int, given_visits: int) -> Iterator[Tensor]:
        """Yield the batches of one epoch after another, without end."""
        while True:
            yield from self.batches(size, given_visits)

    def draws(self, size: int, count: int) -> Iterator[Tensor]:
        """Yield batches of preferred prompts of one length, each drawn in proportion to its questions."""
        lengths, questions = self.word_bounds.diff(), self.question_bounds.diff() * self.preferred
        for length in torch.multinomial(lengths.bincount(questions.float()), count, replacement=True):
            yield torch.multinomial((questions * (lengths == length)).float(), size, replacement=True)

    def prompts(self, batch: Tensor) -> QuestionBatch:
        words = _spans(self.word_bounds, batch)[1].view(len(batch), -1)
        vectors = torch.nn.functional.embedding(words, self.vectors).float()
        return QuestionBatch(vectors, self.heads[words], self.arcs[words], self.topic_at[batch], self.kind[batch])

    def topic_steps(self, batch: Tensor) -> Tensor:
        """Return [batch, steps]: which steps leave the topic of each prompt's first question."""
        topics = self.topics[self.question_bounds[batch].clamp(max=len(self.topics) - 1)]
        bounds = torch.searchsorted(self.edges[0], torch.stack([topics, topics + 1], 1).flatten())
        row, places = _spans(bounds, 2 * torch.arange(len(batch), device=batch.device))
        return self.leaves.new_zeros(len(batch), self.leaves.shape[1]).index_put(
            (row, self.edges[1, places]), self.leaves.new_ones(())
        )

    def draw_questions(self, batch: Tensor, per_prompt: int) -> DrawnQuestions:
        """Draw `per_prompt` questions for each answerable prompt that is preferred, and one for each other."""
        first = self.question_bounds[batch]
        counts = self.question_bounds[batch + 1] - first
        row = torch.cat(
            [counts.nonzero()[:, 0], (counts * self.preferred[batch]).nonzero()[:, 0].repeat(per_prompt - 1)]
        )
        questions = first[row] + (torch.rand(len(row), device=row.device) * counts[row]).long()
        question, places = _spans(self.answer_bounds, questions)
        return DrawnQuestions(row, self.topics[questions], question, self.answers[places])


def _spans(bounds: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
    """Expand the spans of `rows`. Return, for each index that they cover, its row's place in `rows` and the index."""
    ends = bounds[rows + 1]
    sizes = ends - bounds[rows]
    owner = torch.repeat_interleave(sizes)
    return owner, torch.arange(len(owner), device=rows.device) + (ends - sizes.cumsum(0))[owner]
