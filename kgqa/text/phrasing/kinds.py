"""Kinds for the entities that a file gives no type: those that take the same steps are of one kind."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from kgqa.graph.edges import Ints, firsts
from kgqa.graph.graph import Entity, Graph
from kgqa.graph.steps import Step
from kgqa.text.phrasing.labels import Meaning
from kgqa.text.phrasing.samples import are_numbers
from kgqa.text.words import label_words

MAX_FOUND = 60
OVERLAP = 0.3  # of a step's takers; a kind that has so many of them takes the rest too
NUMBER = "number"


def with_kinds(graph: Graph, meanings: Sequence[Meaning]) -> Graph:
    """Group untyped things into kinds, named after what points to them (`genre`, `person`) or else `thing with …`."""
    typed = np.array([kind != Entity.kind for kind in graph.kinds])[graph.kind_of] | graph.is_value
    groups, steps_of = np.where(typed, -2, -1), defaultdict[int, list[int]](list)
    takers = [starts[~typed[starts]] for starts in (edges.start[firsts(edges.start)] for edges in graph.along)]
    for step in sorted(range(graph.num_steps), key=lambda step: -len(takers[step])):
        assigned = groups[takers[step]]
        if not (assigned == -1).any():
            continue
        counts = np.bincount(assigned[assigned >= 0], minlength=1)
        joins = counts.max() >= OVERLAP * len(assigned) or len(steps_of) >= MAX_FOUND
        group = int(counts.argmax()) if joins and counts.any() else min(len(steps_of), MAX_FOUND)
        groups[takers[step][assigned == -1]] = group
        steps_of[group].append(step)
    names = {group: _name(graph, meanings, steps, np.flatnonzero(groups == group)) for group, steps in steps_of.items()}
    vague = [name for name in set(names.values()) if name.startswith("thing ")]
    names = {group: Entity.kind if vague == [name] else name for group, name in names.items()}
    table = np.array([names.get(group, Entity.kind) for group in range(MAX_FOUND + 1)], object)
    kinds = np.where(groups < 0, np.array(graph.kinds, object)[graph.kind_of], table[groups])
    return graph.with_entities(graph.entities.with_columns(kind=kinds.tolist()))


def taker_noun(graph: Graph, meanings: Sequence[Meaning], step: int) -> str:
    """Return what the things that take `step` are called, if its label tells."""
    meaning, heads = meanings[Step(step).relation], not Step(step).reversed and not graph.symmetric[Step(step).relation]
    if (meaning.head if heads else meaning.tail) == "person":
        return "person"
    senses = (*meaning.own, *meaning.others[: 0 if heads else 1])
    return next((sense.text for sense in senses if sense.form == "noun" and sense.swapped == heads), "")


def _name(graph: Graph, meanings: Sequence[Meaning], steps: list[int], members: Ints) -> str:
    noun, first = partial(taker_noun, graph, meanings), Step(steps[0])
    nouns = list(filter(None, map(noun, steps)))
    if len(set(nouns)) != 1 and are_numbers(graph, members):
        return NUMBER
    if noun(steps[0]) or (nouns and Counter(nouns).most_common(1)[0][0] == "person"):
        return noun(steps[0]) or "person"
    if first.reversed and meanings[first.relation].tail == "time":
        return "date"
    sense = meanings[first.relation].own[0]
    if sense.form == "noun":
        return f"thing with {sense.text}"
    return f"thing {'after' if first.reversed else 'with'} {label_words(graph.relations[first.relation])[-40:]}"
