"""A step is a relation together with the direction in which it is walked.

Steps are numbered so that they can index arrays and weights: step 2r follows relation r from head to tail, and step
2r + 1 goes against it. `Step` wraps one such number. The functions do the same for NumPy arrays and tensors of them.
"""

from typing import Any, Self, TypeVar

Numbers = TypeVar("Numbers", bound=Any)


class Step(int):
    """The number of a step. It can be used wherever an `int` can."""

    __slots__ = ()

    @classmethod
    def of(cls, relation: int, reversed: bool = False) -> Self:
        """Return the step along `relation`, or against it if `reversed`."""
        return cls(steps_of(relation, reversed))

    @property
    def relation(self) -> int:
        """The index of the step's relation in `Graph.relations`."""
        return self >> 1

    @property
    def reversed(self) -> bool:
        """Whether the step goes from a triple's tail to its head."""
        return bool(self & 1)


def steps_of(relations: Numbers, reversed: Any = False) -> Numbers:
    """Return the step along each relation, or against it where `reversed` is true."""
    return 2 * relations + reversed


def relations_of(steps: Numbers) -> Numbers:
    """Return the index of each step's relation."""
    return steps // 2


def are_reversed(steps: Any) -> Any:
    """Return whether each step goes from a triple's tail to its head."""
    return steps % 2 == 1
