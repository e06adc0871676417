"""Random catalogs, composed from the kinds, fields and links of the pools."""

from kgqa.query.sketch.catalog import Catalog, Field, Link
from kgqa.text.phrasing.labels import inflect
from kgqa.training.reader.generator.pools import FIELDS, KINDS, Dice, Entry, listed

_SIZES = (1, 1, 1, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7, 8, 10)


def invented_catalogs(count: int, seed: int) -> list[Catalog]:
    """Return catalogs of 1 to 10 connected kinds. A quarter are written as property graphs are."""
    dice = Dice(seed)
    return [_catalog(dice) for _ in range(count)]


def _catalog(dice: Dice) -> Catalog:
    size, is_graph = dice.choice(_SIZES), dice.chance(0.25)
    separator, in_plural = dice.choice(("_", "_", " ")), not is_graph and dice.chance(0.2)
    roles: dict[str, str] = {}
    links: dict[tuple[str, int], Link] = {}

    def add_kind(role: str) -> str:
        kind = dice.one_of(KINDS["roles"][role]["kinds"]).partition("/")[0]
        roles.setdefault(kind, role)
        return kind

    def add_link(head: str, entry: Entry, tail: str) -> None:
        labels = listed(entry["labels"])
        label = dice.choice([each for each in labels if each != "*"] if head == tail else labels).replace("*", tail)
        if all((link.head, link.label) != (head, label) for link in links.values()):
            mutual = head == tail and entry.get("mutual", False)
            links.setdefault((head, id(entry)), Link(head, label, tail, bool(entry.get("many", mutual)), mutual))

    add_kind(dice.choice(["person", "person", *KINDS["roles"]]))
    while len(roles) < size:
        kind, entry = dice.choice(list(roles)), dice.choice(KINDS["links"])
        if roles[kind] in listed(entry["from"]) and (role := dice.one_of(entry["to"])) != "self":
            add_link(kind, entry, add_kind(role))
        elif roles[kind] in listed(entry["to"]):
            add_link(add_kind(dice.one_of(entry["from"])), entry, kind)
    for _ in range(dice.randint(0, size + 1) + 2 * is_graph):
        head = dice.choice(list(roles))
        tail = head if dice.chance(0.4) else dice.choice(list(roles))
        wanted = "self" if head == tail else roles[tail]
        if entries := [e for e in KINDS["links"] if roles[head] in listed(e["from"]) and wanted in listed(e["to"])]:
            add_link(head, dice.choice(entries), tail)

    def kind_label(kind: str) -> str:
        return kind.title().replace(" ", "") if is_graph else inflect(kind, "NNS") if in_plural else kind

    def link_label(label: str) -> str:
        label = label if " " in label or label.endswith(("s", "ed")) or not is_graph else f"has {label}"
        return label.upper().replace(" ", "_") if is_graph else label.replace(" ", separator)

    fields = [
        Field(kind_label(kind), field.label.replace(" ", separator), field.type, field.values)
        for kind, role in roles.items()
        for field in _fields(dice, role, dice.randint(6, 11) if size == 1 else dice.randint(1, 6), is_graph)
        if field.label not in roles and all(field.label != link.label for link in links.values())
    ]
    written = (
        Link(kind_label(link.head), link_label(link.label), kind_label(link.tail), link.many, link.symmetric)
        for link in links.values()
    )
    return Catalog(tuple(dict.fromkeys(map(kind_label, roles))), tuple(dict.fromkeys(written)), tuple(fields))


def _fields(dice: Dice, role: str, count: int, is_graph: bool) -> list[Field]:
    """In a property graph, things are found by their texts, so it has more of those."""
    fitting = [(name, entry) for name, entries in FIELDS.items() for entry in entries if role in entry["of"].split()]
    keys = [(name, entry) for name, entry in fitting if entry.get("key")]
    found = {}
    for name, entry in [
        *dice.sample(keys, min(len(keys), 3 * is_graph)),
        *dice.sample(fitting, min(count, len(fitting))),
    ]:
        values = listed(entry.get("values", ""))
        values = tuple(dice.sample(values, dice.randint(min(3, len(values)), min(6, len(values)))))
        found[entry["labels"]] = Field("", dice.one_of(entry["labels"]), name, values)  # type: ignore[arg-type]
    return list({field.label: field for field in found.values()}.values())
