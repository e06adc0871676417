"""An Explanation for the terminal."""

from kgqa.answer.explanation import Explanation, Fact
from kgqa.answer.probes.why_not import WhyNot
from kgqa.unicode import tidy

ANSWERS_SHOWN = 20
_SCORES = ("forward", "backward", "graph", "score")


def plain_text(explanation: Explanation) -> str:
    lines, choosing = [tidy(explanation.question)], any(candidate.parts for candidate in explanation.candidates)
    if explanation.status == "answered":
        more = len(explanation.answers) - ANSWERS_SHOWN
        lines.append("Answer:  " + "; ".join(explanation.answers[:ANSWERS_SHOWN]) + f"; and {more:,} more" * (more > 0))
        title = ("Path:    " if choosing else "Because: ") if explanation.switches.graph else "Unused:  "
        lines += [title + str(path) for path in explanation.candidates[0].main_paths]
    else:
        lines.append(("Unsure:  " if explanation.status == "unsure" else "") + explanation.message)
    if explanation.suggestions:
        lines.append("Near names: " + "; ".join(explanation.suggestions))
    lines += [f"Note:    {note}" for note in explanation.notes]
    if choosing:
        lines += _decision(explanation)
    for topic in () if choosing else explanation.topics:
        others = "; ".join(other.name for other in topic.alternatives)
        lines.append(f"Topic:   {topic.name} ({topic.kind})" + f", or with --topic: {others}" * bool(others))
        lines += [f"  {_fact(fact)}" for fact in topic.facts]
    if explanation.candidates:
        lines += ["", *_table(explanation, choosing)]
    return "\n".join(lines)


def why_not_text(why: WhyNot) -> str:
    candidate, lines = why.candidate, [why.message]
    for stage in ("text", *_SCORES[:3]):
        if (score := getattr(candidate, stage)) is not None:
            lines.append(f"{stage:9}{score:.3f}, rank {getattr(candidate.ranks, stage) or '–'}")
    lines += [f"Path:    {path}" for path in candidate.paths[:1]]
    if why.detour:
        lines.append(f"Other:   {why.detour}")
    if why.gap:
        lines.append(f"Hop {why.gap.hop}:   no sure {why.gap.step.relation} edge from {'; '.join(why.gap.starts)}")
    return "\n".join([*lines, f"Missing: {'|'.join(why.missing.triple)}"] if why.missing else lines)


def _fact(fact: Fact) -> str:
    more = fact.count - len(fact.names)
    return (
        f"{'←' if fact.reversed else '→'} {fact.relation}: "
        + "; ".join(fact.names)
        + f"; and {more:,} more" * (more > 0)
    )


def _decision(explanation: Explanation) -> list[str]:
    lines = ["Linked:  " + ("; ".join(topic.name for topic in explanation.topics) or "nothing")]
    if explanation.decision:
        leads = ", ".join(f"{s.title.lower()} {s.lead:+.2f} ({s.share:.0%})" for s in explanation.decision.sources)
        lines.append(f"Lead:    over {tidy(explanation.decision.rival)}, in log-odds: {leads}")
    return lines + [f"Fact:    {fact}" for fact in explanation.book]


def _table(explanation: Explanation, choosing: bool) -> list[str]:
    kinds = ("text", "forward", "backward", "graph", "score", "probability") if choosing else _SCORES
    stages = ("text",) * choosing + _SCORES[:3]
    width = max(len("candidate"), *(len(tidy(candidate.name)) for candidate in explanation.candidates))
    lines = [f"{'candidate':{width}}" + "".join(f"{kind:>9} " for kind in kinds) + " rank by stage"]
    for candidate in explanation.candidates:
        scores = ((getattr(candidate, kind), max(9, len(kind))) for kind in kinds)
        cells = "".join(f"{'–':>{size}} " if value is None else f"{value:{size}.3f} " for value, size in scores)
        ranks = " → ".join(str(getattr(candidate.ranks, stage) or "–") for stage in stages)
        named = f"  ({'; '.join(candidate.concepts)})" if candidate.concepts not in ((), (candidate.name,)) else ""
        lines.append(
            f"{tidy(candidate.name):{width}}{cells} {ranks}{named if candidate.in_graph else '  (not in the graph)'}"
        )
    return lines
