"""The figures of an analysis as JSON values, and as text for the terminal."""

from typing import Any

from kgqa.evaluation.analysis.listing import Selection
from kgqa.evaluation.analysis.records import CAUSES, Record
from kgqa.unicode import tidy


def summary(selection: Selection, limit: int | None = None) -> dict[str, Any]:
    """Give the figures of the narrowed questions, and the first `limit` listed records."""
    analysis, against = selection.narrowed, None
    if difference := selection.difference:
        counts = {"fixed": len(difference.fixed), "broken": len(difference.broken)}
        against = counts | {"gain": difference.gain, "p": difference.p}
    return {
        "settings": analysis.title,
        "linked": analysis.linked,
        "questions": len(analysis),
        "unfiltered_questions": len(selection.whole),
        "accuracy": analysis.accuracy,
        "interval": analysis.interval,
        "hits@1": analysis.hits if analysis.is_ranked else None,
        "whole": analysis.whole_answers,
        "calibration_error": analysis.calibration_error,
        "absent_gold": analysis.absent_gold,
        "causes": analysis.causes(),
        "slices": [part._asdict() for part in analysis.slices()],
        "by_alpha": analysis.by_alpha(),
        "reliability": [part._asdict() for part in analysis.reliability()],
        "against": against,
        "listed": len(selection.rows),
        "records": [
            _fields(record) | ({"baseline": _fields(baseline)} if baseline else {})
            for record, baseline in selection.rows[:limit]
        ],
    }


def _fields(record: Record) -> dict[str, Any]:
    return record._asdict() | {"right": record.right}


def summary_text(selection: Selection, limit: int) -> str:
    """Describe the narrowed questions, with at most `limit` slices and as many listed questions."""
    analysis = selection.narrowed
    if not len(analysis):
        return "No question matches."
    lines = [f"{analysis.title}: {analysis.accuracy:.1%} {_interval(analysis.interval)} of {len(analysis):,} right"]
    lines[0] += f"; calibration error {analysis.calibration_error:.3f}"
    if analysis.hits is not None and analysis.is_ranked:
        lines.append(
            f"hits@1, which also counts a declined question whose first candidate is gold: {analysis.hits:.1%} "
            f"of {analysis.num_answerable:,}; whole answers right: {analysis.whole_answers:.1%}"
        )
    if analysis.num_queries:
        lines.append(f"{analysis.num_queries:,} were read as queries, and are right only if their whole answer is.")
    if difference := selection.difference:
        lines.append(
            f"Against the baseline: {len(difference.fixed):,} fixed, {len(difference.broken):,} broken; "
            f"{difference.gain:+.1%}, p = {difference.p:.3g}"
        )
    if len(analysis) < len(selection.whole):
        lines.append(f"All figures are of the {len(analysis):,} of {len(selection.whole):,} that the filters leave.")
    lines += ["", "Causes:", *(f"{count:8,}  {key:14}{CAUSES[key]}" for key, count in analysis.causes().items())]
    lines += ["", "Worst slices:"]
    for part in analysis.slices()[:limit]:
        lines.append(f"  {part.accuracy:6.1%} {_interval(part.interval)} of {part.questions:,}: {part.by} {part.value}")
    lines += ["", f"Questions ({len(selection.rows):,}):"]
    for record, baseline in selection.rows[:limit]:
        facts = [f"first: {_first(record)}", f"gold: {'; '.join(record.gold[:3]) or 'none'}", record.cause or "right"]
        if record.reading:
            facts.append(f"read as: {record.reading}")
        if record.unused_words:
            facts.append(f"unused: {', '.join(record.unused_words)}")
        if baseline:
            facts.append(f"baseline: {_first(baseline)}")
        lines += [f"  {tidy(record.question)}", f"    {tidy('; '.join(facts))}"]
    return "\n".join(lines)


def _interval(ends: Any) -> str:
    return "({:.1%} to {:.1%})".format(*ends)


def _first(record: Record) -> str:
    return "none" if record.best is None else record.best + ("" if record.answered else " (withheld)")
