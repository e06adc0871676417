"""Which form of question a query answers. The page shows each form in its own way, and evaluation slices by it."""

from kgqa.query.tree import Compare, Edge, Node, Not, Query

_ORDERINGS = ("less", "at_most", "greater", "at_least")


def form_of(query: Query) -> str:
    """Return one of `explanation.FORMS`. The result's shape decides before the conditions do."""
    measures = [column.aggregate for column in query.columns if column.aggregate]
    if query.yes_or_no:
        return "yes or no"
    if query.order and query.limit == 1:
        return "comparison" if len(query.root.names) > 1 else "superlative"
    if query.having or (0 < len(measures) < len(query.columns) and not query.is_cut):
        return "group"
    if query.order:
        return "ranking"
    if measures:
        return "count" if measures == ["count"] else "aggregate"
    parts = list(query.walk())
    if any(isinstance(p, Compare) and isinstance(p.value, Query) and p.operator in _ORDERINGS for p in parts):
        return "comparison"
    if len(query.columns) > 1:
        return "columns"
    is_filtered = any(isinstance(p, Compare | Not) or (isinstance(p, Edge) and p.count) for p in parts)
    return "path" if not is_filtered and any(isinstance(p, Node) and p.names for p in parts) else "list"
