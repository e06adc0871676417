"""What people call a graph's kinds, and its entities for short."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch.nn.functional import normalize

from kgqa.graph.graph import Entity, Graph
from kgqa.text.encoder import Pretrained
from kgqa.text.words import label_words
from kgqa.training.own.kinds import sample_names, taker_noun
from kgqa.training.own.labels import THESAURUS, Meaning, inflect, is_noun, singular

_PEOPLE = frozenset(THESAURUS["people"].split())
_LINES: list[list[str]] = [line.split(", ") for line in THESAURUS["kinds"]]
_PERSONAL = 0.08  # the margin in cosine by which names must be nearer to people's than to places' or common nouns
_SHARED = 0.25  # of a kind's names, those that must end in a word for it to name the kind
_USUAL = 0.7  # and those that a relation must point to
_LABELS = 24


def kind_words(graph: Graph, meanings: Sequence[Meaning], encoder: Pretrained) -> dict[str, list[str]]:
    """What people may call each kind. For a mere `thing`, that is guessed from its names and relations."""
    known, words = encoder.sentences([f"a {line[0]}" for line in _LINES]), {}
    groups = (THESAURUS["personal_names"].split(), THESAURUS["place_names"].split(), [line[0] for line in _LINES])
    typical = normalize(torch.stack([encoder.sentences(group).mean(0) for group in groups]))
    for number, kind in enumerate(graph.kinds):
        own = singular(label_words(re.sub(r"\(.*\)", "", kind)) or "thing")
        if own.split()[0] != "thing":
            head = own.split()[-1]
            marked = map(label_words, re.findall(r"\((\w+)\)", kind))
            words[kind] = list(dict.fromkeys([own, head, *_similar(head), *marked]))
            continue
        members = np.flatnonzero(graph.kind_of == number)
        names = [name.replace("_", " ") for name in sample_names(graph, members)]
        steps = np.flatnonzero(graph.leaves[number])[:_LABELS].tolist()
        vectors = encoder.sentences([", ".join(label_words(graph.relations[step // 2]) for step in steps), *names])
        likeness, fit = vectors[1:] @ typical.T, vectors @ known.T
        usual = (step for step in steps if np.isin(members, graph.along[step].start).mean() > _USUAL)
        nouns = [
            *filter(None, (taker_noun(graph, meanings, step) for step in usual if step % 2)),
            *_shared_nouns(names),
        ]
        if (likeness[:, 0] - likeness[:, 1:].amax(1)).median() > _PERSONAL:
            words[kind] = ["person"]
        elif nouns:
            words[kind] = list(dict.fromkeys(word for noun in nouns for word in (noun, *_similar(noun))))
        else:
            words[kind] = _LINES[int((fit[0] + 2 * fit[1:].mean(0)).argmax())]
    return words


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
