"""What a graph's data says about a sketch, which the network, seeing only labels, cannot know."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from kgqa.errors import KgqaError
from kgqa.query.executor import run
from kgqa.query.sketch.catalog import Field
from kgqa.query.sketch.compile import compile_sketch
from kgqa.query.sketch.graph_catalog import GraphCatalog
from kgqa.query.sketch.tree import Column, Named, Sketch, Test, Value, parts_of
from kgqa.text.word_classes import AGENTS, LIGHT, forms_of
from kgqa.text.words import label_words, plain

_OUT_OF_RANGE, _NO_AGENT, _NO_TOTAL = 2.5, 3.0, 6.0  # in log-probability
_FLOWS = frozenset({"spend", "spending", "expense", "pay", "payment", "earn", "income", "receive", "purchase"})
_SAMPLE = 20  # names
_FULL_NAME = re.compile(r"(?:[^\W\d_][\w'’.-]* ){1,3}[^\W\d_a-z][^\W\d_][^\d\s]*")
_AGENT_LABEL = re.compile(r"(\w{3}(er|or|ist|ant|ent|ee|ian|man|men)s?|\b(by|staff|people|child|children|guest))$")


class DataChecks:
    def __init__(self, catalog: GraphCatalog) -> None:
        self.catalog, self._range, self._has_agents = catalog, cache(self._range_of), cache(self._holds_agents)

    def outcome(self, sketch: Sketch, words: Sequence[str]) -> frozenset[str] | None:
        """Return the values in the first column of a sketch's result, or None if it cannot be run."""
        with suppress(KgqaError):
            return frozenset(run(compile_sketch(sketch, self.catalog, words), self.catalog.graph).answers)
        return None

    def penalty(self, sketch: Sketch, words: Sequence[str]) -> float:
        """Return how much less likely the data makes a sketch, in log-probability. It only orders rival readings."""
        out_of_range = any(self._is_out_of_range(part) for part in parts_of(sketch) if isinstance(part, Test))
        no_total = bool(self.untotalled_places(sketch, words))
        return _OUT_OF_RANGE * out_of_range + _NO_AGENT * self.gives_no_agent(sketch, words) + _NO_TOTAL * no_total

    def untotalled_places(self, sketch: Sketch, words: Sequence[str]) -> set[int]:
        """Return the place of "many" in "how many jars of honey", if the sketch lists several numbers and no total."""
        lower, (column, *others) = [plain(word) for word in words], sketch.columns
        if lower[:2] != ["how", "many"] or others or column.aggregate or not column.field or sketch.top:
            return set()
        is_of_each = not {"each", "per", "every"}.isdisjoint(lower) or any(
            isinstance(c, Named) for c in sketch.conditions
        )
        return set() if is_of_each or len(self.outcome(sketch, words) or ()) < 2 else {1}

    def unsigned_places(self, sketch: Sketch, words: Sequence[str]) -> set[int]:
        """Return the place of "spend" or "earn", if the amounts have both signs and the sketch mixes them up.

        Which sign is money going out differs from one statement to the next, so only a total of one sign is safe.
        """
        places = {place for place, word in enumerate(words) if not _FLOWS.isdisjoint(forms_of(plain(word)))}
        for part in parts_of(sketch) if places else ():
            if not (isinstance(part, Column | Test) and part.field and part.field.type == "number"):
                continue
            least, greatest = self._range(part.field)
            if not least < 0 < greatest or not _FLOWS.isdisjoint(label_words(part.field.label).split()):
                continue
            if isinstance(part, Test) or part is sketch.sort or part.aggregate in ("min", "max"):
                return places
            listed = replace(sketch, columns=(replace(part, aggregate=None),), having=None, sort=None, top=None)
            if part.aggregate and len({"-" in text or "(" in text for text in self.outcome(listed, words) or ()}) > 1:
                return places
        return set()

    def gives_no_agent(self, sketch: Sketch, words: Sequence[str]) -> bool:
        """Say whether "who" gets something other than people or organisations, though the graph has some."""
        asking = (word for word in map(plain, words) if word not in LIGHT or word.startswith(("wh", "how")))
        if next(asking, "") not in ("who", "whos", "whose"):
            return False
        shown = [column.field or (column.path[-1].end if column.path else sketch.kind) for column in sketch.columns]
        owners = (*self.catalog.kinds, *self.catalog.fields)
        return not any(map(self._has_agents, shown)) and any(map(self._has_agents, owners))

    def _is_out_of_range(self, test: Test) -> bool:
        """Whether a number is far from all of a field's values, as 35 euros is from a wine's share of alcohol."""
        if not test.field or test.field.type != "number":
            return False
        least, greatest = self._range(test.field)
        said = (each.value for each in test.operands if isinstance(each, Value) and each.words)
        margin, is_share = (greatest - least) / 2, greatest <= 1  # a share may be asked for in percent
        low = least / 2 if least > 0 else least - margin
        return not is_share and any(not low <= float(number) <= greatest + margin for number in said if number)

    def _range_of(self, field: Field) -> tuple[float, float]:
        numbers = self.catalog.graph.entities.numbers[self.catalog.nodes_of(field)]
        return float(numbers.min(initial=float("inf"))), float(numbers.max(initial=float("-inf")))

    def _holds_agents(self, owner: str | Field) -> bool:
        """Whether a kind's or a field's label names people or organisations, or most of its names are full names."""
        graph = self.catalog.graph
        if isinstance(owner, Field) and owner.type != "text":
            return False
        label = label_words(owner if isinstance(owner, str) else owner.label)
        if _AGENT_LABEL.search(label) or any(not AGENTS.isdisjoint(forms_of(word)) for word in label.split()):
            return True
        nodes = graph.things.get(owner, ()) if isinstance(owner, str) else self.catalog.nodes_of(owner)
        names = [graph.texts[int(node)] for node in nodes[:_SAMPLE]]
        return 2 * sum(bool(_FULL_NAME.fullmatch(name)) for name in names) > len(names)
