from types import SimpleNamespace

import pytest
import torch

from kgqa.model.losses import divergence
from kgqa.training.prepared import DrawnQuestions
from kgqa.training.sampling import Sampler


@pytest.mark.parametrize("seed", range(3))
def test_a_sample_estimates_the_divergence_over_every_entity(seed):
    torch.manual_seed(seed)
    size, count = 5000, 64
    answers = (torch.rand(count) ** 4 * size).long()  # a few are far more common than the rest
    data = SimpleNamespace(answer_bounds=torch.arange(count + 1), answers=answers, entity_kinds=torch.zeros(size))
    questions = DrawnQuestions(torch.arange(count), None, torch.arange(count), answers)
    gold = torch.nn.functional.one_hot(answers, size).bool()
    scores = torch.randn(count, size) + 3 * gold + 2 * gold.any(0)
    samples = [Sampler(data, 400).draw(questions) for _ in range(30)]
    estimates = [divergence(scores[:, s.entities], s.gold, 0.05, s.stands_for).item() for s in samples]
    assert sum(estimates) / 30 == pytest.approx(divergence(scores, gold, 0.05).item(), rel=0.04)
