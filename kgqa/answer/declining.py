"""When an answer is withheld, and the reason given."""

from kgqa.answer.ranking import Ranking
from kgqa.answer.scoring import Scored
from kgqa.graph.graph import Graph
from kgqa.workspace.checkpoint import Settings

MAJORITY = 0.5
MIN_SUPPORT = 0.2  # of one stated path


def mislinked(scored: Scored, settings: Settings) -> bool:
    """Whether the topics were only everyday words, in a question that makes no sense with them as names."""
    mentions = scored.linked.linking.mentions
    return scored.evidence.certainty < settings.min_confidence and all(mention.everyday for mention in mentions)


def doubt(graph: Graph, scored: Scored, ranking: Ranking, settings: Settings) -> str:
    """Empty when the answer can be given."""
    if scored.linked.linking.foreign:
        return "Most of these words are not English, which is the only language that this model reads."
    unclear = any(reading.hops.weight < MAJORITY for reading in scored.outputs if reading.hops and scored.walks)
    pathless = bool(scored.walks) and scored.evidence.support[ranking.order[0]] < MIN_SUPPORT
    if ranking.confidence >= settings.min_confidence and not (unclear or pathless):
        return ""
    topics = " and ".join(graph.names[topic] for topic in scored.linked.topics)
    if min(reading.answerable for reading in scored.outputs) < max(settings.min_confidence, MAJORITY):
        return f"This does not read as a question that the graph can answer about {topics}."
    if unclear or scored.evidence.certainty < settings.min_confidence:
        return f"It is unclear which of the graph's relations this asks about {topics}. Try other words."
    return f"The question is clear, but no sure path in the graph leads from {topics} to an answer."
