"""A user's questions: their topics linked, their answers found in the graph, and the whole split by topic."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from kgqa.answer.answerer import MAX_QUESTION
from kgqa.formats.questions import Question
from kgqa.graph.graph import Graph
from kgqa.progress import track
from kgqa.text.grouping import Grouped
from kgqa.text.linker import MAX_TOPICS, Linker, Linking
from kgqa.text.words import stable_hash
from kgqa.training.search import Case
from kgqa.training.user_graph.paths import joining
from kgqa.unicode import tidy

_SPLITS = ("dev", "test", *["train"] * 8)


class Unmatched(NamedTuple):
    line: int
    question: str
    problem: str


@dataclass
class Given:
    train: Grouped = field(default_factory=lambda: defaultdict(list))
    held_out: dict[str, list[Question]] = field(default_factory=lambda: {"dev": [], "test": []})
    unmatched: list[Unmatched] = field(default_factory=list)


def link_questions(graph: Graph, questions: Sequence[Question], words: Sequence[str], english: Container[str]) -> Given:
    """A question with several topics goes with the first. One that is held out keeps an answer that the graph lacks."""
    linker, given = Linker(graph, words, english), Given()
    for question in track(sorted(questions, key=lambda own: (own.text, sorted(own.answers))), "Linking your questions"):
        spelled = {name: linker.names.spelled(name) for name in sorted(question.answers)}
        answers = tuple(sorted({matches[0].entity for matches in spelled.values() if matches}))
        readings = linker.link(tidy(question.text)) if len(question.text) <= MAX_QUESTION else []
        readings = [own for own in readings if len(own.mentions) <= MAX_TOPICS]
        problems = [] if readings else ["no entity of the graph is named in it"]
        if absent := [name for name, matches in spelled.items() if not matches]:
            problems.append(f"not in the graph: {'; '.join(absent)}")
        if problems:
            given.unmatched.append(Unmatched(question.line, question.text, ", and ".join(problems)))
        if not readings:
            continue
        linking, topics = _likeliest(graph, readings, answers)
        names = tuple(graph.names[answer] for answer in answers)
        if (split := _SPLITS[stable_hash(graph.names[topics[0]]) % len(_SPLITS)]) != "train":
            given.held_out[split].append(replace(question, answers=(*names, *absent), choices=()))
        elif answers or not absent:
            for text, topic in zip(linking.masked, topics, strict=True):
                given.train[text].append((graph.names[topic], names))
    given.unmatched.sort()
    return given


def _likeliest(graph: Graph, readings: list[Linking], answers: tuple[int, ...]) -> tuple[Linking, list[int]]:
    """Where there is a choice, the reading and the namesakes from which paths lead to the answers."""
    if not answers or (len(readings) == 1 and all(len(mention.matches) == 1 for mention in readings[0].mentions)):
        return readings[-1], [mention.matches[0].entity for mention in readings[-1].mentions]

    def nearness(entity: int) -> float:
        return max(
            (chance * 0.5 ** len(chain) for chain, chance in joining(graph, Case(entity, answers)).items()), default=0
        )

    options = []
    for linking in readings:
        best = [
            max(((nearness(match.entity), match.entity) for match in mention.matches[:8]), key=lambda pair: pair[0])
            for mention in linking.mentions
        ]
        doubts = sum(mention.doubtful + mention.everyday for mention in linking.mentions)
        options.append(((min(best)[0] > 0, -doubts, min(best)[0]), linking, [entity for _, entity in best]))
    return max(options, key=lambda option: option[0])[1:]
