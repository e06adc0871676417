"""What the readers gather, in any order, before entities get their names."""

import re
import unicodedata
from array import array
from collections import defaultdict
from typing import NamedTuple

from kgqa.formats.limits import MAX_ENTITIES, MAX_RELATIONS, MAX_TRIPLES, too_many

MAX_NAME = 200  # characters
LONG = "a long description is not an entity"
_SENTENCE = 12  # words
_DESCRIBING = re.compile("descr?|description|comments?|abstract|summary|bio|biography|notes?|definition|overview|plot")
_NAMES = "preflabel label name title displayname fullname rdfslabel desc description"  # the best first
_ALIASES = "altlabel hiddenlabel alternatename alias aliases aka synonym synonyms nickname nick"
_CODES = frozenset({"code", "id", "identifier", "sku", "abbreviation", "acronym", "symbol", "shortname", "username"})
_RANKS = {title: rank for rank, title in enumerate(_NAMES.split())}
CODE, FOREIGN, ALIAS = 20, 40, 60  # added to a name's rank
_RANKS |= dict.fromkeys(_CODES, CODE) | dict.fromkeys(_ALIASES.split(), ALIAS)


class Skipped(NamedTuple):
    file: str
    line: int | None  # None where the format's parser counts no lines
    reason: str
    text: str


def clean(text: str) -> str:
    """One line, in one Unicode form."""
    if text.isascii() and text.isprintable() and "  " not in text:
        return text.strip()
    return " ".join("".join(c for c in unicodedata.normalize("NFC", text) if c.isspace() or _seen(c)).split())


def _seen(char: str) -> bool:
    return unicodedata.category(char) not in ("Cc", "Cs") and char not in "\u200b\ufeff"


def is_long(relation: str, text: str, literal: bool) -> bool:
    if len(text) < 40:
        return False
    words, describing = text.count(" ") + 1, _DESCRIBING.fullmatch(re.split(r"[\W_]", relation.lower())[-1])
    return len(text) > MAX_NAME or (words > _SENTENCE and bool(literal or describing or text[-1] == "."))


class Draft:
    """Nodes are numbered as they come. A key is a node's id; an edge list's names are their own keys."""

    def __init__(self) -> None:
        self.nodes: dict[str, int] = {}
        self.literals: dict[str, int] = {}
        self.relations: dict[str, int] = {}
        self.rows = array("q")  # head, relation and tail, end to end; the literal i is stored as ~i
        self.names: dict[int, set[tuple[int, str]]] = defaultdict(set)  # each with its rank; the least is the name
        self.kinds: dict[int, set[str]] = defaultdict(set)
        self.declared: set[int] = set()  # by a node table, so its key is an id
        self.blank: set[int] = set()  # its key is the parser's, and differs from run to run
        self.labels: dict[str, str] = {}  # of relations and kinds that go by a key
        self.skipped: list[Skipped] = []
        self.notes: list[str] = []

    def node(self, key: str) -> int:
        if (number := self.nodes.setdefault(key, len(self.nodes))) >= MAX_ENTITIES:
            raise too_many("entities", MAX_ENTITIES)
        return number

    def link(self, head: int, relation: str, tail: int) -> None:
        if (number := self.relations.setdefault(relation, len(self.relations))) >= MAX_RELATIONS:
            raise too_many("relations", MAX_RELATIONS, "Check that the relation's column is the right one (--columns).")
        self.rows.extend((head, number, tail))
        if len(self.rows) > 3 * MAX_TRIPLES:
            raise too_many("triples", MAX_TRIPLES)

    def describe(self, node: int, title: str, value: str, relation: str = "", foreign: bool = False) -> str:
        """Take a property as a name, an alias or a short literal. If it is none of them, return why."""
        title, value = clean(title), clean(value)
        rank = _RANKS.get(re.sub(r"[\W_]", "", title.lower()))
        if not value or value in self.kinds.get(node, ()):
            return ""
        if is_long(title, value, literal=rank is None):
            return LONG
        if rank is not None and not (rank == CODE and value.isdecimal()):
            self.names[node].add((rank + FOREIGN * foreign, value))
        if rank in (None, CODE) or _DESCRIBING.fullmatch(title.lower()):
            if len(self.nodes) + (number := self.literals.setdefault(value, len(self.literals))) >= MAX_ENTITIES:
                raise too_many("entities", MAX_ENTITIES)
            self.link(node, relation or title, ~number)
        return ""

    def skip(self, file: str, line: int | None, reason: str, text: str) -> None:
        self.skipped.append(Skipped(file, line, reason, clean(text[:120])))
        if len(self.skipped) > MAX_TRIPLES:
            raise too_many("rows", MAX_TRIPLES)
