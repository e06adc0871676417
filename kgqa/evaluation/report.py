"""Measured figures as text."""

from collections.abc import Iterable, Sequence
from typing import Any

_COLUMNS = {
    "hits@1": "hits@1",
    "f1": "   F1",
    "mrr": "  MRR",
    "answered": "answered",
    "answered_right": "and right",
    "whole": "and whole",
}
_UNRANKED_COLUMNS = {"whole": "right", "f1": "   F1", "answered": "answered", "first_reading": "first reading"}
_RULES = (
    'hits@1 counts a first candidate that is gold even if the question was declined; "and right" does not, and\n'
    '"and whole" needs every gold answer and no other. Unanswered questions stay in the denominator. Equal scores go\n'
    "by their paths, then by the embedding or the facts' order, then by prominence and name; never by gold."
)
_UNRANKED_RULES = (
    'Whole answers are compared. A declined question is not right, but counts under "first reading" if that gives gold.'
)


def markdown_table(caption: str, rows: Iterable[Sequence[str]]) -> str:
    """Write a caption and a Markdown table, whose header is the first row."""
    header, *body = rows
    lines = [f"| {' | '.join(row)} |" for row in (header, *body)]
    return "\n".join([caption, "", lines[0], "|---" + "|--:" * (len(header) - 1) + "|", *lines[1:], ""])


def format_summary(summary: dict[str, Any]) -> str:
    """Write the figures of `summarise` as a table for the terminal."""
    rows = {f"{hops} hop{'s' * (hops != '1')}": figures for hops, figures in summary["by_hops"].items()}
    rows |= summary.get("by_form", {}) | {"all": summary}
    queries = summary.get("queries", 0)
    ranked = queries < summary["questions"]
    columns = {key: title for key, title in (_COLUMNS if ranked else _UNRANKED_COLUMNS).items() if key in summary}
    header = "".join(f"{title:>{len(title) + 4}}" for title in columns.values())
    lines = [f"{'':12}{'questions':>10}{header}" + "   hits@1, 95%" * ranked]
    for name, figures in rows.items():
        if figures["questions"]:
            cells = "".join(f"{100 * figures[key]:{len(title) + 4}.1f}" for key, title in columns.items())
            interval = "   {:.1f} to {:.1f}".format(*(100 * end for end in figures["interval"]))
            lines.append(f"{name:12}{figures['questions']:10,}{cells}" + interval * ranked)
    if "text_hits@1" in summary:
        text, both = (100 * summary[key] for key in ("text_hits@1", "embedding_hits@1"))
        lines.append(f"hits@1 before the graph stage: {text:.1f} by the text, {both:.1f} with the embeddings")
        return "\n".join(lines)
    if ranked:
        forward, both = (100 * summary[key] for key in ("forward_hits@1", "embedding_hits@1"))
        lines.append(f"hits@1 before the graph stage: {forward:.1f} by the forward score, {both:.1f} after re-scoring")
    if ranked and queries:
        lines.append(f"{queries:,} were answered by queries, which are right only as a whole and do not change hits@1.")
    if count := summary["unanswerable"]["questions"]:
        refused = 100 * summary["unanswerable"]["refused"]
        lines.append(f"{refused:.1f}% of {count:,} unanswerable questions were not answered")
    return "\n".join([*lines, _RULES if ranked else _UNRANKED_RULES])
