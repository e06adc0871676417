"""Chooses example questions for a new workspace. They are plainly worded and about well-connected topics."""

from collections.abc import Iterator, Sequence
from itertools import islice, permutations

import numpy as np

from kgqa.answer.workspace import Workspace
from kgqa.formats.questions import Question
from kgqa.graph.graph import Chain
from kgqa.graph.steps import Step, steps_of
from kgqa.text.phrasing.labels import Meaning, inflect
from kgqa.workspace.checkpoint import Example

_MAX_RELATIONS = 12  # this many of the commonest relations are tried
_MOST_ANSWERS = 12
# These nouns have no plural. The first take a plural verb ("the staff are"), and the others a singular one.
_COLLECTIVE_NOUNS = {"staff", "personnel", "police", "livestock"}
_MASS_NOUNS = {"equipment", "furniture", "hardware", "software", "machinery", "merchandise", "luggage", "baggage"}
_MASS_NOUNS |= {"information", "feedback", "research", "evidence", "advice", "knowledge", "music", "news", "clothing"}


def examples(
    workspace: Workspace, meanings: Sequence[Meaning], user_questions: Sequence[Question]
) -> tuple[Example, ...]:
    """Return up to seven questions that the workspace answers correctly.

    Two are the user's. Then come one of two hops, two of one hop, one against a relation, and one with two topics.
    """
    plain = _PlainQuestions(workspace, meanings)

    def is_answered_correctly(question: Question) -> bool:
        answers = workspace.ask(question.text).answers
        return bool(answers) and set(answers) <= set(question.answers)

    sources = (
        (user_questions[:20], 2),
        (plain.nested(), 1),
        (plain.direct(False), 2),
        (plain.direct(True), 1),
        (plain.both(), 1),
    )
    found = (
        question
        for source, count in sources
        for question in islice(filter(is_answered_correctly, islice(source, 30)), count)
    )
    return tuple(map(Example, dict.fromkeys(question.text for question in found)))


def _plural(noun: str) -> str:
    """Put a noun phrase in the plural, unless it ends in a noun that has none, such as "staff" or "equipment"."""
    return noun if _is_mass_noun(noun) or noun.rpartition(" ")[2] in _COLLECTIVE_NOUNS else inflect(noun, "NNS")


def _is_mass_noun(noun: str) -> bool:
    return noun.rpartition(" ")[2] in _MASS_NOUNS


class _PlainQuestions:
    """Writes plain questions, with their answers, about a graph's commonest relations."""

    def __init__(self, workspace: Workspace, meanings: Sequence[Meaning]) -> None:
        self._graph, self._meanings = workspace.graph, meanings
        self._steps = steps_of(
            np.argsort(-np.bincount(self._graph.triples[:, 1]), kind="stable")[:_MAX_RELATIONS]
        ).tolist()

    def direct(self, against: bool) -> Iterator[Question]:
        """Yield questions of one hop, along each relation or `against` it."""
        for step in map(self._graph.opposite, self._steps) if against else self._steps:
            yield from self._with_topic(self._ask(step, "{x}"), (step,))

    def nested(self) -> Iterator[Question]:
        """Yield questions of two hops."""
        graph = self._graph
        for first, second in permutations(self._steps, 2):
            for inner in (first, graph.opposite(first)):
                if graph.leaves[graph.usual_ends[inner], second]:
                    _, _, to_tail, kind = self._wording(inner)
                    text = self._ask(second, self._noun_phrase(inner), many=not to_tail and not _is_mass_noun(kind))
                    yield from self._with_topic(text, (inner, second))

    def both(self) -> Iterator[Question]:
        """Yield questions that ask what two topics have in common."""
        graph = self._graph
        for step in self._steps:
            starts, counts = np.unique(graph.along[step].start, return_counts=True)
            for start in starts[counts > 1][np.argsort(-graph.prominence[starts[counts > 1]])][:1].tolist():
                pair, back = graph.follow(start, (step,))[:2].tolist(), (graph.opposite(step),)
                shared = np.intersect1d(graph.follow(pair[0], back), graph.follow(pair[1], back))
                text = self._ask(back[0], "both " + " and ".join(graph.names[end] for end in pair))
                yield Question(text, tuple(graph.names[i] for i in shared))

    def _with_topic(self, text: str, chain: Chain) -> Iterator[Question]:
        """Yield `text` about the most prominent topic that has a few answers along `chain`, if there is one."""
        graph = self._graph
        topics = np.unique(graph.along[chain[0]].start)
        topics = topics[np.argsort(-graph.prominence[topics], kind="stable")[:200]]
        pairs = zip(topics.tolist(), graph.follow_all(topics, chain, most=1_000), strict=True)
        for topic, answers in islice((pair for pair in pairs if 0 < len(pair[1]) <= _MOST_ANSWERS), 1):
            yield Question(text.replace("{x}", graph.names[topic]), tuple(graph.names[i] for i in answers))

    def _wording(self, step: int) -> tuple[str, str, bool, str]:
        """Return the label's form and words, whether the step leads to that sense's tail, and the kind it reaches."""
        senses = self._meanings[Step(step).relation].own
        sense = next((sense for sense in senses if sense.form == "noun"), senses[0])
        kind = self._graph.kinds[self._graph.usual_ends[step]].partition(" (")[0].lower()
        return (
            sense.form,
            sense.text,
            sense.swapped == Step(step).reversed,
            "thing" if kind.startswith("thing") else kind,
        )

    def _ask(self, step: int, subject: str, many: bool = False) -> str:
        """Write the question that follows `step` from `subject`. `many` says that the subject is a plural."""
        form, text, to_tail, kind = self._wording(step)
        what = {"person": "Who", "thing": "What"}.get(kind, f"Which {kind}")
        if form == "noun" and to_tail:
            several = np.mean(self._graph.partners(step)) > 1.5 and not _is_mass_noun(text)
            noun = f"are the {_plural(text)}" if several else f"is the {text}"
            return f"{'Who' if kind == 'person' else 'What'} {noun} of {subject}?"
        if form == "noun":
            return f"{what} has {subject} as {text}?"
        when_or_where = {"time": "When", "place": "Where"}.get(self._meanings[Step(step).relation].tail)
        if when_or_where and to_tail and not Step(step).reversed and text.endswith((" in", " at", " on")):
            what, text = when_or_where, text[:-3]
        past = self._graph.relations[Step(step).relation].lower().endswith(("ed", "by")) or text.startswith("born")
        if form == "verb":
            does, verb = ("did", inflect(text, "VBD")) if past else ("do" if many else "does", inflect(text, "VBZ"))
            return f"{what} {does} {subject} {text}?" if to_tail else f"{what} {verb} {subject}?"
        be = (("is", "are"), ("was", "were"))[past or what == "When"][many]
        return f"{what} {be} {subject} {text}?" if to_tail else f"{what} {'was' if past else 'is'} {text} {subject}?"

    def _noun_phrase(self, step: int) -> str:
        """Write a noun phrase for what `step` reaches from the topic `{x}`."""
        form, text, to_tail, kind = self._wording(step)
        if form == "noun":
            return f"the {text} of {{x}}" if to_tail else f"the {_plural(kind)} with the {text} {{x}}"
        if form == "verb":
            singular_verb = inflect(text, "VBZ")
            if to_tail:
                return f"the {kind} that {{x}} {singular_verb}"
            return f"the {_plural(kind)} that {singular_verb if _is_mass_noun(kind) else text} {{x}}"
        return f"the {kind} that {{x}} is {text}" if to_tail else f"the {_plural(kind)} {text} {{x}}"
