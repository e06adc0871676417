"""BSEM's training objectives. Scores are [questions, entities], and `gold` marks each question's answers."""

import torch
from torch import Tensor

HIDDEN = -1e4  # a score that takes an entity out of a softmax, and still fits half precision


def worse(forward: Tensor, backward: Tensor, gold: Tensor) -> Tensor:
    """Eq. 8: the lower score for an answer, and the higher one for any other entity."""
    return torch.where((forward < backward) == gold, forward, backward)


def divergence(scores: Tensor, gold: Tensor, smoothing: float) -> Tensor:
    """Eq. 9: KL divergence from the smoothed labels to the softmax of the scores, averaged over questions.

    It also serves DSSAGN's Eq. 6, which raises the answers' scores and lowers the rest.
    """
    count, size = gold.sum(1), gold.shape[1]
    off = smoothing / size
    on = (1 - smoothing) / count + off
    log_p = scores.float().log_softmax(1)
    cross_entropy = -(on - off) * (log_p * gold).sum(1) - off * log_p.sum(1)
    entropy = -count * torch.xlogy(on, on) - (size - count) * torch.xlogy(off, on.new_tensor(off))
    return (cross_entropy - entropy).mean()


def contrast(forward: Tensor, backward: Tensor, gold: Tensor, top_k: int, tau: float, weighted: bool) -> Tensor:
    """Eq. 10, averaged over questions: each answer's backward score against the forward side's top K wrong answers.

    γ is the softmax of the answers' forward scores or, when not `weighted`, equal. No gradient reaches `forward`.
    """
    forward = forward.detach()
    wrong = forward.masked_fill(gold, HIDDEN).topk(min(top_k, gold.shape[1]), sorted=False).indices
    rivals = (backward.gather(1, wrong) / tau).masked_fill(gold.gather(1, wrong), HIDDEN).logsumexp(1)
    question, answer = gold.nonzero(as_tuple=True)
    gamma = (forward * weighted).masked_fill(~gold, HIDDEN).softmax(1)[question, answer]
    surprise = torch.nn.functional.softplus(rivals[question] - backward[question, answer] / tau)
    return (gamma * surprise).sum() / len(gold)
