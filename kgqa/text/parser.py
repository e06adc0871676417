"""Stage 2 parses a question into a dependency tree, with the shipped spaCy pipeline or any other."""

import threading
from collections.abc import Sequence
from functools import cache
from importlib.metadata import entry_points
from typing import NamedTuple

from kgqa.errors import KgqaError
from kgqa.paths import CHECKPOINTS
from kgqa.text.words import OTHER, TOPIC, Masked

SHIPPED = "shipped"
_BATCH_WORDS = 600  # parsed under one hold of the lock, so that long texts keep nobody waiting
STAND_INS = {TOPIC: "Marlow", OTHER: "Denton"}  # any parser reads these as names


class Tree(NamedTuple):
    heads: tuple[int, ...]  # a root is its own head
    labels: tuple[str, ...]


class Parser:
    def __init__(self, name: str = SHIPPED) -> None:
        import spacy

        self._lock = threading.Lock()
        try:
            self._nlp = spacy.load(CHECKPOINTS / "parser" if name == SHIPPED else name)
        except Exception as error:  # spaCy passes on whatever its file readers raise
            cure = "Reinstall kgqa to restore it." if name == SHIPPED else "Install that spaCy pipeline."
            raise KgqaError(f"The parser '{name}' could not be loaded: {error} {cure}") from error

    def parse(self, texts: Sequence[Masked]) -> list[Tree]:
        from spacy.tokens import Doc

        trees, size = [], max(1, _BATCH_WORDS // max(map(len, texts), default=1))
        for start in range(0, len(texts), size):
            with self._lock, self._nlp.memory_zone():  # which forgets the new words, so memory stays flat
                docs = [
                    Doc(self._nlp.vocab, words=[STAND_INS.get(w, w) for w in text])
                    for text in texts[start : start + size]
                ]
                for doc in self._nlp.pipe(docs, batch_size=size):
                    trees.append(Tree(tuple(token.head.i for token in doc), tuple(token.dep_ for token in doc)))
        return trees


@cache
def load_parser(name: str) -> Parser:
    return Parser(name)


def workspace_parser(stored: str, chosen: str | None) -> Parser:
    """Load the parser that the user has `chosen`, or else the one `stored` in the workspace.

    A spaCy folder can run code, so a workspace by itself may name only the shipped parser or an installed one.
    """
    if not chosen and stored != SHIPPED and stored not in {entry.name for entry in entry_points(group="spacy_models")}:
        raise KgqaError(
            f"This workspace names the parser '{stored}', which is not an installed spaCy pipeline. A parser can run "
            "code: if you trust it, name it with --parser."
        )
    return load_parser(chosen or stored)
