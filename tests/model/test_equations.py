"""Each of the papers' equations against values worked out by hand. Vectors hold real parts, then imaginary parts."""

from math import e, log, sqrt, tanh

import numpy as np
import torch
from pytest import approx
from torch import tensor

from kgqa.answer.hops.ranking import rescore
from kgqa.answer.hops.topic_ranks import topic_ranks
from kgqa.model.attention import HopConv
from kgqa.model.complex import backward_probe, forward_probe, n3
from kgqa.model.losses import contrast, divergence, worse
from kgqa.model.question_encoder import DependencyMixer, WordGCN

H, Q, A = tensor([1.0, 2.0]), tensor([3.0, -1.0]), tensor([2.0, 1.0])  # 1 + 2i, 3 − i, 2 + i


def test_bsem_3_and_5_and_dssagn_1_the_complex_score():
    # (1 + 2i)(3 − i) = 5 + 5i, and (5 + 5i)(2 − i) = 15 + 5i.
    assert forward_probe(H, Q) @ A == 15
    # A second dimension adds Re(i · i · 4) = −4.
    h, q, a = tensor([1.0, 0, 2, 1]), tensor([3.0, 0, -1, 1]), tensor([2.0, 4, 1, 0])
    assert forward_probe(h, q) @ a == 11


def test_bsem_7_the_backward_score_by_symmetry():
    # (2 + i)(3 − i) = 7 + i, and (7 + i)(1 − 2i) = 9 − 13i.
    assert backward_probe(H, Q) @ A == 9
    assert forward_probe(A, Q) @ H == 9


def test_bsem_6_the_rank_of_the_topic_on_the_way_back():
    # From A the probe is 7 + i, which scores H 9, A itself 15, and the others 14 and 7.
    entities = torch.stack([H, A, tensor([2.0, 0.0]), tensor([1.0, 0.0])])
    assert topic_ranks(entities, entities.T, np.array([1]), Q, topic=0) == [2]


def test_bsem_8_takes_the_worse_score():
    gold = tensor([[True, True, False, False]])
    assert worse(tensor([[3.0, 1, 3, 1]]), tensor([[2.0, 2, 2, 2]]), gold).tolist() == [[2, 1, 3, 2]]


def test_bsem_9_divergence_from_smoothed_labels():
    scores, gold = tensor([[log(2), 0, 0]]), tensor([[True, False, False]])  # softmax: 1/2, 1/4, 1/4
    assert divergence(scores, gold, 0.0).item() == approx(log(2))
    # Smoothing 0.3 makes the labels 0.8, 0.1, 0.1.
    assert divergence(scores, gold, 0.3).item() == approx(0.8 * log(0.8 / 0.5) + 0.2 * log(0.1 / 0.25), abs=1e-6)


def test_bsem_4_and_dssagn_2_3_and_6_training_raises_answers_and_lowers_the_rest():
    scores = torch.zeros(1, 4, requires_grad=True)
    divergence(scores, tensor([[True, True, False, False]]), 0.0).backward()
    assert scores.grad.tolist() == [[-0.25, -0.25, 0.25, 0.25]]


def test_bsem_10_contrast_against_the_forward_top_k():
    forward = tensor([[log(3), 0, 5, -5]], requires_grad=True)  # γ = 3/4, 1/4; the top wrong answer is the third
    backward = tensor([[2.0, 0, 1, 9]], requires_grad=True)
    gold = tensor([[True, True, False, False]])
    first, second = -log(e**2 / (e**2 + e)), -log(1 / (1 + e))
    loss = contrast(forward, backward, gold, top_k=1, tau=1.0, weighted=True)
    assert loss.item() == approx(0.75 * first + 0.25 * second)
    assert contrast(forward, backward, gold, 1, 1.0, weighted=False).item() == approx((first + second) / 2)
    assert contrast(forward, 2 * backward, gold, 1, 2.0, weighted=True).item() == approx(loss.item())
    loss.backward()
    assert forward.grad is None


def test_bsem_10_never_counts_an_answer_as_a_rival():
    loss = contrast(tensor([[1.0, 0]]), tensor([[0.0, 0]]), tensor([[True, False]]), 100, 1.0, True)
    assert loss.item() == approx(log(2))


def test_bsem_11_rescoring():
    assert rescore(np.array([10.0, 8]), np.array([0.0, 8]), alpha=0.3).tolist() == approx([7, 8])


def test_dssagn_4_words_mix_with_head_and_children_by_arc_label():
    mixer = DependencyMixer(1)
    with torch.no_grad():
        mixer.gates[1] = tensor([log(3), -log(3)])  # 3/4 from the head and 1/4 to it; any other label has 1/2
        mixer.mix.weight[:] = tensor([[1.0, 2.0]])
        mixer.mix.bias.zero_()
    mixed = mixer(tensor([[[0.1], [0.2], [0.4]]]), heads=tensor([[1, 1, 1]]), arcs=tensor([[1, 0, 0]]))
    expected = [0.1 + tanh(0.75 * 0.2), 0.2 + tanh(2 * (0.25 * 0.1 + 0.5 * 0.4)), 0.4 + tanh(0.5 * 0.2)]
    assert mixed.flatten().tolist() == approx(expected)


def test_dssagn_5_graph_convolution():
    gcn = WordGCN(1, 1)
    with torch.no_grad():
        gcn.convolution.lin.weight.fill_(2.0)
    # The path word 0 – word 1 – concept has degrees 2, 3 and 2, with the loops.
    out = gcn(tensor([[[1.0], [3.0]]]), heads=tensor([[1, 1]]), concepts=tensor([[[5.0]]]), concept_at=tensor([[1]]))
    assert out.flatten().tolist() == approx([2 * (1 / 2 + 3 / sqrt(6)), 2 * (1 / sqrt(6) + 3 / 3 + 5 / sqrt(6))])


def test_n3_sums_cubed_moduli():
    assert n3(tensor([[3.0, 0, 4, 2]])).item() == approx(5**3 + 2**3)


def test_a_hop_sums_attention_times_weight():
    reached = HopConv()(tensor([0.5, 2.0]), tensor([[0, 0, 1], [0, 1, 1]]), tensor([1.0, 0.2, 0.1]), 2)
    assert reached.tolist() == approx([0.5, 0.3])
