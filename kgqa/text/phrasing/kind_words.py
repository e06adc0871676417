"""The words that people use for each of a graph's kinds."""

import re
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgqa.graph.graph import Graph
from kgqa.graph.steps import Step
from kgqa.text.encoder import Pretrained
from kgqa.text.phrasing.labels import THESAURUS, singular
from kgqa.text.phrasing.samples import sample_names
from kgqa.text.words import label_words

_PEOPLE = frozenset(THESAURUS["people"].split())
_LINES: list[list[str]] = [line.split(", ") for line in THESAURUS["kinds"]]
_MARGIN = 0.06  # in cosine, by which names must be nearer to one sort than to any other
MAX_LABELS = 24  # of a kind's relations, this many are looked at


def kind_words(graph: Graph, encoder: Pretrained) -> dict[str, list[str]]:
    """What people may call each kind. For a mere `thing`, the encoder guesses from its names and relations."""
    known, words = encoder.sentences([f"a {line[0]}" for line in _LINES]), {}
    for number, kind in enumerate(graph.kinds):
        own, names = kind_noun(kind), names_of_kind(graph, number)
        if own.split()[0] == "thing":
            steps = np.flatnonzero(graph.leaves[number])[:MAX_LABELS].tolist()
            labels = ", ".join(label_words(graph.relations[Step(step).relation]) for step in steps)
            fit = encoder.sentences([labels, *names]) @ known.T
            words[kind] = _LINES[int((fit[0] + 2 * fit[1:].mean(0)).argmax())]
        else:
            head, marked = own.split()[-1], map(label_words, re.findall(r"\((\w+)\)", kind))
            words[kind] = list(dict.fromkeys([own, head, *synonyms(head), *marked]))
        vague = "place" in words[kind] or not any(map(synonyms, words[kind]))
        if vague and (place := sort_of_names(names, encoder)) in ("city", "country"):
            words[kind] = [*words[kind], place]  # as people ask for a `birthplace`
    return words


def sort_of_names(names: list[str], encoder: Pretrained) -> str:
    """The sort in the thesaurus's `names` that these clearly are of, if any."""
    best = (encoder.sentences(names) @ _typical(encoder).T).median(0).values.topk(2)
    return [*THESAURUS["names"], ""][int(best.indices[0])] if best.values[0] - best.values[1] > _MARGIN else ""


@lru_cache(1)
def _typical(encoder: Pretrained) -> Tensor:
    """A unit vector for each sort of name, and last for common nouns."""
    groups = [*map(str.split, THESAURUS["names"].values()), [line[0] for line in _LINES]]
    return normalize(torch.stack([encoder.sentences(group).mean(0) for group in groups]))


def kind_noun(kind: str) -> str:
    return singular(label_words(re.sub(r"\(.*\)", "", kind)) or "thing")


def names_of_kind(graph: Graph, kind: int) -> list[str]:
    return [name.replace("_", " ") for name in sample_names(graph, np.flatnonzero(graph.kind_of == kind))]


def synonyms(noun: str) -> list[str]:
    return ["person"] if noun in _PEOPLE else next((line for line in _LINES if noun in line), [])
