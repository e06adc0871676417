"""Damaged copies of a benchmark's texts. They teach a model to use every clue, and to doubt when one is lost."""

import random
from collections.abc import Iterator, Mapping, Sequence

from kgqa.text.encoder import Encoder
from kgqa.text.words import Masked
from kgqa.training.generation.vocabulary import neighbours
from kgqa.training.preparation import Searched

_DAMAGE_CHANCE = 0.15  # the chance that a word is damaged
_CASES_PER_COPY = 8  # the number of questions that a copy keeps


def garble(given: Searched, encoder: Encoder, count: int, seed: int) -> Searched:
    """Return `count` damaged copies of the given texts, each with the targets of its original."""
    rng, weights = random.Random(seed), [len(prompt.cases) ** 0.5 for prompt in given.prompts]
    rows = rng.choices(range(len(weights)), weights, k=count) if weights else []
    originals = [given.prompts[row] for row in rows]
    near = neighbours(encoder, sorted({word for prompt in originals for word in prompt.text if word.isalpha()}))
    copies = [
        prompt._replace(text=_damaged(prompt.text, near, rng), cases=rng.choices(prompt.cases, k=_CASES_PER_COPY))
        for prompt in originals
    ]
    return Searched(copies, given.targets.of(rows))


def _damaged(text: Masked, near: Mapping[str, Sequence[str]], rng: random.Random) -> Masked:
    """Return the text with a few words dropped, moved, or replaced by similar ones."""
    always_damaged, moved = rng.randrange(len(text)), []

    def kept() -> Iterator[str]:
        for index, word in enumerate(text):
            draw = rng.random() if word in near and (index == always_damaged or rng.random() < _DAMAGE_CHANCE) else 1.0
            if draw < 0.15:
                moved.append(word)
            elif draw >= 0.5:
                yield word if draw == 1.0 else rng.choice(near[word])

    words = list(kept())
    for word in moved:
        words.insert(rng.randrange(len(words) + 1), word)
    return tuple(words)
