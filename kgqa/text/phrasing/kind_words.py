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
_SYNONYM_GROUPS: list[list[str]] = [line.split(", ") for line in THESAURUS["kinds"]]
_MARGIN = 0.06  # in cosine, by which names must be nearer to one sort than to any other
MAX_LABELS = 24  # at most this many of a kind's relations are looked at


def kind_words(graph: Graph, encoder: Pretrained) -> dict[str, list[str]]:
    """Return the nouns that people may use for each kind.

    For a kind that is only called `thing`, the encoder guesses the nouns from its members' names and its relations.
    """
    group_vectors, words = encoder.sentences([f"a {line[0]}" for line in _SYNONYM_GROUPS]), {}
    for kind_index, kind in enumerate(graph.kinds):
        noun, names = kind_noun(kind), names_of_kind(graph, kind_index)
        if noun.split()[0] == "thing":
            steps = np.flatnonzero(graph.leaves[kind_index])[:MAX_LABELS].tolist()
            labels = ", ".join(label_words(graph.relations[Step(step).relation]) for step in steps)
            cosines = encoder.sentences([labels, *names]) @ group_vectors.T
            words[kind] = _SYNONYM_GROUPS[int((cosines[0] + 2 * cosines[1:].mean(0)).argmax())]
        else:
            head, parenthesised = noun.split()[-1], map(label_words, re.findall(r"\((\w+)\)", kind))
            words[kind] = list(dict.fromkeys([noun, head, *synonyms(head), *parenthesised]))
        vague = "place" in words[kind] or not any(map(synonyms, words[kind]))
        if vague and (place := sort_of_names(names, encoder)) in ("city", "country"):
            words[kind] = [*words[kind], place]  # as people ask for a `birthplace`
    return words


def sort_of_names(names: list[str], encoder: Pretrained) -> str:
    """Return the sort of name, such as "city", that these clearly are, or an empty string.

    The sorts are the keys of the thesaurus's `names` table.
    """
    best = (encoder.sentences(names) @ _sort_centroids(encoder).T).median(0).values.topk(2)
    return [*THESAURUS["names"], ""][int(best.indices[0])] if best.values[0] - best.values[1] > _MARGIN else ""


@lru_cache(1)
def _sort_centroids(encoder: Pretrained) -> Tensor:
    """Return a unit vector for each sort of name in the thesaurus, and a last one for common nouns."""
    groups = [*map(str.split, THESAURUS["names"].values()), [line[0] for line in _SYNONYM_GROUPS]]
    return normalize(torch.stack([encoder.sentences(group).mean(0) for group in groups]))


def kind_noun(kind: str) -> str:
    """Return a kind's label as a singular noun, without any part in parentheses."""
    return singular(label_words(re.sub(r"\(.*\)", "", kind)) or "thing")


def names_of_kind(graph: Graph, kind: int) -> list[str]:
    """Return a sample of the names of a kind's members."""
    return [name.replace("_", " ") for name in sample_names(graph, np.flatnonzero(graph.kind_of == kind))]


def synonyms(noun: str) -> list[str]:
    """Return the thesaurus's group of synonyms for a noun. Any noun for people gives only "person"."""
    return ["person"] if noun in _PEOPLE else next((line for line in _SYNONYM_GROUPS if noun in line), [])
