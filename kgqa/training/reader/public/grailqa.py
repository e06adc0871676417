"""The questions of GrailQA (Gu et al. 2021) as sketches, over small catalogs cut from Freebase's schema."""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from kgqa.query.sketch.catalog import Catalog, Field, FieldType, Hop, Link
from kgqa.query.sketch.tree import Column, Condition, Named, Operator, Related, Sketch, Test, Value, labels_in
from kgqa.training.reader.corpus import Domain, Example
from kgqa.training.reader.public.wording import InexactError, checked, says

Relation = Field | Link
Row = dict[str, Any]

_TYPES: dict[str, FieldType] = {
    "type.int": "number",
    "type.float": "number",
    "type.datetime": "date",
    "type.boolean": "boolean",
    "type.text": "text",
    "type.rawstring": "text",
}
_ASKED_LABELS = 18  # of a catalog, before the distractors are added
_LABELS = (22, 40)  # the range of a catalog's size, after they are added
_PER_TEMPLATE = 12  # questions that differ only in their constants and wording
_PER_UNIT_TEMPLATE = 2  # a quarter of the set is about units of measurement, and is stilted


def domains(folder: Path) -> list[Domain]:
    """Read `questions.jsonl` and `relations.txt`, and return a domain for each group of related questions."""
    rows = [json.loads(line) for line in (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()]
    schema, rng = _Schema(folder / "relations.txt", rows), random.Random(0)
    groups: dict[str, list[tuple[list[Relation], list[Example]]]] = defaultdict(list)
    taken = Counter[str]()
    for row in sorted(rows, key=lambda row: sorted(edge["relation"] for edge in row["edges"])):
        topic, template = row["edges"][0]["relation"].split(".")[0], str(row["id"])[:7]
        if taken[template] == (_PER_UNIT_TEMPLATE if topic == "measurement_unit" else _PER_TEMPLATE):
            continue
        with suppress(InexactError):
            example, used = _convert(row, schema)
            taken[template] += 1
            group = next((group for group in groups[topic] if _fits([*group[0], *used], _ASKED_LABELS)), None)
            if group:
                group[0].extend(each for each in used if each not in group[0])
                group[1].append(example)
            else:
                groups[topic].append((used, [example]))
    return [
        Domain(f"grailqa {topic} {number}", _with_distractors(used, schema, rng), examples)
        for topic, some in groups.items()
        for number, (used, examples) in enumerate(some, 1)
    ]


class _Schema:
    """Freebase's relations, under the labels that the questions give, or else under the ends of their ids."""

    def __init__(self, path: Path, rows: list[Row]) -> None:
        lines = (line.split() for line in path.read_text(encoding="utf-8").splitlines())
        self.ends = {line[1]: (line[0], line[2]) for line in lines if len(line) == 3}
        self._names = {edge["relation"]: edge["friendly_name"] for row in rows for edge in row["edges"]}
        classes = {n["id"]: n["friendly_name"] for row in rows for n in row["nodes"] if n["node_type"] == "class"}
        self._names |= classes
        self.around: dict[str, list[Relation]] = defaultdict(list)
        for name, (head, tail) in self.ends.items():
            is_curated = not head.startswith(("base.", "user.", "type.", "common.", "freebase.")) or head in classes
            if is_curated and (tail in _TYPES or not tail.startswith(("type.", "common."))):
                self.around[self.label(head)].append(self.relation(name, head, tail))

    def label(self, name: str) -> str:
        return " ".join(re.findall(r"[^\W_]+", self._names.get(name, name.split(".")[-1]).lower().replace("(s)", "s")))

    def relation(self, name: str, head: str, tail: str) -> Relation:
        kind, label = self.label(head), self.label(name)
        if tail in _TYPES:
            return Field(kind, label, _TYPES[tail])
        return Link(kind, label, self.label(tail), many=bool(re.search(r"\w{2}[^\Wisu]s\b", label)))


def _convert(row: Row, schema: _Schema) -> tuple[Example, list[Relation]]:
    nodes = {node["nid"]: node for node in row["nodes"]}
    root = next(node for node in nodes.values() if node["question_node"])
    sorts: list[tuple[Column, bool]] = []

    def conditions(node: Row, edges: list[Row], path: tuple[Hop, ...]) -> tuple[Condition, ...]:
        found: list[Condition] = [Named((Value(node["friendly_name"]),))] if node["node_type"] == "entity" else []
        for edge in (edge for edge in edges if node["nid"] in (edge["start"], edge["end"])):
            ends, against = (nodes[edge["start"]], nodes[edge["end"]]), edge["end"] == node["nid"]
            declared = zip(ends, schema.ends[edge["relation"]], strict=True)
            head, tail = (given if end["node_type"] == "entity" else end["class"] for end, given in declared)
            relation, other = schema.relation(edge["relation"], head, tail), ends[not against]
            if isinstance(relation, Link):
                hop = Hop(relation, against)
                inner = conditions(other, [each for each in edges if each is not edge], (*path, hop))
                found += [Related(hop, inner)] if inner or not sorts else []
            elif other["function"] in ("argmax", "argmin"):
                sorts.append((Column(path, relation), other["function"] == "argmax"))
            else:
                operator: Operator = "=" if other["function"] == "none" else other["function"]
                found.append(Test(relation, operator, (_literal(other, relation, row["question"]),)))
        return tuple(found)

    if any(node["class"].startswith("type.") and node["node_type"] != "literal" for node in nodes.values()):
        raise InexactError("it asks about Freebase's own types")
    shown = Column(aggregate="count" if root["function"] == "count" else None)
    sketch = Sketch(schema.label(root["class"]), conditions(root, row["edges"], ()), (shown,))
    for column, descending in sorts:
        sketch = replace(sketch, sort=column, descending=descending, top=Value(1.0))
    used = [label for label in labels_in(sketch) if not isinstance(label, str)]
    if not _fits(used, _ASKED_LABELS):
        raise InexactError("it uses a relation and its inverse")
    if any(isinstance(each, Link) and each.head == each.tail for each in used):
        raise InexactError("the direction of a link within one kind is often lost")
    if len(row["edges"]) == 1 and says(row["question"], "same|shares?"):
        raise InexactError("the question has a further link")
    catalog = _catalog(used)
    phrases = (*catalog.kinds, *(each.label for each in used))
    return checked(" ".join(row["question"].split()), sketch, catalog, phrases), used


def _literal(node: Row, field: Field, question: str) -> Value:
    text = node["id"].split("^^")[0]
    if field.type == "number":
        return Value(float(text))
    if field.type == "date" and re.fullmatch(r"\d{4}(-\d\d){0,2}", text) and text[:4] in question:
        return Value(text)
    raise InexactError("the literal is no number or day")


def _fits(relations: Iterable[Relation], size: int) -> bool:
    """Freebase has most links in both directions. A catalog may have only one, or a question would have two answers."""
    catalog = _catalog(relations)
    labels = [(link.head, link.label) for link in catalog.links] + [(f.kind, f.label) for f in catalog.fields]
    pairs = Counter((link.head, link.tail) for link in catalog.links)
    has_inverse = any(pairs[tail, head] > (head == tail) for head, tail in pairs)
    return len(set(labels)) == len(labels) <= size - len(catalog.kinds) and not has_inverse


def _with_distractors(used: list[Relation], schema: _Schema, rng: random.Random) -> Catalog:
    size, chosen = rng.randint(*_LABELS), list(used)
    for _ in range(2):  # the neighbours, and then theirs
        neighbours = [relation for kind in _catalog(chosen).kinds for relation in schema.around[kind]]
        for relation in rng.sample(neighbours, min(size * 2, len(neighbours))):
            chosen += [relation] if relation not in chosen and _fits([*chosen, relation], size) else []
    return _catalog(rng.sample(chosen, len(chosen)))


def _catalog(relations: Iterable[Relation]) -> Catalog:
    distinct = dict.fromkeys(relations)
    links = tuple(each for each in distinct if isinstance(each, Link))
    fields = tuple(each for each in distinct if isinstance(each, Field))
    kinds = [*(kind for link in links for kind in (link.head, link.tail)), *(field.kind for field in fields)]
    return Catalog(tuple(dict.fromkeys(kinds)), links, fields)
