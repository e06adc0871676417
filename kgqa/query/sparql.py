"""A query as SPARQL 1.1, for the graph as `kgqa export-graph` writes it."""

import re

from kgqa.formats.write_rdf import PREFIXES
from kgqa.graph.graph import Graph
from kgqa.graph.values import NUMBER
from kgqa.query.scope import Scope, compared_as
from kgqa.query.sparql_patterns import Group, Patterns, indented, is_of_type, select
from kgqa.query.tree import Column, Query
from kgqa.query.validation import validate

_FUNCTIONS = {"sum": "SUM", "mean": "AVG", "least": "MIN", "greatest": "MAX"}
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


def to_sparql(query: Query, graph: Graph) -> str:
    """Write a query as SPARQL that gives the same rows. A thing comes back as its IRI."""
    validate(query, graph)
    patterns = Patterns(graph, lambda nested: _Select(nested, patterns).lines())
    text = "\n".join(_Select(query, patterns).lines()[0])
    used = set(re.findall(r"(\w+):", _STRING.sub("", text)))
    return "".join(f"PREFIX {prefix}: <{iri}>\n" for prefix, iri in PREFIXES.items() if prefix in used) + text


class _Select:
    """Writes one query, or one nested query."""

    def __init__(self, query: Query, patterns: Patterns) -> None:
        self._query, self._patterns, self._scope = query, patterns, Scope(query, patterns.graph)
        self._plain = [column for column in query.all_columns if not column.aggregate]
        self._measures = [column for column in query.all_columns if column.aggregate]

    def lines(self) -> tuple[list[str], str]:
        """Return the lines of the query, and the variable of its first column."""
        query, patterns = self._query, self._patterns
        body, variables, identity = self._grouped() if self._measures else self._matches(self._plain)
        for test in query.having:
            assert isinstance(test.subject, Column)
            patterns.compare_columns(body, test, variables, self._scope)
        keys = [self._sort_key(body, sort.column, variables[sort.column]) for sort in query.order]
        order = [f"DESC({key})" if sort.descending else key for key, sort in zip(keys, query.order, strict=True)]
        if query.is_cut:
            body = self._cut(body, identity, keys, order)
        else:  # a row without a value to sort by goes last
            for place, key in enumerate(keys):
                if len(variables) > 1 or key not in variables.values():
                    order[place] = f"(!BOUND({key})) {order[place]}"
        shown = [variables[column] for column in query.columns]
        if query.yes_or_no:
            return ["ASK {", *indented(body.lines()), "}"], shown[0]
        for place, variable in enumerate(shown):
            if variable in shown[:place]:
                shown[place] = patterns.variable("again")
                body.late.append(f"BIND({variable} AS {shown[place]})")
        modifiers = f" ORDER BY {' '.join(order)}" if order else ""
        return select(f"DISTINCT {' '.join(shown)}", body, modifiers), shown[0]

    def _matches(
        self, plain: list[Column], measure: Column | None = None
    ) -> tuple[Group, dict[Column, str], list[str]]:
        """Return the pattern for some columns, each column's variable, and the variables that identify a row.

        With a `measure`, only matches that have something to aggregate are kept, and they identify the row.
        """
        patterns, columns = self._patterns, [*plain, *filter(None, [measure])]
        body, bound = patterns.root(self._scope, columns)
        variables, identity = {}, []
        for column in columns:
            place = bound[column.node]
            owner = place.edge if column.on_edge else [place.node]
            is_optional = self._scope.is_optional(column.node)
            if column.relation is None:
                variables[column] = owner[-1]
            elif column.source in variables:
                variables[column] = variables[column.source]
            else:
                variables[column] = patterns.variable(column.relation)
                predicate = patterns.terms.iri("edge" if column.on_edge else "rel", column.relation)
                triple = f"{owner[-1]} {predicate} {variables[column]} ."
                is_needed = column is measure or len(plain) == 1
                if is_needed and not is_optional:
                    body.required.append(triple)
                else:
                    place.group.optional.append(f"OPTIONAL {{ {triple} }}")
            if column is measure:
                counts_values = column.aggregate == "count" and column.relation is not None
                identity = [*([] if counts_values else owner), variables[column]]
                if is_optional or (column.relation is not None and column.source in variables):
                    body.filters.append(f"FILTER(BOUND({variables[column]}))")
            elif measure is None:
                identity += [*owner, variables[column]]
        is_certain = (c.relation is None or len(plain) == 1 for c in plain if not self._scope.is_optional(c.node))
        if plain and not any(is_certain):
            body.filters.append(f"FILTER({' || '.join(f'BOUND({variables[column]})' for column in plain)})")
        return body, variables, list(dict.fromkeys(identity))

    def _grouped(self) -> tuple[Group, dict[Column, str], list[str]]:
        """Join the groups with one subquery for each aggregate, so that no join makes a value count twice."""
        patterns, plain, body = self._patterns, self._plain, Group()
        variables = {column: patterns.variable(column.relation or column.node or "group") for column in plain}
        # An unbound variable would join with every group, so a missing key is "" until the joins are done.
        keys = variables.copy() if len(plain) < 2 else {column: patterns.variable("key") for column in plain}

        def keyed(found: dict[Column, str]) -> str:
            sources = (found[c] if len(plain) < 2 else f'COALESCE({found[c]}, "")' for c in plain)
            return " ".join(f"({source} AS {key})" for source, key in zip(sources, keys.values(), strict=True))

        first = self._measures[0]
        # If every group has something to count, that subquery lists the groups by itself.
        counts_all = first.aggregate == "count" and first.relation is None and not self._scope.is_optional(first.node)
        if plain and not counts_all:
            groups, found, _ = self._matches(plain)
            body.add(select(f"DISTINCT {keyed(found)}", groups))
        for measure in self._measures:
            matches, found, identity = self._matches(plain, measure)
            result = variables[measure] = patterns.variable(str(measure.aggregate))
            value, grouping = found[measure], f" GROUP BY {' '.join(keys.values())}" if plain else ""
            if measure.aggregate != "count" and len(self._scope.source_types(measure)) > 1:
                matches.filters.append(f"FILTER({is_of_type(value, self._scope.types(measure)[0])})")
            if not plain and measure.aggregate == "count" and len(identity) == 1:
                body.add(select(f"(COUNT(DISTINCT {value}) AS {result})", matches))
                continue
            distinct = Group()
            distinct.add(select(f"DISTINCT {keyed(found)} {' '.join(identity)}".replace("  ", " "), matches))
            if measure.aggregate != "count":
                call, grouping = f"{_FUNCTIONS[str(measure.aggregate)]}({value})", f"{grouping} HAVING(COUNT(*) > 0)"
            else:
                call = "COUNT(*)"
            is_total = measure.aggregate == "count" and (not plain or (measure is first and counts_all))
            target = patterns.variable("counted") if measure.aggregate == "count" and not is_total else result
            lines = select(" ".join([*keys.values(), f"({call} AS {target})"]), distinct, grouping)
            body.add(lines, optional=not is_total and len(self._query.all_columns) > 1)
            if target != result:
                body.late.append(f"BIND(COALESCE({target}, 0) AS {result})")
        for column, key in keys.items():
            if key != variables[column]:
                body.late.append(f'BIND(IF(sameTerm({key}, ""), ?unbound, {key}) AS {variables[column]})')
        if not plain and len(self._measures) > 1 and all(c.aggregate != "count" for c in self._measures):
            body.filters.append(f"FILTER({' || '.join(f'BOUND({variables[c]})' for c in self._measures)})")
        return body, variables, list(variables.values())

    def _sort_key(self, body: Group, column: Column, variable: str) -> str:
        """Return the variable to sort by. In a column of mixed types, only the commonest type has one."""
        types = self._scope.types(column) or (NUMBER,)
        main = compared_as(types[0])
        value = self._patterns.comparable(body, variable, types, main)
        if len(types) == 1:
            return value
        key = self._patterns.variable("key")
        body.late.append(f"BIND(IF({is_of_type(value, main)}, {value}, ?unbound) AS {key})")
        return key

    def _cut(self, body: Group, identity: list[str], keys: list[str], order: list[str]) -> Group:
        """Keep the rows that sort like one within the limit, which keeps ties."""
        query, distinct_keys = self._query, list(dict.fromkeys(keys))
        body.filters.append(f"FILTER({' && '.join(f'BOUND({key})' for key in distinct_keys)})")
        modifiers = f" ORDER BY {' '.join(order)}"
        modifiers += f" OFFSET {query.offset}" * bool(query.offset) + f" LIMIT {query.limit}" * bool(query.limit)
        within, kept = Group(), {key: self._patterns.variable("kept") for key in distinct_keys}
        within.add(select(f"DISTINCT {' '.join(dict.fromkeys([*identity, *keys]))}", body, modifiers))
        joined = Group(required=["{", *indented(body.lines()), "}"])
        joined.add(select("DISTINCT " + " ".join(f"({key} AS {copy})" for key, copy in kept.items()), within))
        joined.filters.append(f"FILTER({' && '.join(f'{key} = {copy}' for key, copy in kept.items())})")
        return joined
