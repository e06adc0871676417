"""The statements of all RDF files, with their terms numbered and grouped by predicate."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode

from kgqa.formats.limits import MAX_ENTITIES, MAX_RELATIONS, MAX_TRIPLES, too_many

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
WIKIBASE = "http://wikiba.se/ontology#"
TYPE = f"{RDF}type"
MEMBER = f"{RDFS}member"

_NUMBERED_MEMBER = f"{RDF}_"  # rdf:_1, rdf:_2 and so on
_MAX_TERMS = 2 * MAX_ENTITIES  # a thing's label is a term too


class Statements:
    """Statements as pairs of term numbers. An IRI has one number, whichever files it is in."""

    def __init__(self) -> None:
        self.terms: list[Any] = []
        self._numbers: dict[Any, int] = {}
        self._ends: dict[str, array[int]] = defaultdict(lambda: array("q"))  # subject, object, subject, object...
        self._files: list[tuple[int, str]] = []  # the first new term of each file, and the file's name
        self._count = 0

    def read(self, file: str, statements: Iterable[Any]) -> None:
        """Add the statements of a file, each a subject, a predicate and an object."""
        self._files.append((len(self.terms), file))
        for subject, predicate, thing, *_ in statements:
            iri = predicate.value
            self.add(self.number(subject), MEMBER if iri.startswith(_NUMBERED_MEMBER) else iri, self.number(thing))

    def add(self, subject: int, predicate: str, thing: int) -> None:
        self._ends[predicate].extend((subject, thing))
        self._count += 1
        if self._count > MAX_TRIPLES:
            raise too_many("triples", MAX_TRIPLES)
        if len(self._ends) > 10 * MAX_RELATIONS:  # Wikidata has several predicates for each relation
            raise too_many("relations", MAX_RELATIONS)

    def replace(self, predicate: str, pairs: Iterable[tuple[int, int]]) -> None:
        """Give a predicate these subjects and objects in place of its own."""
        self._ends[predicate] = array("q", (term for pair in pairs for term in pair))

    def number(self, term: Any) -> int:
        """Return a term's number, giving it one if it is new."""
        if (number := self._numbers.setdefault(term, len(self.terms))) == len(self.terms):
            self.terms.append(term)
            if number >= _MAX_TERMS:
                raise too_many("entities", MAX_ENTITIES)
        return number

    def find(self, iri: str) -> int | None:
        """Return the number of an IRI, if it is the subject or the object of any statement."""
        try:
            return self._numbers.get(NamedNode(iri))
        except ValueError:  # the parser lets flawed IRIs pass
            return None

    @property
    def predicates(self) -> list[str]:
        return sorted(self._ends)

    def pairs(self, predicate: str) -> Iterator[tuple[int, int]]:
        """Yield the subject and the object of each statement that has this predicate."""
        ends = self._ends.get(predicate, array("q"))
        return zip(ends[::2], ends[1::2], strict=True)

    def iri(self, term: int) -> str:
        """Return a term's IRI, or an empty text if it is no IRI."""
        return found.value if isinstance(found := self.terms[term], NamedNode) else ""

    def is_blank(self, term: int) -> bool:
        return isinstance(self.terms[term], BlankNode)

    def is_literal(self, term: int) -> bool:
        return isinstance(self.terms[term], Literal)

    def file_of(self, term: int) -> str:
        """Return the name of the first file that has the term."""
        return next(file for first, file in reversed(self._files) if first <= term)
