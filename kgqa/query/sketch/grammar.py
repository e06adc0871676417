"""The actions by which the reader writes a sketch, and which of them may come next.

Only what the catalog allows can be written, and a name or a text is compared only where it occurs.
"""

from collections.abc import Generator, Sequence
from dataclasses import replace
from enum import IntEnum, auto
from typing import NamedTuple, TypeVar, cast

from kgqa.query.sketch.catalog import Catalog, Field, Hop, Path
from kgqa.query.sketch.mentions import Mention
from kgqa.query.sketch.notation import along
from kgqa.query.sketch.tree import (
    AGGREGATES,
    ORDERINGS,
    TEXT_SEARCHES,
    AnyOf,
    Average,
    Column,
    Condition,
    Having,
    Named,
    Not,
    Operand,
    Operator,
    Related,
    Sketch,
    Test,
    Value,
    ValueOf,
    edge_along,
)

MAX_DEPTH = 4  # of conditions inside one another
KEYWORDS = (
    *(
        "end",
        "close",
        "not",
        "any",
        "or",
        "name",
        "show",
        "self",
        "via",
        "having",
        "asc",
        "desc",
        "first",
        "top",
        "nth",
    ),
    *("yesno", "true", "false", "zero", "one", "of", "query", "=", "between", "month", "has"),
    *ORDERINGS,
    *TEXT_SEARCHES,
    *AGGREGATES,
)
KEY = {keyword: action for action, keyword in enumerate(KEYWORDS)}


class Slot(IntEnum):
    """What the next action is for."""

    ROOT = 0
    ROOT_CONDITION = auto()
    INNER_CONDITION = auto()
    NEGATED = auto()
    ALTERNATIVE = auto()
    COUNTED = auto()
    OPERATOR = auto()
    OPERAND = auto()
    SHOWN = auto()
    GROUP_TEST = auto()
    SORTED = auto()
    AGGREGATED = auto()
    CLAUSE = auto()


class Choice(NamedTuple):
    allowed: list[int]
    slot: Slot
    kind: int  # the action of the kind that the choice is about, or of "end" if there is none yet


class Actions:
    """Numbers the actions of one question: keywords, kinds, fields, hops, mentions and then the question's words."""

    def __init__(self, catalog: Catalog, mentions: Sequence[Mention], words: Sequence[str]) -> None:
        self.catalog, self.mentions, self.words = catalog, mentions, words
        hops = [Hop(link, against) for link in catalog.links for against in (False, True)]
        self.items: list[str | Field | Hop] = [*KEYWORDS, *catalog.kinds, *catalog.fields, *hops]
        self.of = {item: action for action, item in enumerate(self.items) if action >= len(KEYWORDS)}
        self.first_mention = len(self.items)
        self.first_word = self.first_mention + len(mentions)
        self.size = self.first_word + len(words)
        self._numbered = list(enumerate(mentions, self.first_mention))
        self._steps: dict[str, dict[int, Path]] = {}
        self._starts: dict[str, list[int]] = {}

    def is_mention(self, action: int) -> bool:
        return self.first_mention <= action < self.first_word

    def mention(self, action: int) -> Mention:
        return self.mentions[action - self.first_mention]

    def naming(self, kind: str) -> list[int]:
        return [action for action, mention in self._numbered if kind in mention.things]

    def constants(self, field: Field | None, operator: str) -> list[int]:
        """Return the actions that give a constant to compare with. Without a field, a count or a name is compared."""
        if operator in TEXT_SEARCHES:
            return [*(a for a, mention in self._numbered if mention.words), *range(self.first_word, self.size)]
        if operator == "month":
            return [action for action, mention in self._numbered if mention.month]
        if field is None or field.type == "number":
            return [*(a for a, mention in self._numbered if mention.number is not None), KEY["zero"], KEY["one"]]
        if field.type == "date":
            return [action for action, mention in self._numbered if mention.date]
        return [action for action, mention in self._numbered if field in mention.texts]

    def values(self, action: int, field: Field | None, operator: str) -> tuple[str | float, ...]:
        """Return what one of the actions from `constants` stands for."""
        if action < len(KEYWORDS):
            return (float(action == KEY["one"]),)
        if action >= self.first_word:
            return (self.words[action - self.first_word],)
        mention = self.mention(action)
        if operator in TEXT_SEARCHES:
            return (mention.text,)
        if field and field.type == "text":
            return mention.texts[field]
        return (
            (mention.date or "",)
            if field and field.type == "date" and operator != "month"
            else (float((mention.month if operator == "month" else mention.number) or 0),)
        )

    def steps(self, kind: str) -> dict[int, Path]:
        """Return the actions that lead on from a kind, with their paths: its own hops, and the obvious kinds."""
        if kind not in self._steps:
            implied = {self.of[end]: path for end, path in self.catalog.implied_paths(kind).items()}
            self._steps[kind] = implied | {self.of[hop]: (hop,) for hop in self.catalog.hops_from[kind]}
        return self._steps[kind]

    def column_steps(self, kind: str, conditions: tuple[Condition, ...]) -> dict[int, Path]:
        """As `steps`, but a kind that the conditions already lead to means the nearest such place."""
        reached: dict[int, Path] = {}
        waiting: list[tuple[Path, tuple[Condition, ...]]] = [((), conditions)]
        for path, inner in waiting:
            for edge in inner:
                if isinstance(edge, Related) and not edge.count:
                    waiting.append(((*path, edge.hop), edge.conditions))
                    if edge.hop.end != kind:
                        reached.setdefault(self.of[edge.hop.end], waiting[-1][0])
        return self.steps(kind) | reached

    def condition_starts(self, kind: str) -> list[int]:
        if kind not in self._starts:
            fields = [self.of[field] for field in self.catalog.fields_of[kind]]
            self._starts[kind] = [*self.naming(kind), *fields, KEY["name"], KEY["not"], KEY["any"]]
        return self._starts[kind]


Result = TypeVar("Result")
Writing = Generator[Choice, int, Result]


class SketchWriter:
    """Builds a sketch from actions. `sketch()` yields each choice, is sent the action taken, and returns the sketch."""

    def __init__(self, actions: Actions, words_of_steps: Sequence[tuple[int, ...]] = ()) -> None:
        """`words_of_steps` says which words of the question each action came from, where that is known."""
        self._actions, self._words_of_steps = actions, words_of_steps
        self._taken, self._pending = 0, -1

    def sketch(self, nested: bool = False) -> Writing[Sketch]:
        actions = self._actions
        kind = str(
            actions.items[(yield from self._choose([actions.of[k] for k in actions.catalog.kinds], Slot.ROOT, None))]
        )
        words, clauses = self._words(), ["show", "having", "asc", "desc", "top", *["yesno"] * (not nested), "end"]
        conditions = yield from self._conditions(kind, [KEY[word] for word in clauses], Slot.ROOT_CONDITION, 2 * nested)
        sketch = Sketch(kind, conditions, words=words)
        while (
            clause := KEYWORDS[(yield from self._choose([KEY[word] for word in clauses], Slot.CLAUSE, kind))]
        ) != "end":
            clauses = clauses[clauses.index(clause) + (clause != "show" or nested or len(sketch.columns) > 5) :]
            if clause == "show":
                column = yield from self._column(sketch, Slot.SHOWN)
                shown = sketch.columns if sketch.columns[0] is not Sketch.columns[0] else ()
                sketch = replace(sketch, columns=(*shown, column))
            elif clause == "having":
                column = yield from self._column(sketch, Slot.GROUP_TEST)
                sketch = replace(sketch, having=Having(column, (yield from self._test(kind, None, True))))
            elif clause in ("asc", "desc"):
                column = yield from self._column(sketch, Slot.SORTED)
                sketch = replace(sketch, sort=column, descending=clause == "desc")
                clauses = ["first", "nth", *clauses[clauses.index("top") :]]
            elif clause == "yesno":
                return replace(sketch, yes_or_no=True, words=words + self._words())
            else:
                count = Value(1.0, words=self._words())
                if clause != "first":
                    count = (yield from self._constant(kind, None, "=", actions.constants(None, "=")))[0]
                sketch = replace(sketch, nth=count) if clause == "nth" else replace(sketch, top=count)
                clauses = clauses[clauses.index("top") + 1 :] if "top" in clauses else clauses
        return sketch

    def _choose(self, allowed: list[int], slot: Slot, kind: str | None) -> Writing[int]:
        """Take the next action. One that ended a list was taken already, and is given again."""
        if self._pending >= 0:
            action, self._pending = self._pending, -1
            return action
        self._taken += 1
        return (yield Choice(allowed, slot, self._actions.of[kind] if kind else KEY["end"]))

    def _words(self) -> tuple[int, ...]:
        return self._words_of_steps[self._taken - 1] if self._words_of_steps else ()

    def _conditions(self, kind: str, endings: list[int], slot: Slot, depth: int) -> Writing[tuple[Condition, ...]]:
        """Read conditions up to one of `endings`, which is left for the caller to take."""
        found: list[Condition] = []
        while True:
            widens = bool(found) and _widened(found[-1]) is not None
            may_end = bool(found) or slot != Slot.ALTERNATIVE
            allowed = [*self._starts(kind, depth), *endings * may_end, *[KEY["or"]] * widens]
            if (action := (yield from self._choose(allowed, slot, kind))) in endings:
                self._pending = action
                return tuple(found)
            if action == KEY["or"]:
                found[-1] = yield from self._widen(kind, found[-1])
            else:
                found.append((yield from self._condition(kind, action, depth)))

    def _starts(self, kind: str, depth: int) -> list[int]:
        steps = list(self._actions.steps(kind)) if depth < MAX_DEPTH else []
        return [*self._actions.condition_starts(kind), *steps, *[KEY["count"]] * bool(steps)]

    def _closed(self, kind: str, slot: Slot, depth: int) -> Writing[tuple[Condition, ...]]:
        found = yield from self._conditions(kind, [KEY["close"]], slot, depth + 1)
        self._pending = -1
        return found

    def _condition(self, kind: str, action: int, depth: int) -> Writing[Condition]:
        actions, words = self._actions, self._words()
        if action >= actions.first_mention:
            return Named(tuple(Value(name, words=words) for name in actions.mention(action).things[kind]), words=words)
        if action == KEY["not"]:
            allowed = [start for start in self._starts(kind, depth) if start != action]
            inner = yield from self._condition(kind, (yield from self._choose(allowed, Slot.NEGATED, kind)), depth)
            return Not(inner, words=words)
        if action == KEY["any"]:
            return AnyOf((yield from self._closed(kind, Slot.ALTERNATIVE, depth)), words=words)
        if action == KEY["name"]:
            return (yield from self._test(kind, None, depth > 1, TEXT_SEARCHES))
        if isinstance(field := actions.items[action], Field):
            return (yield from self._test(kind, field, depth > 1))
        if counted := action == KEY["count"]:
            action = yield from self._choose(list(actions.steps(kind)), Slot.COUNTED, kind)
        path, words = actions.steps(kind)[action], words + self._words()
        edge = along(path, (yield from self._closed(path[-1].end, Slot.INNER_CONDITION, depth)))
        return replace(edge, count=(yield from self._test(kind, None, True)) if counted else None, words=words)

    def _widen(self, kind: str, condition: Condition) -> Writing[Condition]:
        """Add one more name or value to a condition, after "or"."""
        inner = _widened(condition)
        if isinstance(inner, Test):
            more = yield from self._constant(kind, inner.field, "=", self._actions.constants(inner.field, "="))
            inner = replace(inner, operands=inner.operands + more)
        elif inner:
            action = yield from self._choose(self._actions.naming(kind), Slot.OPERAND, kind)
            names = (Value(name, words=self._words()) for name in self._actions.mention(action).things[kind])
            inner = replace(inner, names=(*inner.names, *names))
        assert inner
        return replace(condition, condition=inner) if isinstance(condition, Not) else inner

    def _test(self, kind: str, field: Field | None, nested: bool, operators: Sequence[str] = ()) -> Writing[Test]:
        actions, words = self._actions, self._words()
        operators = operators or _OPERATORS[field.type if field else "count"]
        operator = KEYWORDS[(yield from self._choose([KEY[each] for each in operators], Slot.OPERATOR, kind))]
        words += self._words()
        if operator in ("true", "false", "has"):
            return (
                Test(field, "has", words=words)
                if operator == "has"
                else Test(field, "=", (Value(operator == "true"),), words=words)
            )
        allowed = actions.constants(field, operator)
        if field and operator in ("=", *ORDERINGS):
            others = ["of"] * bool(actions.naming(kind)) + ["avg"] * (field.type == "number") + ["query"] * (not nested)
            allowed = allowed + [KEY[keyword] for keyword in others]
        operands: tuple[Operand, ...] = ()
        for _ in range(1 + (operator == "between")):
            operands += yield from self._operands(kind, field, operator, allowed)
        return Test(field, cast(Operator, operator), operands, words=words)

    def _operands(
        self, kind: str, field: Field | None, operator: str, allowed: list[int]
    ) -> Writing[tuple[Operand, ...]]:
        action = yield from self._choose(allowed, Slot.OPERAND, kind)
        if action == KEY["avg"]:
            return (Average(words=self._words()),)
        if action == KEY["query"]:
            return ((yield from self.sketch(nested=True)),)
        if action == KEY["of"]:
            action = yield from self._choose(self._actions.naming(kind), Slot.OPERAND, kind)
            return (ValueOf(Value(self._actions.mention(action).things[kind][0], words=self._words())),)
        self._pending = action
        return (yield from self._constant(kind, field, operator, allowed))

    def _constant(
        self, kind: str, field: Field | None, operator: str, allowed: list[int]
    ) -> Writing[tuple[Value, ...]]:
        action = yield from self._choose(allowed, Slot.OPERAND, kind)
        return tuple(Value(value, words=self._words()) for value in self._actions.values(action, field, operator))

    def _column(self, sketch: Sketch, slot: Slot) -> Writing[Column]:
        actions, words = self._actions, self._words()
        column, kind, conditions = Column(), sketch.kind, sketch.conditions
        while True:
            steps = actions.column_steps(kind, conditions)
            targets = column_targets(actions, kind, steps)
            allowed = [a for a, (_, field) in targets.items() if _can_aggregate(column.aggregate, field)]
            allowed += [KEY["via"]] * (bool(steps) and len(column.path) < MAX_DEPTH)
            if not column.aggregate and not column.path:
                allowed = [KEY[name] for name in AGGREGATES] + (allowed if slot != Slot.GROUP_TEST else [])
            action = yield from self._choose(allowed, Slot.AGGREGATED if column.aggregate else slot, kind)
            words += self._words()
            if action in targets:
                path, field = targets[action]
                return Column(column.path + path, field, column.aggregate, words=words)
            if action == KEY["via"]:
                path = steps[(yield from self._choose(list(steps), Slot.COUNTED, kind))]
                column, kind, words = replace(column, path=column.path + path), path[-1].end, words + self._words()
                conditions = conditions_at(conditions, path)
            else:
                column = replace(column, aggregate=AGGREGATES[action - KEY[AGGREGATES[0]]])


_OPERATORS = {
    "count": ("=", *ORDERINGS, "between"),
    "number": ("=", *ORDERINGS, "between", "has"),
    "date": ("=", *ORDERINGS, "between", "month", "has"),
    "boolean": ("true", "false", "has"),
    "text": ("=", *TEXT_SEARCHES, "has"),
}


def column_targets(actions: Actions, kind: str, steps: dict[int, Path]) -> dict[int, tuple[Path, Field | None]]:
    """Return the actions that end a column, each with the path and the field that it stands for."""
    targets: dict[int, tuple[Path, Field | None]] = {action: (path, None) for action, path in steps.items()}
    for owner, fields in actions.catalog.fields_of.items():
        if (path := () if owner == kind else steps.get(actions.of[owner])) is not None:
            targets.update((actions.of[field], (path, field)) for field in fields)
    return targets | {KEY["self"]: ((), None)}


def conditions_at(conditions: tuple[Condition, ...], path: Path) -> tuple[Condition, ...]:
    """Return the conditions on the things at the end of a column's path."""
    for hop in path:
        conditions = edge.conditions if (edge := edge_along(conditions, hop)) else ()
    return conditions


def replay(
    actions: Actions, taken: Sequence[int], words_of_steps: Sequence[tuple[int, ...]] = ()
) -> tuple[list[Choice], Sketch | None]:
    """Return the choice at each action, and the sketch. That is None unless the actions are allowed and make one."""
    writing = SketchWriter(actions, words_of_steps).sketch()
    choices = [next(writing)]
    try:
        for action in taken:
            if action not in choices[-1].allowed:
                break
            choices.append(writing.send(action))
    except StopIteration as finished:
        return choices, finished.value if len(choices) == len(taken) else None
    return choices, None


def _widened(condition: Condition) -> Named | Test | None:
    """The list of names or values in a condition that "or" can add to, if it has one."""
    inner = condition.condition if isinstance(condition, Not) else condition
    if isinstance(inner, Test):
        takes_more = inner.field and inner.field.type != "boolean" and inner.operator == "="
        return inner if takes_more and isinstance(inner.operands[0], Value) else None
    return inner if isinstance(inner, Named) else None


def _can_aggregate(aggregate: str | None, field: Field | None) -> bool:
    if aggregate in (None, "count"):
        return True
    return field is not None and (field.type == "number" or (field.type == "date" and aggregate in ("min", "max")))
