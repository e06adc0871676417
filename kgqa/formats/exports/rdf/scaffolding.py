"""Telling an RDF graph's facts from its scaffolding: vocabulary, OWL's axioms, lists, and statements on statements."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from pyoxigraph import Triple

from kgqa.formats.exports.rdf.statements import MEMBER, OWL, RDF, RDFS, TYPE, WIKIBASE, Statements
from kgqa.formats.limits import MAX_TRIPLES, too_many

VOCABULARY = "it describes the vocabulary, and not the data"
UNSTATED = "it is about a statement that the file does not assert"
BOOKKEEPING = "it is Wikidata's bookkeeping: a reference, a rank, a page or a version"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
SUBCLASS = f"{RDFS}subClassOf"

Fact = tuple[int, str, int]
"""A subject, a predicate and an object."""

_SUBCLASSES_PER_FACT = 20  # with more than this, the few facts are taken for remarks on a taxonomy
_CLASSES = (f"{OWL}Class", f"{RDFS}Class")
_TERM_TYPES = re.compile(
    rf"({RDF}|{RDFS}|{OWL}|{WIKIBASE})(\w*Property|Ontology|Restriction|Datatype\w*|All\w+|Negative\w+)"
    r"|http://www\.w3\.org/ns/shacl#\w+|http://www\.w3\.org/2003/11/swrl#\w+"
)
_SCHEMA_PREDICATES = re.compile(rf"{RDFS}(domain|range|subPropertyOf)|{OWL}inverseOf|{WIKIBASE}directClaim")
_AXIOM_PREDICATES = re.compile(rf"{OWL}(?!sameAs$|equivalentClass$|deprecated$)\w+|{RDFS}isDefinedBy")
_WIKIBASE_TYPES = re.compile(rf"{WIKIBASE}(?!Item$|Lexeme$|Property$)\w+|https?://schema\.org/(Article|Dataset)")
_WIKIBASE_PREDICATES = re.compile(
    rf"{WIKIBASE}.*|.*/prop/(?!direct/|qualifier/P).*|https?://schema\.org/(version|dateModified)|.*#wasDerivedFrom"
)
_REIFICATIONS = (
    (f"{RDF}subject", f"{RDF}predicate", f"{RDF}object"),
    (f"{OWL}annotatedSource", f"{OWL}annotatedProperty", f"{OWL}annotatedTarget"),
)
_STRUCTURE = {f"{RDF}first", f"{RDF}rest", f"{RDF}reifies", *_REIFICATIONS[0], *_REIFICATIONS[1]}


def is_standard(iri: str) -> bool:
    """Whether the IRI belongs to RDF, RDFS, OWL or Wikibase themselves, and so says nothing of the data's subject."""
    return iri.startswith((RDF, RDFS, OWL, WIKIBASE))


class Scaffolding:
    """The terms that are no things, and the predicates that are no relations."""

    def __init__(self, statements: Statements) -> None:
        self._statements = statements
        self.is_wikibase = any(WIKIBASE in iri or "/prop/direct/P" in iri for iri in statements.predicates)
        self.reified = dict(self._reified())
        """The fact that each statement node stands for."""
        self.reasons: dict[int, str] = {}
        """Why statements about a term are skipped. It is empty where they are used in another way."""
        self._first, self._rest = (dict(statements.pairs(f"{RDF}{name}")) for name in ("first", "rest"))
        self._members: dict[int, list[int]] = defaultdict(list)
        for container, member in statements.pairs(MEMBER):
            if statements.is_blank(container):
                self._members[container].append(member)
        self._expanded = 0
        declared = self._find_terms()
        implied = {term for pair in statements.pairs(SUBCLASS) for term in pair} - declared - self.reasons.keys()
        classes, described = declared | implied, self._count_facts()
        self.classes = classes if self._classes_are_the_data(classes, described) else set()
        """The classes, where the files are a taxonomy; otherwise they are vocabulary, and this is empty."""
        if self.classes:
            self._state_restrictions()
        else:  # where `subClassOf` joins things that have facts of their own, it is one more relation
            self.reasons |= dict.fromkeys(declared if implied & described.keys() else classes, VOCABULARY)
        self._spread_to_blank_nodes()

    def predicate_reason(self, predicate: str) -> str | None:
        """Return why the predicate is no relation: empty if it is used in another way, and None if it is one."""
        if predicate in _STRUCTURE or predicate.startswith(SKOS_XL):
            return ""
        if self.is_wikibase and _WIKIBASE_PREDICATES.fullmatch(predicate):
            return "" if re.search(r"/prop/(statement/)?P\d+$", predicate) else BOOKKEEPING
        return VOCABULARY if _AXIOM_PREDICATES.fullmatch(predicate) else None

    def members(self, term: int) -> list[int]:
        """Return the members of a list or an unnamed container, or else the term alone."""
        if term not in self._first and term not in self._members:
            return [] if self._statements.iri(term) == f"{RDF}nil" else [term]
        cells: dict[int, int] = {}
        while term in self._first and term not in cells:
            cells[term], term = self._first[term], self._rest.get(term, -1)
        members = list(cells.values()) or self._members[term]
        self._expanded += len(members)
        if self._expanded > MAX_TRIPLES:
            raise too_many("triples", MAX_TRIPLES)
        return members

    def _reified(self) -> Iterator[tuple[int, Fact]]:
        """Find the nodes that stand for a statement in RDF 1.2, in classic RDF, in OWL and in Wikidata."""
        statements = self._statements
        for node, term in statements.pairs(f"{RDF}reifies"):
            if isinstance(triple := statements.terms[term], Triple):
                yield (
                    node,
                    (statements.number(triple.subject), triple.predicate.value, statements.number(triple.object)),
                )
        for titles in _REIFICATIONS:
            subjects, predicates, objects = (dict(statements.pairs(title)) for title in titles)
            for node in subjects.keys() & predicates.keys() & objects.keys():
                yield node, (subjects[node], statements.iri(predicates[node]), objects[node])
        for predicate in statements.predicates:
            if claim := re.fullmatch(r"(.*/prop/)(P\d+)", predicate):
                values = dict(statements.pairs(f"{claim[1]}statement/{claim[2]}"))
                for subject, node in statements.pairs(predicate):
                    yield node, (subject, f"{claim[1]}direct/{claim[2]}", values.get(node, -1))

    def _find_terms(self) -> set[int]:
        """Give a reason to each term that is plainly no thing, and return the named terms that are declared classes."""
        statements, reasons, classes = self._statements, self.reasons, set()
        for subject, kind in statements.pairs(TYPE):
            if (iri := statements.iri(kind)) in _CLASSES:
                classes.add(subject)
            elif _TERM_TYPES.fullmatch(iri):
                reasons[subject] = VOCABULARY
            elif self.is_wikibase and _WIKIBASE_TYPES.fullmatch(iri):
                reasons[subject] = BOOKKEEPING
        for predicate in statements.predicates:
            subjects = (subject for subject, _ in statements.pairs(predicate))
            if _SCHEMA_PREDICATES.fullmatch(predicate):
                reasons |= dict.fromkeys(subjects, VOCABULARY)
            elif _AXIOM_PREDICATES.fullmatch(predicate):
                reasons |= dict.fromkeys(filter(statements.is_blank, subjects), VOCABULARY)
            elif predicate == f"{WIKIBASE}wikiGroup":
                reasons |= dict.fromkeys(subjects, BOOKKEEPING)
        for term in classes.union(*statements.pairs(SUBCLASS)):
            if not (iri := statements.iri(term)) or is_standard(iri):
                reasons[term] = VOCABULARY
        labels = (label for label, _ in statements.pairs(f"{SKOS_XL}literalForm"))
        reasons |= dict.fromkeys([*self._first, *self._members, *labels, *self.reified], "")
        return classes - reasons.keys()

    def _count_facts(self) -> Counter[int]:
        """Count for each subject the statements that use the data's own predicates."""
        return Counter(
            subject
            for predicate in self._statements.predicates
            if not is_standard(predicate) and self.predicate_reason(predicate) is None
            for subject, _ in self._statements.pairs(predicate)
            if subject not in self.reasons
        )

    def _classes_are_the_data(self, classes: set[int], described: Counter[int]) -> bool:
        """Whether the files are a taxonomy, which says next to nothing of anything but classes."""
        facts = sum(count for subject, count in described.items() if subject not in classes)
        return not facts or _SUBCLASSES_PER_FACT * facts < sum(1 for _ in self._statements.pairs(SUBCLASS))

    def _state_restrictions(self) -> None:
        """In a taxonomy, read "a finger is a subclass of what is part of some hand" as "finger, part of, hand"."""
        statements = self._statements
        properties = dict(statements.pairs(f"{OWL}onProperty"))
        targets = dict(statements.pairs(f"{OWL}someValuesFrom")) | dict(statements.pairs(f"{OWL}hasValue"))
        for subject, restriction in list(statements.pairs(SUBCLASS)):
            if restriction in targets and restriction in properties and statements.iri(properties[restriction]):
                statements.add(subject, statements.iri(properties[restriction]), targets[restriction])

    def _spread_to_blank_nodes(self) -> None:
        """A blank node that hangs from the vocabulary is vocabulary too."""
        statements, children = self._statements, defaultdict(list)
        for predicate in statements.predicates:
            for subject, thing in statements.pairs(predicate):
                if statements.is_blank(thing):
                    children[subject].append(thing)
        pending = [term for term, reason in self.reasons.items() if reason]
        while pending:
            parent = pending.pop()
            for child in children.pop(parent, ()):
                if not self.reasons.get(child):
                    self.reasons[child] = self.reasons[parent]
                    pending.append(child)
