"""Rewriting the statements of Wikidata's RDF that do not mean what they say in plain RDF."""

import re

from pyoxigraph import Literal, NamedNode

from kgqa.formats.exports.rdf.names import local_name
from kgqa.formats.exports.rdf.statements import TYPE, WIKIBASE, XSD, Statements
from kgqa.formats.report import Report

UNKNOWN_VALUE = "Wikidata says that the value is unknown, or that there is none"
UNKNOWN_IRI = "/.well-known/genid/"

_OUTRANKED = "Wikidata deprecates the statement, or prefers another"
_CLAIM = re.compile(r"(?P<base>.*)/prop/(?P<form>direct|statement|qualifier)/(?P<property>P\d+)")
_PRECISIONS = {"9": (4, "gYear"), "10": (7, "gYearMonth")}  # the characters that are known, and their datatype


def rewrite_wikidata(statements: Statements, report: Report) -> None:
    """Cut dates to their precision, make web addresses texts, and drop the placeholders for unknown values."""
    claims = [claim for predicate in statements.predicates if (claim := _CLAIM.fullmatch(predicate))]
    if not claims:
        return
    precisions = dict(statements.pairs(f"{WIKIBASE}timePrecision"))
    described = {subject for predicate in statements.predicates for subject, _ in statements.pairs(predicate)}
    for claim in claims:
        if claim["form"] == "statement":
            _list_outranked(statements, claim, report)
    imprecise = {claim[0]: _imprecise(statements, claim, precisions) for claim in claims}
    for claim in claims:
        pairs = []
        for subject, thing in statements.pairs(claim[0]):
            iri = statements.iri(thing)
            if thing not in described and (statements.is_blank(thing) or UNKNOWN_IRI in iri):
                if claim["form"] != "statement":
                    _skip(statements, subject, claim["property"], UNKNOWN_VALUE, report)
            elif iri and thing not in described and _site(iri) != _site(statements.iri(subject) or claim["base"]):
                pairs.append((subject, statements.number(Literal(iri.removeprefix("mailto:")))))
            else:
                pairs.append((subject, imprecise[claim[0]].get((subject, thing), thing)))
        statements.replace(claim[0], pairs)
    types = list(statements.pairs(TYPE))
    lacking = {(subject, kind) for subject, kind in types if "/prop/novalue/" in statements.iri(kind)}
    for subject, kind in sorted(lacking):
        _skip(statements, subject, local_name(statements.iri(kind)), UNKNOWN_VALUE, report)
    statements.replace(TYPE, [pair for pair in types if pair not in lacking])


def _site(iri: str) -> list[str]:
    return iri.split("/")[:3]


def _imprecise(statements: Statements, claim: re.Match[str], precisions: dict[int, int]) -> dict[tuple[int, int], int]:
    """For each subject and date that is only known to the year or the month, the term that says so."""
    base, name, form = claim["base"], claim["property"], "qualifier" if claim["form"] == "qualifier" else "statement"
    owners = {node: subject for subject, node in statements.pairs(f"{base}/prop/{name}")}
    value_nodes, shortened = dict(statements.pairs(f"{base}/prop/{form}/value/{name}")), {}
    for node, date in statements.pairs(f"{base}/prop/{form}/{name}"):
        precision = precisions.get(value_nodes.get(node, -1))
        known = None if precision is None else _PRECISIONS.get(statements.terms[precision].value)
        if known and statements.is_literal(date) and (text := statements.terms[date].value)[:4].isdecimal():
            term = statements.number(Literal(text[: known[0]], datatype=NamedNode(XSD + known[1])))
            shortened[owners.get(node, -1) if claim["form"] == "direct" else node, date] = term
    return shortened


def _list_outranked(statements: Statements, claim: re.Match[str], report: Report) -> None:
    """Wikidata repeats only the statements of the best rank as direct ones, and those are the facts."""
    prefix, name = f"{claim['base']}/prop/", claim["property"]
    direct, values = set(statements.pairs(f"{prefix}direct/{name}")), dict(statements.pairs(claim[0]))
    for subject, node in statements.pairs(prefix + name):
        if node in values and (subject, values[node]) not in direct and not statements.is_blank(values[node]):
            value = statements.terms[values[node]].value
            shown = local_name(value) if statements.iri(values[node]) else value
            _skip(statements, subject, f"{name} | {shown}", _OUTRANKED, report)


def _skip(statements: Statements, subject: int, rest: str, reason: str, report: Report) -> None:
    report.skip(statements.file_of(subject), None, reason, f"{local_name(statements.iri(subject))} | {rest}")
