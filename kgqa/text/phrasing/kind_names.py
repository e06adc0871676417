"""Better names for a graph's unnamed kinds, and short aliases for its entities."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kgqa.graph.graph import Entity, Graph
from kgqa.graph.steps import Step
from kgqa.text.encoder import Pretrained
from kgqa.text.phrasing.kind_words import MAX_LABELS, kind_noun, names_of_kind, sort_of_names, synonyms
from kgqa.text.phrasing.kinds import taker_noun
from kgqa.text.phrasing.labels import Meaning, inflect, is_noun, singular
from kgqa.text.words import label_words

_SHARED = 0.25  # of a kind's names, those that must end in a word for it to name the kind
_TITLES = ("jr", "sr", "junior", "senior")  # they end a name, and are no surname
_USUAL = 0.7  # and those that a relation must point to


def with_named_kinds(graph: Graph, meanings: Sequence[Meaning], encoder: Pretrained) -> Graph:
    """A mere `thing` becomes a person, or what its names or the relations to it call it, where that is clear."""
    nouns = {}
    for number, kind in enumerate(graph.kinds):
        if kind_noun(kind).split()[0] != "thing":
            continue
        members, names = np.flatnonzero(graph.kind_of == number), names_of_kind(graph, number)
        arriving = (step for step in np.flatnonzero(graph.leaves[number])[:MAX_LABELS].tolist() if Step(step).reversed)
        usual = (step for step in arriving if np.isin(members, graph.along[step].start).mean() > _USUAL)
        called = (*_shared_nouns(names), *filter(synonyms, (taker_noun(graph, meanings, step) for step in usual)))
        if noun := "person" if sort_of_names(names, encoder) == "person" else next(iter(called), ""):
            nouns[kind] = noun
    uses = Counter([*graph.kinds, *nouns.values()])
    named = {
        kind: noun if uses[noun] == 1 else f"{noun} ({kind.partition(' ')[2] or 'of another kind'})"
        for kind, noun in nouns.items()
    }
    kinds = np.array([named.get(kind, kind) for kind in graph.kinds], object)[graph.kind_of]
    return graph.with_entities(graph.entities.with_columns(kind=kinds.tolist()))


def _shared_nouns(names: list[str]) -> list[str]:
    """The "hospital" of "Lakeview Hospital", where that is a word for a kind."""
    endings = Counter(parts[-1] for parts in (label_words(name).split() for name in names) if len(parts) > 1)
    shared = [word for word, count in endings.most_common() if count >= max(2, _SHARED * len(names))]
    return [word for word in shared if synonyms(word) or (len(shared) == 1 and is_noun(word))]


def with_short_names(graph: Graph, words: dict[str, list[str]]) -> Graph:
    """Aliases that people use unasked: a person's surname, and the plural of a category.

    They are in lower case, so the linker takes them only where nothing surer is named.
    """
    people = {kind for kind, nouns in words.items() if "person" in nouns}
    pointed = np.bincount(graph.triples[:, 2], minlength=len(graph.entities)).tolist()

    def extended(entity: Entity, count: int) -> Entity:
        parts = entity.name.lower().split()
        if entity.kind in people:
            short = (
                parts[-1]
                if 1 < len(parts) < 6 and parts[-1] not in _TITLES and entity.name.split()[-1].istitle()
                else ""
            )
        else:
            counted = count > 2 and len(parts) < 3 and entity.name.replace(" ", "").isalpha()
            short = (
                inflect(" ".join(parts), "NNS") if counted and singular(inflect(parts[-1], "NNS")) == parts[-1] else ""
            )
        return replace(entity, aliases=(*entity.aliases, short)) if short.replace(" ", "").isalpha() else entity

    return graph.with_entities(tuple(map(extended, graph.entities, pointed)))
