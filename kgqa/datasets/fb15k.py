"""FB15k (Bordes et al. 2013), as `triples.tsv` and `names.tsv`, or as OpenKE's numbered files with KG-BERT's names."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from kgqa.datasets.rows import read_rows, read_triples
from kgqa.errors import KgqaError
from kgqa.graph.graph import Entity, Graph, Triple

_VAGUE = ("topic", "award nominee", "award winner")  # types that say nothing of what an entity is
MIN_MEMBERS = 20  # a rarer Freebase type is no kind of its own


def read_fb15k(folder: Path) -> tuple[Graph, dict[str, str]]:
    """Return the graph over Freebase's ids, and each id's name. Ids and labels are spelled as in WebQSP."""
    if (folder / "triples.tsv").exists() and (folder / "names.tsv").exists():
        graph = read_triples(folder / "triples.tsv", "\t")
        names = read_rows(folder / "names.tsv", "\t", ("id", "name"))
    else:
        graph = Graph.build(_numbered_triples(folder))
        names = read_rows(folder / "FB15k_mid2name.txt", "\t", ("id", "name"))
    spelled = {_dotted(mid): " ".join(name.translate(_UNSAFE).split()) for mid, name in names}
    given = Counter(spelled.get(mid) for mid in graph.names)
    return graph, {mid: name if given[name] == 1 else f"{name} ({mid})" for mid, name in spelled.items()}


def describe(graph: Graph, names: dict[str, str]) -> Graph:
    """Give each entity its name, its number of edges, and the commonest Freebase type that its relations belong to."""
    types, type_of = np.unique([_type(label) for label in graph.relations], return_inverse=True)
    has = np.zeros((len(graph.names), len(types)), bool)
    has[graph.triples[:, 0], type_of[graph.triples[:, 1]]] = True
    votes = has * has.sum(0) * ~np.isin(types, _VAGUE)
    votes[:, np.bincount(votes.argmax(1)[votes.any(1)], minlength=len(types)) < MIN_MEMBERS] = 0
    kinds = np.where(votes.any(1), types[votes.argmax(1)], Entity.kind).tolist()
    entities = []
    for mid, kind, degree in zip(graph.names, kinds, graph.degrees.tolist(), strict=True):
        name = names.get(mid, mid)
        usual = re.sub(r"(-GB|-US)?( \(m\.\w+\))?$", "", name)
        surname = [usual.split()[-1].lower()] if kind == "person" else []  # in lower case, it may be just a word
        entities.append(Entity(name, kind, tuple(alias for alias in (usual, *surname) if alias != name), degree))
    return Graph(entities, graph.relations, graph.triples, keys=graph.names)


_UNSAFE = str.maketrans("_[]|", " ()/")  # brackets mark a topic, and a bar separates names


def _type(label: str) -> str:
    """Return the Freebase type that a relation belongs to: "person" for `people.person.place_of_birth`."""
    return label.partition("..")[0].rpartition(".")[0].rpartition(".")[2].replace("_", " ") or Entity.kind


def _dotted(key: str) -> str:
    return key.removeprefix("/").replace("/", ".")


def _numbered_triples(folder: Path) -> Iterator[Triple]:
    entities, relations = (
        {number: _dotted(key) for key, number in read_rows(folder / f"{part}2id.txt", " ", (part, "id"), True)}
        for part in ("entity", "relation")
    )
    for part in ("train", "valid", "test"):
        path = folder / f"{part}2id.txt"
        for head, tail, relation in read_rows(path, " ", ("head", "tail", "relation"), True):
            try:
                yield Triple(entities[head], relations[relation], entities[tail])
            except KeyError as error:
                raise KgqaError(f"{path} uses the id {error}, which no entity or relation has.") from None
