"""Choices in a workspace that finds its answers in the graph: each names an entity, and only those are ranked."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kgqa.answer.explanation import Candidate, Explanation, Leaders, Ranks
from kgqa.formats.choices import Choices
from kgqa.text.names import NameIndex
from kgqa.unicode import tidy

_ARTICLE = re.compile(r"^(the|an?) ", re.IGNORECASE)


def offered_entities(names: NameIndex, choices: Choices) -> list[list[int]]:
    """For each choice, the entities that it can mean. A typo is forgiven only where it is no other choice's entity."""
    forms = [(tidy(choice), _ARTICLE.sub("", tidy(choice))) for choice in choices.names]
    spelled = [[m.entity for m in names.spelled(whole) or names.spelled(bare)] for whole, bare in forms]
    taken = {entity for own in spelled for entity in own}
    return [
        own or [match.entity for match in names.named(bare) if match.entity not in taken]
        for own, (_, bare) in zip(spelled, forms, strict=True)
    ]


def as_choices(explanation: Explanation, choices: Choices, meant: Sequence[Sequence[str]], least: float) -> Explanation:
    """The candidates under the choices' own names. One that the graph lacks comes last, with the score `least`."""
    graph, candidates = explanation.switches.graph, []
    waiting = dict(zip(choices.names, meant, strict=True))
    for candidate in explanation.candidates:
        for choice in [choice for choice, entities in waiting.items() if candidate.name in entities]:
            del waiting[choice]
            candidates.append(replace(candidate, name=choice, concepts=(candidate.name,)))
    forward = np.argsort([-candidate.forward for candidate in candidates if candidate.forward is not None]).argsort()
    ranked = [
        replace(c, ranks=replace(c.ranks, forward=1 + int(rank), graph=place if graph else None))
        for place, (c, rank) in enumerate(zip(candidates, forward, strict=True), 1)
    ]
    nothing, unranked = 0.0 if graph else None, Ranks(None, None, None)
    absent = [Candidate(c, least, None, None, nothing, unranked, None, (), nothing, in_graph=False) for c in waiting]

    def choice_of(entity: str | None) -> str | None:
        return next((c.name for c in candidates if entity in c.concepts), None)

    leaders = explanation.leaders
    return replace(
        explanation,
        answers=tuple(c.name for c in candidates if c.concepts[0] in explanation.answers),
        candidates=(*ranked, *absent),
        leaders=leaders and Leaders(*map(choice_of, vars(leaders).values())),
        notes=choices.notes,
    )
