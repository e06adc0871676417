"""Links the topics and answers of a user's questions to the graph, and splits the questions by topic."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from kgqa.answer.answerer import MAX_QUESTION
from kgqa.answer.whole_answers import is_computed
from kgqa.formats.questions import Question
from kgqa.graph.graph import Graph
from kgqa.progress import track
from kgqa.text.grouping import Grouped
from kgqa.text.linker import MAX_TOPICS, Linker, Linking
from kgqa.text.words import stable_hash
from kgqa.training.search import Case
from kgqa.training.user_graph.paths import joining
from kgqa.unicode import tidy

MIN_TO_HOLD_OUT = 200  # rows; of fewer, a tenth would measure little, and each may be there to be learned
_SPLITS = ("dev", "test", *["train"] * 8)


class Unmatched(NamedTuple):
    """A question that cannot be learned, with its line in the user's file and the reason."""

    line: int
    question: str
    problem: str


@dataclass
class Given:
    """A user's questions, split into those to train on and those held out, with the problems found in them."""

    train: Grouped = field(default_factory=lambda: defaultdict(list))
    held_out: dict[str, list[Question]] = field(default_factory=lambda: {"dev": [], "test": []})
    to_learn: list[Question] = field(default_factory=list)  # all that are not held out, whatever their form
    unmatched: list[Unmatched] = field(default_factory=list)


def link_questions(graph: Graph, questions: Sequence[Question], words: Sequence[str], english: Container[str]) -> Given:
    """Link a user's questions to the graph, and assign each to a split by its first topic, or else by its text.

    A held-out question keeps any answer that the graph lacks, so that the answer counts as missed.
    """
    linker, given = Linker(graph, words, english), Given()
    for question in track(sorted(questions, key=lambda q: (q.text, sorted(q.answers))), "Linking your questions"):
        spelled = {name: linker.names.spelled(name) for name in sorted(question.answers)}
        answers = tuple(sorted({matches[0].entity for matches in spelled.values() if matches}))
        readings = linker.link(tidy(question.text)) if len(question.text) <= MAX_QUESTION else []
        readings = [reading for reading in readings if len(reading.mentions) <= MAX_TOPICS]
        absent = [name for name, matches in spelled.items() if not matches]
        if lacking := [name for name in absent if not is_computed(name)]:
            given.unmatched.append(Unmatched(question.line, question.text, f"not in the graph: {'; '.join(lacking)}"))
        linking, topics = _likeliest_reading(graph, readings, answers) if readings else (None, [])
        names = tuple(graph.names[answer] for answer in answers)
        key = stable_hash(graph.names[topics[0]] if topics else question.text)
        if len(questions) >= MIN_TO_HOLD_OUT and (split := _SPLITS[key % len(_SPLITS)]) != "train":
            given.held_out[split].append(replace(question, answers=(*names, *absent), choices=()))
            continue
        given.to_learn.append(question)
        if linking and (answers or not absent):
            for text, topic in zip(linking.masked, topics, strict=True):
                given.train[text].append((graph.names[topic], names))
    given.unmatched.sort()
    return given


def _likeliest_reading(graph: Graph, readings: list[Linking], answers: tuple[int, ...]) -> tuple[Linking, list[int]]:
    """Choose the reading, and an entity for each of its mentions, from which paths best lead to the answers."""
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
