"""A graph's schema as a picture in plain text."""

from collections import defaultdict
from collections.abc import Sequence

from kgqa.graph.schema import Schema

_MAX_KINDS = 40
_MAX_BRANCHES = 30  # of one kind


def draw_schema(schema: Schema) -> list[str]:
    """Draw each kind with a branch for each of its relations: an arrow to another kind, or the type of its values."""
    on_edges, branches = defaultdict(list), defaultdict(list)
    for value in schema.edge_attributes:
        on_edges[value.relation].append(f"{value.label}: {value.type}")
    for link in sorted(schema.links, key=lambda link: -link.edges):
        values = f"  with {', '.join(on_edges[link.relation])}" if link.relation in on_edges else ""
        branches[link.head].append((link.relation, f"─▶ {link.tail} ({schema.kinds.get(link.tail, 0):,}){values}"))
    for attribute in schema.attributes:
        branches[attribute.kind].append((attribute.relation, f"── {attribute.type}"))
    pointed_at = {link.tail for link in schema.links}
    kinds, lines = [kind for kind in schema.kinds if kind in branches or kind not in pointed_at], []
    for kind in kinds[:_MAX_KINDS]:
        shown = branches[kind][:_MAX_BRANCHES]
        width = min(max((len(relation) for relation, _ in shown), default=0), 30)
        texts = [f"{f'{relation} ':─<{width + 1}}{end}" for relation, end in shown]
        texts += [f"and {len(branches[kind]) - len(shown):,} more"] * (len(branches[kind]) > len(shown))
        lines.append(f"{kind} ({schema.kinds[kind]:,})")
        lines += [f"  {'└' if place == len(texts) else '├'}─ {text}" for place, text in enumerate(texts, 1)]
    return lines + [f"and {len(kinds) - _MAX_KINDS:,} more kinds"] * (len(kinds) > _MAX_KINDS)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Lay out rows of cells in columns."""
    widths = [min(max(map(len, column)), 40) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
