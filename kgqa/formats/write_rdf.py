"""A graph as RDF, in N-Triples or Turtle. The SPARQL of a query is written for this form."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

import numpy as np

from kgqa.graph.graph import Graph
from kgqa.graph.values import BOOLEAN, DATE, EXACT_INTEGERS, NUMBER, THING

PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "dcterms": "http://purl.org/dc/terms/",
    "thing": "urn:kgqa:thing:",
    "kind": "urn:kgqa:kind:",
    "rel": "urn:kgqa:relation:",
    "edge": "urn:kgqa:edge-value:",
    "statement": "urn:kgqa:statement:",
}
_ROWS_AT_ONCE = 100_000
_ESCAPES = {code: f"\\u{code:04X}" for code in (*range(32), 127)} | str.maketrans(
    {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
)


class Terms:
    """Writes RDF terms: briefly, as Turtle and SPARQL allow, or in full for N-Triples."""

    def __init__(self, brief: bool = True) -> None:
        self._brief = brief

    def iri(self, prefix: str, name: str) -> str:
        """Return the IRI of any name. A space becomes a hyphen, and what is not a letter, digit or _ is escaped."""
        local = quote(name, safe=" ").replace("-", "%2D").replace(".", "%2E").replace("~", "%7E")
        local = ("%20" + local[1:] if local[:1] == " " else local).replace(" ", "-")
        return f"{prefix}:{local}" if self._brief else f"<{PREFIXES[prefix]}{local}>"

    def text(self, text: str) -> str:
        # SPARQL expands \u escapes before it reads strings, so a u after a backslash is itself written as one.
        pieces = (piece.translate(_ESCAPES) for piece in text.split("\\"))
        first, *rest = pieces
        rest = [f"\\u{ord(piece[0]):04X}{piece[1:]}" if piece[:1] in ("u", "U") else piece for piece in rest]
        return '"' + "\\\\".join([first, *rest]) + '"'

    def value(self, value_type: int, number: float) -> str:
        """Return the literal for a number, a boolean or a date. A date is its first moment, as in Wikidata."""
        if value_type == DATE:
            moment = str(np.datetime64(int(number), "s"))
            year, _, rest = moment.removeprefix("-").partition("-")
            return f'"{"-" * moment.startswith("-")}{year:0>4}-{rest}"^^{self.iri("xsd", "dateTime")}'
        if value_type == BOOLEAN:
            lexical, datatype = "true" if number else "false", "boolean"
        elif float(number).is_integer() and abs(number) < EXACT_INTEGERS:
            lexical, datatype = str(int(number)), "integer"
        else:
            lexical, datatype = repr(float(number)), "double"
            lexical += "" if "e" in lexical else "e0"
        return lexical if self._brief else f'"{lexical}"^^<{PREFIXES["xsd"]}{datatype}>'

    def node(self, graph: Graph, node: int) -> str:
        """Return the IRI of a thing, or the literal of a value."""
        node_type = graph.entities.types.item(node)
        if node_type == THING:
            return self.iri("thing", graph.names[node])
        if node_type in (NUMBER, DATE, BOOLEAN):
            return self.value(node_type, graph.entities.numbers.item(node))
        return self.text(graph.texts[node])


def write_ntriples(graph: Graph, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(f"{s} {p} {o} .\n" for s, p, o in _statements(graph, Terms(brief=False)))


def write_turtle(graph: Graph, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items())
        previous = None
        for subject, predicate, target in _statements(graph, Terms()):
            lead = " ;\n   " if subject == previous else f"{' .' if previous else ''}\n{subject}"
            file.write(f"{lead} {'a' if predicate == 'rdf:type' else predicate} {target}")
            previous = subject
        file.write(" .\n" if previous else "")


def _statements(graph: Graph, terms: Terms) -> Iterator[tuple[str, str, str]]:
    """Yield each thing's description and triples, and then each edge that has values, reified as an rdf:Statement."""
    iri, nodes = lru_cache(None)(terms.iri), [terms.node(graph, node) for node in range(len(graph.entities))]
    relations = [terms.iri("rel", label) for label in graph.relations]
    triples = graph.triples[graph.triples[:, 0].argsort(kind="stable")]
    bounds = triples[:, 0].searchsorted(np.arange(len(nodes) + 1)).tolist()
    for start in range(0, len(nodes), _ROWS_AT_ONCE):
        for node, entity in enumerate(graph.entities[start : start + _ROWS_AT_ONCE], start):
            if entity.type != "thing":
                continue
            subject = nodes[node]
            yield from ((subject, iri("rdf", "type"), iri("kind", k)) for k in (entity.kind, *entity.other_kinds))
            yield subject, iri("rdfs", "label"), terms.text(entity.text)
            aliases = (alias for alias in entity.aliases if alias != entity.text)
            yield from ((subject, iri("skos", "altLabel"), terms.text(alias)) for alias in aliases)
            if entity.source_id:
                yield subject, iri("dcterms", "identifier"), terms.text(entity.source_id)
            for _, relation, tail, _ in triples[bounds[node] : bounds[node + 1]].tolist():
                yield subject, relations[relation], nodes[tail]
    for prefix, labels in (("kind", graph.things), ("rel", graph.relations)):
        yield from ((iri(prefix, label), iri("skos", "prefLabel"), terms.text(label)) for label in labels)
    for relation, edge_values in graph.edge_values.items():
        rows = zip(edge_values.head, edge_values.tail, *edge_values.columns.values(), strict=True)
        for row, (head, tail, *values) in enumerate(rows):
            statement = terms.iri("statement", f"{relation}_{row}")
            yield statement, iri("rdf", "subject"), nodes[head]
            yield statement, iri("rdf", "predicate"), relations[relation]
            yield statement, iri("rdf", "object"), nodes[tail]
            for label, value in zip(edge_values.columns, values, strict=True):
                if value >= 0:
                    yield statement, iri("edge", label), nodes[value]
