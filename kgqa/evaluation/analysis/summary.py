"""The figures of an analysis as JSON values, and as text for the terminal."""

from collections import Counter
from typing import Any

from kgqa.evaluation.analysis.analysis import Analysis, Difference
from kgqa.evaluation.analysis.listing import Selection
from kgqa.evaluation.analysis.records import CAUSES, Record
from kgqa.unicode import tidy

_COMPARED_FIGURES = (
    ("accuracy", "right", "{:.1%}"),
    ("whole", "every gold answer and no other", "{:.1%}"),
    ("answered", "answered", "{:.1%}"),
    ("calibration_error", "calibration error", "{:.3f}"),
)


def summary(selection: Selection, limit: int | None = None) -> dict[str, Any]:
    """Give the figures of the narrowed questions, and the first `limit` listed records."""
    analysis = selection.narrowed
    against: dict[str, Any] | None = None
    if difference := selection.difference:
        counts = {"fixed": len(difference.fixed), "broken": len(difference.broken)}
        against = counts | {"gain": difference.gain, "p": difference.p, "questions": difference.questions}
        sides = [{"title": s.title, **_figures(s), "causes": s.causes()} for s in difference.compared]
        against |= {"unpaired": difference.unpaired, "side_by_side": sides}
    return {
        "settings": analysis.title,
        "linked": analysis.linked,
        "questions": len(analysis),
        "unfiltered_questions": len(selection.whole),
        **_figures(analysis),
        "absent_gold": analysis.absent_gold,
        "causes": analysis.causes(),
        "groups": [group._asdict() for group in analysis.groups()],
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


def _figures(analysis: Analysis) -> dict[str, Any]:
    return {
        "accuracy": analysis.accuracy,
        "interval": analysis.interval,
        "hits@1": analysis.hits if analysis.is_ranked else None,
        "whole": analysis.whole_answers,
        "answered": analysis.answered,
        "calibration_error": analysis.calibration_error,
    }


def _fields(record: Record) -> dict[str, Any]:
    return record._asdict() | {"right": record.right}


def side_by_side(difference: Difference) -> list[tuple[str, str, str]]:
    """Give the rows of a table that has a figure of both compared systems in each, and then their errors by cause."""
    now, before = map(_figures, difference.compared)
    rows = [
        (label, *("–" if side[key] is None else form.format(side[key]) for side in (now, before)))
        for key, label, form in _COMPARED_FIGURES
    ]
    causes = [Counter(side.causes()) for side in difference.compared]
    rows += [
        (f"errors: {CAUSES[key]}", *(f"{side[key]:,}" for side in causes))
        for key, _ in (causes[0] + causes[1]).most_common()
    ]
    return [(label, first, second) for label, first, second in rows]


def summary_text(selection: Selection, limit: int) -> str:
    """Describe the narrowed questions, with at most `limit` groups, slices and listed questions."""
    analysis = selection.narrowed
    if not len(analysis):
        return "No question matches."
    lines = [f"{analysis.title}: {analysis.accuracy:.1%} {_interval(analysis.interval)} of {len(analysis):,} right"]
    if analysis.calibration_error is not None:
        lines[0] += f"; calibration error {analysis.calibration_error:.3f}"
    if analysis.hits is not None and analysis.is_other_system:
        lines.append(f"Right means a gold name first. Whole answers right: {analysis.whole_answers:.1%}")
    elif analysis.hits is not None and analysis.is_ranked and 2 * analysis.num_queries <= len(analysis):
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
        if difference.unpaired:
            lines.append(
                f"That is of the {difference.questions:,} that both have; {difference.unpaired:,} are left out."
            )
    if len(analysis) < len(selection.whole):
        lines.append(f"All figures are of the {len(analysis):,} of {len(selection.whole):,} that the filters leave.")
    if difference:
        titles = difference.titles
        widths = [max(len(title), 8) + 2 for title in titles]
        lines.append("")
        for label, first, second in [
            ("Side by side:", *titles),
            *((f"  {a}", b, c) for a, b, c in side_by_side(difference)),
        ]:
            lines.append(f"{label:58}{first:>{widths[0]}}{second:>{widths[1]}}")
    lines += ["", "Causes:", *(f"{count:8,}  {key:14}{CAUSES[key]}" for key, count in analysis.causes().items())]
    groups, slices = analysis.groups()[:limit], analysis.slices()[:limit]
    lines += ["", "Largest groups of errors:"] * bool(groups)
    for group in groups:
        value = f"“{group.value}”, of {group.questions:,} so worded" if group.by == "wording" else group.value
        lines.append(f"{group.errors:8,}  {group.by:14}{value}")
    lines += ["", "Worst slices:"] * bool(slices)
    for part in slices:
        lines.append(f"  {part.accuracy:6.1%} {_interval(part.interval)} of {part.questions:,}: {part.by} {part.value}")
    lines += ["", f"Questions ({len(selection.rows):,}):"]
    for record, baseline in selection.rows[:limit]:
        facts = [f"first: {_first(record)}", f"gold: {'; '.join(record.gold[:3]) or 'none'}", record.cause or "right"]
        if record.false_edge or record.misreading:
            facts.append(f"no such edge: {record.false_edge}" if record.false_edge else record.misreading)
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
