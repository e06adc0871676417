"""When an answer is withheld, and the reason given."""

from kgqa.answer.ranking import Ranking
from kgqa.answer.scoring import Scored
from kgqa.graph.graph import Graph
from kgqa.model.checkpoint import Settings


def doubt(graph: Graph, scored: Scored, ranking: Ranking, settings: Settings) -> str:
    """Empty when the answer can be given."""
    if scored.subject.linking.foreign:
        return "Most of these words are not English, which is the only language that this model reads."
    if ranking.confidence >= settings.min_confidence:
        return ""
    topics = " and ".join(graph.names[topic] for topic in scored.subject.topics)
    if min(reading.answerable for reading in scored.readings) < max(settings.min_confidence, 0.5):
        return f"This does not read as a question that the graph can answer about {topics}."
    if scored.evidence.certainty < max(settings.min_confidence, 0.5):
        return f"It is unclear which of the graph's relations this asks about {topics}. Try other words."
    return f"The question is clear, but no sure path in the graph leads from {topics} to an answer."
