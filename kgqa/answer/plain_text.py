"""An Explanation for the terminal."""

from kgqa.answer.explanation import Explanation, Fact
from kgqa.text.words import tidy

ANSWERS_SHOWN = 20


def plain_text(explanation: Explanation) -> str:
    lines = [tidy(explanation.question)]
    if explanation.status == "answered":
        more = len(explanation.answers) - ANSWERS_SHOWN
        lines.append("Answer:  " + "; ".join(explanation.answers[:ANSWERS_SHOWN]) + f"; and {more:,} more" * (more > 0))
        paths = explanation.candidates[0].paths
        best = {path.topic: path for path in reversed(paths)}.values()
        title = "Because: " if explanation.switches.graph else "Unused:  "
        lines += [title + str(path) for path in best]
    else:
        lines.append(("Unsure:  " if explanation.status == "unsure" else "") + explanation.message)
    if explanation.suggestions:
        lines.append("Near names: " + "; ".join(explanation.suggestions))
    for topic in explanation.topics:
        others = "; ".join(other.name for other in topic.alternatives)
        lines.append(f"Topic:   {topic.name} ({topic.kind})" + f", or with --topic: {others}" * bool(others))
        lines += [f"  {_fact(fact)}" for fact in topic.facts]
    if explanation.candidates:
        lines += ["", *_table(explanation)]
    return "\n".join(lines)


def _fact(fact: Fact) -> str:
    more = fact.count - len(fact.names)
    return (
        f"{'←' if fact.reversed else '→'} {fact.relation}: "
        + "; ".join(fact.names)
        + f"; and {more:,} more" * (more > 0)
    )


def _table(explanation: Explanation) -> list[str]:
    width = max(len("candidate"), *(len(candidate.name) for candidate in explanation.candidates))
    lines = [f"{'candidate':{width}}  forward  backward     graph     score  rank by stage"]
    for candidate in explanation.candidates:
        scores = (candidate.forward, candidate.backward, candidate.graph, candidate.score)
        cells = "".join(f"{'–':>9} " if value is None else f"{value:9.3f} " for value in scores)
        ranks = " → ".join(str(rank or "–") for rank in vars(candidate.ranks).values())
        lines.append(f"{candidate.name:{width}}{cells} {ranks}")
    return lines
