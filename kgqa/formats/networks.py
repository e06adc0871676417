"""NetworkX graphs, and GraphML through NetworkX."""

import re
from collections.abc import Mapping, Sequence
from typing import Any
from xml.parsers import expat

from kgqa.errors import KgqaError
from kgqa.formats.draft import Draft, clean
from kgqa.formats.tables import as_text
from kgqa.formats.unpacking import Source

_RELATIONS = ("relation", "predicate", "relationship", "labele", "label", "type", "rel", "edge_type", "name", "key")
_KINDS = ("labelv", "labels", "kind", "type", "node_type", "entity_type", "class")
_MAX_ENTITY = 10_000  # characters of an XML entity


def xml_root(source: Source) -> str:
    """The root's name, once the whole file is known to be well formed and to declare no entity that is a danger."""
    parser, sizes, root = expat.ParserCreate(), dict[str, int](), list[str]()

    def declare(name: str, _: bool, value: str | None, *__: Any) -> None:
        sizes[name] = len(value or "") + sum(sizes.get(inner, 1) for inner in re.findall(r"&([^;]+);", value or ""))
        if value is None or sizes[name] > _MAX_ENTITY:
            cause = "is in another file, which is not read" if value is None else "expands without bounds"
            raise KgqaError(f"{source.name}, line {parser.CurrentLineNumber}: the entity {name} {cause}. Remove it.")

    def start(name: str, _: Any) -> None:
        root.append(name.rpartition(":")[2].lower())
        parser.StartElementHandler = None

    parser.EntityDeclHandler, parser.StartElementHandler = declare, start
    try:
        with source.path.open("rb") as file:
            parser.ParseFile(file)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise KgqaError(
            f"{source.name}, line {error.lineno}: this is not valid XML: {cause}. Export it again."
        ) from error
    return root[0]


def read_graphml(source: Source, draft: Draft) -> None:
    import networkx

    with source.path.open("rb") as file:
        read_network(source.name, source.stem, networkx.read_graphml(file), draft)


def read_network(name: str, stem: str, network: Any, draft: Draft) -> None:
    """An undirected edge is stated both ways. `stem` is the relation of an edge that names none."""
    for key, attributes in network.nodes(data=True):
        draft.declared.add(node := draft.node(clean(as_text(key))))
        kind = _first(attributes, _KINDS)
        draft.kinds[node].update(map(clean, as_text(attributes.get(kind)).split(":")))
        for title, values in attributes.items():
            for value in map(as_text, values if isinstance(values, list | tuple | set) else [values]):
                drawing = title in ("x", "y", "shape_type", "color", "size")
                if title != kind and not drawing and (reason := draft.describe(node, str(title), value)):
                    draft.skip(name, None, reason, f"{key} | {title} | {value}")
    unused, unlabelled = set(), 0
    for head, tail, *key, attributes in network.edges(data=True, **{"keys": True} if network.is_multigraph() else {}):
        title = _first(attributes, _RELATIONS)
        keyed = key[0] if key and isinstance(key[0], str) and not re.search(r"\d", key[0]) else ""
        relation = clean(as_text(attributes.get(title))) or keyed
        unused |= attributes.keys() - {title, "id"}
        unlabelled += not relation
        ends = [draft.node(clean(as_text(end))) for end in (head, tail)]
        for start, end in [ends] if network.is_directed() or relation else [ends, ends[::-1]]:
            draft.link(start, relation or stem, end)
    if unlabelled:
        draft.notes.append(f"{name}: {unlabelled:,} edges have no relation or label, and are called '{stem}'.")
    if unused:
        draft.notes.append(f"{name}: these properties of edges are not read: {', '.join(sorted(map(str, unused)))}.")


def _first(attributes: Mapping[Any, Any], titles: Sequence[str]) -> Any:
    own = {str(title).lower(): title for title in attributes}
    return next((own[title] for title in titles if title in own), None)
