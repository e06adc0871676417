"""The actions that write a given sketch, which are what the reader is trained to give."""

from collections.abc import Iterator, Sequence

from kgqa.query.sketch.catalog import Field, Hop, Path
from kgqa.query.sketch.grammar import KEY, Actions, column_targets, conditions_at
from kgqa.query.sketch.tree import (
    AnyOf,
    Average,
    Column,
    Condition,
    Named,
    Not,
    Operand,
    Related,
    Sketch,
    Test,
    Value,
    ValueOf,
)


class NotMentionedError(ValueError):
    """A sketch has a constant that no mention of its question stands for."""


def linearize(sketch: Sketch, actions: Actions) -> list[int]:
    """Return the fewest actions that write a canonical sketch. Conditions that have a mention go in its order."""
    return list(_Linearizer(actions).sketch(sketch))


class _Linearizer:
    def __init__(self, actions: Actions) -> None:
        self._actions, self._used = actions, set[int]()

    def sketch(self, sketch: Sketch) -> Iterator[int]:
        yield self._actions.of[sketch.kind]
        yield from self._conditions(sketch.kind, sketch.conditions)
        for column in () if sketch.columns == (Column(),) else sketch.columns:
            yield from (KEY["show"], *self._column(sketch, column))
        if sketch.having:
            yield from (KEY["having"], *self._column(sketch, sketch.having.column))
            yield from self._test(sketch.kind, sketch.having.test)
        if sketch.sort:
            yield from (KEY["desc" if sketch.descending else "asc"], *self._column(sketch, sketch.sort))
        if sketch.sort and sketch.top == Value(1.0):
            yield KEY["first"]
        elif count := sketch.nth or sketch.top:
            yield from (KEY["nth" if sketch.nth else "top"], self._constant(count, None, "="))
        yield KEY["yesno" if sketch.yes_or_no else "end"]

    def _conditions(self, kind: str, conditions: Sequence[Condition]) -> Iterator[int]:
        written = [list(self._condition(kind, condition)) for condition in conditions]
        firsts = {place: min(starts) for place, each in enumerate(written) if (starts := self._mentioned_at(each))}
        moved = dict(zip(firsts, sorted(firsts, key=firsts.__getitem__), strict=True))
        for place in range(len(written)):
            yield from written[moved.get(place, place)]

    def _mentioned_at(self, written: list[int]) -> list[int]:
        actions = self._actions
        mentions = (actions.mention(action) for action in written if actions.is_mention(action))
        return [mention.words[0] for mention in mentions if mention.words]

    def _condition(self, kind: str, condition: Condition) -> Iterator[int]:
        match condition:
            case Named(names):
                yield from _with_or([self._thing(kind, name) for name in names])
            case Not(inner):
                yield from (KEY["not"], *self._condition(kind, inner))
            case AnyOf(options):
                yield from (KEY["any"], *self._conditions(kind, options), KEY["close"])
            case Test(field):
                yield from (self._actions.of[field] if field else KEY["name"], *self._test(kind, condition))
            case Related():
                yield from self._related(kind, condition)

    def _related(self, kind: str, edge: Related) -> Iterator[int]:
        """Skip as many things without conditions of their own as an obvious path allows."""
        actions, inner = self._actions, edge.conditions
        path: tuple[Hop, ...] = (edge.hop,)
        action, end, conditions = actions.of[edge.hop], edge.hop.end, inner
        while True:
            if actions.catalog.implied_paths(kind).get(path[-1].end) == path:
                action, end, conditions = actions.of[path[-1].end], path[-1].end, inner
            if len(inner) != 1 or not isinstance(inner[0], Related) or inner[0].count:
                break
            path, inner = (*path, inner[0].hop), inner[0].conditions
        yield from [KEY["count"]] * bool(edge.count)
        yield from (action, *self._conditions(end, conditions), KEY["close"])
        yield from self._test(kind, edge.count) if edge.count else ()

    def _test(self, kind: str, test: Test) -> Iterator[int]:
        if test.field and test.field.type == "boolean" and test.operands:
            yield KEY["true" if test.operands[0] == Value(True) else "false"]
            return
        yield KEY[test.operator]
        if test.operator == "=" and len(test.operands) > 1:
            yield from _with_or([action for each in test.operands for action in self._operand(kind, test, each)])
        else:
            yield from (action for each in test.operands for action in self._operand(kind, test, each))

    def _operand(self, kind: str, test: Test, operand: Operand) -> Iterator[int]:
        match operand:
            case Average():
                yield KEY["avg"]
            case ValueOf(name):
                yield from (KEY["of"], self._thing(kind, name))
            case Sketch():
                yield from (KEY["query"], *self.sketch(operand))
            case Value():
                yield self._constant(operand, test.field, test.operator)

    def _thing(self, kind: str, name: Value) -> int:
        actions = self._actions
        return self._best(name, [a for a in actions.naming(kind) if name.value in actions.mention(a).things[kind]])

    def _constant(self, value: Value, field: Field | None, operator: str) -> int:
        actions, wanted = self._actions, str(value.value).lower()

        def stands_for_it(action: int) -> bool:
            as_said = actions.is_mention(action) and actions.mention(action).text.lower()
            return as_said == wanted or any(
                str(each).lower() == wanted for each in actions.values(action, field, operator)
            )

        return self._best(value, list(filter(stands_for_it, actions.constants(field, operator))))

    def _best(self, value: Value, options: list[int]) -> int:
        """Prefer a mention that is not used yet, then the longest, then the first."""
        if not options:
            raise NotMentionedError(value.value)
        actions = self._actions

        def rank(action: int) -> tuple[bool, int]:
            is_mention = actions.is_mention(action)
            return action in self._used, -len(actions.mention(action).words) if is_mention else 1

        self._used.add(best := min(options, key=rank))
        return best

    def _column(self, sketch: Sketch, column: Column) -> Iterator[int]:
        yield from [KEY[column.aggregate]] if column.aggregate else []
        kind, conditions, path = sketch.kind, sketch.conditions, column.path
        while True:
            steps = self._actions.column_steps(kind, conditions)
            for action, target in column_targets(self._actions, kind, steps).items():
                if target == (path, column.field):
                    yield action
                    return
            action, taken = max(((a, p) for a, p in steps.items() if _begins(path, p)), key=lambda step: len(step[1]))
            yield from (KEY["via"], action)
            kind, conditions, path = taken[-1].end, conditions_at(conditions, taken), path[len(taken) :]


def _begins(path: Path, beginning: Path) -> bool:
    return path[: len(beginning)] == beginning


def _with_or(actions: list[int]) -> list[int]:
    return [each for action in dict.fromkeys(actions) for each in (KEY["or"], action)][1:]
