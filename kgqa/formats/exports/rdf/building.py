"""Adding the facts of RDF files to a graph: things with their names, kinds and IRIs, then edges and values."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from kgqa.formats.exports.rdf.facts import Facts, find_facts
from kgqa.formats.exports.rdf.literals import add_values, typed_values
from kgqa.formats.exports.rdf.names import Names, local_name
from kgqa.formats.exports.rdf.statements import WIKIBASE, Statements
from kgqa.formats.exports.rdf.wikidata import rewrite_wikidata
from kgqa.formats.limits import MAX_RELATIONS, too_many
from kgqa.formats.report import Report
from kgqa.formats.tabular.cells import clean
from kgqa.graph.builder import GraphBuilder
from kgqa.graph.edges import Ints

_BLANK_DEPTH = 4  # blank nodes within blank nodes that are called after their parents


def add_rdf(statements: Statements, builder: GraphBuilder, report: Report) -> None:
    """Add the things and facts of the statements to the builder, and list the other statements in the report."""
    rewrite_wikidata(statements, report)
    names = Names(statements)
    facts = find_facts(statements, names, report)
    if len(facts.edges) > MAX_RELATIONS:
        raise too_many("relations", MAX_RELATIONS)
    _Writer(statements, names, facts, builder).write()


class _Writer:
    def __init__(self, statements: Statements, names: Names, facts: Facts, builder: GraphBuilder) -> None:
        self._statements, self._names, self._facts, self._builder = statements, names, facts, builder
        self._properties = {
            statements.iri(claim): entity
            for link in ("directClaim", "qualifier")
            for entity, claim in statements.pairs(WIKIBASE + link)
        }
        self._thing_names: dict[int, str] = {}
        self._handles: dict[int, int] = {}
        self._by_name: dict[str, int] = {}  # the terms of the things that have no namesake

    def write(self) -> None:
        self._add_things()
        annotated: dict[str, dict[tuple[int, int], list[list[tuple[str, int]]]]] = defaultdict(dict)
        for (subject, predicate, thing), nodes in self._facts.annotations.items():
            annotated[predicate][subject, thing] = list(nodes.values())
        for predicate, pairs in self._facts.edges.items():
            if self._names.may_name(predicate):  # what became a thing's name is not also a fact about it
                pairs = [pair for pair in pairs if self._text(pair[1]) != self._thing_names[pair[0]]]
            rows = [(pair, values) for pair in pairs for values in annotated[predicate].get(pair, [[]])]
            self._add_edges(self._relation(predicate), rows)

    def _relation(self, predicate: str) -> str:
        """Return a predicate's label. Wikidata puts it on the property's entity, and not on the predicate itself."""
        term = self._properties.get(predicate)
        if term is None:
            entity = re.sub(r"/prop/(direct|qualifier)/(?=P\d+$)", "/entity/", predicate)
            term = self._statements.find(entity)
        return local_name(predicate) if term is None else self._names.label(term) or local_name(predicate)

    def _text(self, term: int) -> str | None:
        return clean(self._statements.terms[term].value) if self._statements.is_literal(term) else None

    def _add_things(self) -> None:
        statements, facts = self._statements, self._facts
        ends = {term for pairs in facts.edges.values() for pair in pairs for term in pair}
        on_edges = {term for nodes in facts.annotations.values() for values in nodes.values() for _, term in values}
        terms = [term for term in sorted({*ends, *on_edges, *facts.kinds}) if not statements.is_literal(term)]
        named = list(map(self._names.of, terms))
        labels = {kind: self._names.label(kind) for kind in set().union(*facts.kinds.values())}
        kinds = [
            sorted({labels[kind] for kind in facts.kinds.get(term, ())})
            or ["class" if term in facts.classes else "thing"]
            for term in terms
        ]
        self._thing_names = {term: name or kind[0] for term, (name, _), kind in zip(terms, named, kinds, strict=True)}
        self._name_blank_nodes({term for term, (name, _) in zip(terms, named, strict=True) if not name})
        ids = [statements.iri(term) or None for term in terms]
        handles = self._builder.add_things(
            list(self._thing_names.values()), kinds, ids, [aliases for _, aliases in named]
        )
        self._handles = dict(zip(terms, handles.tolist(), strict=True))
        counts = Counter(self._thing_names.values())
        self._by_name = {name: term for term, name in self._thing_names.items() if counts[name] == 1}

    def _name_blank_nodes(self, unnamed: set[int]) -> None:
        """Call each unnamed blank node after what points to it, as in "office of Workshop"."""
        parents = defaultdict(list)
        for predicate, pairs in self._facts.edges.items() if unnamed else ():
            relation = self._relation(predicate)
            for subject, thing in pairs:
                if thing in unnamed:
                    parents[thing].append((relation, subject))
        names = self._thing_names
        for _ in range(_BLANK_DEPTH):
            names |= {
                term: min(f"{relation} of {names[parent]}" for relation, parent in pointing)[:150].strip()
                for term, pointing in parents.items()
            }

    def _add_edges(self, relation: str, rows: Sequence[tuple[tuple[int, int], Sequence[tuple[str, int]]]]) -> None:
        """Add edges of one relation. A row is a subject and an object, with the values on that edge."""
        heads = np.array([self._handles[subject] for (subject, _), _ in rows], np.int64)
        on_edges: dict[str, dict[int, int]] = defaultdict(dict)
        for row, (_, values) in enumerate(rows):
            for predicate, term in sorted(values, key=lambda value: str(self._statements.terms[value[1]])):
                on_edges[predicate].setdefault(row, term)
        columns: dict[str, Ints] = {}
        for predicate, terms in on_edges.items():
            column = columns.setdefault(label := self._relation(predicate), np.full(len(rows), -1))
            column[list(terms)] = self._object_handles(list(terms.values()), label)
        tails = self._object_handles([thing for (_, thing), _ in rows], relation, heads)
        self._builder.add_edges(heads, relation, tails, columns)

    def _object_handles(self, terms: Sequence[int], relation: str, heads: Ints | None = None) -> Ints:
        """Return a handle for each object. If most of the texts are names of other things, they are those things."""
        literals = [term for term in dict.fromkeys(terms) if term not in self._handles]
        values = typed_values([self._statements.terms[term] for term in literals], relation)
        by_term = dict(zip(literals, add_values(self._builder, values).tolist(), strict=True))
        handles = np.array([by_term[term] if term in by_term else self._handles[term] for term in terms], np.int64)
        spelled = {
            term: self._handles[self._by_name[value]]
            for term, (value, _) in zip(literals, values, strict=True)
            if isinstance(value, str) and value in self._by_name and not value.isdecimal()
        }
        if 2 * len(spelled) < len(literals) or not spelled:
            return handles
        things = np.array([spelled.get(term, -1) for term in terms])
        return np.where((things >= 0) & (things != heads), things, handles)
