"""Stage 2: the dependency tree, from the shipped spaCy pipeline or any other."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from kgqa.errors import KgqaError
from kgqa.paths import CHECKPOINTS
from kgqa.text.words import OTHER, TOPIC, Masked

SHIPPED = "shipped"
STAND_INS = {TOPIC: "Marlow", OTHER: "Denton"}  # any parser reads these as names


class Tree(NamedTuple):
    heads: tuple[int, ...]  # a root is its own head
    labels: tuple[str, ...]


class Parser:
    def __init__(self, name: str = SHIPPED) -> None:
        import spacy

        try:
            self._nlp = spacy.load(CHECKPOINTS / "parser" if name == SHIPPED else name)
        except Exception as error:  # spaCy passes on whatever its file readers raise
            cure = "Reinstall kgqa to restore it." if name == SHIPPED else "Install that spaCy pipeline."
            raise KgqaError(f"The parser '{name}' could not be loaded: {error} {cure}") from error

    def parse(self, texts: Sequence[Masked]) -> list[Tree]:
        from spacy.tokens import Doc

        docs = (Doc(self._nlp.vocab, words=[STAND_INS.get(word, word) for word in text]) for text in texts)
        return [
            Tree(tuple(token.head.i for token in doc), tuple(token.dep_ for token in doc))
            for doc in self._nlp.pipe(docs, batch_size=256)
        ]


@cache
def load_parser(name: str) -> Parser:
    return Parser(name)
