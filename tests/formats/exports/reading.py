"""Helpers that read files and write out what the graph holds."""

from pathlib import Path

import kgqa

SAMPLES = Path(__file__).parent / "samples"
IV, TO, BW = "Ilka Voss", "Tam Orrel", "Brindle Works"


def sample(*names):
    return kgqa.inspect([SAMPLES / name for name in names])


def read(folder, files):
    """Write the files, given by name, into the folder, and read them as one graph."""
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return kgqa.inspect([folder / name for name in files])


def shown(graph, node):
    return graph.texts[node] if graph.is_value[node] else graph.names[node]


def facts(found):
    return set(found.triples())


def edge_values(found):
    """Return (head, relation, tail, label, value) for each value on an edge."""
    graph = found.graph
    return {
        (graph.names[head], graph.relations[relation], shown(graph, tail), label, shown(graph, value))
        for relation, values in graph.edge_values.items()
        for label, column in values.columns.items()
        for head, tail, value in zip(values.head.tolist(), values.tail.tolist(), column.tolist(), strict=True)
        if value >= 0
    }


def entity(found, name):
    return found.graph.entities[found.graph.ids[name]]


def kinds(found, *names):
    return [sorted([entity(found, name).kind, *entity(found, name).other_kinds]) for name in names]


def value_types(found):
    """Return the type of the values of each relation that has values."""
    graph = found.graph
    return {graph.relations[r]: graph.entities[t].type for _, r, t, _ in graph.triples.tolist() if graph.is_value[t]}
