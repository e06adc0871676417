"""Why a choice is not the answer: which source decided against it, and which added edge would change that."""

from kgqa.answer.answerer import Request
from kgqa.answer.explanation import Candidate, Edge, Explanation
from kgqa.answer.hops.explain import edge_along
from kgqa.answer.prediction import Prediction
from kgqa.answer.probes.why_not import WhyNot
from kgqa.choice.prediction import ChoicePrediction
from kgqa.errors import KgqaError
from kgqa.formats.choices import MAX_CHOICES, choice_key, clean_choices

_TRIES = 4  # the heaviest concepts of the question, from which an edge is tried
_SOURCE_NAMES = {"text": "language model", "book": "open book", "embedding": "embeddings", "graph": "paths"}


def why_not_among_choices(request: Request, name: str) -> WhyNot:
    """A text that is no choice yet becomes one, in place of the last if there is no room."""
    prediction, key, note = request.predict(), choice_key(name), ""
    if not key or not prediction.candidates:
        raise KgqaError(f"Nothing is ranked. {prediction.message}" if key else "Give a choice to ask about.")
    if key not in map(choice_key, prediction.candidates):
        choices = clean_choices([*prediction.candidates[: MAX_CHOICES - 1], name])
        request, note = request._replace(asked=request.asked._replace(choices=choices)), f"{name} was no candidate. "
        prediction, note = request.predict(), note + "Added as one: "
    explanation = request.workspace.explain(prediction, len(prediction.candidates))
    best, candidate = explanation.candidates[0], next(c for c in explanation.candidates if choice_key(c.name) == key)
    if candidate is best or not best.parts or not candidate.parts:
        return WhyNot(f"{note}{candidate.name} is the answer.", candidate)
    leads = {kind: part - getattr(candidate.parts, kind) for kind, part in vars(best.parts).items()}
    source, lead = max(leads, key=leads.__getitem__), best.score - candidate.score
    message = f"{note}{best.name} leads it by {lead:.2f}, of which {leads[source]:.2f} is from the "
    message += f"{_SOURCE_NAMES[source]}."
    edges = _plausible_edges(request, prediction, explanation, candidate)
    for edge in edges:
        if candidate.name in request.predict(added=(*request.switches.added, edge.triple)).answers:
            return WhyNot(message, candidate, missing=edge)
    return WhyNot(message + " No single edge makes it the answer." * bool(edges), candidate)


def _plausible_edges(
    request: Request, prediction: Prediction, explanation: Explanation, candidate: Candidate
) -> list[Edge]:
    """List edges along the best-fitting relation, from the question's heaviest concepts to the candidate's first."""
    assert isinstance(prediction, ChoicePrediction)
    output, graph = prediction.scored.output, request.workspace.graph
    if not output.flow or output.fit is None or not candidate.concepts:
        return []
    step, end = int(output.fit[0, 0].argmax()), graph.ids[candidate.concepts[0]]
    starts = (graph.ids[topic.name] for topic in sorted(explanation.topics, key=lambda topic: -(topic.weight or 0)))
    return [edge_along(graph, start, step, end, "added") for start in starts if start != end][:_TRIES]
