"""Unique names for nodes that are written alike, chosen so that the order of the input's rows does not matter."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kgqa.graph.arrays import Bools, as_bools, as_ints, group_codes, positions_in_runs, sorted_codes
from kgqa.graph.edges import Ints, firsts
from kgqa.graph.values import THING

Links = tuple[Ints, Ints, Ints]
"""Parallel arrays of a node, a number for how it is linked, and the node that it is linked to."""

MAX_ID_LENGTH = 24  # a longer id is not shown in a name
_REFINEMENTS = 4  # namesakes are told apart by what lies up to this many edges away


def unique_names(nodes: pa.RecordBatch, text_codes: Ints, links: Callable[[], Links]) -> tuple[pa.Array, Ints]:
    """Return a unique name for each node, and the order of the nodes by name.

    `nodes` has the columns text, kind, source_id, type and number, and `text_codes` are equal where the texts are.
    A thing that shares its text with another thing gets its kind, its id or a number in parentheses. A value that
    shares its text with any other node gets its kind.
    """
    is_thing = np.asarray(nodes["type"]) == THING
    things_alike = np.bincount(text_codes, is_thing)[text_codes]
    marked = np.where(is_thing, things_alike, np.bincount(text_codes)[text_codes]) > 1
    names = nodes["text"]
    if marked.any():
        namesakes = np.flatnonzero(marked & is_thing)
        marks = _marks(nodes, namesakes, text_codes[namesakes], links)
        marks = pc.replace_with_mask(nodes["kind"].filter(marked), pa.array(is_thing[marked]), marks)
        names = _extended(names, marked, marks)
    while True:
        order = as_ints(pc.sort_indices(names))
        ordered = names.take(order)
        repeats = np.concatenate([[False], as_bools(pc.equal(ordered[1:], ordered[:-1]))])[: len(order)]
        if not repeats.any():
            return names, order
        # An extended name is taken. The node that was given that very name keeps it, and the others are numbered.
        runs = np.cumsum(~repeats)
        clashing = np.bincount(runs)[runs] > 1
        rows, runs = order[clashing], runs[clashing]
        length = as_ints(pc.binary_length(nodes["text"].take(rows)))
        ranked = np.lexsort((np.asarray(nodes["number"])[rows], np.asarray(nodes["type"])[rows], -length, runs))
        places = np.zeros(len(names), np.int64)
        places[rows[ranked]] = positions_in_runs(runs)
        names = _extended(names, places > 0, pa.array(places[places > 0] + 1).cast(pa.string()))


def _extended(names: pa.Array, chosen: Bools, marks: pa.Array) -> pa.Array:
    extended = pc.binary_join_element_wise(names.filter(chosen), " (", marks, ")", "")
    return pc.replace_with_mask(names, pa.array(chosen), extended)


def _marks(nodes: pa.RecordBatch, rows: Ints, groups: Ints, links: Callable[[], Links]) -> pa.Array:
    """Choose for each group of namesakes the first that tells them all apart: kinds, short ids, or else numbers."""
    kinds, ids = nodes["kind"].take(rows), nodes["source_id"].take(rows)
    short_ids = pc.replace_substring_regex(ids.fill_null(""), r"^.*[/#]", "")
    lengths = as_ints(pc.utf8_length(short_ids))
    readable = (lengths > 0) & (lengths <= MAX_ID_LENGTH) & as_bools(pc.not_equal(short_ids, nodes["text"].take(rows)))
    by_kind = _tell_apart(groups, kinds, np.ones(len(rows), bool))
    by_id = _tell_apart(groups, short_ids, readable)
    rest = np.flatnonzero(~by_kind & ~by_id)
    keys = [sorted_codes(kinds.take(rest))[0], sorted_codes(ids.take(rest))[0], groups[rest]]
    if group_codes(*keys)[1] < len(rest):
        keys.insert(0, _neighbourhood_hashes(nodes, links())[rows[rest]].view(np.int64))
    ranked, numbers = rest[np.lexsort(keys)], np.zeros(len(rows), np.int64)
    numbers[ranked] = positions_in_runs(groups[ranked]) + 1
    return pc.if_else(by_kind, kinds, pc.if_else(by_id, short_ids, pa.array(numbers).cast(pa.string())))


def _tell_apart(groups: Ints, marks: pa.Array, usable: Bools) -> Bools:
    """For each row, return whether every mark in its group is usable and differs from the others."""
    codes, _ = group_codes(groups, marks)
    return np.bincount(groups, ~usable | (np.bincount(codes)[codes] > 1))[groups] == 0


def _neighbourhood_hashes(nodes: pa.RecordBatch, links: Links) -> NDArray[np.uint64]:
    """Hash each node together with what surrounds it, as the Weisfeiler-Lehman test does."""
    hashes = _mixed(np.asarray(nodes["number"]).view(np.uint64))
    for column in ("text", "kind", "source_id", "aliases"):
        hashes = _mixed(hashes + sorted_codes(nodes[column])[0].view(np.uint64))
    start, label, end = links
    label_hashes, distinct = _mixed(label.view(np.uint64) + np.uint64(1)), 0
    for _ in range(_REFINEMENTS):
        around = hashes.copy()
        np.add.at(around, start, _mixed(hashes[end] + label_hashes))
        np.add.at(around, end, _mixed(hashes[start] - label_hashes))
        hashes, before = _mixed(around), distinct
        if (distinct := int(firsts(np.sort(hashes).view(np.int64)).sum())) in (before, len(hashes)):
            break
    return hashes


def _mixed(numbers: NDArray[Any]) -> NDArray[np.uint64]:
    """Scramble the bits of 64-bit numbers, with the finaliser of SplitMix64."""
    numbers = (numbers ^ numbers >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ numbers >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return numbers ^ numbers >> np.uint64(31)
