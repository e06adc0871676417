"""What the titles of tables and columns say about them."""

import re
from functools import lru_cache

import simplemma

Words = tuple[str, ...]


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ID_WORDS = _set("id ids key code no nr num number uuid guid ref pk fk identifier sku isbn ssn uid ean upc vin")
CODE_TITLES = _set("code sku abbreviation acronym symbol ticker shortname username iata icao")
NAME_WORDS = _set("name title label")
PEOPLE = _set(
    "person people employee staff user member contact customer student faculty physician doctor nurse teacher "
    "instructor professor author player worker agent account useracct profile patient client individual"
)
ROLES = _set(
    "manager mgr boss supervisor lead leader head owner assignee reporter author creator mentor advisor adviser "
    "instructor teacher prof spouse partner father mother friend sender recipient driver captain coach rep by "
    "male female husband wife president chair director approver reviewer buyer seller winner loser "
    "follower followee contact reports"
)
"""Words for a column that points at a person."""
STAFF, STAFF_ROLES = _set("employee staff worker agent user"), _set("rep manager mgr assignee approver reviewer")
"""A customer's support rep is among the staff, where a table of customers has the same ids."""
HIERARCHY = _set(
    "parent manager mgr boss supervisor reports mentor spouse father mother predecessor successor previous next "
    "prerequisite prereq depends blocked duplicate sequel referred friend"
)
"""Words for a column that points at another row of its own table."""
EVENTS = _set(
    "order invoice transaction sale payment ticket booking reservation shipment purchase visit appointment trip log "
    "record entry receipt expense claim loan rental delivery transfer flight match review rating call enrollment"
)
"""Kinds whose rows are known by a number, and never by what they refer to."""
CODES = _set(
    "phone telephone tel mobile fax zip zipcode postcode postal version barcode iban pin email url website fips"
)
"""Words for a column whose cells are no quantities, even where they are all digits."""
PROSE = _set("description desc descr comment comments note notes remarks abstract summary bio biography overview plot")
YEARS = _set(
    "year years yr born died birth death founded established built opened closed released release published start "
    "end from to since until vintage season joined hired graduated date started ended formed launched inception"
)
MEASURES = _set("age price cost weight height length size count amount salary score rating population quantity")
AMOUNTS = MEASURES | _set("result grade mark measurement reading attendance hour point total stat statistic")
"""Words for a table that says how much, and not what its rows are."""
DATES = _set("date dob birthday birthdate deadline created updated modified added hired joined")
FLAGS = _set("is has can was flag active enabled discontinued deleted archived verified paid retired available done")

_FILLER = _set(
    "sheet table tbl data dataset export exported file list final copy new old all my the of raw clean cleaned csv "
    "master sample test v untitled book frame tabelle feuil hoja blad output input result results report dim fact "
    "row rows item items record records part snappy c stdin ref lookup info details"
)
_COMMON = NAME_WORDS | PEOPLE | ROLES | _set(
    "id code city country department company employer product category type status price age email item project team "
    "year date location description amount value genre colour color capital language"
)  # fmt: skip
_NODES = _set("node nodes entity entities vertex vertices graph")
_IRREGULAR = {"people": "person", "sales": "sale"} | {word: word for word in ("media", "series", "species", "news")}
_NAME_QUALIFIERS = ("first", "last", "middle", "given", "family", "full", "short", "long", "display", "common", "user")
_NOISE = r"[0-9a-f]{8}(-[0-9a-f]{4,12})+|(?<=\d)(k|m|yr|st|nd|rd|th)(?![a-z])"  # UUIDs, and the ends of 10k and 1st


def plain(title: str) -> str:
    """Return a title in lower case, without spaces and punctuation."""
    return re.sub(r"[\W_]", "", title.lower())


@lru_cache(4096)
def words_of(title: str) -> Words:
    """Split a title at spaces, punctuation and capitals: "StuID" and "stu_id" both give stu and id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|#", lambda m: " no " if m[0] else " ", title)
    return tuple(re.findall(r"[^\W\d_]+|\d+", spaced.lower()))


@lru_cache(4096)
def singular(word: str) -> str:
    if word in _IRREGULAR or not word.endswith(("s", "men", "children")) or word.endswith(("ss", "us", "is")):
        return _IRREGULAR.get(word, word)
    lemma = simplemma.lemmatize(word, "en").lower() if len(word) > 3 else word
    return word[:-1] if lemma == word and word.endswith(("ers", "ments", "ions", "types")) else lemma


def is_plural(word: str) -> bool:
    return singular(word) != word


def is_noun(word: str) -> bool:
    """Whether a title is an English word that may stand for a kind, and no abbreviation."""
    return len(word) > 2 and simplemma.is_known(word, "en")


def is_common(text: str) -> bool:
    """Whether a text is one of the usual titles of columns, such as "City" or "Order date"."""
    words = words_of(text)
    return len(words) <= 2 and not _COMMON.isdisjoint(words) and not any(map(str.isdecimal, words))


def stem_of(words: Words) -> Words:
    """What an id or a name is of: customer for customer_id, id_customer, customerid and "Customer name"."""
    stem = tuple(word for word in words if not word.isdecimal())
    if len(stem) > 1 and stem[0] in ("id", "fk"):
        stem = stem[1:]
    elif stem and stem[-1] in ID_WORDS | NAME_WORDS:
        stem = stem[:-1]
    elif stem and (glued := _glued(stem[-1])):
        stem = (*stem[:-1], glued[1])
    return tuple(map(singular, stem))


def is_id(words: Words) -> bool:
    """Whether a title says that its cells identify something. "Number of rooms" does not."""
    words = tuple(word for word in words if not word.isdecimal())
    if not words or "of" in words or CODES.intersection(words):
        return False
    glued = _glued(words[-1])
    return words[-1] in ID_WORDS or words[0] in ("id", "fk") or bool(glued and glued[2] != "name")


def _glued(word: str) -> re.Match[str] | None:
    """Split "userid" and "empno", but not "paid" or "piano"."""
    found = re.fullmatch(r"(.+?)(id|code|name|key|num|no|nr)", word)
    return None if not found or (len(word) > 3 and simplemma.is_known(word, "en")) else found


def kind_of(table_name: str) -> str:
    """The kind that a table's name suggests, such as "order item" for OrderItems_2024. It is "" for Sheet1."""
    words = [word for word in words_of(re.sub(_NOISE, "", table_name)) if word.isalpha()]
    telling = [
        word
        for place, word in enumerate(words)
        if word not in _FILLER | _NODES
        or word.startswith("item")
        or (word in ("details", "record", "result", "results") and place)
    ]
    if words in (["books"], ["reports"], ["results"], ["tests"], ["files"]) or table_name.lower() == "book":
        telling = words
    return " ".join([*telling[:-1], *map(singular, telling[-1:])])


def kind_of_values(label: str) -> str:
    """The kind of a column's categories: "genre" for Genres, and "customer" for Customer Name."""
    words = words_of(label)
    stem = stem_of(words)
    if stem and not stem[-1].endswith(_NAME_QUALIFIERS) and words[-1].endswith(("name", "id")):
        return " ".join(stem)
    return " ".join([*words[:-1], *map(singular, words[-1:])]) or label


def is_node_file(table_name: str) -> bool:
    return bool(_NODES.intersection(words_of(table_name)))


def without_id(title: str) -> str:
    """A link's label: "manager" for manager_id."""
    return (
        re.sub(r"(?i:[ _.-]+(ids?|key|fk|code|name|no\.?|number))$|(?<=[a-z])(Ids?|IDs?|Name)$|^(?i:id|fk)_", "", title)
        or title
    )
