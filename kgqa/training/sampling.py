"""Which entities a batch is scored against, so that a step's cost does not grow with the graph."""

from typing import NamedTuple

import torch
from torch import Tensor

from kgqa.training.prepared import DrawnQuestions, Prepared


class Sample(NamedTuple):
    entities: Tensor  # [columns], sorted
    gold: Tensor  # [questions, columns]
    answers: Tensor  # [questions], the column of the answer that was drawn for each
    stands_for: Tensor  # [columns], one over each entity's chance of being drawn


class Sampler:
    """Draws one answer of each question, and negatives: half by how often they are answers, and half uniformly."""

    def __init__(self, data: Prepared, negatives: int) -> None:
        counts, size = data.answer_bounds.diff(), len(data.entity_kinds)
        self._answering = data.answers.bincount((1 / counts).repeat_interleave(counts), size) / len(counts)
        self._chance = (self._answering + 1 / size) / 2
        self._cumulative, self._negatives = self._chance.double().cumsum(0)[:-1], negatives

    def draw(self, questions: DrawnQuestions) -> Sample:
        device, counts = questions.row.device, questions.question.bincount()
        one_each = counts.cumsum(0) - 1 - (torch.rand(len(counts), device=device) * counts).long()
        negatives = torch.searchsorted(self._cumulative, torch.rand(self._negatives, device=device).double())
        entities = torch.cat([questions.answer[one_each], negatives]).unique()
        place = torch.searchsorted(entities, questions.answer).clamp(max=len(entities) - 1)
        drawn = entities[place] == questions.answer
        gold = torch.zeros(len(counts), len(entities), dtype=torch.bool, device=device)
        gold[questions.question[drawn], place[drawn]] = True
        expected = len(counts) * self._answering[entities] + self._negatives * self._chance[entities]
        return Sample(entities, gold, place[one_each], -1 / torch.expm1(-expected))
