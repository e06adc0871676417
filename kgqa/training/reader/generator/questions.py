"""Whole questions of every shape, drawn as often as `wordings.toml` says."""

from collections.abc import Callable

from kgqa.query.sketch.tree import Sketch
from kgqa.training.reader.generator.pools import WORDINGS
from kgqa.training.reader.generator.rankings import Rankings
from kgqa.training.reader.generator.selections import Drawn


class Questions(Rankings):
    """Each shape is a method that returns a question with its sketch, or None if the kind allows none."""

    def draw(self) -> tuple[str, Sketch]:
        shapes, weights = zip(*WORDINGS["shapes"].items(), strict=True)
        stray = self.stray
        while True:
            shape: Callable[[str], Drawn] = getattr(self, "_" + self.dice.choices(shapes, weights)[0])
            for _ in range(3):
                self.stray = stray
                if drawn := shape(self.dice.choice(self.catalog.kinds)):
                    return drawn
