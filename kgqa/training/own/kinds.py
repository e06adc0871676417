"""Kinds for the entities that a file gives no type: those that take the same steps are of one kind."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kgqa.graph.edges import Ints, firsts
from kgqa.graph.graph import Entity, Graph
from kgqa.text.encoder import Pretrained
from kgqa.text.words import label_words
from kgqa.training.own.labels import THESAURUS, Meaning, inflect, singular

MAX_FOUND = 60
OVERLAP = 0.3  # of a step's takers; a kind that has so many of them takes the rest too
NUMBER = "number"
_NUMERIC = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?")
_SAMPLE = 24
_PEOPLE = frozenset(THESAURUS["people"].split())


def with_kinds(graph: Graph, meanings: Sequence[Meaning]) -> Graph:
    """Each gets the name of what points to it: `genre`, or `person` for directors. Others are `thing with …`."""
    typed = np.array([entity.kind != Entity.kind for entity in graph.entities])
    groups, steps_of = np.where(typed, -2, -1), defaultdict[int, list[int]](list)
    takers = [starts[~typed[starts]] for starts in (edges.start[firsts(edges.start)] for edges in graph.along)]
    for step in sorted(range(graph.num_steps), key=lambda step: -len(takers[step])):
        own = groups[takers[step]]
        if not (own == -1).any():
            continue
        counts = np.bincount(own[own >= 0], minlength=1)
        joins = counts.max() >= OVERLAP * len(own) or len(steps_of) >= MAX_FOUND
        group = int(counts.argmax()) if joins and counts.any() else min(len(steps_of), MAX_FOUND)
        groups[takers[step][own == -1]] = group
        steps_of[group].append(step)
    names = {group: _name(graph, meanings, steps, np.flatnonzero(groups == group)) for group, steps in steps_of.items()}
    vague = [name for name in set(names.values()) if name.startswith("thing ")]
    names = {group: Entity.kind if vague == [name] else name for group, name in names.items()}
    entities = (
        e if group < 0 else replace(e, kind=names[group])
        for e, group in zip(graph.entities, groups.tolist(), strict=True)
    )
    return graph.with_entities(tuple(entities))


def _name(graph: Graph, meanings: Sequence[Meaning], steps: list[int], members: Ints) -> str:
    def noun(step: int) -> str:
        """What the takers of `step` are called."""
        meaning, heads = meanings[step // 2], step % 2 == 0 and not graph.symmetric[step // 2]
        if (meaning.head if heads else meaning.tail) == "person":
            return "person"
        senses = (*meaning.own, *meaning.others[: 0 if heads else 1])
        return next((sense.text for sense in senses if sense.form == "noun" and sense.swapped == heads), "")

    nouns = list(filter(None, map(noun, steps)))
    if len(set(nouns)) != 1 and _is_numeric(graph, members):
        return NUMBER
    if noun(steps[0]) or (nouns and Counter(nouns).most_common(1)[0][0] == "person"):
        return noun(steps[0]) or "person"
    sense = meanings[steps[0] // 2].own[0]
    if sense.form == "noun":
        return f"thing with {sense.text}"
    return f"thing {'with' if steps[0] % 2 == 0 else 'after'} {label_words(graph.relations[steps[0] // 2])[-40:]}"


def kind_words(graph: Graph, encoder: Pretrained) -> dict[str, list[str]]:
    """What people may call each kind. For a mere `thing`, the encoder guesses from its names and relations."""
    lines = [line.split(", ") for line in THESAURUS["kinds"]]
    known, words = encoder.sentences([f"a {line[0]}" for line in lines]), {}
    for number, kind in enumerate(graph.kinds):
        own = singular(label_words(re.sub(r"\(.*\)", "", kind)) or "thing")
        if own.split()[0] == "thing":
            steps = np.flatnonzero(graph.leaves[number])[:_SAMPLE].tolist()
            labels = ", ".join(label_words(graph.relations[step // 2]) for step in steps)
            names = [name.replace("_", " ") for name in _sample(graph, np.flatnonzero(graph.kind_of == number))]
            fit = encoder.sentences([labels, *names]) @ known.T
            words[kind] = lines[int((fit[0] + 2 * fit[1:].mean(0)).argmax())]
        else:
            head = own.split()[-1]
            similar = ["person"] if head in _PEOPLE else next((line for line in lines if head in line), [])
            words[kind] = list(dict.fromkeys([own, head, *similar, *map(label_words, re.findall(r"\((\w+)\)", kind))]))
    return words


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


def numeric_kinds(graph: Graph) -> set[int]:
    return {kind for kind in range(len(graph.kinds)) if _is_numeric(graph, np.flatnonzero(graph.kind_of == kind))}


def _is_numeric(graph: Graph, members: Ints) -> bool:
    return all(map(_NUMERIC.fullmatch, _sample(graph, members)))


def _sample(graph: Graph, members: Ints) -> list[str]:
    return [graph.names[i] for i in members[:: len(members) // _SAMPLE + 1].tolist()]
