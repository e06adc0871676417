"""How often each switch and variant helps and hurts on test, and a dev question on which it shows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from kgqa.answer.workspace import Workspace
from kgqa.evaluation.comparison import mcnemar
from kgqa.evaluation.measure import Outcome, grade
from kgqa.evaluation.natural_examples import MAX_EXAMPLE_ANSWERS, Placed, natural_dev
from kgqa.formats.questions import NATURAL

SIGNIFICANCE = 0.05
_TRIED = 1_500  # dev questions, at most, for each example
_AT_ONCE = 100
_NO_GRAPH = {"graph": False}


@dataclass(frozen=True)
class Effect:
    """What a part of the model changes. `on` and `off` are the options of `ask` with the part and without it."""

    on: dict[str, Any]
    off: dict[str, Any]
    questions: int
    helps: int  # questions that are right only with the part
    hurts: int  # and only without it
    p: float  # of the exact McNemar test
    split: str = "test"
    example: tuple[str, int] | None = None  # a split, and a question's place in it
    with_graph: tuple[int, int] | None = None  # `helps` and `hurts` with the graph stage, where `on` leaves it out

    @property
    def is_measurable(self) -> bool:
        return self.p < SIGNIFICANCE


def measure_effects(workspace: Workspace, outcomes: Mapping[str, Sequence[Outcome]], link: bool) -> dict[str, Any]:
    """Return each effect as plain data, by the name of its switch or variant. `outcomes` has each variant's on test."""
    effects = dict(_effects(workspace, outcomes, link))
    pool = natural_dev(workspace, (1, 2, 3))[:_TRIED]
    if NATURAL in workspace.splits:
        asked = enumerate(workspace.questions(NATURAL))
        natural = [Placed(NATURAL, i, q) for i, q in asked if 0 < len(q.answers) <= MAX_EXAMPLE_ANSWERS]
        pool = natural + pool
    return {
        name: asdict(replace(effect, example=_example(workspace, effect, pool)) if effect.is_measurable else effect)
        for name, effect in effects.items()
    }


def _effects(
    workspace: Workspace, outcomes: Mapping[str, Sequence[Outcome]], link: bool
) -> Iterator[tuple[str, Effect]]:
    usual, test = workspace.switches(), [outcome.question for outcome in outcomes["full"] if outcome.question.answers]
    if not (usual.graph and test):
        return

    def hits(**options: Any) -> list[bool]:
        return [outcome.gold_rank == 1 for outcome in grade(workspace, test, link=link, reader=False, **options)]

    def stages(variant: str) -> list[tuple[bool, ...]]:
        graded = (o for o in outcomes[variant] if o.question.answers)
        return list(zip(*((o.forward_right, o.embedding_right, o.gold_rank == 1) for o in graded), strict=True))

    forward, embedding, final = stages("full")
    yield "graph", _effect({}, _NO_GRAPH, final, embedding)
    backward = _effect(_NO_GRAPH, _NO_GRAPH | {"backward": False}, embedding, forward)
    yield "backward", replace(backward, with_graph=_changes(final, hits(backward=False)))
    for name in ("predicted", "learned")[: 1 + bool(workspace.num_learned)]:
        if name == "learned" or workspace.manifest.half:  # a whole graph lacks nothing that the test asks for
            others: dict[str, Any] = {"learned": False} if name == "predicted" else {}
            on, off = ({**others, name: value} for value in (True, False))
            right = (final if workspace.switches(**each) == usual else hits(**each) for each in (on, off))
            yield name, _effect(on, off, *right)
    if NATURAL in workspace.splits and not workspace.manifest.half:
        natural = [question for question in workspace.questions(NATURAL) if question.answers]
        whole = ([o.whole for o in grade(workspace, natural, reader=value)] for value in (True, False))
        yield "reader", replace(_effect({}, {"reader": False}, *whole), split=NATURAL)
    for name in [name for name in outcomes if name != "full"]:
        _, its_embedding, its_final = stages(name)
        effect = _effect(_NO_GRAPH, _NO_GRAPH | {"variant": name}, embedding, its_embedding)
        yield name, replace(effect, with_graph=_changes(final, its_final))


def _changes(on: Sequence[bool], off: Sequence[bool]) -> tuple[int, int]:
    return sum(a > b for a, b in zip(on, off, strict=True)), sum(a < b for a, b in zip(on, off, strict=True))


def _effect(on: dict[str, Any], off: dict[str, Any], right_on: Sequence[bool], right_off: Sequence[bool]) -> Effect:
    return Effect(on, off, len(right_on), *_changes(right_on, right_off), float(f"{mcnemar(right_on, right_off):.3g}"))


def _example(workspace: Workspace, effect: Effect, pool: Sequence[Placed]) -> tuple[str, int] | None:
    """Find the first question that the side which is better on test answers rightly, and the other side does not."""
    better, worse = (effect.on, effect.off) if effect.helps > effect.hurts else (effect.off, effect.on)
    is_reader = "reader" in effect.off
    better = {"reader": is_reader, **better}
    for low in range(0, len(pool), _AT_ONCE):
        batch = pool[low : low + _AT_ONCE]
        graded = grade(workspace, [placed.question for placed in batch], **better)
        right = [placed for placed, o in zip(batch, graded, strict=True) if o.answered and o.correct and o.f1 >= 0.5]
        others = grade(workspace, [placed.question for placed in right], **worse)
        for placed, other in zip(right, others, strict=True):
            if not (other.answered if is_reader else other.correct):
                return placed.split, placed.place
    return None
