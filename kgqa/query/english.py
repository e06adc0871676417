"""A query in plain English, in phrases that each know the words of the question that they came from."""

import calendar
from dataclasses import dataclass

import numpy as np

from kgqa.graph.graph import Graph
from kgqa.graph.values import DATE, NUMBER, THING
from kgqa.query.labels import Wording, is_plural, plural, wording_of, words_of
from kgqa.query.phrases import Phrase, Phrases, join, listed, ordinal
from kgqa.query.scope import Scope, incoming_edge, result_types
from kgqa.query.tree import AnyOf, Column, Compare, Condition, Date, Edge, Node, Not, Operand, Part, Query
from kgqa.query.validation import validate

STATED_ONLY = ", going by stated facts only"

_OPERATORS = {
    "equal": "is",
    "unequal": "is not",
    "less": "is less than",
    "at_most": "is at most",
    "greater": "is more than",
    "at_least": "is at least",
    "between": "is between",
    "contains": "contains",
    "starts_with": "starts with",
    "ends_with": "ends with",
    "in_month": "is in",
    "present": "is stated",
    "absent": "is not stated",
}
_FOR_DATES = {
    "less": "is before",
    "at_most": "is no later than",
    "greater": "is after",
    "at_least": "is no earlier than",
}
_AGGREGATES = {"sum": "total", "mean": "average", "least": "lowest", "greatest": "highest"}
_ENDS = {NUMBER: ("lowest", "highest"), DATE: ("earliest", "latest")}


@dataclass(frozen=True)
class Description:
    text: str
    parts: tuple[Phrase, ...]  # their texts, end to end, are `text`


def describe(query: Query, graph: Graph) -> Description:
    """Say what a query asks for, as a phrase such as "the capital of the countries that border Peru"."""
    validate(query, graph)
    parts = Describer(query, graph).query() + ([Phrase(STATED_ONLY)] if relies_on_absence(query) else [])
    return Description("".join(part.text for part in parts), tuple(parts))


def column_titles(query: Query, graph: Graph) -> tuple[str, ...]:
    """Return a heading for each column of a valid query's result."""
    return ("answer",) if query.yes_or_no else tuple(map(Describer(query, graph).title, query.columns))


def relies_on_absence(query: Query) -> bool:
    """Return whether a fact that the graph lacks could make the result wrong, and not merely incomplete."""
    return query.yes_or_no or any(
        isinstance(part, Not)
        or (isinstance(part, Column) and part.aggregate in ("count", "sum", "mean"))
        or (isinstance(part, Edge) and part.count is not None)
        or (isinstance(part, Compare) and part.operator == "absent")
        for part in query.walk()
    )


class Describer:
    """Words the parts of one valid query."""

    def __init__(self, query: Query, graph: Graph) -> None:
        self._query, self._graph, self._scope = query, graph, Scope(query, graph)

    def query(self) -> Phrases:
        query, root = self._query, self._query.root
        if query.yes_or_no and root.names and root.conditions:
            among = Node(root.kind, (), root.conditions, root.excluded)
            text = join("whether ", self._names(root.names, root), " is among ", self._node(among, None, the=True))
        elif query.yes_or_no:
            text = join("whether there are any ", self._node(root, None, short=False))
        else:
            text = self._columns()
        return text + self.selection()

    def selection(self) -> Phrases:
        """Describe which rows are kept, and their order."""
        query, text = self._query, list[Phrase]()
        for place, test in enumerate(query.having):
            assert isinstance(test.subject, Column)
            subject = join("the ", self._titled(test.subject))
            text += join(" and " if place else ", where ", subject, " ", self._predicate(test))
        return text + self._order()

    def title(self, column: Column) -> str:
        node, path, _ = self._scope.places[column.node]
        noun = self._noun(node, path[-1] if path else None)
        if path and path[-1].direction == "forward" and self._wording(path[-1]).form == "noun":
            noun = self._wording(path[-1]).text
        elif path and column.relation is None and not column.on_edge and noun == self._noun(self._query.root, None):
            link = f" linked by “{words_of(path[-1].relation)}”"
            return f"number of {plural(noun)}{link}" if column.aggregate else noun + link
        what = noun if column.relation is None else words_of(column.relation)
        if column.aggregate == "count":
            counted = (
                f"'{words_of(path[-1].relation)}' links" if column.on_edge and not column.relation else plural(what)
            )
            return f"number of {'different ' if column.relation else ''}{counted}"
        if path and column.relation is not None and not column.on_edge:
            what = f"{noun}{'’' if noun.endswith('s') else '’s'} {what}"
        if column.aggregate in ("least", "greatest"):
            return f"{_ENDS[self._scope.types(column)[0]][column.aggregate == 'greatest']} {what}"
        return f"{_AGGREGATES[column.aggregate]} {what}" if column.aggregate else what

    def _titled(self, column: Column) -> Phrase:
        return Phrase(self.title(column), "result", column.words)

    def _columns(self) -> Phrases:
        query, root = self._query, self._query.root
        measures = [column for column in query.columns if column.aggregate]
        plain = [column for column in query.columns if not column.aggregate]
        keys = [column for column in query.all_columns if not column.aggregate]
        if measures:
            if query.all_columns == (Column(aggregate="count"),):
                counted = self._node(root, None, short=False)
                return join(Phrase("the number of", "result", measures[0].words), " ", counted)
            text = join("the ", listed([[self._titled(column)] for column in measures], " and "))
            if keys:
                text += join(" for each ", listed([[self._titled(column)] for column in keys], " and "))
            if (
                keys
                and measures[0] == Column(aggregate="count")
                and not (root.names or root.conditions or root.excluded)
            ):
                return text
            joint = (
                " of " if not keys and all(not column.node and column.relation for column in measures) else ", among "
            )
            return join(text, joint, self._node(root, None, the=True))
        if plain[0] == Column():
            others = [[self._titled(column)] for column in plain[1:]]
            return self._node(root, None, the=True) + (join(", with their ", listed(others, " and ")) if others else [])
        titles = listed([[self._titled(column)] for column in plain], " and ")
        return join("the ", titles, " of ", self._node(root, None, the=True))

    def _order(self) -> Phrases:
        query, text = self._query, []
        for place, sort in enumerate(query.order):
            types = self._scope.types(sort.column) or (THING,)
            end = _ENDS.get(types[0], ("first", "last"))[sort.descending]
            if place or not query.is_cut:
                direction = f"{end} first" if types[0] in _ENDS else "Z to A" if sort.descending else "A to Z"
                lead = ", then by " if place else ", sorted by "
                text += join(lead, self._titled(sort.column), " ", Phrase(f"({direction})", "result", sort.words))
                continue
            first, last = query.offset + 1, query.offset + (query.limit or 0)
            if query.limit is None:
                kept = f"all but the {query.offset} with the"
            elif query.offset and last == first:
                kept = f"the one with the {ordinal(first)}"
            elif query.offset:
                kept = f"those with the {ordinal(first)} to {ordinal(last)}"
            else:
                kept = f"the {'one' if last == 1 else last} with the"
            text += join(", keeping ", Phrase(f"{kept} {end}", "result", sort.words), " ", self._titled(sort.column))
        return text

    def _node(self, node: Node, edge: Edge | None, the: bool = False, short: bool = True, last: bool = True) -> Phrases:
        """Describe a node. If `short`, it may be called after an edge, as in "the capital of Peru".

        Unless it is `last` in its sentence, a node with conditions is put in parentheses to show where they end.
        """
        conditions = [condition for condition in node.conditions if not self._only_supplies_columns(condition)]
        source = incoming_edge(node) if short and not node.names and node.kind is None else None
        if source and (node.excluded or self._wording(source).form != "noun" or source.conditions or _is_bare(source)):
            source = None
        if node.names:
            text = self._names(node.names, node)
        elif source:
            conditions.remove(source)
            owner = self._node(source.node, source, the=True, last=last and not conditions)
            text = join("the ", Phrase(self._wording(source).text, "relation", source.words), " of ", owner)
        else:
            text = join("the " if the else "", Phrase(plural(self._noun(node, edge)), "kind", node.words))
        if node.excluded:
            text += join(" other than ", listed([[Phrase(self._shown(n), "name")] for n in node.excluded], " and "))
        if not conditions:
            return text
        text += join(" ", self._clauses(conditions, " and "))
        return text if last else join("(", text, ")")

    def _only_supplies_columns(self, condition: Condition) -> bool:
        """Return whether an edge need not be described, because it asks nothing and the columns' titles say it."""
        if not isinstance(condition, Edge) or not _is_bare(condition) or self._query.yes_or_no:
            return False
        used = condition.node.id and any(column.node == condition.node.id for column in self._query.all_columns)
        return condition.optional or bool(
            used and self._wording(condition).form == "noun" and condition.direction == "forward"
        )

    def _names(self, names: tuple[str, ...], part: Part) -> Phrases:
        return listed([[Phrase(self._shown(name), "name", part.words)] for name in names], " or ")

    def _shown(self, name: str) -> str:
        node = self._graph.ids[name]
        return self._graph.entities.texts[node].as_py() if self._graph.is_value[node] else name

    def _noun(self, node: Node, edge: Edge | None) -> str:
        """Call a node after its kind, or else after the one kind that an edge allows it."""
        if node.kind is not None:
            return words_of(node.kind)
        ends = [(edge.relation, edge.direction != "backward")] if edge else []
        ends += [
            (c.relation, c.direction == "backward") for c in node.conditions if isinstance(c, Edge) and c.is_required
        ]
        for label, is_tail in ends:
            if is_tail and THING not in self._graph.relation(label).tail_types:
                return words_of(label)
            # A kind such as "movie or year" says that a node is both.
            kinds = [set(kind.split(" or ")) for kind in self._graph.relation(label).end_kinds[is_tail]]
            if kinds and (shared := set.intersection(*kinds)):
                return words_of(" or ".join(sorted(shared)))
        named = {self._graph.kind_of[self._graph.ids[name]] for name in node.names}
        return words_of(self._graph.kinds[named.pop()]) if len(named) == 1 else "thing"

    def _wording(self, edge: Edge) -> Wording:
        if THING not in self._graph.relation(edge.relation).tail_types:
            return Wording("noun", words_of(edge.relation).removeprefix("has "))
        heads, tails = self._graph.relation(edge.relation).end_kinds
        return wording_of(edge.relation, heads[:1] == tails[:1])

    def _clauses(self, conditions: list[Condition], joint: str) -> Phrases:
        clauses = [self.clause(c, last=len(conditions) == 1) for c in conditions]
        return join(*(item for clause in clauses for item in (joint, clause)))[1:]

    def clause(self, condition: Condition, last: bool) -> Phrases:
        """Describe a condition as a clause that begins with "that" or "whose"."""
        if isinstance(condition, Compare):
            label = condition.subject
            if label is None and isinstance(condition.value, Query) and condition.operator in ("equal", "unequal"):
                verb = "that are among" if condition.operator == "equal" else "that are not among"
                return join(Phrase(verb, "condition", condition.words), " ", self._operand(condition.value))
            subject = words_of(str(label)) if label else "name" if isinstance(condition.value, str) else "value"
            if label and isinstance(condition.value, bool):
                return join(
                    "for which ", Phrase(f"“{subject}”", "relation", condition.words), " ", self._predicate(condition)
                )
            return join("whose ", Phrase(subject, "relation", condition.words), " ", self._predicate(condition))
        if isinstance(condition, Edge):
            return self._edge(condition, None, last)
        if isinstance(condition, Not):
            inner = condition.condition
            if isinstance(inner, Edge) and not inner.count:
                return self._edge(inner, condition, last)
            if isinstance(inner, Compare) and inner.subject and inner.operator not in ("unequal", "present", "absent"):
                no, label = Phrase("no", "condition", condition.words), words_of(str(inner.subject))
                return join(
                    "that have ", no, " ", Phrase(label, "relation", inner.words), " that ", self._predicate(inner)
                )
            negation = Phrase("that are not", "condition", condition.words)
            return join(negation, " (ones ", self.clause(inner, True), ")")
        joint = " or " if isinstance(condition, AnyOf) else " and "
        clauses = self._clauses(list(condition.conditions), joint)
        clauses = [Phrase(joint, "condition", condition.words) if c.text == joint else c for c in clauses]
        return clauses if last else join("(", clauses, ")")

    def _edge(self, edge: Edge, negation: Not | None, last: bool) -> Phrases:
        wording, forward = self._wording(edge), edge.direction != "backward"
        ends_clause = last and not edge.conditions and (forward or wording.form == "noun")
        other = self._node(edge.node, edge, short=not edge.count, last=ends_clause and not (negation or edge.count))
        if negation and not edge.node.names and other[0].role == "kind":
            other = join("any ", other)
        if edge.count:
            amount = self._predicate(edge.count)
            quantifier = amount[0].text.replace("is not", "other than").replace("less", "fewer").removeprefix("is")
            other = join(Phrase(quantifier.strip() or "exactly", "condition", edge.count.words), amount[1:], " ", other)
        no = [Phrase("not", "condition", negation.words), Phrase(" ")] if negation else []
        is_one = bool(edge.node.names) or other[0].text == "the "
        subject_is = "is " if is_one else "are "

        def said(text: str) -> Phrase:
            return Phrase(text, "relation", edge.words)

        if wording.form == "noun" and not forward:
            text = join("that are ", no, "the ", said(wording.text), " of ", other)
        elif wording.form == "noun" and edge.node.is_unconstrained and not edge.count:
            text = join(
                "that have ", Phrase("no", "condition", negation.words) if negation else "some", " ", said(wording.text)
            )
        elif wording.form == "noun" and (negation or edge.count):
            text = join("that ", "do " if no else "", no, "have ", other, " as their ", said(wording.text))
        elif wording.form == "noun":
            joint = " include " if is_plural(wording.text) else " is " if is_one else " is among "
            text = join("whose ", said(wording.text), joint, other)
        elif wording.form == "state":
            subject = join("are ") if forward else join(other, " ", subject_is)
            text = join("that ", subject, no, said(wording.text), join(" ", other) if forward else [])
        else:
            singular = is_one and not forward
            auxiliary = "did " if wording.text == wording.plural else "does " if singular else "do "
            verb = (
                join(auxiliary, no, said(wording.base)) if no else [said(wording.text if singular else wording.plural)]
            )
            text = join("that ", verb, " ", other) if forward else join("that ", other, " ", verb)
        if edge.counts_statements:
            text += join(" (counting repeats)")
        if edge.direction == "either":
            text += join(" (either way round)")
        if edge.conditions:
            text += join(" (by a link ", self._clauses(list(edge.conditions), " and "), ")")
        return text + join(" (if any)") if edge.optional else text

    def _predicate(self, test: Compare) -> Phrases:
        verb, value = _OPERATORS[test.operator], test.value
        if isinstance(value, Query):
            is_date = result_types(value, self._graph)[:1] == (DATE,)
        else:
            is_date = self._scope.types(value)[:1] == (DATE,) if isinstance(value, Column) else isinstance(value, Date)
        if is_date:
            verb = _FOR_DATES.get(test.operator, verb)
        if isinstance(value, Date) and test.operator in ("equal", "unequal"):
            verb += " in" if len(value.date) < len("-1999-03-") else " on"
        text = [Phrase(verb, "condition", test.words)]
        if test.operator == "in_month":
            return join(text, " ", Phrase(calendar.month_name[int(value)], "condition", test.words))  # type: ignore[arg-type]
        for joint, operand in ((" ", value), (" and ", test.upper)):
            if operand is not None:
                text += join(joint, self._operand(operand, test))
        return text

    def _operand(self, operand: Operand, test: Compare | None = None) -> Phrases:
        if isinstance(operand, Query):
            nested = Describer(operand, self._graph).query()
            is_short = not (operand.root.conditions or operand.having or operand.order)
            return nested if is_short else join("(", nested, ")")
        if isinstance(operand, Column):
            return join("the ", self._titled(operand))
        if isinstance(operand, Date):
            return [Phrase(operand.date.replace("T", " "), "condition", operand.words)]
        if isinstance(operand, bool):
            text = "yes" if operand else "no"
        else:
            text = f"“{operand}”" if isinstance(operand, str) else np.format_float_positional(float(operand), trim="-")
        return [Phrase(text, "condition", test.words if test else ())]


def _is_bare(edge: Edge) -> bool:
    """Return whether an edge asks nothing of the node at its end, apart from a kind."""
    return not (edge.node.names or edge.node.conditions or edge.node.excluded or edge.conditions)
