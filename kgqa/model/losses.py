"""BSEM's training objectives. Scores are [questions, entities], and `gold` marks each question's answers."""

import torch
from torch import Tensor

HIDDEN = -1e4  # a score that takes an entity out of a softmax, and still fits half precision


def worse(forward: Tensor, backward: Tensor, gold: Tensor) -> Tensor:
    """Take the lower of the two scores for an answer, and the higher one for any other entity (Eq. 8)."""
    return torch.where((forward < backward) == gold, forward, backward)


def divergence(scores: Tensor, gold: Tensor, smoothing: float, stands_for: Tensor | None = None) -> Tensor:
    """Compute the mean KL divergence from the smoothed labels to the softmax of the scores (Eq. 9).

    It also serves DSSAGN's Eq. 6, which raises the answers' scores and lowers the rest. Where the columns are a
    sample, each `stands_for` several entities, and the result estimates the divergence over all of them.
    """
    stands_for = torch.ones(gold.shape[1], device=gold.device) if stands_for is None else stands_for
    question, answer = gold.nonzero(as_tuple=True)
    count, size = stands_for.new_zeros(len(gold)).index_add(0, question, stands_for[answer]), stands_for.sum()
    off = smoothing / size
    on = (1 - smoothing) / count + off
    with torch.autocast(gold.device.type, enabled=False):
        shift = stands_for.log()
        log_p = (scores.float() + shift).log_softmax(1)  # of all that a column stands for
        answers = ((on - off)[question] * stands_for[answer]) @ (log_p[question, answer] - shift[answer])
        cross_entropy = -answers / len(gold) - off * (log_p.mean(0) - shift) @ stands_for
    entropy = -count * torch.xlogy(on, on) - (size - count) * torch.xlogy(off, off)
    return cross_entropy - entropy.mean()


def contrast(forward: Tensor, backward: Tensor, gold: Tensor, top_k: int, tau: float, weighted: bool) -> Tensor:
    """Contrast each answer's backward score with those of the top K wrong answers by the forward score (Eq. 10).

    γ is the softmax of the answers' forward scores or, when not `weighted`, equal. No gradient reaches `forward`.
    """
    forward = forward.detach()
    wrong = forward.masked_fill(gold, HIDDEN).topk(min(top_k, gold.shape[1]), sorted=False).indices
    rivals = (backward.gather(1, wrong) / tau).masked_fill(gold.gather(1, wrong), HIDDEN).logsumexp(1)
    question, answer = gold.nonzero(as_tuple=True)
    gamma = (forward * weighted).masked_fill(~gold, HIDDEN).softmax(1)[question, answer]
    surprise = torch.nn.functional.softplus(rivals[question] - backward[question, answer] / tau)
    return (gamma * surprise).sum() / len(gold)
