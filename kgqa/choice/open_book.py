"""Finding the facts of an open book that bear on a question and its choices."""

from collections.abc import Iterable, Sequence

from torch import Tensor

from kgqa.choice.packing import Item
from kgqa.text.encoder import Pretrained


class Book:
    def __init__(self, facts: Sequence[str], vectors: Tensor, retriever: Pretrained, limit: int) -> None:
        """`vectors` are the retriever's embeddings of `facts`. A question gets `limit` of them."""
        self.facts, self._vectors, self._retriever = facts, vectors, retriever
        self._limit = min(limit, len(facts))

    def consult(self, items: Sequence[Item]) -> list[Item]:
        """Give each item the facts that are nearest to its question followed by any one of its choices."""
        queries = self._retriever.sentences([f"{item.question} {choice}" for item in items for choice in item.choices])
        found: Iterable[list[int]] = (
            (rows @ self._vectors.T).amax(0).topk(self._limit).indices.tolist() if len(rows) else []
            for rows in queries.split([len(item.choices) for item in items])
        )
        return [item._replace(facts=tuple(self.facts[i] for i in ids)) for item, ids in zip(items, found, strict=True)]
