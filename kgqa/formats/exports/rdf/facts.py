"""Sorting RDF statements into facts, kinds and values on edges, and listing the ones that are none of those."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from pyoxigraph import BlankNode, Literal, Triple

from kgqa.formats.exports.rdf.literals import LONG, is_foreign, is_long
from kgqa.formats.exports.rdf.names import Names, local_name
from kgqa.formats.exports.rdf.scaffolding import UNSTATED, Fact, Scaffolding, is_standard
from kgqa.formats.exports.rdf.statements import TYPE, Statements
from kgqa.formats.report import MAX_LISTED, Report

_TRANSLATION = "the same is said in English"
_INSTANCE_OF = re.compile(r"https?://www\.wikidata\.org/prop/direct/P31")


@dataclass
class Facts:
    """What the statements say about things, by term numbers."""

    edges: dict[str, list[tuple[int, int]]] = field(default_factory=dict)  # by predicate
    kinds: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    annotations: dict[Fact, dict[int, list[tuple[str, int]]]] = field(default_factory=lambda: defaultdict(dict))
    """For a fact, each node that stands for it, with that node's predicates and objects."""
    classes: set[int] = field(default_factory=set)  # where classes are the things


def find_facts(statements: Statements, names: Names, report: Report) -> Facts:
    """Return the facts among the statements. The statements that are not used in any way go to the report."""
    return _Sorter(statements, names, report).sort()


class _Sorter:
    def __init__(self, statements: Statements, names: Names, report: Report) -> None:
        self._statements, self._names, self._report = statements, names, report
        self._scaffolding = Scaffolding(statements)
        self._facts = Facts(classes=self._scaffolding.classes)

    def sort(self) -> Facts:
        facts = self._facts
        for predicate in self._statements.predicates:
            reason = self._scaffolding.predicate_reason(predicate)
            if reason is None:
                self._sort_predicate(predicate)
            elif reason:
                for subject, thing in self._statements.pairs(predicate):
                    self._skip((subject, predicate, thing), reason)
        stated = {predicate: set(facts.edges.get(predicate, ())) for predicate in {key[1] for key in facts.annotations}}
        for fact in list(facts.annotations):
            if (fact[0], fact[2]) not in stated[fact[1]]:
                del facts.annotations[fact]
                self._skip(fact, self._scaffolding.reasons.get(fact[0]) or UNSTATED)
        return facts

    def _sort_predicate(self, predicate: str) -> None:
        statements, scaffolding, facts = self._statements, self._scaffolding, self._facts
        pairs = [
            (subject, item) for subject, thing in statements.pairs(predicate) for item in scaffolding.members(thing)
        ]
        in_english = {
            subject
            for subject, thing in pairs
            if statements.is_literal(thing) and not is_foreign(statements.terms[thing])
        }
        is_label, gives_kind = self._names.is_label(predicate), predicate == TYPE or _INSTANCE_OF.fullmatch(predicate)
        for subject, thing in pairs:
            is_literal = statements.is_literal(thing)
            if is_label and is_literal:
                continue
            if reason := scaffolding.reasons.get(subject) or self._object_reason(
                predicate, thing, subject in in_english
            ):
                self._skip((subject, predicate, thing), reason)
            elif subject in scaffolding.reified and predicate != TYPE:
                facts.annotations[scaffolding.reified[subject]].setdefault(subject, []).append((predicate, thing))
            elif subject not in scaffolding.reasons:
                if gives_kind and (iri := statements.iri(thing)):
                    facts.kinds[subject].update([] if is_standard(iri) else [thing])
                if predicate != TYPE or is_literal:
                    facts.edges.setdefault(predicate, []).append((subject, thing))

    def _object_reason(self, predicate: str, thing: int, said_in_english: bool) -> str:
        """Return why a statement with this object is no fact, or an empty text if it can be one."""
        term = self._statements.terms[thing]
        if isinstance(term, Triple) or thing in self._scaffolding.reified:
            return UNSTATED
        if isinstance(term, Literal):
            if said_in_english and is_foreign(term):
                return _TRANSLATION
            return LONG if is_long(term.value) and not self._names.is_title(predicate) else ""
        if isinstance(term, BlankNode) or (predicate != TYPE and is_standard(predicate)):
            return self._scaffolding.reasons.get(thing, "")
        return ""

    def _skip(self, fact: Fact, reason: str) -> None:
        (subject, predicate, thing), text = fact, ""
        if self._report.counts[reason] < MAX_LISTED:
            text = f"{_shown(self._statements, subject)} | {local_name(predicate)} | {_shown(self._statements, thing)}"
        self._report.skip(self._statements.file_of(subject), None, reason, text)


def _shown(statements: Statements, term: int) -> str:
    if term >= 0 and statements.is_literal(term):
        return str(statements.terms[term].value[:200])
    return local_name(iri) if term >= 0 and (iri := statements.iri(term)) else "[]"
