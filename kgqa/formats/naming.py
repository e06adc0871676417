"""From a draft to a graph in which every entity has a name of its own, whatever the order of the rows."""

from collections import Counter, defaultdict

import numpy as np

from kgqa.formats.draft import Draft
from kgqa.formats.rdf import FROM_IRI, local_name
from kgqa.graph.edges import Ints, sorted_set
from kgqa.graph.graph import Entity, Graph

MAX_KINDS = 200  # the commonest are kept
_SHORT_ID = 24  # characters
_DEPTH = 4  # blank nodes within blank nodes


def finish(draft: Draft) -> Graph:
    """A literal that spells one node's name is that node. Nodes that have no edge are left out."""
    rows = np.frombuffer(draft.rows, np.int64).reshape(-1, 3).copy()
    keys, labels = list(draft.nodes), [draft.labels.get(key, key) for key in draft.relations]
    kinds, literals = _kinds(draft), list(draft.literals)
    names = [min(draft.names[i])[1] if i in draft.names else key for i, key in enumerate(keys)]
    own_name = [(node, ~draft.literals[names[node]]) for node in draft.names if names[node] in draft.literals]
    if own_name:  # a description or a code that became the node's name is not also a fact about it
        spelled = np.full(len(keys), 0)
        spelled[[node for node, _ in own_name]] = [literal for _, literal in own_name]
        rows = rows[(rows[:, 2] >= 0) | (spelled[rows[:, 0]] != rows[:, 2])]
    _name_blanks(draft, rows, names, keys, labels, literals, kinds)
    present = sorted_set(rows[:, [0, 2]].ravel())
    nodes, spoken = present[present >= 0].tolist(), [literals[~i] for i in present[present < 0].tolist()]
    if lonely := len(keys) - len(nodes):
        draft.notes.append(f"Nodes that have no edge and no property are left out: {lonely:,}.")
    aliases = {
        node: {name for rank, name in own if rank != FROM_IRI or name.replace(" ", "").isalpha()}
        for node, own in draft.names.items()
    }
    numerals = set(filter(str.isdecimal, spoken))
    for node, distinct in _distinguish(nodes, names, keys, kinds, numerals).items():
        aliases.setdefault(node, set()).add(names[node])
        names[node] = distinct

    places = {name: i for i, name in enumerate(sorted({*map(names.__getitem__, nodes), *spoken}))}
    relations = {label: i for i, label in enumerate(sorted({labels[i] for i in np.unique(rows[:, 1])}))}
    ends = np.array([places.get(name, -1) for name in (*names, *reversed(literals))])  # so that ~i finds literal i
    middles = np.array([relations.get(label, -1) for label in labels])
    triples = Graph.distinct(ends[rows[:, 0]], middles[rows[:, 1]], ends[rows[:, 2]], np.zeros(len(rows), np.int64))
    degrees, node_of = np.bincount(triples[:, [0, 2]].ravel()).tolist(), {names[node]: node for node in nodes}

    def entity(name: str, degree: int) -> Entity:
        node = node_of.get(name, -1)
        others = tuple(sorted(own.replace("|", "/") for own in aliases[node] - {name})) if node in aliases else ()
        return Entity(name, kinds.get(node, Entity.kind), others, degree)

    if repeats := len(rows) - len(triples):
        draft.notes.append(f"Triples that repeat another are counted once: {repeats:,}.")
    return Graph(tuple(map(entity, places, degrees)), tuple(relations), triples)


def _kinds(draft: Draft) -> dict[int, str]:
    """Of a node's types the commonest, since the rare ones are often mere tags."""
    named = {node: {draft.labels.get(kind, kind) for kind in own if kind} for node, own in draft.kinds.items()}
    counts = Counter(kind for own in named.values() for kind in own)
    rank = {kind: i for i, kind in enumerate(sorted(counts, key=lambda kind: (-counts[kind], kind))[:MAX_KINDS])}
    return {node: min(kept, key=rank.__getitem__) for node, own in named.items() if (kept := own & rank.keys())}


def _name_blanks(
    draft: Draft,
    rows: Ints,
    names: list[str],
    keys: list[str],
    labels: list[str],
    literals: list[str],
    kinds: dict[int, str],
) -> None:
    """An unnamed blank node is called after what points to it. Its edges stand in for its key."""
    blank = sorted(draft.blank)
    touching = rows[np.isin(rows[:, 0], blank) | np.isin(rows[:, 2], blank)].tolist()
    for node in blank:
        names[node] = names[node] if node in draft.names else kinds.get(node, "thing")
    for _ in range(_DEPTH if blank else 0):
        around: dict[int, list[tuple[bool, str, str]]] = defaultdict(list)
        for head, relation, tail in touching:
            around[head].append((True, labels[relation], names[tail] if tail >= 0 else literals[~tail]))
            around[tail].append((False, labels[relation], names[head]))
        for node in blank:
            keys[node] = repr(sorted(around[node])).ljust(_SHORT_ID + 1, "_")
            if node not in draft.names and around[node] and not (first := min(around[node]))[0]:
                names[node] = f"{first[1]} of {first[2]}"[:150].strip()


def _distinguish(
    nodes: list[int], names: list[str], keys: list[str], kinds: dict[int, str], numbers: set[str]
) -> dict[int, str]:
    """New names for namesakes, and for nodes that are called as one of the literal `numbers` is."""
    counts, groups = Counter(map(names.__getitem__, nodes)), defaultdict(list)
    for node in nodes:
        if counts[names[node]] > 1 or names[node] in numbers:
            groups[names[node]].append(node)
    renamed, taken = {}, set(counts)
    for name, group in sorted(groups.items()):
        group.sort(key=keys.__getitem__)
        options = (
            [kinds.get(node, "node") for node in group],
            [own if len(own := local_name(keys[node])) <= _SHORT_ID and keys[node][0] != "[" else "" for node in group],
        )
        numbered = list(map(str, range(1, len(group) + 1)))
        marks = next((own for own in options if all(own) and len(set(own)) == len(own) and name not in own), numbered)
        for node, mark in zip(group, marks, strict=True):
            renamed[node] = f"{name} ({mark})"
            while renamed[node] in taken:
                renamed[node] += "′"
            taken.add(renamed[node])
    return renamed
