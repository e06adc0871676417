"""The catalog of any graph, made to look like that of a few related tables, which is what the reader knows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np
import pyarrow.compute as pc

from kgqa.graph.arrays import Bools, factorize, first_rows
from kgqa.graph.edges import Ints, firsts, sorted_set
from kgqa.graph.graph import Graph
from kgqa.graph.schema import MIN_REPEATS
from kgqa.graph.values import TEXT, THING, TYPES
from kgqa.query.sketch.catalog import Catalog, Field, FieldType, Link

MAX_LISTED = 60  # values of a category
MAX_FURTHER_KINDS = 40  # kinds that are no thing's main kind; the largest are kept
MIN_TAKERS = 0.02  # of a kind's things must have a relation, unless they hold a good part of its edges
MIN_SHARE = 0.05  # of a relation's edges, below which some are strays
MIN_RELATIVE_USE = 0.3  # a thing's relation counts for those of its kinds that use it about as much as any does
MANY = 1.1  # tails for each head, on average
_FEW = 2  # things, whose use of a relation may be due to their other kinds alone
_LONGEST_LISTED = 60  # characters
_ISO_DATE = r"^(1[0-9]|20)[0-9]{2}(-[01][0-9](-[0-3][0-9])?)?$"
_MUTUAL = re.compile(
    r"(?<![a-z])(knows|friend|spouse|married|sibling|cousin|family|relative|colleague|neighbou?r|border|adjacent)"
)


@dataclass(frozen=True, eq=False, kw_only=True)
class GraphCatalog(Catalog):
    """A catalog together with its graph. A field's or a link's label is that of its relation."""

    graph: Graph
    in_fields: Bools  # for each node, whether a field can hold it: it is a value, or a thing that is only a name

    def nodes_of(self, field: Field) -> Ints:
        """Return the distinct nodes that a field holds."""
        if field not in self._nodes:
            self._nodes[field] = _field_nodes(self.graph, self.in_fields, field, self.edge_kinds.get(field.kind))[0]
        return self._nodes[field]

    @cached_property
    def _nodes(self) -> dict[Field, Ints]:
        return {}

    @cached_property
    def ends_of(self) -> dict[str, tuple[Link, Link]]:
        """For each kind that stands for edges, its link to their head and its link to their tail."""
        return {kind: _end_links(kind, link) for kind, link in self.edge_kinds.items()}


class _Use(NamedTuple):
    """The edges of one relation from the things of one kind."""

    heads: int
    ends: Counter[tuple[str, ...] | int]  # edges, by the kinds of their tail, or by its type if it is a value


def graph_catalog(graph: Graph) -> GraphCatalog:
    """Return the kinds, links and fields of a graph. A kind that is only a list of names becomes a text field."""
    kinds = _kinds(graph)
    uses = _uses(graph, kinds)
    ends = {key: _main_ends(graph, use) for key, use in uses.items()}
    categories = _categories(graph, ends)
    in_fields = graph.is_value.copy()
    for kind in categories:
        in_fields[graph.things[kind]] = True
    links: list[Link] = []
    fields: list[Field] = []
    for (kind, label), counts in ends.items():
        types = Counter[int]()
        for end, count in counts.items():
            if isinstance(end, int) or end in categories:
                types[end if isinstance(end, int) else TEXT] += count
            elif not _is_mirrored(graph, kind, label, end, ends):
                is_mutual = graph.symmetric[graph.relation_ids[label]] or _MUTUAL.search(label.lower())
                links.append(
                    Link(kind, label, end, count >= MANY * uses[kind, label].heads, bool(is_mutual) and end == kind)
                )
        if types:
            fields.append(_field(graph, in_fields, kind, label, types.most_common(1)[0][0], None))
    kinds, edge_kinds = [kind for kind in kinds if kind not in categories], dict[str, Link]()
    for link in list(links):
        if value_types := graph.relation(link.label).edge_value_types:
            names = (link.label, f"{link.label} record", f"{link.head} {link.label} {link.tail}")
            if kind := next((name for name in names if name not in {*graph.things, *kinds}), ""):
                kinds.append(kind)
                edge_kinds[kind] = link
                links += _end_links(kind, link)
                fields += [
                    _field(graph, in_fields, kind, label, held[0], link) for label, held in value_types.items() if held
                ]
    return GraphCatalog(tuple(kinds), tuple(links), tuple(fields), edge_kinds, graph=graph, in_fields=in_fields)


def _kinds(graph: Graph) -> list[str]:
    """Return the kinds, the largest first. One such as "movie or year" is left out if each of its parts is a kind."""
    things, main = graph.things, set(graph.kinds)
    kinds = [kind for kind in things if " or " not in kind or not things.keys() >= set(kind.split(" or "))]
    kinds.sort(key=lambda kind: -len(things[kind]))
    dropped = set([kind for kind in kinds if kind not in main][MAX_FURTHER_KINDS:])
    return [kind for kind in kinds if kind not in dropped]


def _uses(graph: Graph, kinds: list[str]) -> dict[tuple[str, str], _Use]:
    """Count the edges of each kind and relation, in one pass over the triples. Stray uses are left out."""
    hashes = np.zeros(len(graph.entities), np.int64)  # equal for things that have the same kinds
    for kind, number in zip(kinds, np.random.default_rng(0).integers(len(TYPES), 2**40, len(kinds)), strict=True):
        hashes[graph.things[kind]] += number
    groups, distinct = factorize(hashes + graph.entities.types)
    examples = first_rows(groups, len(distinct))
    kinds_of: list[tuple[str, ...]] = [()] * len(examples)
    for kind in kinds:
        for group in sorted_set(groups[graph.things[kind]]).tolist():
            kinds_of[group] += (kind,)

    head, relation, tail = graph.triples[:, :3].T
    starts = relation * len(examples) + groups[head]
    takers = Counter[tuple[str, int]]()
    for code, count in _counted(starts[firsts(head) | firsts(relation)]):
        takers.update({(kind, code // len(examples)): count for kind in kinds_of[code % len(examples)]})

    found: dict[tuple[str, int], Counter[tuple[str, ...] | int]] = defaultdict(Counter)
    for code, count in _counted(starts * len(examples) + groups[tail]):
        start, end = divmod(code, len(examples))
        label, group = divmod(start, len(examples))
        shares = {kind: takers[kind, label] / len(graph.things[kind]) for kind in kinds_of[group]}
        for kind, share in shares.items():
            best = max(shares.values())
            if share == best or (share >= MIN_RELATIVE_USE * best and takers[kind, label] > _FEW):
                found[kind, label][graph.entities.types.item(examples[end]) or kinds_of[end]] += count
    totals, place = np.bincount(relation), {kind: place for place, kind in enumerate(kinds)}
    return {
        (kind, graph.relations[label]): _Use(takers[kind, label], found[kind, label])
        for kind, label in sorted(found, key=lambda key: (place[key[0]], key[1]))
        if takers[kind, label] >= MIN_TAKERS * len(graph.things[kind])
        or found[kind, label].total() >= MIN_SHARE * totals[label]
    }


def _counted(codes: Ints) -> Iterator[tuple[int, int]]:
    distinct, counts = np.unique(codes, return_counts=True)
    return zip(distinct.tolist(), counts.tolist(), strict=True)


def _main_ends(graph: Graph, use: _Use) -> dict[str | int, int]:
    """Return the fewest kinds and types of value that cover nearly all of the edges, each with its edges."""
    left, chosen = use.ends.copy(), dict[str | int, int]()
    while True:
        covered = Counter[str | int]()
        for end, count in left.items():
            covered.update(dict.fromkeys([end] if isinstance(end, int) else end, count))
        # Of kinds that cover as much, the smallest says most about the tails.
        best = max(covered, key=lambda end: (covered[end], -len(graph.things.get(str(end), ()))), default=None)
        if best is None or (chosen and covered[best] < MIN_SHARE * use.ends.total()):
            return chosen
        chosen[best] = covered[best]
        left = Counter({end: n for end, n in left.items() if end != best and (isinstance(end, int) or best not in end)})


def _categories(graph: Graph, ends: dict[tuple[str, str], dict[str | int, int]]) -> set[str]:
    """Return the kinds that are only names which other things point at, as genres and continents are.

    Many names that play several roles, as the people of a film do, stay a kind. So does one with unused things.
    """
    roles: dict[str, set[str]] = defaultdict(set)
    for (_, label), counts in ends.items():
        for end in counts:
            if isinstance(end, str):
                roles[end].add(label)
    described = {kind for kind, _ in ends}
    return {
        kind
        for kind, labels in roles.items()
        if kind not in described
        and (len(labels) == 1 or len(graph.things[kind]) <= MAX_LISTED)
        and not any(graph.relation_ids[label] in graph.edge_values for label in labels)
        and graph.degrees[graph.things[kind]].all()
    }


def _is_mirrored(
    graph: Graph, head: str, label: str, tail: str, ends: dict[tuple[str, str], dict[str | int, int]]
) -> bool:
    """An undirected edge between two kinds is stated both ways. Only the link from the larger kind is kept."""
    if not graph.symmetric[graph.relation_ids[label]] or head not in ends.get((tail, label), ()):
        return False
    return (len(graph.things[head]), head) < (len(graph.things[tail]), tail)


def _end_links(kind: str, link: Link) -> tuple[Link, Link]:
    labels = (link.head, link.tail) if link.head != link.tail else ("from", "to")
    return Link(kind, labels[0], link.head), Link(kind, labels[1], link.tail)


def _field(graph: Graph, in_fields: Bools, kind: str, label: str, node_type: int, edges: Link | None) -> Field:
    if node_type not in (THING, TEXT):
        return Field(kind, label, cast(FieldType, TYPES[node_type]))
    nodes, uses = _field_nodes(graph, in_fields, Field(kind, label, "text"), edges)
    texts, are_things = graph.entities.texts.take(nodes), not graph.is_value[nodes].any()
    if len(nodes) and are_things and pc.all(pc.match_substring_regex(texts, _ISO_DATE)).as_py():
        return Field(kind, label, "date")  # an untyped graph's years or days, which sort rightly as texts
    if len(nodes) > MAX_LISTED or not (are_things or uses >= MIN_REPEATS * len(nodes)):
        return Field(kind, label, "text")
    values = tuple(sorted(set(texts.to_pylist())))
    return Field(kind, label, "text", values if max(map(len, values), default=0) <= _LONGEST_LISTED else ())


def _field_nodes(graph: Graph, in_fields: Bools, field: Field, edges: Link | None) -> tuple[Ints, int]:
    """Return the distinct nodes of a field that have its type, and how often they are used."""
    if edges:
        rows = graph.edge_values[graph.relation_ids[edges.label]]
        nodes = rows.columns[field.label][graph.kind_mask(edges.head)[rows.head]]
        nodes = nodes[nodes >= 0]
    else:
        relation = graph.relation(field.label)
        nodes = relation.tail[graph.kind_mask(field.kind)[relation.head] & in_fields[relation.tail]]
    types = graph.entities.types[nodes]
    nodes = nodes[(types == TYPES.index(field.type)) | ((types == THING) & (field.type in ("text", "date")))]
    return sorted_set(nodes), len(nodes)
