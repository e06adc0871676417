"""An Explanation for the terminal."""

from collections.abc import Iterator, Sequence

from kgqa.answer.explanation import Explanation, Fact
from kgqa.query.result import cell_text
from kgqa.unicode import tidy

ANSWERS_SHOWN = 20
ROWS_SHOWN = 50
_FACTS_SHOWN = 3
_WIDEST_CELL = 60  # characters
_LISTED_READING = 0.1  # the least weight of another reading that is printed
_STAGES = ("forward", "backward", "graph")


def plain_text(explanation: Explanation) -> str:
    """Write the answer, how the question was read, and a table of the rows or of the candidates."""
    lines = [tidy(explanation.question), *_outcome(explanation), *_topics(explanation), *_decision(explanation)]
    table = list(_rows(explanation) if explanation.exact else _candidates(explanation))
    return "\n".join([*lines, "", *table] if table else lines)


def _outcome(explanation: Explanation) -> Iterator[str]:
    if explanation.status == "answered":
        written = explanation.table.texts if explanation.table else ()
        answers = tuple(dict.fromkeys(row[0] for row in written if row[0])) or explanation.answers
        yield "Answer:  " + (first_few(answers[:ANSWERS_SHOWN], len(answers)) or "none")
        yield from _reasons(explanation)
        yield from _guesses(explanation)
    else:
        yield ("Unsure:  " if explanation.status == "unsure" else "") + explanation.message
    if query := explanation.query:
        yield f"Read as: {query.text}"
        if query.caveat:
            yield f"         {query.caveat}"
    yield from (f"Typo:    “{typo.typed}” was read as “{typo.corrected}”" for typo in explanation.typos)
    if offered := explanation.without_unused:
        words = ", ".join(f"“{word}”" for word in explanation.unused_words)
        yield f"Without {words}, the answer would be: {first_few(offered[:ANSWERS_SHOWN], len(offered))}"
    for number, reading in enumerate(explanation.readings, 1):
        if not reading.taken and (explanation.exact or explanation.answers) and reading.weight >= _LISTED_READING:
            yield f"With --reading {number}: {reading.text} ({reading.weight:.0%})"
    if explanation.suggestions:
        yield "Near names: " + "; ".join(explanation.suggestions)
    yield from (f"Note:    {note}" for note in explanation.notes)


def _reasons(explanation: Explanation) -> Iterator[str]:
    if reason := explanation.deciding_fact or explanation.message:
        yield f"Because: {reason}"
    elif explanation.exact and explanation.form != "path":
        if explanation.form in ("superlative", "comparison") and explanation.candidates:
            facts = dict.fromkeys(edge.triple for path in explanation.candidates[0].paths for edge in path.edges)
            yield from ("Because: " + " → ".join(triple) for triple in list(facts)[:_FACTS_SHOWN])
    elif explanation.candidates and not (best := explanation.candidates[0]).failed:
        title = ("Path:    " if best.parts else "Because: ") if explanation.switches.graph else "Unused:  "
        yield from (title + str(path) for path in best.main_paths)


def _guesses(explanation: Explanation) -> Iterator[str]:
    """Name the answers that the stated facts do not give, and say what the first one's predicted edges rest on."""
    if guessed := explanation.guessed:
        yield "Guessed: " + first_few(guessed[:ANSWERS_SHOWN], len(guessed))
    for edge in explanation.first_guesses[:_FACTS_SHOWN]:
        if edge.reason:
            yield f"Why:     {tidy(' → '.join(edge.triple))} ({edge.confidence:.0%}). {tidy(edge.reason.text)}"


def _rows(explanation: Explanation) -> Iterator[str]:
    """Lay out a table of several columns. A single column is the answer itself."""
    table = explanation.shown_table
    if not table or len(table.columns) < 2 or not table.rows:
        return
    shown = (table.texts or table.rows)[:ROWS_SHOWN]
    lines = [[_cut_short(tidy(cell_text(cell))) for cell in row] for row in (table.columns, *shown)]
    for place, width in enumerate(max(map(len, column)) for column in zip(*lines, strict=True)):
        is_number = any(type(row[place]) in (int, float) for row in table.rows[:ROWS_SHOWN])
        for line in lines:
            line[place] = line[place].rjust(width) if is_number else line[place].ljust(width)
    yield from ("  ".join(line).rstrip() for line in lines)
    if more := len(table.rows) - len(shown):
        yield f"and {more:,} more rows, which --json gives"


def _cut_short(text: str) -> str:
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 1] + "…"


def _topics(explanation: Explanation) -> Iterator[str]:
    """Topics that have weights are the question's many concepts, which share one line."""
    if concepts := [topic.name for topic in explanation.topics if topic.weight is not None]:
        yield "Linked:  " + "; ".join(concepts)
        return
    for topic in explanation.topics:
        others = "; ".join(other.name for other in topic.alternatives)
        hint = f", or with --topic: {others}" if others else ""
        yield f"Topic:   {topic.name} ({topic.description or topic.kind}){hint}"
        yield from map(_fact, topic.facts)


def _fact(fact: Fact) -> str:
    return f"  {'←' if fact.reversed else '→'} {fact.relation}: {first_few(fact.names, fact.count)}"


def first_few(names: Sequence[str], count: int) -> str:
    """Join some names, and say how many more there are of `count`."""
    more = count - len(names)
    return "; ".join(map(tidy, names)) + f"; and {more:,} more" * (more > 0)


def _decision(explanation: Explanation) -> Iterator[str]:
    if decision := explanation.decision:
        leads = ", ".join(f"{s.title.lower()} {s.lead:+.2f} ({s.share:.0%})" for s in decision.sources)
        yield f"Lead:    over {tidy(decision.rival)}, in log-odds: {leads}"
    yield from (f"Fact:    {fact}" for fact in explanation.book)


def _candidates(explanation: Explanation) -> Iterator[str]:
    """A score that no candidate has gets a column only if every workspace has its stage."""
    if not (candidates := explanation.candidates):
        return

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
