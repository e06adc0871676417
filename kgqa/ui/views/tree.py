"""The geometry of the dependency tree, and of the rows of word weights under it."""

from collections.abc import Mapping
from dataclasses import dataclass

from kgqa.answer.explanation import Explanation, Hop
from kgqa.text.words import plain

MARGIN = 118  # for the rows' titles
LEVEL = 17
_CHARACTER = 6.9
_MIN_WORD = 44


@dataclass(frozen=True)
class Word:
    text: str
    x: float
    width: float
    effect: float | None  # what the first candidate loses without the word, if that was measured
    weight: float
    is_topic: bool
    is_root: bool
    is_unused: bool


@dataclass(frozen=True)
class Arc:
    start: float  # over the head
    end: float  # over the child
    level: int
    label: str
    head: int  # the two words' places in the question
    child: int


@dataclass(frozen=True)
class Tree:
    words: list[Word]
    arcs: list[Arc]
    rows: list[tuple[Hop, list[float]]]
    width: float
    baseline: float  # where the arcs meet the words
    measured: bool


def tree(explanation: Explanation, effects: Mapping[str, float] | None) -> Tree:
    """Lay out the words in a row, with short arcs below long ones, and a row of attention for each hop."""
    tokens, topics = explanation.tokens, {topic.token for topic in explanation.topics}
    chain = explanation.topics[0].chain if explanation.topics else ()
    words, x = [], float(MARGIN if chain else 0)
    for index, token in enumerate(tokens):
        width = max(_CHARACTER * len(token.text) + 14, _MIN_WORD)
        effect = effects.get(plain(token.text)) if effects else None
        words.append(
            Word(token.text, x, width, effect, token.weight, index in topics, token.head == index, token.unused)
        )
        x += width + 3

    arcs, heights = [], [0] * len(tokens)  # the level of the highest arc so far over the gap after each word
    for index, token in sorted(enumerate(tokens), key=lambda pair: abs(pair[1].head - pair[0])):
        if token.head != index:
            low, high = sorted((index, token.head))
            level = max(heights[low:high]) + 1
            heights[low:high] = [level] * (high - low)
            head, child = (words[i].x + words[i].width / 2 for i in (token.head, index))
            arcs.append(Arc(head + (5 if child > head else -5), child, level, token.dep, token.head, index))
    rows = [(hop, [token.hops[number] for token in tokens]) for number, hop in enumerate(chain)]
    return Tree(words, arcs, rows, x, LEVEL * max(heights, default=0) + 16, effects is not None)
