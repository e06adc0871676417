"""The nodes and conditions of a query as SPARQL graph patterns."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kgqa.formats.write_rdf import Terms
from kgqa.graph.graph import Graph
from kgqa.graph.values import BOOLEAN, DATE, NUMBER, TEXT, THING
from kgqa.query.scope import Scope, Types, constant_type, incoming_edge, node_types, period, result_types
from kgqa.query.tree import AllOf, AnyOf, Column, Compare, Condition, Date, Edge, Node, Not, Operand, Query

_SIGNS = {"equal": "=", "less": "<", "at_most": "<=", "greater": ">", "at_least": ">="}
_TEXT_FUNCTIONS = {"contains": "CONTAINS", "starts_with": "STRSTARTS", "ends_with": "STRENDS"}
_DATATYPES = {DATE: "dateTime", BOOLEAN: "boolean", TEXT: "string"}


@dataclass
class Group:
    """The lines between a pair of braces, kept in the order in which SPARQL must evaluate them."""

    required: list[str] = field(default_factory=list)
    optional: list["str | Group"] = field(default_factory=list)
    late: list[str] = field(default_factory=list)  # what needs the optional variables
    filters: list[str] = field(default_factory=list)

    def add(self, lines: list[str], optional: bool = False) -> None:
        """Add a subquery or a group."""
        if optional:
            self.optional += ["OPTIONAL {", *indented(lines), "}"]
        else:
            self.required += ["{", *indented(lines), "}"]

    def lines(self) -> list[str]:
        lines = list(self.required)
        for item in self.optional:
            lines += [item] if isinstance(item, str) else ["OPTIONAL {", *indented(item.lines()), "}"]
        return lines + self.late + self.filters


class Bound(NamedTuple):
    """Where a node that columns refer to stands in the pattern."""

    node: str
    edge: list[str]  # the variables that identify the edge that leads to it
    group: Group


class Subject(NamedTuple):
    """What a condition is about: a node, or a statement with the values on an edge."""

    variable: str
    types: Types
    edge: Edge | None = None  # set for a statement


def indented(lines: list[str]) -> list[str]:
    return ["  " + line for line in lines]


def select(projection: str, body: Group, modifiers: str = "") -> list[str]:
    return [f"SELECT {projection} WHERE {{", *indented(body.lines()), "}" + modifiers]


def is_of_type(variable: str, value_type: int) -> str:
    return f"isNumeric({variable})" if value_type == NUMBER else f"DATATYPE({variable}) = xsd:{_DATATYPES[value_type]}"


class Patterns:
    """Writes patterns with variables that are unique within one SPARQL text."""

    def __init__(self, graph: Graph, write_nested: Callable[[Query], tuple[list[str], str]]) -> None:
        self.graph, self.terms, self._write_nested = graph, Terms(), write_nested
        self._used = Counter(["unbound"])

    def variable(self, hint: str) -> str:
        name = "_".join(re.findall("[a-z]+", hint.lower())[-3:]) or "x"
        self._used[name] += 1
        return f"?{name}{self._used[name] if self._used[name] > 1 else ''}"

    def root(self, scope: Scope, columns: Sequence[Column]) -> tuple[Group, dict[str, Bound]]:
        """Return the pattern of a query's root, and where the nodes that `columns` refer to stand in it."""
        root, group = scope.places[""].node, Group()
        variable = self.variable(root.id or root.kind or "answer")
        starts_triple = any(_starts_triple(condition) for condition in root.conditions)
        if not (root.names or root.kind is not None or incoming_edge(root) or starts_triple):
            group.required.append(f"{variable} rdfs:label [] .")
        wanted = {id(edge) for column in columns for edge in scope.places[column.node].path}
        reified = {id(scope.places[column.node].path[-1]) for column in columns if column.on_edge}
        bound = dict.fromkeys(("", root.id), Bound(variable, [], group))
        self._node(group, root, None, variable, _Wanted(wanted, reified, bound))
        return group, bound

    def _node(self, group: Group, node: Node, edge: Edge | None, variable: str, wanted: "_Wanted | None") -> None:
        graph, terms = self.graph, self.terms
        if node.names:
            named = dict.fromkeys(terms.node(graph, graph.ids[name]) for name in node.names)
            group.required.insert(0, f"VALUES {variable} {{ {' '.join(named)} }}")
        if node.kind in graph.things:
            group.required.append(f"{variable} a {terms.iri('kind', node.kind)} .")
        elif node.kind is not None:
            group.required.append(f"[] {terms.iri('rel', node.kind)} {variable} .")
            if THING in graph.relation(node.kind).tail_types:
                group.filters.append(f"FILTER(isLiteral({variable}))")
        for name in node.excluded:
            group.filters.append(f"FILTER(!sameTerm({variable}, {terms.node(graph, graph.ids[name])}))")
        for condition in node.conditions:
            self._condition(group, condition, Subject(variable, node_types(graph, node, edge)), wanted)

    def _condition(self, group: Group, condition: Condition, subject: Subject, wanted: "_Wanted | None" = None) -> None:
        if isinstance(condition, Compare):
            self._compare(group, condition, subject)
        elif isinstance(condition, Edge):
            self._edge(group, condition, subject.variable, wanted)
        elif isinstance(condition, AllOf):
            for part in condition.conditions:
                self._condition(group, part, subject)
        elif isinstance(condition, Not):
            group.filters += _wrapped("FILTER NOT EXISTS {", self._alone(condition.condition, subject), "}")
        else:
            self._any_of(group, condition, subject)

    def _alone(self, condition: Condition, subject: Subject) -> list[str]:
        group = Group()
        self._condition(group, condition, subject)
        return group.lines()

    def _any_of(self, group: Group, condition: AnyOf, subject: Subject) -> None:
        alternatives = [self._alone(part, subject) for part in condition.conditions]
        if all(_starts_triple(part) or (isinstance(part, Edge) and part.is_required) for part in condition.conditions):
            for place, lines in enumerate(alternatives):
                group.required += _wrapped("UNION {" if place else "{", lines, "}")
            return
        tests = [
            _wrapped("|| EXISTS {" if place else "EXISTS {", lines, "}") for place, lines in enumerate(alternatives)
        ]
        group.filters += _wrapped("FILTER(", [line for test in tests for line in test], ")")

    def _edge(self, group: Group, edge: Edge, start: str, wanted: "_Wanted | None") -> None:
        if edge.optional and not (wanted and id(edge) in wanted.edges):
            return
        inner = group if edge.is_required else Group()
        end, predicate = self.variable(edge.node.id or edge.node.kind or "x"), self.terms.iri("rel", edge.relation)
        head, tail = (end, start) if edge.direction == "backward" else (start, end)
        identity, has_values = [head, tail], self.graph.relation(edge.relation).edge_values is not None
        of_statements = has_values and edge.counts_statements
        if edge.conditions or of_statements or (has_values and wanted and id(edge) in wanted.reified):
            identity = [self.variable("link")]
            inner.required.append(f"{identity[0]} rdf:subject {head} ; rdf:predicate {predicate} ; rdf:object {tail} .")
        elif edge.direction == "either":
            inner.required.append(f"{head} {predicate}|^{predicate} {tail} .")
        else:
            inner.required.append(f"{head} {predicate} {tail} .")
        for condition in edge.conditions:
            self._condition(inner, condition, Subject(identity[0], (), edge))
        if wanted and edge.node.id:
            wanted.bound[edge.node.id] = Bound(end, identity if len(identity) == 1 else [start, end], inner)
        self._node(inner, edge.node, edge, end, None if edge.count else wanted)
        if edge.optional:
            group.optional.append(inner)
        elif edge.count:
            count = self.variable("count")
            lines = select(
                f"{start} (COUNT(DISTINCT {identity[0] if of_statements else end}) AS {count})",
                inner,
                f" GROUP BY {start}",
            )
            group.add(lines, optional=True)
            self._value_test(group, edge.count, f"COALESCE({count}, 0)", (NUMBER,), computed=True)

    def _compare(self, group: Group, test: Compare, subject: Subject) -> None:
        if not isinstance(test.subject, str):
            self._value_test(group, test, subject.variable, subject.types)
            return
        if subject.edge:
            prefix, types = "edge", self.graph.relation(subject.edge.relation).edge_value_types[test.subject]
        else:
            prefix, types = "rel", self.graph.relation(test.subject).tail_types
        start, value = f"{subject.variable} {self.terms.iri(prefix, test.subject)}", self.variable(test.subject)
        if test.operator == "absent":
            group.filters.append(f"FILTER NOT EXISTS {{ {start} [] }}")
        elif test.operator == "unequal":
            equal = Group()
            self._compare(equal, Compare(test.subject, "equal", test.value), subject)
            group.required.append(f"{start} [] .")
            group.filters += _wrapped("FILTER NOT EXISTS {", equal.lines(), "}")
        elif test.operator == "equal" and not isinstance(test.value, Query | Date | Column) and THING not in types:
            group.required.append(f"{start} {self._constant(test.value)} .")
        else:
            group.required.append(f"{start} {value} .")
            if test.operator != "present":
                self._value_test(group, test, value, types)

    def compare_columns(self, group: Group, test: Compare, variables: Mapping[Column, str], scope: Scope) -> None:
        """Add a condition of `Query.having`."""
        assert isinstance(test.subject, Column)
        self._value_test(group, test, variables[test.subject], scope.types(test.subject), True, variables, scope)

    def _value_test(
        self,
        group: Group,
        test: Compare,
        value: str,
        types: Types,
        computed: bool = False,
        variables: Mapping[Column, str] | None = None,
        scope: Scope | None = None,
    ) -> None:
        """Add a condition on one value. A `computed` value may be unbound, so nothing joins on it."""
        operator, operand = test.operator, test.value
        if operator in ("present", "absent"):
            group.filters.append(f"FILTER({'!' * (operator == 'absent')}BOUND({value}))")
            return
        if operator == "in_month":
            group.filters.append(f"FILTER(MONTH({value}) = {int(operand)})")  # type: ignore[arg-type]
            return
        if isinstance(operand, Query) and operator in ("equal", "unequal"):
            self._among(group, operand, value, operator == "unequal", computed)
            return
        if operator in _TEXT_FUNCTIONS:
            text, sought = self.comparable(group, value, types, TEXT), self.terms.text(str(operand).lower())
            group.filters.append(f"FILTER({_TEXT_FUNCTIONS[operator]}(LCASE({text}), {sought}))")
            return
        sides = [("at_least", operand), ("at_most", test.upper)] if operator == "between" else [(operator, operand)]
        for name, side in sides:
            assert side is not None
            expression = self._relational(group, name.removeprefix("un"), value, types, side, variables or {}, scope)
            if name == "unequal":
                present = [value] * value.startswith("?") + (
                    [variables[side]] if variables and isinstance(side, Column) else []
                )
                expression = " && ".join([*(f"BOUND({v})" for v in present), f"!COALESCE({expression}, false)"])
            group.filters.append(f"FILTER({expression})")

    def _relational(
        self,
        group: Group,
        operator: str,
        value: str,
        types: Types,
        operand: Operand,
        variables: Mapping[Column, str],
        scope: Scope | None,
    ) -> str:
        """Return the expression that compares a value with one operand."""
        sign = _SIGNS[operator]
        if isinstance(operand, Column):
            assert scope is not None
            other, other_types = variables[operand], scope.types(operand)
            is_mixed = operator != "equal" and len(other_types) > 1
            guard = f"{is_of_type(other, other_types[0])} && " if is_mixed else ""
            return f"{guard}{value} {sign} {other}"
        if isinstance(operand, Query):
            return f"{value} {sign} {self._extreme(group, operand, 'MAX' if '>' in sign else 'MIN')}"
        if isinstance(operand, Date):
            first, after = (self.terms.value(DATE, second) for second in period(operand))
            if operator == "equal":
                return f"{value} >= {first} && {value} < {after}"
            return f"{value} {'<' if '<' in sign else '>='} {first if operator in ('less', 'at_least') else after}"
        return f"{self.comparable(group, value, types, constant_type(operand))} {sign} {self._constant(operand)}"

    def _among(self, group: Group, query: Query, value: str, negated: bool, computed: bool) -> None:
        """Add the condition that a value is, or is not, one of a nested query's results."""
        lines, result = self._write_nested(query)
        if not negated and not computed and not query.columns[0].aggregate:
            inner = Group(filters=[f"FILTER(BOUND({result}))"])
            inner.add(lines)
            group.add(select(f"({result} AS {value})", inner))
            return
        matching = Group(filters=[f"FILTER({value} = {result})"])
        matching.add(lines)
        if negated and value.startswith("?"):
            group.filters.append(f"FILTER(BOUND({value}))")
        group.filters += _wrapped(f"FILTER {'NOT ' * negated}EXISTS {{", matching.lines(), "}")

    def _extreme(self, group: Group, query: Query, function: str) -> str:
        """Bind the least or the greatest result of a nested query, and return its variable."""
        (lines, result), inner, bound = self._write_nested(query), Group(), self.variable("bound")
        inner.add(lines)
        inner.filters.append(f"FILTER({is_of_type(result, result_types(query, self.graph)[0])})")
        group.add(select(f"({function}({result}) AS {bound})", inner))
        return bound

    def comparable(self, group: Group, value: str, types: Types, wanted: int) -> str:
        """Return the variable by which a value is compared with one of the `wanted` type: for a thing, its label."""
        if wanted != TEXT or THING not in types:
            return value
        label, present = self.variable("label"), self.variable("present")
        # An unbound value would match every label.
        group.late.append(f'BIND(COALESCE({value}, "") AS {present})')
        group.late.append(f"OPTIONAL {{ {present} rdfs:label {label} }}")
        if len(types) == 1:
            return label
        text = self.variable("text")
        group.late.append(f"BIND(COALESCE({label}, {value}) AS {text})")
        return text

    def _constant(self, constant: Operand | None) -> str:
        assert isinstance(constant, str | int | float)
        return (
            self.terms.text(constant)
            if isinstance(constant, str)
            else self.terms.value(constant_type(constant), constant)
        )


class _Wanted(NamedTuple):
    """The edges that lead to a query's columns and those whose values it shows, by `id`, and the nodes found."""

    edges: set[int]
    reified: set[int]
    bound: dict[str, Bound]


def _starts_triple(condition: Condition) -> bool:
    """Return whether a condition's pattern has a triple that starts at its subject, which makes that a thing."""
    if isinstance(condition, Compare):
        return condition.subject is not None and condition.operator != "absent"
    return isinstance(condition, Edge) and condition.is_required and condition.direction == "forward"


def _wrapped(opening: str, lines: list[str], closing: str) -> list[str]:
    return [f"{opening} {lines[0]} {closing}"] if len(lines) == 1 else [opening, *indented(lines), closing]
