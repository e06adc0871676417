"""Finding a table's header, and which of its columns are the head, the relation and the tail."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from kgqa.errors import KgqaError
from kgqa.formats.delimited import Row

_HEADS = "head subject source from src start subj sub s h node1 entity1 e1 startnode sourcenode fromnode x u"
_RELATIONS = "relation predicate relationship rel pred p r edge edgetype edgelabel property verb link type label"
_TAILS = "tail object target to dst dest destination end obj o t node2 entity2 e2 endnode targetnode tonode y v value"
_ENDINGS = ("", "name", "label", "entity", "type", "id")  # the likeliest first; "type" is for the relation only
_KIND_ENDINGS = ("type", "kind", "class", "category")
_INDEX = re.compile(r"|unnamed\d*|index|indexlevel\d*|row|no|n|id")
_HEADER_WITHIN = 20  # rows
_GIVE = "Name them with --columns HEAD,RELATION,TAIL, by their titles or their numbers from 1."


@dataclass(frozen=True)
class EdgeColumns:
    head: int
    relation: int | None  # None where every row has the same relation
    tail: int
    width: int
    header: int | None = None  # its place among the rows
    kinds: tuple[int | None, int | None] = (None, None)
    spaces: tuple[str, str] = ("", "")  # Neo4j's ID spaces
    of_nodes: bool = False  # the ends are ids, which a node file names
    unused: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class NodeColumns:
    key: int
    kind: int | None
    width: int
    header: int
    space: str
    properties: dict[int, tuple[str, bool]]  # each one's name, and whether it holds a list


def find_columns(name: str, rows: Sequence[Row], given: Sequence[str] = ()) -> EdgeColumns | NodeColumns:
    """`rows` are the first of the table. `given` holds the titles or numbers of its head, relation and tail."""
    for place, (_, cells) in enumerate(rows[:_HEADER_WITHIN]):
        if found := _given(cells, place, given) or _usual(cells, place):
            if isinstance(found, NodeColumns) or not given or _given(cells, place, given):
                return found
            return _numbered(name, rows[place:], given, place)
    return _numbered(name, rows, given, None) if given else _headless(name, rows)


def _plain(title: str) -> str:
    return re.sub(r"[\W_]", "", title.lower())


def _space(title: str) -> str:
    return "".join(re.findall(r"\((.*)\)", title))


def _given(cells: list[str], place: int, given: Sequence[str]) -> EdgeColumns | None:
    titles = list(map(_plain, cells))
    if not given or any(map(str.isdecimal, given)) or not all(_plain(own) in titles for own in given):
        return None
    head, *relation, tail = (titles.index(_plain(own)) for own in given)
    return _edges(cells, place, head, relation[0] if relation else None, tail)


def _usual(cells: list[str], place: int) -> EdgeColumns | NodeColumns | None:
    titles = [_plain(cell.partition("(")[0]) for cell in cells]

    def marked(pattern: str) -> int | None:
        return next((i for i, cell in enumerate(cells) if re.fullmatch(pattern, cell, re.IGNORECASE)), None)

    def usual(stems: str, endings: Sequence[str]) -> int | None:
        wanted = (stem + ending for ending in endings for stem in stems.split())
        return next((titles.index(title) for title in wanted if title in titles), None)

    head, tail = marked(r"~from|.*:START_ID(\(.*\))?"), marked(r"~to|.*:END_ID(\(.*\))?")
    if head is not None and tail is not None:
        return _edges(cells, place, head, marked(r"~label|.*:TYPE"), tail, of_nodes=True)
    if (key := marked(r"~id|.*:ID(\(.*\))?")) is not None:
        return _nodes(cells, place, key, marked(r"~label|.*:LABEL"))
    for_ends = [ending for ending in _ENDINGS if ending != "type"]
    head, relation, tail = usual(_HEADS, for_ends), usual(_RELATIONS, _ENDINGS), usual(_TAILS, for_ends)
    found = [head, relation, tail]
    spare = [i for i, title in enumerate(titles) if i not in found and not _INDEX.fullmatch(title)]
    if found.count(None) == 1 and len(spare) == 1 and place == 0 and titles[spare[0]] not in ("weight", "count"):
        head, relation, tail = (spare[0] if own is None else own for own in found)
    if head is not None and tail is not None:
        return _edges(cells, place, head, relation, tail)
    if (key := usual("id nodeid", [""])) is not None and usual("name label title", [""]) is not None:
        return _nodes(cells, place, key, usual("type kind class category labels", [""]))
    return None


def _edges(
    cells: list[str], place: int, head: int, relation: int | None, tail: int, of_nodes: bool = False
) -> EdgeColumns:
    titles = list(map(_plain, cells))

    def kind(end: int) -> int | None:
        stem = re.sub(r"(?<=.)(name|label|id)$", "", titles[end])
        return next((titles.index(stem + ending) for ending in _KIND_ENDINGS if stem + ending in titles), None)

    kinds = (kind(head), kind(tail))
    used = {head, relation, tail, *kinds}
    unused = [cell for i, cell in enumerate(cells) if i not in used and not _INDEX.fullmatch(titles[i])]
    spaces = (_space(cells[head]), _space(cells[tail])) if of_nodes else ("", "")
    return EdgeColumns(head, relation, tail, len(cells), place, kinds, spaces, of_nodes, unused)


def _nodes(cells: list[str], place: int, key: int, kind: int | None) -> NodeColumns:
    properties = {
        i: (title, "[]" in cell)
        for i, cell in enumerate(cells)
        if (title := cell.partition(":")[0].strip()) and i != kind and not cell.upper().endswith(":IGNORE")
        if not (_INDEX.fullmatch(_plain(title)) or (i == key and ":" not in cell))
    }
    return NodeColumns(key, kind, len(cells), place, _space(cells[key]), properties)


def _numbered(name: str, rows: Sequence[Row], given: Sequence[str], header: int | None) -> EdgeColumns:
    width = _usual_width(rows)
    if not all(own.isdecimal() and 1 <= int(own) <= width for own in given):
        first = next(cells for _, cells in rows if len(cells) >= width)
        raise KgqaError(f"{name} has no columns {', '.join(given)}. It begins with: {', '.join(first)[:200]}. {_GIVE}")
    head, *relation, tail = (int(own) - 1 for own in given)
    return EdgeColumns(head, relation[0] if relation else None, tail, width, header)


def _headless(name: str, rows: Sequence[Row]) -> EdgeColumns:
    width = _usual_width(rows)
    whole = [(number, cells) for number, cells in rows if len(cells) >= width]
    counted = [cells[0] for _, cells in whole]
    index = int(width > 3 and all(map(str.isdecimal, counted[1:])) and len(set(counted)) == len(counted))
    where = f"{name}, line {whole[0][0]}"
    if width < 3:
        raise KgqaError(
            f"{where}: expected a head, a relation and a tail, separated by tabs, commas, semicolons or pipes. "
            "Two columns need the header source,target."
        )
    if width - index > 3:
        raise KgqaError(f"{where}: it is unclear which of its {width} columns hold the triples. {_GIVE}")
    heads, middles, lasts = ({cells[index + i] for _, cells in whole} for i in range(3))
    if len(middles) > 3 * len(lasts) and len(middles & heads) > len(lasts & heads) + 2:
        order = ",".join(str(index + i) for i in (1, 3, 2))
        raise KgqaError(
            f"{where}: the last column looks like the relations, and there is no header. If it is, give "
            f"--columns {order}; if not, --columns {index + 1},{index + 2},{index + 3}."
        )
    numbers = whole[0][1][:width] == ["", "0", "1", "2"][1 - index :]  # what pandas calls columns that have no names
    return EdgeColumns(index, index + 1, index + 2, width, rows.index(whole[0]) if numbers else None)


def _usual_width(rows: Sequence[Row]) -> int:
    widths = sorted(max(i for i, cell in enumerate(cells, 1) if cell) for _, cells in rows)
    return widths[len(widths) * 3 // 5]
