"""An Explanation for the terminal."""

from collections.abc import Iterator, Sequence

from kgqa.answer.explanation import Explanation, Fact
from kgqa.unicode import tidy

ANSWERS_SHOWN = 20
_STAGES = ("forward", "backward", "graph")


def plain_text(explanation: Explanation) -> str:
    """Write the answer, how the question was read, and a table of the candidates."""
    lines = [tidy(explanation.question), *_outcome(explanation), *_topics(explanation), *_decision(explanation)]
    return "\n".join([*lines, "", *_candidates(explanation)] if explanation.candidates else lines)


def _outcome(explanation: Explanation) -> Iterator[str]:
    if explanation.status == "answered":
        best = explanation.candidates[0]
        yield "Answer:  " + _first_few(explanation.answers[:ANSWERS_SHOWN], len(explanation.answers))
        title = ("Path:    " if best.parts else "Because: ") if explanation.switches.graph else "Unused:  "
        yield from (title + str(path) for path in best.main_paths)
    else:
        yield ("Unsure:  " if explanation.status == "unsure" else "") + explanation.message
    if query := explanation.query:
        yield f"Read as: {query.text}"
        if query.caveat:
            yield f"         {query.caveat}"
    yield from (f"Typo:    “{typo.typed}” was read as “{typo.corrected}”" for typo in explanation.typos)
    if offered := explanation.without_unused:
        words = ", ".join(f"“{word}”" for word in explanation.unused_words)
        yield f"Without {words}, the answer would be: {_first_few(offered[:ANSWERS_SHOWN], len(offered))}"
    if explanation.suggestions:
        yield "Near names: " + "; ".join(explanation.suggestions)
    yield from (f"Note:    {note}" for note in explanation.notes)


def _topics(explanation: Explanation) -> Iterator[str]:
    """Topics that have weights are the question's many concepts, which share one line."""
    if concepts := [topic.name for topic in explanation.topics if topic.weight is not None]:
        yield "Linked:  " + "; ".join(concepts)
        return
    for topic in explanation.topics:
        others = "; ".join(other.name for other in topic.alternatives)
        yield f"Topic:   {topic.name} ({topic.description or topic.kind})" + f", or with --topic: {others}" * bool(
            others
        )
        yield from map(_fact, topic.facts)


def _fact(fact: Fact) -> str:
    return f"  {'←' if fact.reversed else '→'} {fact.relation}: {_first_few(fact.names, fact.count)}"


def _first_few(names: Sequence[str], count: int) -> str:
    more = count - len(names)
    return "; ".join(map(tidy, names)) + f"; and {more:,} more" * (more > 0)


def _decision(explanation: Explanation) -> Iterator[str]:
    if decision := explanation.decision:
        leads = ", ".join(f"{s.title.lower()} {s.lead:+.2f} ({s.share:.0%})" for s in decision.sources)
        yield f"Lead:    over {tidy(decision.rival)}, in log-odds: {leads}"
    yield from (f"Fact:    {fact}" for fact in explanation.book)


def _candidates(explanation: Explanation) -> Iterator[str]:
    """A score that no candidate has gets a column only if every workspace has its stage."""
    candidates = explanation.candidates

    def if_given(kind: str) -> tuple[str, ...]:
        return (kind,) if any(getattr(candidate, kind) is not None for candidate in candidates) else ()

    stages = (*if_given("text"), *_STAGES)
    kinds = (*stages, "score", *if_given("probability"))
    width = max(len("candidate"), *(len(tidy(candidate.name)) for candidate in candidates))
    yield f"{'candidate':{width}}" + "".join(f"{kind:>9} " for kind in kinds) + " rank by stage"
    for candidate in candidates:
        scores = ((getattr(candidate, kind), max(9, len(kind))) for kind in kinds)
        cells = "".join(f"{'–':>{size}} " if value is None else f"{value:{size}.3f} " for value, size in scores)
        ranks = " → ".join(str(getattr(candidate.ranks, stage) or "–") for stage in stages)
        named = f"  ({'; '.join(candidate.concepts)})" if candidate.concepts not in ((), (candidate.name,)) else ""
        yield f"{tidy(candidate.name):{width}}{cells} {ranks}{named if candidate.in_graph else '  (not in the graph)'}"
