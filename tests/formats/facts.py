"""Short ways to say what a reading holds."""


def triples(found):
    return sorted(found.triples())


def tails(found, relation):
    """For each head, its tail, or the sorted list of its tails if it has several."""
    by_head = {}
    for head, label, tail in triples(found):
        if label == relation:
            by_head.setdefault(head, []).append(tail)
    return {head: several[0] if len(several) == 1 else several for head, several in by_head.items()}


def nodes(found, relation):
    """The tails of a relation as entities, in the order of their heads' names."""
    graph = found.graph
    return [graph.entities[tail] for _, label, tail, _ in graph.triples.tolist() if graph.relations[label] == relation]


def readings(found, table=0):
    return {column.title: column.reading for column in found.tables[table].columns}


def said(found):
    return "\n".join(found.summary())
