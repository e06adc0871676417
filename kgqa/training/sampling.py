"""Which entities a batch is scored against, so that a step's cost does not grow with the graph."""

from typing import NamedTuple

import torch
from torch import Tensor

from kgqa.training.prepared import Lesson, Prepared


class Sample(NamedTuple):
    entities: Tensor  # [columns], sorted
    gold: Tensor  # [questions, columns]
    answers: Tensor  # [questions], the column of the answer that was drawn for each
    stands_for: Tensor  # [columns], one over each entity's chance of being drawn


class Sampler:
    """An answer of each question, and negatives: half as often as they are answers, and half from anywhere."""

    def __init__(self, data: Prepared, negatives: int) -> None:
        counts, size = data.answer_bounds.diff(), len(data.entity_kinds)
        self._answering = data.answers.bincount((1 / counts).repeat_interleave(counts), size) / len(counts)
        self._chance = (self._answering + 1 / size) / 2
        self._cumulative, self._negatives = self._chance.double().cumsum(0)[:-1], negatives

    def draw(self, lesson: Lesson) -> Sample:
        device, counts = lesson.row.device, lesson.question.bincount()
        one_each = counts.cumsum(0) - 1 - (torch.rand(len(counts), device=device) * counts).long()
        negatives = torch.searchsorted(self._cumulative, torch.rand(self._negatives, device=device).double())
        entities = torch.cat([lesson.answer[one_each], negatives]).unique()
        place = torch.searchsorted(entities, lesson.answer).clamp(max=len(entities) - 1)
        drawn = entities[place] == lesson.answer
        gold = torch.zeros(len(counts), len(entities), dtype=torch.bool, device=device)
        gold[lesson.question[drawn], place[drawn]] = True
        expected = len(counts) * self._answering[entities] + self._negatives * self._chance[entities]
        return Sample(entities, gold, place[one_each], -1 / torch.expm1(-expected))
