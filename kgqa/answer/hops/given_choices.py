"""Choices in a workspace that finds its answers in the graph: each names an entity, and only those are ranked."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kgqa.answer.explanation import Candidate, Explanation, Leaders, Ranks, Table
from kgqa.answer.hops.deciding import EntityPrediction
from kgqa.answer.hops.scoring import Scored
from kgqa.answer.prediction import Prediction
from kgqa.formats.choices import Choices
from kgqa.graph.graph import Graph
from kgqa.text.names import NameIndex
from kgqa.unicode import tidy

_ARTICLE = re.compile(r"^(the|an?) ", re.IGNORECASE)


@dataclass(frozen=True, eq=False, kw_only=True)
class GivenChoicesPrediction(Prediction):
    """A decision among choices. Those that the graph lacks come last among the candidates."""

    unrestricted: EntityPrediction  # the decision without choices
    restricted: EntityPrediction | None  # the one among the choices' entities, if the graph has any
    entity_of: Mapping[str, str]  # for each choice in the graph, the best entity that it can mean; the best first

    @property
    def first_scores(self) -> tuple[float | None, float | None]:
        return self.restricted.first_scores if self.restricted else (None, None)

    def leaders_by_alpha(self, alphas: Sequence[float]) -> list[str]:
        leaders = self.restricted.leaders_by_alpha(alphas) if self.restricted else []
        return [_choice_of(entity, self.entity_of) or entity for entity in leaders]


def offered_entities(names: NameIndex, choices: Choices) -> list[list[int]]:
    """Find the entities that each choice can mean. A typo is forgiven only where it is no other choice's entity."""
    forms = [(tidy(choice), _ARTICLE.sub("", tidy(choice))) for choice in choices.names]
    spelled = [[m.entity for m in names.spelled(whole) or names.spelled(bare)] for whole, bare in forms]
    taken = {entity for entities in spelled for entity in entities}
    return [
        entities or [match.entity for match in names.named(bare) if match.entity not in taken]
        for entities, (_, bare) in zip(spelled, forms, strict=True)
    ]


def restrict_to_choices(
    unrestricted: EntityPrediction, graph: Graph, names: NameIndex, decide: Callable[[Scored], Prediction]
) -> GivenChoicesPrediction:
    """Decide again, with the entities of the question's choices as the only candidates."""
    asked, switches = unrestricted.asked, unrestricted.switches
    offered = dict(zip(asked.choices.names, offered_entities(names, asked.choices), strict=True))
    entities = np.unique([entity for meant in offered.values() for entity in meant])
    restricted = decide(unrestricted.scored.among(entities)) if len(entities) else None
    if not isinstance(restricted, EntityPrediction) or not restricted.leaders:
        return GivenChoicesPrediction(
            asked,
            switches,
            "unsure",
            "None of the choices is in this graph.",
            candidates=asked.choices.names,
            unrestricted=unrestricted,
            restricted=None,
            entity_of={},
        )
    entity_of: dict[str, str] = {}
    for name in restricted.candidates:
        entity_of |= {c: name for c, meant in offered.items() if graph.ids[name] in meant and c not in entity_of}
    elsewhere = restricted.status == "unsure" and unrestricted.status == "answered"
    return GivenChoicesPrediction(
        asked,
        switches,
        restricted.status,
        "The graph has an answer, but it is none of the choices." if elsewhere else restricted.message,
        restricted.confidence,
        [*entity_of, *(choice for choice in offered if choice not in entity_of)],
        tuple(choice for choice, entity in entity_of.items() if entity in restricted.answers),
        Leaders(*(_choice_of(entity, entity_of) for entity in vars(restricted.leaders).values())),
        restricted.unused_words,
        unrestricted=unrestricted,
        restricted=restricted,
        entity_of=entity_of,
    )


def explain_choices(
    prediction: GivenChoicesPrediction, explain: Callable[[Prediction, int], Explanation]
) -> Explanation:
    """Explain the choices' entities, and list them under the choices' own names."""
    asked, switches, restricted = prediction.asked, prediction.switches, prediction.restricted
    if restricted:
        explanation = explain(restricted, len(restricted.candidates))
    else:
        read = explain(prediction.unrestricted, 1)
        explanation = Explanation(asked.question, "unsure", "", switches, topics=read.topics, tokens=read.tokens)
    by_entity = {candidate.name: candidate for candidate in explanation.candidates}
    present = [replace(by_entity[name], name=choice, concepts=(name,)) for choice, name in prediction.entity_of.items()]
    forward = np.argsort([-candidate.forward for candidate in present if candidate.forward is not None]).argsort()
    ranked = [
        replace(c, ranks=replace(c.ranks, forward=1 + int(rank), graph=place if switches.graph else None))
        for place, (c, rank) in enumerate(zip(present, forward, strict=True), 1)
    ]
    scores = [float(prediction.unrestricted.scored.forward.min()), *(c.score for c in explanation.candidates)]
    least, no_weight = (0.0, 0.0) if switches.graph else (min(scores), None)
    absent = [
        Candidate(choice, least, None, None, no_weight, Ranks(None, None, None), None, (), no_weight, in_graph=False)
        for choice in prediction.candidates[len(present) :]
    ]
    return replace(
        explanation,
        message=prediction.message,
        answers=prediction.answers,
        answer_names=prediction.answers,
        table=explanation.table and Table(explanation.table.columns, tuple(zip(prediction.answers))),
        candidates=(*ranked, *absent),
        leaders=prediction.leaders,
        notes=asked.choices.notes,
    )


def _choice_of(entity: str | None, entity_of: Mapping[str, str]) -> str | None:
    return next((choice for choice, name in entity_of.items() if name == entity), None)
