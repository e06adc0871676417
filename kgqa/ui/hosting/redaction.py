"""Withholding from a gallery's explanations all of a private graph that the chosen question does not ask for."""

from dataclasses import astuple, replace

from kgqa.answer.answerer import Answerer
from kgqa.answer.explanation import Candidate, Explanation, Leaders, Path, Topic
from kgqa.answer.options import MAX_TOP
from kgqa.workspace.checkpoint import Example

_NO_ANSWER = "The model gives no answer with these settings."
_CORRECTED = "This answer rests on a correction."
_NOTE = "This gallery withholds the names and paths that the question does not ask for."


class Redactor:
    """Redacts the explanations of one question, under any settings.

    What the question asks for is its answers at the default settings, and the paths to them along the relations that
    it was read as. Any other candidate keeps its scores and ranks, under a name such as "withheld 2".
    """

    def __init__(self, workspace: Answerer, example: Example) -> None:
        request = workspace.request(example.question, choices=example.choices)
        top = min(max(len(request.predict().answers), 1), MAX_TOP)
        self._default = default = workspace.ask(example.question, choices=example.choices, top=top)
        answers = [candidate for candidate in default.candidates if candidate.name in default.answer_names]
        chains = {_chain(path) for candidate in answers[:1] for path in candidate.main_paths}
        paths = [path for candidate in answers for path in candidate.paths if _chain(path) in chains]
        self._edges = {edge.triple for path in paths for edge in path.edges}
        self._names = {*default.answer_names, *example.choices, *(topic.name for topic in default.topics)}
        self._names |= {name for head, _, tail in self._edges for name in (head, tail)}
        self._placeholders: dict[str, str] = {}

    def __call__(self, explanation: Explanation) -> Explanation:
        """Copy only the fields named here, so that any field that an explanation gains is withheld too."""
        candidates = tuple(map(self._candidate, explanation.candidates))
        leaders, answers = explanation.leaders, zip(explanation.answers, explanation.answer_names, strict=True)
        texts = tuple(text if name in self._names else self._name(name) for text, name in answers)
        redacted = Explanation(
            question=explanation.question,
            status=explanation.status,
            message=explanation.message and _NO_ANSWER,
            switches=explanation.switches,
            confidence=explanation.confidence,
            topics=tuple(map(self._topic, explanation.topics)),
            answers=texts,
            answer_names=tuple(map(self._name, explanation.answer_names)),
            candidates=candidates,
            leaders=leaders and Leaders(*(name and self._name(name) for name in astuple(leaders))),
            tokens=explanation.tokens,
            total_weight=explanation.total_weight,
            notes=(*[_CORRECTED] * bool(explanation.corrections), *[_NOTE] * (candidates != explanation.candidates)),
            corrections=explanation.corrections,
            unused_words=explanation.unused_words,
            typos=explanation.typos,
            guessed=tuple(
                shown for shown, text in zip(texts, explanation.answers, strict=True) if text in explanation.guessed
            ),
        )
        default = self._default
        if default.answers and (explanation.query, explanation.table) == (default.query, default.table):
            return replace(redacted, query=default.query, table=default.table)
        return redacted

    def _name(self, name: str) -> str:
        if name in self._names:
            return name
        return self._placeholders.setdefault(name, f"withheld {len(self._placeholders) + 1}")

    def _topic(self, topic: Topic) -> Topic:
        return Topic(self._name(topic.name), topic.kind, topic.token, alternatives=(), chain=topic.chain, facts=())

    def _candidate(self, candidate: Candidate) -> Candidate:
        """The weight of the paths that are withheld moves to the remainder, so the weights still add up.

        An edge's reason names other facts, so it is withheld too.
        """
        shown = tuple(path for path in candidate.paths if all(edge.triple in self._edges for edge in path.edges))
        withheld = sum(path.weight or 0 for path in candidate.paths if path not in shown)
        return replace(
            candidate,
            name=self._name(candidate.name),
            paths=tuple(Path(path.weight, tuple(replace(edge, reason=None) for edge in path.edges)) for path in shown),
            remainder=None if candidate.remainder is None else candidate.remainder + withheld,
            concepts=tuple(name for name in candidate.concepts if name in self._names),
        )


def _chain(path: Path) -> tuple[str, tuple[tuple[str, bool], ...]]:
    return path.topic, tuple((edge.relation, edge.reversed) for edge in path.edges)
