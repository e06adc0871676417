"""Kinds for the entities that a file gives no type: those that take the same steps are of one kind."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from kgqa.graph.edges import Ints, firsts
from kgqa.graph.graph import Entity, Graph
from kgqa.text.phrasing.labels import Meaning
from kgqa.text.phrasing.samples import are_numbers
from kgqa.text.words import label_words

MAX_FOUND = 60
OVERLAP = 0.3  # of a step's takers; a kind that has so many of them takes the rest too
NUMBER = "number"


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


def taker_noun(graph: Graph, meanings: Sequence[Meaning], step: int) -> str:
    """What the takers of `step` are called, if its label tells."""
    meaning, heads = meanings[step // 2], step % 2 == 0 and not graph.symmetric[step // 2]
    if (meaning.head if heads else meaning.tail) == "person":
        return "person"
    senses = (*meaning.own, *meaning.others[: 0 if heads else 1])
    return next((sense.text for sense in senses if sense.form == "noun" and sense.swapped == heads), "")


def _name(graph: Graph, meanings: Sequence[Meaning], steps: list[int], members: Ints) -> str:
    noun = partial(taker_noun, graph, meanings)
    nouns = list(filter(None, map(noun, steps)))
    if len(set(nouns)) != 1 and are_numbers(graph, members):
        return NUMBER
    if noun(steps[0]) or (nouns and Counter(nouns).most_common(1)[0][0] == "person"):
        return noun(steps[0]) or "person"
    if steps[0] % 2 and meanings[steps[0] // 2].tail == "time":
        return "date"
    sense = meanings[steps[0] // 2].own[0]
    if sense.form == "noun":
        return f"thing with {sense.text}"
    return f"thing {'with' if steps[0] % 2 == 0 else 'after'} {label_words(graph.relations[steps[0] // 2])[-40:]}"
