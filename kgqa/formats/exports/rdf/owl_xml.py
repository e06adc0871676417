"""The assertions of an OWL/XML file, as the RDF statements that they stand for."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin
from xml.etree.ElementTree import Element, parse

from pyoxigraph import BlankNode, Literal, NamedNode

from kgqa.formats.exports.rdf.parsing import BASE
from kgqa.formats.exports.rdf.statements import OWL, RDF, RDFS, XSD
from kgqa.formats.exports.xml_graphs import tag_of
from kgqa.formats.report import Report
from kgqa.formats.unpacking import Source

_XML = "{http://www.w3.org/XML/1998/namespace}"
_ASSERTIONS = ("ObjectPropertyAssertion", "DataPropertyAssertion", "AnnotationAssertion")
_RESTRICTIONS = {"ObjectSomeValuesFrom": "someValuesFrom", "ObjectHasValue": "hasValue"}


def parse_owl_xml(source: Source, report: Report) -> Iterator[tuple[Any, Any, Any]]:
    """Yield declarations, assertions about individuals, annotations and subclasses. Other axioms are listed."""
    root = parse(source.path).getroot()
    base = root.get(f"{_XML}base") or root.get("ontologyIRI") or BASE
    prefixes = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD}
    prefixes |= {child.get("name", ""): child.get("IRI", "") for child in root if tag_of(child) == "Prefix"}
    blank_nodes: dict[str, BlankNode] = {}

    def term(element: Element) -> Any:
        """Return the RDF term of an element, or None for an expression."""
        tag, text = tag_of(element), (element.text or "").strip()
        if tag == "Literal":
            if language := element.get(f"{_XML}lang"):
                return Literal(text, language=language)
            return Literal(text, datatype=NamedNode(element.get("datatypeIRI", f"{XSD}string")))
        if tag == "AnonymousIndividual":
            return blank_nodes.setdefault(element.get("nodeID", ""), BlankNode())
        if short := text if tag == "AbbreviatedIRI" else element.get("abbreviatedIRI"):
            prefix, _, name = short.partition(":")
            return NamedNode(prefixes.get(prefix, f"{prefix}:") + name)
        iri = text if tag == "IRI" else element.get("IRI")
        return iri and NamedNode(urljoin(base, iri) if ":" in iri or "/" in base else base + iri)

    for axiom in root:
        tag, parts = tag_of(axiom), [part for part in axiom if tag_of(part) != "Annotation"]
        terms = list(map(term, parts))
        if tag == "Declaration" and len(terms) == 1 and terms[0]:
            yield terms[0], NamedNode(f"{RDF}type"), NamedNode(OWL + tag_of(parts[0]).replace("Data", "Datatype", 1))
        elif tag in _ASSERTIONS and len(terms) == 3 and all(terms):
            yield terms[1], terms[0], terms[2]
        elif tag == "ClassAssertion" and len(terms) == 2 and all(terms):
            yield terms[1], NamedNode(f"{RDF}type"), terms[0]
        elif tag == "SubClassOf" and len(terms) == 2 and all(terms):
            yield terms[0], NamedNode(f"{RDFS}subClassOf"), terms[1]
        elif tag == "SubClassOf" and len(terms) == 2 and terms[0] and tag_of(parts[1]) in _RESTRICTIONS:
            if len(inner := list(map(term, parts[1]))) == 2 and all(inner):
                yield terms[0], NamedNode(f"{RDFS}subClassOf"), (restriction := BlankNode())
                yield restriction, NamedNode(f"{OWL}onProperty"), inner[0]
                yield restriction, NamedNode(OWL + _RESTRICTIONS[tag_of(parts[1])]), inner[1]
        elif tag != "Prefix":
            report.skip(source.name, None, "it describes the vocabulary, and not the data", tag)
