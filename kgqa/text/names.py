"""Looks up entities by name: exactly, allowing for a typo, or by similarity."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from kgqa.errors import KgqaError
from kgqa.graph.graph import Graph
from kgqa.graph.steps import steps_of
from kgqa.text.words import fold, split
from kgqa.unicode import tidy

_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_NUMBER = re.compile(r"\d+")


class Match(NamedTuple):
    """An entity that a name may mean."""

    entity: int
    exact: bool  # by its own name, not by an alias
    proper: bool  # spelled as a name: not a code like "ALL", a noun like "won" or a bare number


def name_key(name: str) -> str:
    """Return the form in which names are compared: their folded words, joined by spaces."""
    if name.isascii() and name.replace(" ", "").isalnum():
        return " ".join(name.lower().split())
    return " ".join(filter(None, (fold(word.text) for word in split(tidy(name).replace("[", " ")))))


def typos_allowed(text: str) -> int:
    """Return how many edits a text of this length may be from the one that was meant."""
    return (len(text) >= 4) + (len(text) >= 8)


class NameIndex:
    """An index of a graph's entities by their names and aliases."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        found: dict[str, dict[int, Match]] = defaultdict(dict)
        prominence = graph.prominence.tolist()
        aliases = graph.entities.column("aliases").to_pylist()
        for i, (name, text) in enumerate(zip(graph.names, graph.texts, strict=True)):
            for spelling in {name, text, _CAMEL_CASE.sub(" ", text)}:
                found[name_key(spelling)][i] = Match(i, exact=True, proper=True)
            for alias in aliases[i] or ():
                found[name_key(alias)].setdefault(
                    i, Match(i, exact=False, proper=alias not in (alias.lower(), alias.upper()))
                )
            if name.startswith("+"):
                found[name_key(name[1:])].setdefault(i, Match(i, exact=False, proper=False))
        found.pop("", None)
        self.matches = {
            key: tuple(sorted(matches.values(), key=lambda m: (not m.exact, -prominence[m.entity])))
            for key, matches in found.items()
        }
        self.prefixes = {key.rsplit(" ", cut)[0] for key in self.matches for cut in range(key.count(" ") + 1)}
        self._keys = sorted(self.matches, key=lambda key: -prominence[self.matches[key][0].entity])
        self._by_initial = defaultdict(list)
        for key in self._keys:
            if key[0].isalpha() and self.matches[key][0].proper:
                self._by_initial[key[0]].append(key)

    def misspelled(self, key: str) -> tuple[str, int] | None:
        """Return the closest name with the same initial, and how many edits away it is. The more prominent wins a tie.

        A name with other numbers or signs is another name, however close: order 1043 is no typo for order 1042.
        """
        keys = self._by_initial.get(key[:1], [])
        found = process.extractOne(key, keys, scorer=OSA.distance, score_cutoff=typos_allowed(key))
        if not found or _NUMBER.findall(found[0]) != _NUMBER.findall(key) or found[0][-1] in "+#-" or key[-1] in "+#-":
            return None
        return found[0], int(found[1])

    def near(self, texts: list[str], limit: int = 5) -> tuple[str, ...]:
        """Return entity names to suggest for texts that matched nothing, the most similar first."""
        found = [
            hit
            for text in texts
            for hit in process.extract(name_key(text), self._keys, scorer=fuzz.ratio, limit=limit, score_cutoff=65)
        ]
        found.sort(key=lambda hit: (-hit[1], hit[2]))
        return tuple(dict.fromkeys(self._graph.names[self.matches[key][0].entity] for key, _, _ in found))[:limit]

    def spelled(self, name: str) -> tuple[Match, ...]:
        """Return the entity with exactly this name, or else those that match it but for case and punctuation."""
        if name in self._graph.ids:
            return (Match(self._graph.ids[name], exact=True, proper=True),)
        place, _, region = name.rpartition(",")
        return self.matches.get(name_key(name)) or self.within(
            self.matches.get(name_key(place), ()), self.matches.get(name_key(region), ())
        )

    def within(self, matches: Sequence[Match], qualifiers: Sequence[Match]) -> tuple[Match, ...]:
        """Return the matches that point to one of the qualifiers, as Paris does to France in "Paris, France"."""
        if not matches or not qualifiers:
            return ()
        one_way = steps_of(np.flatnonzero(~self._graph.symmetric))
        edges = self._graph.edges.leaving(np.array([match.entity for match in matches]), one_way)
        pointing = edges.start[np.isin(edges.end, [match.entity for match in qualifiers])]
        return tuple(match for match in matches if match.entity in pointing)

    def named(self, name: str) -> tuple[Match, ...]:
        """Return the entities that a name spells, or else those that it spells with a typo."""
        if matches := self.spelled(name):
            return matches
        typo = self.misspelled(name_key(name))
        return self.matches[typo[0]] if typo else ()

    def required(self, name: str) -> tuple[Match, ...]:
        """Return what `named` does, but raise a KgqaError that suggests similar names if nothing matches."""
        if matches := self.named(name):
            return matches
        raise unknown(name, self.near([name]))


def unknown(name: str, near: Sequence[str]) -> KgqaError:
    """Return the error for a name that is not in the graph."""
    return KgqaError(f"'{name}' is not in this graph." + (f" Near names: {'; '.join(near)}." if near else ""))
