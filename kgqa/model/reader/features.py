"""From a question, its mentions and a catalog to the tensors that the reader's network is given."""

from collections.abc import Sequence

import numpy as np
import torch

from kgqa.model.inputs import ARC_IDS
from kgqa.model.reader.inputs import LABEL_PIECES, LABEL_POSITION, NUM_FEATURES, WORD_PIECES, ReaderInput, Relation
from kgqa.query.sketch.catalog import Catalog, Field, Hop, Link
from kgqa.query.sketch.grammar import KEYWORDS, Actions
from kgqa.query.sketch.mentions import Mention
from kgqa.text.label_matching import LabelMatcher, Matches
from kgqa.text.parser import Tree

_SIMILARITIES = ((0.4, Relation.SIMILAR), (0.5, Relation.MORE_SIMILAR), (0.62, Relation.MOST_SIMILAR))
_FEATURES = (
    *("word", "first piece", "capitalised", "kind", "link", "many", "symmetric", "loop", "category"),
    *("number field", "date field", "boolean field", "text field", "mention", "unsaid", "thing", "text", "number"),
    *("date", "month", "quoted", "inexact", "certain", "same word", "whole label", "abbreviated", "similarity"),
    *("share matched", "mentioned", "one letter", "small number", "only one of its type"),
)
_COLUMN = {name: column for column, name in enumerate(_FEATURES)}


def labels_of(catalog: Catalog) -> list[str]:
    """Return the labels in the order of their tokens."""
    return [*catalog.kinds, *(field.label for field in catalog.fields), *(link.label for link in catalog.links)]


def reader_input(actions: Actions, tree: Tree, matcher: LabelMatcher) -> ReaderInput:
    return _Builder(actions, matcher).build(tree)


class _Builder:
    def __init__(self, actions: Actions, matcher: LabelMatcher) -> None:
        self._actions, self._matcher, catalog = actions, matcher, actions.catalog
        pieces = [matcher.pieces(word)[:WORD_PIECES] for word in actions.words]
        self._question = [matcher.start, *(piece for word in pieces for piece in word), matcher.end]
        self._word_of = np.repeat(np.arange(len(pieces)), [len(word) for word in pieces])  # for tokens 1, 2, ...
        self._first = 1 + self._word_of.searchsorted(np.arange(len(pieces)))
        self._words = slice(1, len(self._question) - 1)
        items: list[str | Field | Link] = [*catalog.kinds, *catalog.fields, *catalog.links]
        self._token = {item: token for token, item in enumerate(items, len(self._question))}
        self._labels = slice(len(self._question), len(self._question) + len(items))
        size = self._labels.stop + len(actions.mentions)
        self._features, self._relations = np.zeros((size, NUM_FEATURES), np.float32), np.zeros((size, size), np.int8)
        self._owners, self._positions = np.zeros((size, 2), np.int16), np.full(size, LABEL_POSITION, np.int16)

    def build(self, tree: Tree) -> ReaderInput:
        actions, matcher, labels = self._actions, self._matcher, labels_of(self._actions.catalog)
        pieces = np.zeros((len(self._features), LABEL_PIECES), np.int16)
        pieces[: len(self._question), 0], self._positions[: len(self._question)] = (
            self._question,
            range(len(self._question)),
        )
        for row, text in zip(pieces[self._labels.start :], [*labels, *(m.text for m in actions.mentions)], strict=True):
            ids = matcher.label_pieces(text)[:LABEL_PIECES]
            row[: len(ids)] = ids
        arcs = np.zeros(len(pieces), np.int8)
        arcs[self._first] = [1 + ARC_IDS.get(label, 0) for label in tree.labels]
        self._add_words(np.array(tree.heads))
        self._add_schema(actions.catalog)
        self._add_matches(matcher.match(actions.words, labels))
        for token, mention in enumerate(actions.mentions, self._labels.stop):
            self._add_mention(token, mention)
        relations = np.where(
            (self._relations == 0) & (self._relations.T > 0), self._relations.T + len(Relation), self._relations
        )
        pointed = [self._token[item.link if isinstance(item, Hop) else item] for item in actions.items[len(KEYWORDS) :]]
        tokens = np.array(
            [*[0] * len(KEYWORDS), *pointed, *range(self._labels.stop, len(pieces)), *self._first], np.int16
        )
        roles = (tokens > 0).astype(np.int8)
        roles[[action for action, item in enumerate(actions.items) if isinstance(item, Hop) and item.reversed]] = 2
        arrays = (pieces, self._positions, self._features.astype(np.float16), arcs, self._owners, relations)
        words = (self._first.astype(np.int16), np.array(tree.heads, np.int16))
        return ReaderInput(*map(torch.from_numpy, (*arrays, *words, tokens, roles)))

    def _mark(self, tokens: int | slice | np.ndarray, *names: str | bool | None) -> None:
        for name in filter(None, names):
            self._features[tokens, _COLUMN[str(name)]] = 1

    def _add_words(self, heads: np.ndarray) -> None:
        self._mark(self._words, "word")
        self._mark(self._first, "first piece")
        self._mark(
            self._first[[place > 0 and word[0].isupper() for place, word in enumerate(self._actions.words)]],
            "capitalised",
        )
        places = np.arange(len(heads))
        related = np.where(heads[:, None] == heads, Relation.SIBLING, 0)
        related[places, heads[heads]], related[places, heads] = Relation.GRANDPARENT, Relation.HEAD
        related[heads, places] = related[places, places] = 0
        self._relations[np.ix_(self._first, self._first)] = related

    def _add_schema(self, catalog: Catalog) -> None:
        token, relations = self._token, self._relations
        for kind, fields in catalog.fields_of.items():
            self._mark(token[kind], "kind")
            tokens, types = [token[field] for field in fields], [field.type for field in fields]
            relations[np.ix_(tokens, tokens)] = Relation.SAME_OWNER
            relations[tokens, token[kind]], self._owners[tokens, 0] = Relation.OWNER, token[kind]
            for field in fields:
                only = types.count(field.type) == 1 and "only one of its type"
                self._mark(token[field], f"{field.type} field", bool(field.values) and "category", only)
        for link in catalog.links:
            head, tail, is_loop = token[link.head], token[link.tail], link.head == link.tail
            self._mark(token[link], "link", link.many and "many", link.symmetric and "symmetric", is_loop and "loop")
            self._owners[token[link]] = head, tail
            relations[token[link], head] = Relation.LINK_HEAD
            relations[token[link], tail] = Relation.LINK_BOTH if is_loop else Relation.LINK_TAIL
            relations[head, tail] = Relation.LINKED_KIND

    def _add_matches(self, matches: Matches) -> None:
        related = np.zeros(matches.same.shape, np.int8)
        for least, relation in _SIMILARITIES:
            related[matches.similarity > least] = relation
        whole = matches.same & (matches.share == 1)
        related[matches.abbreviated], related[matches.same] = Relation.ABBREVIATED, Relation.SAME_WORD
        related[whole] = Relation.WHOLE_LABEL
        self._relations[self._words, self._labels] = related[self._word_of]
        by_name = {"same word": matches.same, "whole label": whole, "abbreviated": matches.abbreviated}
        for name, table in (by_name | {"similarity": 2 * matches.similarity.clip(min=0.2) - 0.4}).items():
            self._features[self._words, _COLUMN[name]] = table.max(1)[self._word_of]
            self._features[self._labels, _COLUMN[name]] = table.max(0)
        self._features[self._labels, _COLUMN["share matched"]] = matches.share

    def _add_mention(self, token: int, mention: Mention) -> None:
        catalog, relations, of = self._actions.catalog, self._relations, self._token
        covered = 1 + np.flatnonzero((self._word_of >= mention.words.start) & (self._word_of < mention.words.stop))
        meant: list[str | Field | Link] = [item for item in (*mention.things, *mention.texts) if item in of]
        is_number = mention.number is not None
        self._mark(
            np.append(covered, token),
            *(bool(mention.things) and "thing", bool(mention.texts) and "text", is_number and "number"),
            *(mention.date and "date", bool(mention.month) and "month", mention.quoted and "quoted"),
            *(not mention.exact and "inexact", mention.certain and "certain"),
        )
        is_small = mention.number in range(1, 21)
        self._mark(
            token,
            "mention",
            not mention.words and "unsaid",
            len(mention.text) == 1 and "one letter",
            is_small and "small number",
        )
        if meant and not mention.words:
            self._owners[token, 0] = of[meant[0]]
        types = {is_number and "number", (mention.date or mention.month) and "date"}
        relations[token, [of[field] for field in catalog.fields if field.type in types]] = Relation.FITS_TYPE
        near: list[str | Link] = [item.kind for item in meant if isinstance(item, Field)]
        near += [link for link in catalog.links if link.tail in mention.things]
        for items, relation in ((near, Relation.STANDS_NEAR), (meant, Relation.STANDS_FOR)):
            relations[np.ix_(np.append(covered, token), np.array([of[item] for item in items], int))] = relation
        if mention.words:
            self._positions[token], relations[covered, token] = covered[0], Relation.COVERS
            self._mark(np.array([of[item] for item in meant], int), "mentioned")
            others: Sequence[Mention] = self._actions.mentions[: token - self._labels.stop]
            overlapping = [
                i for i, other in enumerate(others, self._labels.stop) if set(other.words) & set(mention.words)
            ]
            relations[token, overlapping] = Relation.OVERLAPS
