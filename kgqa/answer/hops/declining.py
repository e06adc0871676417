"""When an answer is withheld, and the reason given."""

from itertools import pairwise

import numpy as np

from kgqa.answer.hops.namesakes import rival_namesakes
from kgqa.answer.hops.ranking import Ranking
from kgqa.answer.hops.scoring import Scored
from kgqa.answer.prediction import unused_message
from kgqa.graph.graph import Chain, Graph
from kgqa.text.word_classes import NUMBERS
from kgqa.text.words import plain
from kgqa.workspace.checkpoint import Settings

MAJORITY = 0.5
MIN_SUPPORT = 0.2  # of one stated path
_ONE_PARTNER = 1.02  # the mean number of partners of a step that leads to one, but for a rare exception


def mislinked(scored: Scored, settings: Settings) -> bool:
    """Return whether the topics were only everyday words, in a question that makes no sense with them as names."""
    mentions = scored.linked.linking.mentions
    return scored.evidence.certainty < settings.min_confidence and all(mention.everyday for mention in mentions)


def unused_words(scored: Scored, num_answers: int) -> tuple[str, ...]:
    """Return the words that nothing accounts for. In "the three countries that border X", the answers' number does."""
    words = [plain(word) for word in scored.linked.linking.words]
    unused = [words[place] for place in scored.coverage.unused]
    if len(unused) == 1 and scored.coverage.unused[0] + 1 < len(words):
        counts_answers = unused[0] == str(num_answers) or NUMBERS.get(unused[0]) == num_answers
        return () if counts_answers and words[scored.coverage.unused[0] + 1].isalpha() else (unused[0],)
    return tuple(dict.fromkeys(unused))


def reason_to_decline(graph: Graph, scored: Scored, ranking: Ranking, settings: Settings, confidence: float) -> str:
    """Say why no answer is given. The result is empty when one can be."""
    if scored.linked.linking.foreign:
        return "Most of these words are not English, which is the only language that this model reads."
    if unused := unused_words(scored, ranking.num_answers):
        return unused_message(unused)
    topics = " and ".join(graph.names[topic] for topic in scored.linked.topics)
    unclear = (
        not scored.coverage.asked_for
        or any(_undoes_a_step(graph, chain) for chain in scored.chains)
        or (bool(scored.walks) and any(output.hops.weight < MAJORITY for output in scored.outputs if output.hops))
    )
    pathless = not _is_reached(graph, scored, int(ranking.order[0]))
    if ranking.confidence >= settings.min_confidence and confidence >= MAJORITY and not (unclear or pathless):
        if rivals := rival_namesakes(graph, scored.linked, scored.chains):
            return f"This could be about {topics} or about {graph.names[rivals[0]]}. Choose the topic that you mean."
        return ""
    if min(output.answerable for output in scored.outputs) < max(settings.min_confidence, MAJORITY):
        return f"This does not read as a question that the graph can answer about {topics}."
    if unclear or scored.evidence.certainty < settings.min_confidence:
        return f"It is unclear which of the graph's relations this asks about {topics}. Try other words."
    if pathless or (scored.walks and scored.evidence.support[ranking.order[0]] < 1):
        return f"The question is clear, but no sure path in the graph leads from {topics} to an answer."
    return "The first candidate is more likely to be wrong than right."


def _undoes_a_step(graph: Graph, chain: Chain) -> bool:
    """Whether a chain goes to a country's capital, say, and straight back, so that the word for it changes nothing."""
    backs = (back for there, back in pairwise(chain[1:]) if graph.opposite(there) == back)
    return any(graph.partners(back).mean() < _ONE_PARTNER for back in backs)


def _is_reached(graph: Graph, scored: Scored, place: int) -> bool:
    """Whether a candidate is of the kind asked for, and is reached along the chains whose words were checked."""
    entity = scored.evidence.entities[place]
    if not scored.walks:
        return all(not kinds[-1] or graph.kind_of[entity] in kinds[-1] for kinds in scored.coverage.kinds)
    last = (walk.layers[len(chain) - 1].edges for walk, chain in zip(scored.walks, scored.chains, strict=True))
    return scored.evidence.support[place] >= MIN_SUPPORT and all(
        np.any((edges.end == entity) & (edges.step == chain[-1]))
        for edges, chain in zip(last, scored.chains, strict=True)
    )
