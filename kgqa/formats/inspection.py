"""What was read: the graph, and all that did not become part of it."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from kgqa.formats.draft import Skipped
from kgqa.graph.graph import Graph

EXAMPLES = 2


@dataclass(frozen=True)
class Inspection:
    graph: Graph
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]

    @property
    def counts(self) -> dict[str, int]:
        graph = self.graph
        return {"entities": len(graph.entities), "relations": len(graph.relations), "triples": len(graph.triples)}

    def kinds(self) -> dict[str, int]:
        return dict(Counter(entity.kind for entity in self.graph.entities).most_common())

    def relations(self) -> list[dict[str, Any]]:
        """The commonest first, each with examples from the two ends of its sorted triples."""
        graph, listed = self.graph, []
        counts = np.bincount(graph.triples[:, 1])
        groups = np.split(graph.triples[:, 1].argsort(kind="stable"), counts.cumsum()[:-1])
        for label, rows in zip(graph.relations, groups, strict=True):
            chosen = graph.triples[np.unique(rows[[len(rows) * (i + 1) // (EXAMPLES + 1) for i in range(EXAMPLES)]])]
            examples = [[graph.names[head], graph.names[tail]] for head, _, tail, _ in chosen.tolist()]
            listed.append({"relation": label, "triples": len(rows), "examples": examples})
        return sorted(listed, key=lambda own: -own["triples"])

    def by_reason(self) -> dict[str, list[Skipped]]:
        grouped = defaultdict(list)
        for row in self.skipped:
            grouped[row.reason].append(row)
        return dict(grouped)

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.counts,
            "skipped": len(self.skipped),
            "kinds": self.kinds(),
            "by_relation": self.relations(),
            "skipped_rows": [row._asdict() for row in self.skipped],
            "notes": list(self.notes),
        }

    def summary(self, most: int | None = None) -> list[str]:
        """The counts, the notes and the skipped rows: at most this many for each reason."""
        lines = [", ".join(f"{count:,} {name}" for name, count in self.counts.items()), *self.notes]
        for reason, rows in self.by_reason().items():
            lines.append(f"Skipped {len(rows):,}: {reason}.")
            lines += [f"  {row.file}{f', line {row.line}' if row.line else ''}: {row.text}" for row in rows[:most]]
            if most is not None and len(rows) > most:
                lines.append(f"  and {len(rows) - most:,} more, which `kgqa inspect` lists")
        return lines

    def __str__(self) -> str:
        first, *rest = self.summary()
        relations = [
            f"{own['triples']:10,}  {own['relation']}:  " + ";  ".join(map(" → ".join, own["examples"]))
            for own in self.relations()
        ]
        kinds = ", ".join(f"{kind} {count:,}" for kind, count in self.kinds().items())
        return "\n".join([first, *relations, *[f"Types: {kinds}"] * (len(self.graph.kinds) > 1), *rest])
