"""A table's rows as edges, or as nodes with their properties."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from kgqa.errors import KgqaError
from kgqa.formats.columns import EdgeColumns, NodeColumns, find_columns
from kgqa.formats.delimited import Row
from kgqa.formats.draft import LONG, MAX_NAME, Draft, clean, is_long

_SAMPLE = 2_000  # rows
_TOO_WIDE = "it has more cells than the others; put quotation marks around a name that holds the separator"
_UNKNOWN = "no node file has that id; add the node, or give the file that has it"


class Table:
    def __init__(self, name: str, stem: str, rows: Iterator[Row], given: Sequence[str]) -> None:
        """`stem` is the relation of a table that has no column for it."""
        self.name, self._stem, self._rest, self._first = name, stem, rows, list(islice(rows, _SAMPLE))
        if not self._first:
            raise KgqaError(f"{name} is empty.")
        self.columns = find_columns(name, self._first, given)

    def read(self, draft: Draft) -> None:
        """Tables of nodes are to be read first."""
        if isinstance(self.columns, NodeColumns):
            self._read_nodes(draft, self.columns)
        else:
            self._explain(draft, self.columns)
            self._read_edges(draft, self.columns)

    def _rows(self, draft: Draft) -> Iterator[Row]:
        """Those after the header, each as wide as it."""
        header, width = self.columns.header, self.columns.width
        titles, start = ([], 0) if header is None else (self._first[header][1], header + 1)
        for number, cells in self._first[: header or 0]:
            draft.skip(self.name, number, "it is above the header", " | ".join(filter(None, cells)))
        for number, cells in chain(self._first[start:], self._rest):
            if len(cells) > width and any(cells[width:]):
                draft.skip(self.name, number, _TOO_WIDE, " | ".join(cells))
            elif cells != titles:  # files joined end to end repeat it
                yield number, cells if len(cells) >= width else cells + [""] * (width - len(cells))

    def _explain(self, draft: Draft, columns: EdgeColumns) -> None:
        name, (line, first) = self.name, self._first[0]
        if columns.header is None and columns.relation is not None and len(first) > columns.relation:
            others = [cells[columns.relation] for _, cells in self._first[1:] if len(cells) > columns.relation]
            if first[columns.relation] not in others and len(others) > 5 * len(set(others)):
                draft.notes.append(
                    f"{name}: line {line} ({', '.join(first)[:80]}) was read as a triple. If it is a header, give its "
                    "titles with --columns HEAD,RELATION,TAIL."
                )
        if columns.relation is None:
            draft.notes.append(f"{name} has no column for the relation, so each edge is called '{self._stem}'.")
        if columns.unused:
            draft.notes.append(f"{name}: these columns are not read: {', '.join(columns.unused)}.")
        if columns.of_nodes and not draft.declared:
            draft.notes.append(f"{name} refers to nodes by id. Give the node files too, so that they have names.")

    def _read_edges(self, draft: Draft, columns: EdgeColumns) -> None:
        name, known = self.name, draft.nodes if columns.of_nodes and draft.declared else None
        head_space, tail_space = (f"{space}:" * bool(space) for space in columns.spaces)
        typed = [(end, column) for end, column in enumerate(columns.kinds) if column is not None]
        for number, cells in self._rows(draft):
            head, tail = cells[columns.head], cells[columns.tail]
            relation = self._stem if columns.relation is None else cells[columns.relation]
            if "\n" in head + relation + tail and self._swallows(head + relation, tail):
                raise KgqaError(f"{name}, line {number}: a cell runs on into the next rows. Check its quotation marks.")
            head, relation, tail = clean(head), clean(relation), clean(tail)
            if not (head and relation and tail):
                reason = f"its {'head' if not head else 'tail' if relation else 'relation'} is missing; fill it in"
            elif max(len(head), len(relation)) > MAX_NAME or is_long(relation, tail, False):
                reason = LONG
            elif known is not None and not (head_space + head in known and tail_space + tail in known):
                reason = _UNKNOWN
            else:
                ends = draft.node(head_space + head), draft.node(tail_space + tail)
                draft.link(ends[0], relation, ends[1])
                for end, column in typed:
                    draft.kinds[ends[end]].add(clean(cells[column]))
                continue
            draft.skip(name, number, reason, " | ".join(cells).rstrip("| "))

    def _swallows(self, start: str, tail: str) -> bool:
        """Whether a line break comes from an unclosed quotation mark. In a description it is no such sign."""
        after = tail.split("\n")[1:2]
        return "\n" in start or any(
            re.search(rf"([,;])(?:\S[^,;]*\1){{{self.columns.width - 2}}}\S", own) for own in after
        )

    def _read_nodes(self, draft: Draft, columns: NodeColumns) -> None:
        for number, cells in self._rows(draft):
            if not (key := clean(cells[columns.key])):
                draft.skip(self.name, number, "its id is missing; fill it in", " | ".join(cells))
                continue
            draft.declared.add(node := draft.node(f"{columns.space}:{key}" if columns.space else key))
            labels = "" if columns.kind is None else cells[columns.kind]
            draft.kinds[node].update(map(clean, labels.replace(":", ";").split(";")) if labels else [columns.space])
            for column, (title, several) in columns.properties.items():
                for value in cells[column].split(";") if several else [cells[column]]:
                    if reason := draft.describe(node, title, value):
                        draft.skip(self.name, number, reason, f"{title}: {value}")
