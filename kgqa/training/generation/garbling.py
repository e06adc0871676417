"""Damaged copies of a benchmark's texts. They teach a model to use every clue, and to doubt when one is lost."""

import random
from collections.abc import Iterator, Mapping, Sequence

from kgqa.text.encoder import Encoder
from kgqa.text.words import Masked
from kgqa.training.generation.vocabulary import neighbours
from kgqa.training.preparation import Searched

DAMAGE = 0.15  # the chance for each word
CASES = 8  # questions that a copy keeps


def garble(given: Searched, encoder: Encoder, count: int, seed: int) -> Searched:
    rng, weights = random.Random(seed), [len(prompt.cases) ** 0.5 for prompt in given.prompts]
    rows = rng.choices(range(len(weights)), weights, k=count) if weights else []
    originals = [given.prompts[row] for row in rows]
    near = neighbours(encoder, sorted({word for prompt in originals for word in prompt.text if word.isalpha()}))
    copies = [
        prompt._replace(text=_damaged(prompt.text, near, rng), cases=rng.choices(prompt.cases, k=CASES))
        for prompt in originals
    ]
    return Searched(copies, given.targets.of(rows))


def _damaged(text: Masked, near: Mapping[str, Sequence[str]], rng: random.Random) -> Masked:
    """A few words are dropped, moved, or replaced by near ones."""
    surely, moved = rng.randrange(len(text)), []

    def kept() -> Iterator[str]:
        for place, word in enumerate(text):
            way = rng.random() if word in near and (place == surely or rng.random() < DAMAGE) else 1.0
            if way < 0.15:
                moved.append(word)
            elif way >= 0.5:
                yield word if way == 1.0 else rng.choice(near[word])

    words = list(kept())
    for word in moved:
        words.insert(rng.randrange(len(words) + 1), word)
    return tuple(words)
