"""Choosing the name and the aliases of each RDF resource from its labels, or failing those from its IRI."""

import re
from collections import defaultdict
from enum import IntEnum
from urllib.parse import unquote

from pyoxigraph import Literal

from kgqa.formats.exports.rdf.literals import is_foreign, is_long
from kgqa.formats.exports.rdf.scaffolding import SKOS_XL
from kgqa.formats.exports.rdf.statements import Statements
from kgqa.formats.inference.titles import plain
from kgqa.formats.tabular.cells import clean


class Rank(IntEnum):
    """Where a name comes from, with the best first."""

    LABEL = 0
    FULL_NAME = 1  # a given name and a family name together
    TITLE = 2
    FOREIGN_LABEL = 3
    WORDY_IRI = 4
    DESCRIPTION = 5
    CODE = 6
    OPAQUE_IRI = 7
    ALIAS = 8


_LABELS = ("preflabel", "label", "name", "displayname", "fullname", "fn", "formattedname", "legalname", "headline")
_ALIASES = "altlabel hiddenlabel alternatename alias aliases aka synonym synonyms nickname nick hasexactsynonym"
_CODES = "code id identifier sku abbreviation acronym symbol shortname username notation"
_RANKS = {
    **dict.fromkeys(_LABELS, Rank.LABEL),
    "title": Rank.TITLE,
    **dict.fromkeys(("desc", "description"), Rank.DESCRIPTION),
    **dict.fromkeys(_CODES.split(), Rank.CODE),
    **dict.fromkeys(_ALIASES.split(), Rank.ALIAS),
}
_GIVEN, _FAMILY = ("givenname", "firstname"), ("familyname", "lastname", "surname")
_HONORIFIC = re.compile(r"http://(xmlns\.com/foaf|www\.w3\.org/20\d\d/vcard)")  # there, a title is "Dr" or a job
_WORDY = re.compile(r"\D*[^\W\dA-Z_]{2}\D*|[A-Z][a-z]{2,}.* \d{1,4}")  # "Globex" and "Apollo 11", but not "Q42"


def local_name(iri: str) -> str:
    """Return the end of an IRI, after its last slash or hash."""
    tail = re.split(r"[/#]" if "/" in iri or "#" in iri else ":", iri.rstrip("/#"))[-1]
    return clean(unquote(tail)) or iri


class Names:
    """The names that the statements give to each term."""

    def __init__(self, statements: Statements) -> None:
        self._statements = statements
        self._ranks: dict[str, Rank] = {}
        self._candidates: dict[int, list[tuple[Rank, int, str]]] = defaultdict(list)
        forms = dict(statements.pairs(f"{SKOS_XL}literalForm"))
        given: dict[int, list[str]] = defaultdict(list)
        family: dict[int, list[str]] = defaultdict(list)
        for predicate in statements.predicates:
            title = plain(local_name(predicate))
            if title not in _RANKS and title not in (*_GIVEN, *_FAMILY):
                continue
            pairs = [(term, statements.terms[forms.get(label, label)]) for term, label in statements.pairs(predicate)]
            labels = [(term, label) for term, label in pairs if isinstance(label, Literal) and clean(label.value)]
            if title not in _RANKS:
                for term, label in labels:
                    (given if title in _GIVEN else family)[term].append(clean(label.value))
            elif title != "title" or _titles_are_names(predicate, labels):
                self._add(predicate, title, labels)
        for term in given.keys() & family.keys():
            self._candidates[term].append((Rank.FULL_NAME, 0, f"{min(given[term])} {min(family[term])}"))

    def _add(self, predicate: str, title: str, labels: list[tuple[int, Literal]]) -> None:
        rank = self._ranks[predicate] = _RANKS[title]
        for term, label in labels:
            text = clean(label.value)[:1_000]
            preference = 3 * (_LABELS.index(title) if rank == Rank.LABEL else 0) + _language_preference(label)
            if rank == Rank.DESCRIPTION and (is_foreign(label) or is_long(text)):
                continue
            if not (rank == Rank.CODE and text.isdecimal()):
                foreign = is_foreign(label) and rank <= Rank.TITLE
                self._candidates[term].append((Rank.FOREIGN_LABEL if foreign else rank, preference, text))

    def is_label(self, predicate: str) -> bool:
        """Whether the predicate's texts are only names and aliases, and no facts."""
        return self._ranks.get(predicate) in (Rank.LABEL, Rank.ALIAS)

    def is_title(self, predicate: str) -> bool:
        return self._ranks.get(predicate) == Rank.TITLE

    def may_name(self, predicate: str) -> bool:
        """Whether one of the predicate's texts can have become a name."""
        return predicate in self._ranks

    def label(self, term: int) -> str:
        """Return the name of a class or a property: its label, or else the end of its IRI."""
        best = min(self._candidates.get(term, ()), default=None)
        return best[2] if best and best[0] <= Rank.FOREIGN_LABEL else local_name(self._statements.iri(term))

    def of(self, term: int) -> tuple[str, list[str]]:
        """Return a thing's name and its aliases. A blank node without any label has an empty name."""
        candidates = list(self._candidates.get(term, ()))
        if iri := self._statements.iri(term):
            text = local_name(iri).replace("_", " ").strip() or iri
            candidates.append((Rank.WORDY_IRI if _WORDY.fullmatch(text[:200]) else Rank.OPAQUE_IRI, 0, text))
        if not candidates:
            return "", []
        best, _, name = min(candidates)
        unused = (Rank.DESCRIPTION, Rank.OPAQUE_IRI, *[Rank.TITLE] * (best < Rank.TITLE))
        return name, sorted({text for rank, _, text in candidates if rank not in unused} - {name})


def _language_preference(label: Literal) -> int:
    """English comes first, then a label without a language or one for all languages (`mul`), then British and so on."""
    return {"en": 0, None: 1, "mul": 1}.get(label.language, 2)


def _titles_are_names(predicate: str, labels: list[tuple[int, Literal]]) -> bool:
    """A `title` names a work. Where many share one, it is a job or a form of address."""
    return not _HONORIFIC.match(predicate) and 2 * len({label.value for _, label in labels}) > len(labels)
