"""The names and texts of a graph, looked up by their letters. It is built on columns, so millions take seconds."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from anyascii import anyascii
from rapidfuzz import process
from rapidfuzz.distance import OSA

from kgqa.formats.inference.titles import PEOPLE, ROLES, singular, words_of
from kgqa.graph.edges import Ints
from kgqa.query.sketch.catalog import Field
from kgqa.text.names import typos_allowed

Owner = str | Field
Meanings = dict[Owner, tuple[str, ...]]
"""For each kind, the names of the things that some words stand for; and for each field, the texts."""

MAX_NAMESAKES = 2_000
_PERSONS = PEOPLE.union(
    ROLES,
    ("guest", "tenant", "visitor", "donor", "volunteer", "attendee", "borrower", "pupil", "child", "parent", "artist"),
    ("composer", "speaker", "technician", "engineer", "salesperson", "host", "trainer", "who", "assigned", "name"),
)
_PARTS = (r"^(?P<part>\S+)\s", r"\s(?P<part>\S+)$", r"^(?P<part>\S+\s.+)\s\S+$", r"^\S+\s(?P<part>.+\s\S+)$")


@lru_cache(50_000)
def key_of(text: str) -> str:
    """Return a text without case, accents, spaces and punctuation, so that "NewZealand" is "new zealand"."""
    return str(keys_of(pa.array([text]))[0])


def keys_of(texts: pa.Array) -> pa.Array:
    foreign = pc.invert(pc.string_is_ascii(texts))
    if pc.any(foreign).as_py():
        spelled = [anyascii(text) for text in texts.filter(foreign).to_pylist()]
        texts = pc.replace_with_mask(texts, foreign, pa.array(spelled, texts.type))
    letters = pc.replace_substring_regex(pc.replace_substring(pc.ascii_lower(texts), "&", "and"), r"[^a-z0-9+#-]+", "")
    return pc.replace_substring_regex(letters, r"-+([^-])", r"\1")


class _Index:
    """Rows by key."""

    def __init__(self, keys: pa.Array, rows: Ints) -> None:
        encoded = keys.dictionary_encode()
        codes = encoded.indices.to_numpy(zero_copy_only=False)
        self.codes = {key: code for code, key in enumerate(encoded.dictionary.to_pylist()) if key}
        order = codes.argsort(kind="stable")
        self._rows, self._bounds = rows[order], codes[order].searchsorted(np.arange(len(encoded.dictionary) + 1))

    def rows(self, key: str) -> Ints:
        code = self.codes.get(key)
        return self._rows[:0] if code is None else self._rows[self._bounds[code] : self._bounds[code + 1]]


class NameTable:
    """A row says that people write `texts[i]` for `names[i]`, which is a thing or a text of `owners[owner_of[i]]`."""

    def __init__(self, texts: pa.Array, names: pa.Array, owner_of: Ints, owners: Sequence[Owner]) -> None:
        self._texts, self._names, self._owner_of, self._owners = texts, names, owner_of, owners
        self._whole = _Index(keys_of(texts), np.arange(len(texts)))
        self._starting = cache(lambda letter: [key for key in self._whole.codes if key[0] == letter])

    @classmethod
    def of(cls, entries: Sequence[tuple[str, Owner]]) -> "NameTable":
        """Make a table in which each name is written as itself."""
        names, owners = pa.array([name for name, _ in entries], pa.string()), [owner for _, owner in entries]
        return cls(names, names, np.arange(len(entries)), owners)

    def spelled(self, key: str) -> Meanings:
        """Return what a key stands for. "Madrid" is only the thing so called, where its namesakes are "Madrid, X"."""
        meanings = self._meanings(self._whole.rows(key))
        return {owner: names[:1] if _is_singled_out(names) else names for owner, names in meanings.items()}

    def partly(self, key: str) -> Meanings:
        """Return the names that begin or end with these words, as a first name or a surname does."""
        return self._meanings(self._parts.rows(key))

    def misspelled(self, key: str) -> Meanings:
        """Return what the one closest name stands for. A name with other digits is another name, however close."""
        near = process.extract(
            key, self._starting(key[0]), scorer=OSA.distance, score_cutoff=typos_allowed(key), limit=2
        )
        if not near or (len(near) > 1 and near[0][1] == near[1][1]):
            return {}
        return self.spelled(near[0][0]) if re.sub("[a-z]", "", key) == re.sub("[a-z]", "", near[0][0]) else {}

    @cached_property
    def _parts(self) -> _Index:
        is_name = np.array(list(map(_has_names, self._owners)), bool)[self._owner_of]
        rows = np.flatnonzero(is_name & pc.match_substring(self._texts, " ").to_numpy(zero_copy_only=False))
        texts = self._texts.take(rows)
        parts = [pc.struct_field(pc.extract_regex(texts, pattern), "part").fill_null("") for pattern in _PARTS]
        return _Index(keys_of(pa.concat_arrays(parts)), np.tile(rows, len(parts)))

    def _meanings(self, rows: Ints) -> Meanings:
        if not 0 < len(rows) <= MAX_NAMESAKES:
            return {}
        found: dict[Owner, dict[str, None]] = defaultdict(dict)
        for owner, name in zip(self._owner_of[rows].tolist(), self._names.take(rows).to_pylist(), strict=True):
            found[self._owners[owner]][name] = None
        return {owner: tuple(names) for owner, names in found.items()}


def _has_names(owner: Owner) -> bool:
    """Things have names, and so has a field of texts whose label stands for people, such as `Guest`."""
    return isinstance(owner, str) or not _PERSONS.isdisjoint(map(singular, words_of(owner.label)[-1:]))


def _is_singled_out(names: Sequence[str]) -> bool:
    return all(name.startswith(f"{names[0]}, ") for name in names[1:])
