"""What the names in answers stand for: the nodes of the graph that they can mean, and the ways to spell them."""

from functools import cache, cached_property
from typing import Literal, NamedTuple

from kgqa.answer.answerer import Answerer
from kgqa.answer.whole_answers import NONE, cell_spellings, is_computed, spellings
from kgqa.text.mentions.numbers import find_numbers

Computed = Literal["", "a number", "yes or no", "none"]
_DECISIONS = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
_MAX_NUMBER_WORDS = 3


class Name(NamedTuple):
    """A gold answer, or a name that a system gave."""

    text: str
    nodes: tuple[int, ...]  # of the queried graph
    keys: frozenset[str | int]  # two names mean the same if they share a key
    computed: Computed  # what it is, if it is a query's result rather than a thing


class AnswerNames:
    """Looks names up as gold answers are, and also by the ids of their source. No typo is forgiven."""

    def __init__(self, workspace: Answerer) -> None:
        self._workspace, self._graph = workspace, workspace.queried_graph
        self.gold, self.given = cache(self._look_up), cache(self._look_up_given)

    def _look_up(self, text: str) -> Name:
        graph, bare = self._graph, text.casefold().removesuffix(".")
        is_thing = text in graph.ids and not graph.is_value[graph.ids[text]]
        if not is_thing and is_computed(bare):  # "no" is not Norway's code here
            computed: Computed = "none" if bare == NONE else "yes or no" if bare in _DECISIONS else "a number"
            values = (graph.ids[name] for name in (text, *self._workspace.gold_names(text)) if name in graph.ids)
            nodes = tuple(dict.fromkeys(node for node in values if graph.is_value[node]))
            return Name(text, nodes, frozenset(spellings(_DECISIONS.get(bare, bare))), computed)
        meanings = self._workspace.gold_names(text)
        if not meanings and bare.startswith("the "):
            meanings = self._workspace.gold_names(text[len("the ") :])
        nodes = tuple(graph.ids[name] for name in meanings if name in graph.ids) or self._by_id.get(text, ())
        return Name(text, nodes, frozenset((*spellings(text), *nodes)), "")

    def _look_up_given(self, text: str) -> Name:
        """A system's number may have words, as "2.2 million" has, and also matches a gold number that is rounded."""
        name = self.gold(text)
        if not (name.nodes or name.computed) and (number := _spelled_number(text)):
            return self.gold(number)._replace(text=text)
        if name.computed != "a number" or "." not in text.removesuffix("."):
            return name
        return name._replace(keys=name.keys | cell_spellings(float(text.removesuffix(".").replace(",", ""))))

    @cached_property
    def _by_id(self) -> dict[str, tuple[int]]:
        ids = self._graph.keys or self._graph.entities.column("source_id").to_pylist()
        return {source_id: (node,) for node, source_id in enumerate(ids) if source_id}


def _spelled_number(text: str) -> str:
    """Write a text that is a number and nothing else in digits. For any other text the result is empty."""
    words = text.casefold().removesuffix(".").split()
    found = next(find_numbers(words), None) if len(words) <= _MAX_NUMBER_WORDS else None
    return f"{found.number:.15g}" if found and len(found.words) == len(words) and words[-1].isalpha() else ""
