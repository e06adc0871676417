"""A network's inputs: a batch of masked questions, and the labels of the graph."""

from typing import NamedTuple

from torch import Tensor

ARC_LABELS = (
    *("dep", "ROOT", "acl", "acomp", "advcl", "advmod", "agent", "amod", "appos", "attr", "aux", "auxpass", "case"),
    *("cc", "ccomp", "compound", "conj", "csubj", "dative", "det", "dobj", "expl", "intj", "mark", "neg", "nmod"),
    *("npadvmod", "nsubj", "nsubjpass", "nummod", "oprd", "pcomp", "pobj", "poss", "preconj", "predet", "prep", "prt"),
    *("punct", "quantmod", "relcl", "xcomp"),
)
ARC_IDS = {label: i for i, label in enumerate(ARC_LABELS)}  # any other label counts as the first, "dep"


class QuestionBatch(NamedTuple):
    """Masked texts of one length, so that no padding is needed, each with the kind of its topic."""

    vectors: Tensor  # [batch, words, encoder width]
    heads: Tensor  # [batch, words]
    arcs: Tensor  # [batch, words], indices into ARC_LABELS
    topic_at: Tensor  # [batch], the place of the masked topic
    kind: Tensor  # [batch]


class GraphFeatures(NamedTuple):
    """A graph as a network sees it. No weight belongs to one relation or kind: they are known by their text."""

    relations: Tensor  # [relations, encoder width]
    kinds: Tensor  # [kinds, encoder width]
    leaves: Tensor  # [kinds, steps], 1 where that kind can take that step
    follows: Tensor  # [groups, steps], 1 where the step can come after one of that group
    arrivals: Tensor  # [steps], its group: the steps that end at the same kinds
