"""Stage 1 for a batch of questions: linking their names, and settling which entities are the topics."""

from collections.abc import Sequence
from functools import lru_cache

from kgqa.answer.hops.deciding import NO_TOPIC
from kgqa.answer.hops.network_outputs import NetworkRunner
from kgqa.answer.hops.topics import LinkedQuestion, TopicChooser, is_open
from kgqa.answer.options import MAX_QUESTION, normalised_length
from kgqa.answer.prediction import QuestionInput, unreadable
from kgqa.errors import KgqaError
from kgqa.graph.graph import Graph
from kgqa.text.linker import MAX_TOPICS, Linker, Linking
from kgqa.unicode import tidy

_LONGEST_CACHED = 250  # characters


class QuestionLinker:
    """Finds the topics of questions, and keeps the linkings of the `cached` most recent ones."""

    def __init__(self, graph: Graph, linker: Linker, runner: NetworkRunner, cached: int) -> None:
        self._linker, self._runner, self._chooser = linker, runner, TopicChooser(graph)
        self._cached_linkings = lru_cache(cached)(self._find_linkings)

    def link(self, questions: Sequence[QuestionInput], topics: tuple[str, ...]) -> list[LinkedQuestion | None]:
        """Settle each question's topics, and leave out its omitted words. One that has no topic gives None.

        The variant `full` settles an ambiguous name for every variant, so that a toggle never changes the topic.
        """
        options = [self._linkings(asked.question, topics) for asked in questions]
        ambiguous = (
            masked for linkings in options if is_open(linkings) for masked in self._chooser.masked_questions(linkings)
        )
        outputs = self._runner.run(ambiguous, "full")
        chosen = (self._chooser.choose(linkings, outputs) if linkings else None for linkings in options)
        return [
            linked.without(asked.omitted) if linked and asked.omitted else linked
            for asked, linked in zip(questions, chosen, strict=True)
        ]

    def why_unlinked(self, question: str) -> str:
        """Say why a question has no topic."""
        if reason := unreadable(question):
            return reason
        if any(len(linking.mentions) > MAX_TOPICS for linking in self._linker.link(tidy(question))):
            return f"The question names more than {MAX_TOPICS} entities. Put [brackets] around those that it is about."
        return NO_TOPIC

    def clear(self) -> None:
        self._cached_linkings.cache_clear()

    def _linkings(self, question: str, topics: tuple[str, ...]) -> list[Linking]:
        length = normalised_length(question)
        if length > MAX_QUESTION:
            return []
        return (self._cached_linkings if length <= _LONGEST_CACHED else self._find_linkings)(question, topics)

    def _find_linkings(self, question: str, topics: tuple[str, ...]) -> list[Linking]:
        if len(topics) > MAX_TOPICS:
            raise KgqaError(f"A question can have at most {MAX_TOPICS} topics.")
        text = tidy(question)
        linkings = self._linker.link(text, [self._linker.names.required(name) for name in topics]) if text else []
        return [linking for linking in linkings if len(linking.mentions) <= MAX_TOPICS]
