"""How much each source had to say in a multiple-choice decision."""

from typing import NamedTuple

from kgqa.answer.explanation import Explanation

_SOURCES = {
    "text": ("Language model", "The text score, without the open book"),
    "book": ("Open book", "What the facts changed in the text score"),
    "embedding": ("Graph: embeddings", "The forward and backward ComplEx scores"),
    "graph": ("Graph: paths", "The sum over the paths from the question's concepts"),
}


class Source(NamedTuple):
    kind: str
    title: str
    hint: str
    lead: float  # in log-odds; below 0 where it spoke for the runner-up
    share: float  # of the leads' sizes


def sources(explanation: Explanation) -> list[Source]:
    """Those that are switched on."""
    if not explanation.decision:
        return []
    leads = vars(explanation.decision.lead)
    total = sum(map(abs, leads.values())) or 1.0
    return [
        Source(kind, *_SOURCES[kind], lead, abs(lead) / total)
        for kind, lead in leads.items()
        if getattr(explanation.switches, kind, True)
    ]
