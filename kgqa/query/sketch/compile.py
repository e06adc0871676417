"""Turns a sketch, which speaks of a catalog, into a query on that catalog's graph."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from kgqa.errors import KgqaError
from kgqa.graph.values import THING, TYPES
from kgqa.query import tree
from kgqa.query.sketch.catalog import Hop, Link
from kgqa.query.sketch.graph_catalog import GraphCatalog
from kgqa.query.sketch.graph_catalog_comparisons import Comparisons, all_of
from kgqa.query.sketch.tree import AnyOf, Column, Condition, Named, Not, Related, Sketch, Test, Value, ValueOf
from kgqa.query.validation import MAX_ROW_NUMBER, validate

_AGGREGATES: dict[str | None, tree.Aggregate] = {
    "count": "count",
    "sum": "sum",
    "avg": "mean",
    "min": "least",
    "max": "greatest",
}


def compile_sketch(sketch: Sketch, catalog: GraphCatalog, words: Sequence[str] = ()) -> tree.Query:
    """Return the valid query that a sketch stands for, or raise `KgqaError`.

    `words` are the question's, from which a number is known to have been typed as a percentage.
    """
    query = _Compiler(catalog, words).query(sketch)
    validate(query, catalog.graph)
    return query


@dataclass(eq=False)
class _Place:
    """Things that a column could refer to. Places form a tree, which can be hung from any of them."""

    kind: str
    words: tuple[int, ...] = ()
    parent: "_Place | None" = None
    hop: Hop | None = None  # from the parent to here
    hop_words: tuple[int, ...] = ()
    optional: bool = False
    children: list["_Place"] = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)  # those that are not plain edges
    excluded: list[str] = field(default_factory=list)
    id: str = ""

    @property
    def names(self) -> tuple[str, ...]:
        named = next((condition for condition in self.conditions if isinstance(condition, Named)), None)
        return tuple(str(name.value) for name in named.names) if named else ()

    def add(self, hop: Hop, words: tuple[int, ...], optional: bool = False) -> "_Place":
        self.children.append(child := _Place(hop.end, (), self, hop, words, optional))
        return child

    def ancestors(self) -> Iterator["_Place"]:
        """Yield this place, and each above it."""
        yield self
        yield from self.parent.ancestors() if self.parent else ()

    def make_root(self) -> None:
        """Turn round the edges between this place and the root."""
        if (parent := self.parent) and self.hop:
            parent.make_root()
            parent.children.remove(self)
            self.children.insert(0, parent)
            parent.parent, parent.hop, parent.hop_words = self, self.hop.opposite, self.hop_words
            self.parent, self.hop, self.optional = None, None, False


class _Compiler:
    def __init__(self, catalog: GraphCatalog, words: Sequence[str]) -> None:
        self._catalog, self._graph, self._ids = catalog, catalog.graph, 0
        self._comparisons = Comparisons(catalog, words, self.query)

    def query(self, sketch: Sketch) -> tree.Query:
        sketch = self._normalised(sketch)
        root = _Place(sketch.kind, sketch.words)
        self._attach(root, sketch.conditions)
        places = {column: self._place_of(root, column, _is_optional(sketch, column)) for column in sketch.all_columns}
        self._complete(root)
        root = self._rooted(root, sketch, places)

        def columns(column: Column) -> list[tree.Column]:
            return self._columns(column, places[column], root)

        shown = tuple(dict.fromkeys(each for column in sketch.columns for each in columns(column)))
        having: tuple[tree.Compare, ...] = ()
        if sketch.having:
            measure = sketch.having.column
            test = replace(sketch.having.test, field=None if measure.aggregate == "count" else measure.field)
            if not isinstance(condition := self._comparisons.test(test, columns(measure)[0]), tree.Compare):
                raise KgqaError("A group can be compared with only one value.")
            having = (condition,)
        count, sort = sketch.nth or sketch.top, sketch.sort
        limit, offset = (1, _whole(sketch.nth) - 1) if sketch.nth else (sketch.top and _whole(sketch.top), 0)
        order: tuple[tree.Sort, ...] = ()
        if sort or count:  # "any five" are the first five by name
            self._check_sortable(sort or sketch.columns[0])
            key = columns(sort)[0] if sort else shown[0]
            order = (tree.Sort(key, sketch.descending, words=count.words if count else key.words),)
        return tree.Query(self._node(root), shown, having, order, limit or None, offset, sketch.yes_or_no)

    def _normalised(self, sketch: Sketch) -> Sketch:
        first = sketch.columns[0]
        if sketch.yes_or_no and (sketch.top or sketch.nth or (first.aggregate and not sketch.having)):
            raise KgqaError("A yes or no about a ranking or a total would always be yes.")
        is_extreme = sketch.all_columns == (first,) and first.aggregate in ("min", "max")
        if is_extreme and first.field and self._comparisons.holds_things(first.field):  # they can only be sorted
            plain = replace(first, aggregate=None)
            return replace(sketch, columns=(plain,), sort=plain, descending=first.aggregate == "max", top=Value(1.0))
        return sketch

    def _attach(self, place: _Place, conditions: Sequence[Condition]) -> None:
        for condition in conditions:
            if isinstance(condition, Related) and not condition.count:
                end = self._end(place, condition.hop) or place.add(condition.hop, condition.words)
                self._attach(end, condition.conditions)
            elif place.kind in self._catalog.edge_kinds and (moved := _on_one_end(condition)):
                self._attach(place, [moved])
            else:
                place.conditions.append(condition)

    def _end(self, place: _Place, hop: Hop) -> _Place | None:
        """An edge has one thing at each end. Return the place that stands for that at `hop`, if there is one yet."""
        if place.kind not in self._catalog.edge_kinds:
            return None
        if place.hop and place.hop.opposite == hop:
            return place.parent
        return next((child for child in place.children if child.hop == hop), None)

    def _place_of(self, place: _Place, column: Column, optional: bool) -> _Place:
        for hop in column.path:
            known = self._end(place, hop) or next((child for child in place.children if child.hop == hop), None)
            place = known or place.add(hop, column.words, optional)
        return place

    def _complete(self, place: _Place) -> None:
        """Give every edge both of its ends, and leave a named thing out of those that share something with it."""
        for link in self._catalog.ends_of.get(place.kind, ()):
            if not self._end(place, Hop(link)):
                place.add(Hop(link), ())
        for test in place.conditions:
            if isinstance(test, Test) and test.operator == "=":
                place.excluded += [str(each.name.value) for each in test.operands if isinstance(each, ValueOf)]
        line = list(place.ancestors())
        for depth in range(2, len(line), 2):
            hops = [each.hop for each in line[:depth] if each.hop]
            if hops == [hop.opposite for hop in reversed(hops)]:
                for one, other in ((place, line[depth]), (line[depth], place)):
                    one.excluded += other.names
        for child in place.children:
            self._complete(child)

    def _rooted(self, root: _Place, sketch: Sketch, places: dict[Column, _Place]) -> _Place:
        """Choose the query's root. It is the group if groups with a count of zero matter, and it is never an edge."""
        groups = {place for column, place in places.items() if not column.aggregate}
        counted = _count_that_may_be_zero(sketch)
        group = groups.pop() if len(groups) == 1 else None
        if counted and group and group is not places[counted] and group.kind not in self._catalog.edge_kinds:
            group.make_root()
            list(places[counted].ancestors())[-2].optional = True
            return group
        if root.kind in self._catalog.edge_kinds:
            root = next(child for child in root.children if child.hop == Hop(self._catalog.ends_of[root.kind][0]))
            root.make_root()
        return root

    def _columns(self, column: Column, place: _Place, root: _Place) -> list[tree.Column]:
        """Return a column of the query. For edges themselves, there is one for each end."""
        label, aggregate = column.field and column.field.label, _AGGREGATES.get(column.aggregate)
        if place.kind not in self._catalog.edge_kinds:
            return [tree.Column(self._id(place, root), label or None, aggregate, words=column.words)]
        if label or aggregate:
            return [tree.Column(self._id(place.children[0], root), label or None, aggregate, True, words=column.words)]
        ends = (self._end(place, Hop(link)) for link in self._catalog.ends_of[place.kind])
        unnamed_first = sorted(filter(None, ends), key=lambda end: bool(end.names))
        return [tree.Column(self._id(end, root), words=column.words) for end in unnamed_first]

    def _id(self, place: _Place, root: _Place) -> str:
        if place is not root and not place.id:
            self._ids += 1
            place.id = f"n{self._ids}"
        return place.id

    def _check_sortable(self, column: Column) -> None:
        held = column.field
        if held and not column.aggregate and held.kind not in self._catalog.edge_kinds:
            main = self._graph.relation(held.label).tail_types[0]
            if TYPES[main] != held.type and (main != THING or not self._comparisons.holds_things(held)):
                raise KgqaError(f"'{held.label}' holds mostly values of another type, so these cannot be sorted.")

    def _node(self, place: _Place) -> tree.Node:
        names, rest = place.names, list(place.conditions)
        excluded, words = [] if names else list(place.excluded), place.words
        if named := next((condition for condition in rest if isinstance(condition, Named)), None):
            rest.remove(named)
            words = tuple(dict.fromkeys(word for name in named.names for word in name.words))
        for condition in list(rest):
            if isinstance(condition, Not) and isinstance(condition.condition, Named):
                rest.remove(condition)
                excluded += [str(name.value) for name in condition.condition.names]
        conditions = (*map(self._edge, place.children), *(self._condition(place.kind, each) for each in rest))
        kind = None if names or self._is_implied(place) else place.kind
        return tree.Node(kind, names, conditions, tuple(dict.fromkeys(excluded)), place.id, words=words)

    def _is_implied(self, place: _Place) -> bool:
        """Return whether an edge that leads to the place says its kind, so that the description need not."""
        hops = [child.hop.opposite for child in place.children if child.hop and not child.optional]
        for hop in [place.hop] if place.hop else hops[:1]:
            if not (hop.reversed or hop.link.symmetric or hop.start in self._catalog.edge_kinds):
                return self._graph.relation(hop.link.label).end_kinds[1] == [place.kind]
        return False

    def _edge(self, place: _Place) -> tree.Edge:
        """Return the edge from a place's parent to it. A place that stands for edges is passed through."""
        assert place.hop
        link, against, far = place.hop.link, place.hop.reversed, place
        tests: tuple[tree.Condition, ...] = ()
        if place.kind in self._catalog.edge_kinds:
            link, far = self._catalog.edge_kinds[place.kind], place.children[0]
            against = place.hop.link != self._catalog.ends_of[place.kind][0]
            tests = tuple(self._condition(place.kind, condition) for condition in place.conditions)
        direction: tree.Direction = "backward" if against else "forward"
        if far is place and self._is_stated_one_way(link):
            direction = "either"
        words = tuple(dict.fromkeys([*place.hop_words, *(place.words + far.hop_words) * (far is not place)]))
        return tree.Edge(link.label, self._node(far), direction, tests, optional=place.optional, words=words)

    def _is_stated_one_way(self, link: Link) -> bool:
        return link.symmetric and not self._graph.symmetric[self._graph.relation_ids[link.label]]

    def _condition(self, kind: str, condition: Condition) -> tree.Condition:
        """Compile a condition that no column refers to."""
        match condition:
            case Named(names):
                among = tree.Query(tree.Node(names=tuple(str(name.value) for name in names), words=condition.words))
                return tree.Compare(None, "equal", among, words=condition.words)
            case Not(Test() as test):
                return self._comparisons.negated(test, condition.words)
            case Not(inner):
                return tree.Not(self._condition(kind, inner), words=condition.words)
            case AnyOf(options):
                return tree.AnyOf(tuple(self._condition(kind, option) for option in options), words=condition.words)
            case Test(held):
                return self._comparisons.test(condition, held.label if held else None)
        if kind in self._catalog.edge_kinds:
            raise KgqaError("A condition cannot choose between the values on an edge and the things at its ends.")
        start = _Place(kind)
        self._attach(start, [replace(condition, count=None)])
        self._complete(start.children[0])
        start.excluded.clear()
        node = self._node(start)
        if node.names or node.excluded or (condition.count and len(node.conditions) > 1):
            raise KgqaError("A path cannot return to the thing that it starts from here.")
        if not condition.count:
            return all_of(node.conditions)
        edge, count = node.conditions[0], self._comparisons.test(condition.count, None)
        if not isinstance(count, tree.Compare) or not isinstance(edge, tree.Edge):
            raise KgqaError("A count can be compared with only one value.")
        return replace(edge, count=count, counts_statements=condition.hop.end in self._catalog.edge_kinds)


def _on_one_end(condition: Condition) -> Related | None:
    """Rewrite a condition on an edge that concerns only one of its ends as a condition on that end."""
    match condition:
        case Not(Related(hop, inner, None)) if inner:
            negations = tuple(Not(each, words=condition.words) for each in inner)
            return Related(hop, negations if len(inner) == 1 else (AnyOf(negations),), words=condition.words)
        case AnyOf(options):
            edges = [each for each in options if isinstance(each, Related) and len(each.conditions) == 1]
            if (
                len(edges) == len(options)
                and len({(edge.hop, edge.count) for edge in edges}) == 1
                and not edges[0].count
            ):
                return Related(edges[0].hop, (replace(condition, conditions=tuple(e.conditions[0] for e in edges)),))
    return None


def _is_optional(sketch: Sketch, column: Column) -> bool:
    """Return whether a row is kept if it lacks the edges that only this column needs."""
    measured = {each.path for each in sketch.all_columns if each.aggregate}
    if measured:
        return bool(column.aggregate) and len(measured) > 1
    return column != sketch.columns[0] and not (column == sketch.sort and (sketch.top or sketch.nth))


def _count_that_may_be_zero(sketch: Sketch) -> Column | None:
    """Return the count by which the fewest are asked for, or that is compared in a way that 0 may pass."""
    if sketch.sort and sketch.sort.aggregate == "count" and not sketch.descending:
        return sketch.sort
    if sketch.having and sketch.having.column.aggregate == "count":
        test = sketch.having.test
        if test.operator in ("<", "<=", "!=") or (test.operator != ">" and Value(0.0) in test.operands):
            return sketch.having.column
    return None


def _whole(count: Value) -> int:
    if isinstance(count.value, str) or not (1 <= count.value <= MAX_ROW_NUMBER and float(count.value).is_integer()):
        raise KgqaError(f"{count.value} is not a number of rows.")
    return int(count.value)
