"""The decision among scored choices."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from kgqa.answer.explanation import Leaders
from kgqa.answer.hops.ranking import Reals, rescore
from kgqa.answer.prediction import Prediction, QuestionInput
from kgqa.answer.switches import Switches
from kgqa.choice.scoring import ScoredChoices
from kgqa.graph.edges import Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class ChoicePrediction(Prediction):
    """A decision among choices that were given or proposed. Arrays follow the order of `names`."""

    scored: ScoredChoices
    names: Sequence[str]
    order: Ints  # places in `names`, best first
    probabilities: Reals
    stage_scores: Sequence[Reals | None]  # after each stage, in the order of Ranks; None where it is off
    embedding_weight: float  # of Eq. 11 in the score

    @property
    def first_scores(self) -> tuple[float | None, float | None]:
        scored, best = self.scored, self.order[0]
        return scored.forward.item(best), None if scored.backward is None else scored.backward.item(best)

    def leaders_by_alpha(self, alphas: Sequence[float]) -> list[str]:
        """The other parts of the score count too."""
        scored = self.scored
        if scored.backward is None:
            return []
        embedding = self.embedding_weight * rescore(scored.forward, scored.backward, np.array(alphas)[:, None])
        totals = scored.parts[:, [0, 1, 3]].sum(1) + embedding
        return [self.names[place] for place in totals[:, : len(self.names)].argmax(1).tolist()]


def decide(
    asked: QuestionInput, scored: ScoredChoices, switches: Switches, embedding_weight: float
) -> ChoicePrediction:
    """Rank the choices. The best is always given as the answer, and its probability is the confidence."""
    names = asked.choices.names or scored.encoded_question.choices[: switches.top_k]
    parts = scored.parts[: len(names)]
    scores = parts.sum(1)
    stage_scores = (
        scored.after_forward[: len(names)],
        parts[:, :3].sum(1) if switches.backward else None,
        scores if switches.graph else None,
        None if scored.text is None else scored.text[: len(names)],
    )
    order, probabilities = np.argsort(-scores, kind="stable"), softmax(scores)
    return ChoicePrediction(
        asked,
        switches,
        "answered",
        "",
        probabilities.item(order[0]),
        [names[place] for place in order],
        (names[order[0]],),
        Leaders(*(None if stage is None else names[stage.argmax()] for stage in stage_scores)),
        scored=scored,
        names=names,
        order=order,
        probabilities=probabilities,
        stage_scores=stage_scores,
        embedding_weight=embedding_weight,
    )
