"""What people call a graph's kinds, and its entities for short."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgqa.graph.graph import Entity, Graph
from kgqa.text.encoder import Pretrained
from kgqa.text.words import label_words
from kgqa.training.user_graph.kinds import sample_names, taker_noun
from kgqa.training.user_graph.labels import THESAURUS, Meaning, inflect, is_noun, singular

_PEOPLE = frozenset(THESAURUS["people"].split())
_LINES: list[list[str]] = [line.split(", ") for line in THESAURUS["kinds"]]
_MARGIN = 0.06  # in cosine, by which names must be nearer to one sort than to any other
_SHARED = 0.25  # of a kind's names, those that must end in a word for it to name the kind
_USUAL = 0.7  # and those that a relation must point to
_LABELS = 24


def with_named_kinds(graph: Graph, meanings: Sequence[Meaning], encoder: Pretrained) -> Graph:
    """A mere `thing` becomes a person, or what its names or the relations to it call it, where that is clear."""
    nouns = {}
    for number, kind in enumerate(graph.kinds):
        if _noun_of(kind).split()[0] != "thing":
            continue
        members, names = np.flatnonzero(graph.kind_of == number), _names(graph, number)
        arriving = (step for step in np.flatnonzero(graph.leaves[number])[:_LABELS].tolist() if step % 2)
        usual = (step for step in arriving if np.isin(members, graph.along[step].start).mean() > _USUAL)
        called = (*_shared_nouns(names), *filter(_similar, (taker_noun(graph, meanings, step) for step in usual)))
        if noun := "person" if _resembled(names, encoder) == "person" else next(iter(called), ""):
            nouns[kind] = noun
    uses = Counter([*graph.kinds, *nouns.values()])
    named = {
        kind: noun if uses[noun] == 1 else f"{noun} ({kind.partition(' ')[2] or 'of another kind'})"
        for kind, noun in nouns.items()
    }
    return graph.with_entities(tuple(replace(e, kind=named[e.kind]) if e.kind in named else e for e in graph.entities))


def kind_words(graph: Graph, encoder: Pretrained) -> dict[str, list[str]]:
    """What people may call each kind. For a mere `thing`, the encoder guesses from its names and relations."""
    known, words = encoder.sentences([f"a {line[0]}" for line in _LINES]), {}
    for number, kind in enumerate(graph.kinds):
        own, names = _noun_of(kind), _names(graph, number)
        if own.split()[0] == "thing":
            steps = np.flatnonzero(graph.leaves[number])[:_LABELS].tolist()
            labels = ", ".join(label_words(graph.relations[step // 2]) for step in steps)
            fit = encoder.sentences([labels, *names]) @ known.T
            words[kind] = _LINES[int((fit[0] + 2 * fit[1:].mean(0)).argmax())]
        else:
            head, marked = own.split()[-1], map(label_words, re.findall(r"\((\w+)\)", kind))
            words[kind] = list(dict.fromkeys([own, head, *_similar(head), *marked]))
        vague = "place" in words[kind] or not any(map(_similar, words[kind]))
        if vague and (place := _resembled(names, encoder)) in ("city", "country"):
            words[kind] = [*words[kind], place]  # as people ask for a `birthplace`
    return words


def _resembled(names: list[str], encoder: Pretrained) -> str:
    """The sort in the thesaurus's `names` that these clearly are of, if any."""
    best = (encoder.sentences(names) @ _typical(encoder).T).median(0).values.topk(2)
    return [*THESAURUS["names"], ""][int(best.indices[0])] if best.values[0] - best.values[1] > _MARGIN else ""


@lru_cache(1)
def _typical(encoder: Pretrained) -> Tensor:
    """A unit vector for each sort of name, and last for common nouns."""
    groups = [*map(str.split, THESAURUS["names"].values()), [line[0] for line in _LINES]]
    return normalize(torch.stack([encoder.sentences(group).mean(0) for group in groups]))


def _noun_of(kind: str) -> str:
    return singular(label_words(re.sub(r"\(.*\)", "", kind)) or "thing")


def _names(graph: Graph, kind: int) -> list[str]:
    return [name.replace("_", " ") for name in sample_names(graph, np.flatnonzero(graph.kind_of == kind))]


def _similar(noun: str) -> list[str]:
    return ["person"] if noun in _PEOPLE else next((line for line in _LINES if noun in line), [])


def _shared_nouns(names: list[str]) -> list[str]:
    """The "hospital" of "Lakeview Hospital", where that is a word for a kind."""
    endings = Counter(parts[-1] for parts in (label_words(name).split() for name in names) if len(parts) > 1)
    shared = [word for word, count in endings.most_common() if count >= max(2, _SHARED * len(names))]
    return [word for word in shared if _similar(word) or (len(shared) == 1 and is_noun(word))]


def with_short_names(graph: Graph, words: dict[str, list[str]]) -> Graph:
    """Aliases that people use unasked: a person's surname, and the plural of a category.

    They are in lower case, so the linker takes them only where nothing surer is named.
    """
    people = {kind for kind, own in words.items() if "person" in own}
    pointed = np.bincount(graph.triples[:, 2], minlength=len(graph.entities)).tolist()

    def extended(entity: Entity, count: int) -> Entity:
        parts = entity.name.lower().split()
        if entity.kind in people:
            short = parts[-1] if 1 < len(parts) < 4 and entity.name.istitle() else ""
        else:
            counted = count > 2 and len(parts) < 3 and entity.name.replace(" ", "").isalpha()
            short = (
                inflect(" ".join(parts), "NNS") if counted and singular(inflect(parts[-1], "NNS")) == parts[-1] else ""
            )
        return replace(entity, aliases=(*entity.aliases, short)) if short.replace(" ", "").isalpha() else entity

    return graph.with_entities(tuple(map(extended, graph.entities, pointed)))
