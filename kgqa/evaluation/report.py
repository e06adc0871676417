"""Measured figures as text."""

from collections.abc import Iterable, Sequence
from typing import Any

_COLUMNS = {"hits@1": "hits@1", "f1": "F1", "mrr": "MRR", "answered": "answered", "answered_right": "and right"}
_RULES = (
    'hits@1 counts a first candidate that is gold even if the question was declined; "and right" does not.\n'
    "Unanswered questions stay in the denominator. Equal scores go by their paths, then by the embedding or the\n"
    "facts' order, then by prominence and name; never by gold."
)


def markdown_table(caption: str, rows: Iterable[Sequence[str]]) -> str:
    """Write a caption and a Markdown table, whose header is the first row."""
    header, *body = rows
    lines = [f"| {' | '.join(row)} |" for row in (header, *body)]
    return "\n".join([caption, "", lines[0], "|---" + "|--:" * (len(header) - 1) + "|", *lines[1:], ""])


def format_summary(summary: dict[str, Any]) -> str:
    """Write the figures of `summarise` as a table for the terminal."""
    rows = {f"{hops} hop{'s' * (hops != '1')}": figures for hops, figures in summary["by_hops"].items()} | {
        "all": summary
    }
    lines = [f"{'':8}{'questions':>10}" + "".join(f"{title:>11}" for title in _COLUMNS.values()) + "   hits@1, 95%"]
    for title, figures in rows.items():
        if figures["questions"]:
            cells = "".join(f"{100 * figures[key]:11.1f}" for key in _COLUMNS)
            low, high = figures["interval"]
            lines.append(f"{title:8}{figures['questions']:10,}{cells}   {100 * low:.1f} to {100 * high:.1f}")
    if "text_hits@1" in summary:
        text, both = (100 * summary[key] for key in ("text_hits@1", "embedding_hits@1"))
        return "\n".join(
            [*lines, f"hits@1 before the graph stage: {text:.1f} by the text, {both:.1f} with the embeddings"]
        )
    if summary["questions"]:
        forward, both = (100 * summary[key] for key in ("forward_hits@1", "embedding_hits@1"))
        lines.append(f"hits@1 before the graph stage: {forward:.1f} by the forward score, {both:.1f} after re-scoring")
    if count := summary["unanswerable"]["questions"]:
        refused = 100 * summary["unanswerable"]["refused"]
        lines.append(f"{refused:.1f}% of {count:,} unanswerable questions were not answered")
    return "\n".join([*lines, _RULES])
