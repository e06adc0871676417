"""Finding the two ends of each row of an edge list: rows of other tables, names, or typed values."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgqa.formats.assembly.cell_values import MAX_NAME, TYPED, typed_nodes
from kgqa.formats.assembly.collector import Collector
from kgqa.formats.assembly.rows import RowThings
from kgqa.formats.inference import titles
from kgqa.formats.inference.plan import Column, Plan, joined
from kgqa.formats.inference.value_types import MOST, choose_formats, guess_type
from kgqa.formats.mapping import ColumnMapping
from kgqa.formats.report import Report
from kgqa.formats.tabular.cells import Mask, integers, look_up, matches, pick, positions
from kgqa.graph.arrays import factorize, first_rows
from kgqa.graph.edges import Ints

UNKNOWN = "it points at no node or row; add the one with that id, or give the file that has it"
AMBIGUOUS = "several rows have the name or id that it points at; give each an id of its own"
LONG = "a long description is not an entity"
_SENTENCE = 12  # words
_MAY_BE_VALUE = r"(?i)^[-+−(]?(\pL{0,3}\p{Sc}|[a-z]{3,9}\.? )?[.,]?\d|^(true|false|yes|no)$"


class EdgeList:
    """The edges of an edge list or a link table. A list in a cell gives an edge for each item."""

    def __init__(self, plan: Plan, things: RowThings, nodes: list[Plan], collector: Collector, report: Report) -> None:
        self._plan, self._things, self._nodes, self._collector, self._report = plan, things, nodes, collector, report
        self._head, self._tail = plan.having("head")[0], plan.having("tail")[0]
        rows, heads = _expand(self._head, np.arange(len(plan.table)))
        index, self._tail_items = _expand(self._tail, rows)
        self.rows, self._head_items = rows[index], heads[index]
        self._kept = np.ones(len(self.rows), bool)
        relation, default = plan.first("relation"), pa.array([plan.relation], self._head.texts.type)
        self._labels = pa.concat_arrays([relation.texts, default]) if relation else default
        self._relations = relation.row_codes[self.rows] if relation else np.full(len(self.rows), -1)
        if plan.relation:
            self._relations = np.where(self._relations < 0, len(self._labels) - 1, self._relations)

    def read(self) -> tuple[Ints, pa.Array, Ints]:
        """Return the heads, the relations and the tails. An edge that is skipped has -1 at its ends."""
        head_codes, tail_codes = (
            look_up(self._head.codes, self._head_items),
            look_up(self._tail.codes, self._tail_items),
        )
        for part, codes in (("head", head_codes), ("relation", self._relations), ("tail", tail_codes)):
            self._skip(codes < 0, f"its {part} is missing; fill it in")
        self._skip(self._is_long(head_codes, tail_codes), LONG)
        heads = self._rows_pointed_at(self._head, self._head_items)
        tails = self._rows_pointed_at(self._tail, self._tail_items)
        if not self._tail.link and self._tail.type != "category":
            self._add_values(tails, tail_codes)
        self._add_names(self._head, heads, head_codes, self._plan.first("head id"), self._plan.first("head kind"))
        self._add_names(self._tail, tails, tail_codes, self._plan.first("tail id"), self._plan.first("tail kind"))
        relations = pick(self._labels, np.where(self._kept, self._relations, -1))
        return np.where(self._kept, heads, -1), relations, np.where(self._kept, tails, -1)

    def _skip(self, edges: Mask, reason: str) -> None:
        self._plan.table.skip(self._report, np.unique(self.rows[edges & self._kept]), reason)
        self._kept &= ~edges

    def _is_long(self, head_codes: Ints, tail_codes: Ints) -> Mask:
        def each(texts: pa.Array, codes: Ints, flags: Mask | None = None) -> Mask:
            flags = integers(pc.utf8_length(texts)) > MAX_NAME if flags is None else flags
            return np.append(flags, False)[codes]

        texts = self._tail.texts
        is_sentence = each(texts, tail_codes, integers(pc.count_substring(texts, " ")) >= _SENTENCE)
        describes = matches(self._labels, rf"(?i)(^|[\W_])({'|'.join(sorted(titles.PROSE))}|definition)$")
        is_sentence &= each(texts, tail_codes, matches(texts, r"\.$")) | each(self._labels, self._relations, describes)
        too_long = each(self._head.texts, head_codes) | each(texts, tail_codes) | each(self._labels, self._relations)
        return too_long | (is_sentence & (self._tail.link is None))

    def _rows_pointed_at(self, end: Column, items: Ints) -> Ints:
        """The row of a table of things that each end is, by its id, name or code. It is -1 for anything else."""
        if end.link:
            things, ambiguous = self._things.linked(end, end.link)
            self._skip(np.append(ambiguous, False)[items], AMBIGUOUS)
            things = look_up(things, items)
            self._skip((things == -1) & (not end.link.is_by_name), UNKNOWN)
            return things
        if not self._nodes or end.type or not end.filled:
            return np.full(len(items), -1)
        codes = look_up(end.codes, items)
        things, ambiguous = _by_edge(self._things.by_key(end.texts, self._nodes), codes)
        self._choose_by_kind(end, codes, things, ambiguous)
        is_id = self._holds_ids(end, codes, (things != -1) | ambiguous)
        by_name, has_namesake = _by_edge(self._things.by_name(end.texts, self._nodes), codes)
        is_number = matches(end.texts, r"^[\d.,]+$")[codes]
        is_named = ((things == -1) & ~ambiguous) | (~is_id & is_number)
        if end is self._tail:  # the year 1984 is not the book
            by_name[is_number & (self._shares(by_name != -1) < 1)] = -1
        things, ambiguous = np.where(is_named, by_name, things), np.where(is_named, has_namesake, ambiguous)
        by_code, has_shared_code = _by_edge(self._things.by_code(end.texts, self._nodes), codes)
        is_coded = (things == -1) & ~ambiguous & (self._shares((by_code != -1) | has_shared_code) >= 0.5)
        things, ambiguous = np.where(is_coded, by_code, things), np.where(is_coded, has_shared_code, ambiguous)
        self._skip(ambiguous, AMBIGUOUS)
        self._skip(is_id & (things == -1), UNKNOWN)
        return things

    def _choose_by_kind(self, end: Column, codes: Ints, things: Ints, ambiguous: Mask) -> None:
        """Where an id is in several tables, a column such as source_type says which is meant."""
        kinds = self._plan.first("head kind" if end is self._head else "tail kind")
        if kinds is None or not ambiguous.any():
            return
        named = [titles.kind_of(text) for text in kinds.texts[:1_000].to_pylist()]
        for plan in self._nodes:
            meant = [code for code, kind in enumerate(named) if kind == plan.kind]
            chosen = ambiguous & np.isin(kinds.row_codes[self.rows], meant)
            things[chosen], ambiguous[chosen] = _by_edge(self._things.by_key(end.texts, [plan]), codes[chosen])

    def _holds_ids(self, end: Column, codes: Ints, found: Mask) -> Mask:
        """Whether each end is meant as an id. Beside p1 knows p2, the tails of p1 born 1971 are not."""
        keys = [key for plan in self._nodes if plan.having("name") for key in plan.having("key") if not key.link]
        if not keys or not (found & self._kept).any():
            return np.zeros(len(codes), bool)
        shapes = pa.concat_arrays([_shapes(key.texts).unique() for key in keys])
        looks_like_id = (positions(_shapes(end.texts), shapes) >= 0)[codes]
        is_number = matches(end.texts, r"^\d+$")[codes]
        most = found[self._kept].mean() >= 0.5 if end is self._head else self._shares(found) >= 0.5
        return (most & (found | looks_like_id | matches(end.texts, r"^\S*\d$")[codes])) | (
            looks_like_id & ~is_number & matches(end.texts, r"\d")[codes]
        )

    def _shares(self, chosen: Mask) -> np.ndarray:
        """For each edge, the share of its relation's edges that are chosen."""
        groups = np.where(self._kept, self._relations, len(self._labels))
        return (np.bincount(groups, chosen) / np.bincount(groups).clip(1))[groups]

    def _add_values(self, tails: Ints, codes: Ints) -> None:
        """Give each relation whose tails are numbers, dates or booleans typed values, shown as they are written."""
        head, tail, given = self._head, self._tail, self._tail.given
        if not tail.filled:
            return
        free = self._kept & (tails == -1)
        if not given.type:
            free &= self._shares(matches(tail.texts, _MAY_BE_VALUE)[codes] & free) >= MOST
        if not free.any():
            return
        is_head, has_numbered_nodes = (positions(tail.texts, head.texts) >= 0)[codes], head.share(r"^\d+$") > 0.5
        edges = np.flatnonzero(free)
        edges = edges[self._relations[edges].argsort(kind="stable")]
        typed = []
        for part in np.split(edges, np.flatnonzero(np.diff(self._relations[edges])) + 1):
            label = self._labels[self._relations[part[0]]].as_py()
            column = Column(label, tail.texts.take(codes[part]), ColumnMapping(type=given.type, format=given.format))
            are_nodes = is_head[part].all() or (has_numbered_nodes and column.is_integer and not self._nodes)
            if not given.type and are_nodes and not (titles.YEARS | titles.MEASURES).intersection(column.words):
                continue
            column.rows, column.type = self.rows[part], given.type or guess_type(column)
            typed.append((part, column))
        choose_formats([column for _, column in typed], self._plan.table, self._report)
        for part, column in typed:
            if column.type in TYPED:
                tails[part] = typed_nodes(column, self._collector, as_written=True)[column.codes]
            elif given.type == "text":
                tails[part] = self._collector.builder.add_values(column.texts)[column.codes]

    def _add_names(self, end: Column, nodes: Ints, codes: Ints, ids: Column | None, kinds: Column | None) -> None:
        """Make things of the remaining ends. Equal names are one thing, unless a column gives them different ids."""
        edges = np.flatnonzero(self._kept & (nodes == -1))
        if ids is None:
            groups, used = factorize(codes[edges])
            things = self._collector.add_names(end.texts.take(used))
        else:
            names, id_texts = end.texts.take(codes[edges]), ids.row_texts.take(self.rows[edges])
            groups, identities = factorize(joined([names, id_texts], "\x1f"))
            first = first_rows(groups, len(identities))
            things = self._collector.add_names(names.take(first), id_texts.take(first), identities)
        nodes[edges] = things[groups]
        if kinds is not None:
            kept = np.flatnonzero(self._kept)
            pairs = nodes[kept] * (len(kinds.texts) + 1) + kinds.row_codes[self.rows[kept]]
            kept = kept[np.unique(pairs, return_index=True)[1]]
            self._collector.add_kinds(nodes[kept], pick(kinds.texts, kinds.row_codes[self.rows[kept]]))
        elif end.type == "category" and not self._plan.is_edge_list:
            self._collector.add_kinds(things, titles.kind_of_values(end.label))


def _by_edge(found: tuple[Ints, Mask], codes: Ints) -> tuple[Ints, Mask]:
    """Spread what was found for each distinct text over the edges."""
    return look_up(found[0], codes), np.append(found[1], False)[codes]


def _expand(column: Column, rows: Ints) -> tuple[Ints, Ints]:
    """Repeat each of the rows once for each of its items. Return their positions, and the items, with -1 for none."""
    sizes = np.bincount(column.rows, minlength=column.size)
    repeats = sizes[rows].clip(1)
    index = np.arange(len(rows)).repeat(repeats)
    items = (sizes.cumsum() - sizes)[rows][index] + np.arange(len(index)) - (repeats.cumsum() - repeats)[index]
    return index, np.where(sizes[rows][index] > 0, items, -1)


def _shapes(ids: pa.Array) -> pa.Array:
    """Write c17 and p3 alike."""
    return pc.replace_substring_regex(pc.replace_substring_regex(ids, r"\d+", "0"), r"\pL+", "a")
