"""An analysis as JSON values, and for the terminal."""

from collections.abc import Sequence
from typing import Any

from kgqa.evaluation.analysis.records import CAUSES, Record
from kgqa.evaluation.analysis.selection import Analysis, Difference
from kgqa.unicode import tidy


def summary(analysis: Analysis, difference: Difference | None, listed: Sequence[Record]) -> dict[str, Any]:
    against = None
    if difference:
        against = {
            "fixed": len(difference.fixed),
            "broken": len(difference.broken),
            "gain": difference.gain,
            "p": difference.p,
        }
    return {
        "settings": analysis.title,
        "questions": len(analysis),
        "accuracy": analysis.accuracy,
        "interval": analysis.interval,
        "calibration_error": analysis.calibration_error,
        "causes": analysis.causes(),
        "slices": [own._asdict() for own in analysis.slices()],
        "by_alpha": analysis.by_alpha(),
        "reliability": [own._asdict() for own in analysis.reliability()],
        "against": against,
        "records": [record._asdict() | {"right": record.right} for record in listed],
    }


def summary_text(figures: dict[str, Any], limit: int) -> str:
    if not figures["questions"]:
        return "No question matches."

    def shares(own: dict[str, Any]) -> str:
        return "{:6.1%} ({:.1%} to {:.1%}) of {:,}".format(own["accuracy"], *own["interval"], own["questions"])

    lines = [
        f"{figures['settings']}: {shares(figures).strip()} right; calibration error {figures['calibration_error']:.3f}"
    ]
    if against := figures["against"]:
        lines.append(
            "Against the baseline: {fixed:,} fixed, {broken:,} broken; {gain:+.1%}, p = {p:.3g}".format(**against)
        )
    lines += ["", "Causes:", *(f"{count:8,}  {key:13}{CAUSES[key]}" for key, count in figures["causes"].items())]
    lines += [
        "",
        "Worst slices:",
        *(f"  {shares(own)}: {own['by']} {own['value']}" for own in figures["slices"][:limit]),
    ]
    lines += ["", f"Questions ({len(figures['records']):,}):"]
    for own in figures["records"][:limit]:
        gold = "; ".join(own["gold"][:3]) or "none"
        lines += [
            f"  {tidy(own['question'])}",
            "    " + tidy(f"first: {own['best']}; gold: {gold}; {own['cause'] or 'right'}"),
        ]
    return "\n".join(lines)
