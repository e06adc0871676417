"""Adding planned tables to a graph."""

import numpy as np

from kgqa.formats import limits
from kgqa.formats.assembly.cell_values import MAX_NAME, value_nodes
from kgqa.formats.assembly.collector import Collector
from kgqa.formats.assembly.edges import AMBIGUOUS, UNKNOWN, EdgeList
from kgqa.formats.assembly.rows import RowThings
from kgqa.formats.inference.plan import Column, Plan
from kgqa.formats.inference.titles import kind_of_values
from kgqa.formats.report import Report
from kgqa.formats.tabular.cells import matches
from kgqa.graph.builder import GraphBuilder
from kgqa.graph.edges import Ints


def add_tables(plans: list[Plan], builder: GraphBuilder, report: Report) -> int:
    """Add the things and edges of all tables. Return how many edges were stated, repeated ones included."""
    collector, nodes = Collector(builder), [plan for plan in plans if plan.role == "things"]
    things = RowThings(collector)
    facts = [(plan, column) for plan in nodes for column in plan.columns if column.is_fact]
    if sum(column.filled for _, column in facts) > limits.MAX_TRIPLES:
        raise limits.too_many("triples", limits.MAX_TRIPLES)
    spelling = {column.label.lower(): column.label for _, column in reversed(facts)}  # City and city are one relation
    for plan in sorted(nodes, key=lambda plan: not plan.having("name")):
        heads = things[plan]
        for column in plan.columns:
            if column.is_fact and column.filled:
                tails = _item_nodes(plan, column, things, collector, report)
                collector.add_edges(heads[column.rows], spelling[column.label.lower()], tails, {})
    for plan in plans:
        if plan.role == "edges":
            edges, values = EdgeList(plan, things, nodes, collector, report), {}
            ends = edges.read()
            for column in plan.having("value", "link"):
                by_row = np.full(column.size, -1)
                by_row[column.rows] = _item_nodes(plan, column, things, collector, report)
                values[column.label] = by_row[edges.rows]
            collector.add_edges(*ends, values)
    collector.finish()
    return collector.edge_count


def _item_nodes(plan: Plan, column: Column, things: RowThings, collector: Collector, report: Report) -> Ints:
    """The node of each of a column's filled cells or items."""
    if column.link is None:
        return value_nodes(column, plan.table, collector, report)[column.codes]
    nodes, ambiguous = things.linked(column, column.link)
    plan.table.skip(report, column.rows[ambiguous], AMBIGUOUS, column.title)
    missing = (nodes == -1) & ~ambiguous
    if column.link.is_by_name:  # a manager who has no row is still someone's manager
        named = missing & matches(column.texts, rf"^.{{1,{MAX_NAME}}}$")[column.codes]
        used, groups = np.unique(column.codes[named], return_inverse=True)
        added = collector.add_names(column.texts.take(used))
        collector.add_kinds(added, kind_of_values(column.label))
        nodes[named], missing = added[groups], missing & ~named
    plan.table.skip(report, column.rows[missing], UNKNOWN, column.title)
    return nodes
