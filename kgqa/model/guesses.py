"""Finding the edges that the graph lacks, and that a path rule or ComplEx expects."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kgqa.graph.edges import Ints, firsts, sorted_set
from kgqa.graph.graph import Graph
from kgqa.graph.rule_mining import MAX_BODIES, mine_rules
from kgqa.graph.rules import Proposals, Reals, Rule, propose
from kgqa.graph.steps import Step
from kgqa.model.complex import backward_probe, forward_probe
from kgqa.model.losses import HIDDEN

PER_ENTITY = 3  # guesses along one step from ComplEx, and as many from the rules
MIN_SHARE = 0.03  # of ComplEx's softmax, and of a rule's chance
SHARPNESS = 3.0  # where one partner is the rule, ComplEx is right far more often than its softmax says
USUAL_START = 0.05  # a relation is predicted for a whole kind when this share of it has the relation,
USUAL_END = 0.01  # and towards a whole kind when this share of it is reached
MAX_PAIRS = 8_000_000_000  # that ComplEx scores in all, which takes about half a minute
MAX_RULE_PATHS = 100_000_000  # that the rules follow in all, which takes about as long
_ALL_BODIES = 2_000  # that are tried, however many relations there are
_CHUNK = 256


class Guesses(NamedTuple):
    """Parallel arrays with a row for each guessed edge, sorted by step, start and end."""

    step: Ints
    start: Ints
    end: Ints
    share: Reals  # of ComplEx's softmax, or 0 without embeddings
    rule: Ints  # the place of the best rule among those of the step, or -1
    best: Reals  # that rule's chance, or 0
    second: Reals  # the next rule's

    def take(self, rows: NDArray[np.int64] | NDArray[np.bool_]) -> "Guesses":
        return Guesses._make(column[rows] for column in self)


def is_single_valued(graph: Graph, step: int) -> bool:
    """Whether an entity that takes this step nearly always has one partner."""
    starts = graph.along[step].start
    return bool(len(starts) < 1.1 * firsts(starts).sum())


def find_guesses(graph: Graph, tables: Mapping[str, Tensor] | None) -> tuple[list[Rule], Guesses]:
    """Guess each entity's likeliest missing partners, from the end of each relation that has fewer partners.

    `tables` has the vectors of the entities and relations. Without it, only the rules guess.
    """
    chosen = list(_affordable(graph, MAX_PAIRS if tables else math.inf))
    bodies, paths = min(MAX_BODIES, 2 + _ALL_BODIES // (len(chosen) + 1)), MAX_RULE_PATHS
    all_rules, none = list[Rule](), np.zeros(0, np.int64)
    parts = [Guesses(none, none, none, np.zeros(0), none, np.zeros(0), np.zeros(0))]
    for done, (step, starts, ends) in enumerate(chosen):
        if is_single_valued(graph, step):
            starts = starts[graph.edges.count(starts, np.full(len(starts), step)) == 0]
        if not len(starts):
            continue
        rules, allowed = list[Rule](), paths // min(len(chosen) - done, 4)
        for rule in mine_rules(graph, step, bodies):
            if (cost := int(rule.mean_paths * len(starts))) <= allowed:
                rules, allowed, paths = [*rules, rule], allowed - cost, paths - cost
        proposals = propose(graph, rules, starts, MIN_SHARE)
        codes = _best_unstated(graph, step, proposals)
        shares = np.zeros(len(codes))
        if tables:
            codes, shares = _with_complex(graph, tables, step, starts, ends, codes)
        start, end = divmod(codes, len(graph.entities))
        parts.append(Guesses(np.full(len(codes), step), start, end, shares, *rule_columns(graph, proposals, codes)))
        all_rules += rules
    return all_rules, Guesses._make(map(np.concatenate, zip(*parts, strict=True)))


def rule_columns(graph: Graph, proposals: Proposals, codes: Ints) -> tuple[Ints, Reals, Reals]:
    """Look up the last three columns of `Guesses` for edges whose code is start × entities + end."""
    proposed = np.append(proposals.start * len(graph.entities) + proposals.end, np.iinfo(np.int64).max)
    rows = proposed.searchsorted(codes)
    rows[proposed[rows] != codes] = -1
    return np.append(proposals.rule, -1)[rows], np.append(proposals.best, 0)[rows], np.append(proposals.second, 0)[rows]


def rules_as_array(rules: Sequence[Rule]) -> Reals:
    """Lay rules out as rows of numbers, which the disk cache can hold."""
    rows = [(r.step, *r.body, *[-1] * (3 - len(r.body)), r.holds, r.cases, *r.weights, r.mean_paths) for r in rules]
    return np.array(rows, float)


def rules_of_array(rows: Reals) -> list[Rule]:
    return [
        Rule(int(step), tuple(int(s) for s in (a, b, c) if s >= 0), int(holds), int(cases), (w0, w1, w2), mean_paths)
        for step, a, b, c, holds, cases, w0, w1, w2, mean_paths in rows.tolist()
    ]


def _best_unstated(graph: Graph, step: int, proposals: Proposals) -> Ints:
    """The sorted codes of each start's likeliest proposals that the graph does not state."""
    size, stated = len(graph.entities), graph.along[step]
    codes = proposals.start * size + proposals.end
    order = np.lexsort((-proposals.best, proposals.start))
    order = order[~np.isin(codes[order], stated.start * size + stated.end)]
    starts = proposals.start[order]
    return np.sort(codes[order[np.arange(len(order)) - starts.searchsorted(starts) < PER_ENTITY]])


@torch.no_grad()
def _with_complex(
    graph: Graph, tables: Mapping[str, Tensor], step: Step, starts: Ints, ends: Ints, proposed: Ints
) -> tuple[Ints, Reals]:
    """Add ComplEx's likeliest edges to the `proposed` codes, and give each edge its share.

    A share is the softmax of the score over `ends`, stated partners included, times the number of those partners.
    """
    size, entities, vector = len(graph.entities), tables["entities"], tables["relations"][step.relation]
    vector = vector * (SHARPNESS if is_single_valued(graph, step) else 1.0)
    probe, table = backward_probe if step.reversed else forward_probe, entities[ends]
    proposed = proposed[np.isin(proposed % size, ends)]
    all_codes, all_shares = [], []
    for chunk in np.split(starts, range(_CHUNK, len(starts), _CHUNK)):
        known = graph.edges.leaving(chunk, np.array([step]))
        rows, columns = chunk.searchsorted(known.start), ends.searchsorted(known.end)
        scores = probe(entities[chunk], vector) @ table.T
        scores[np.intersect1d(chunk, ends, assume_unique=True, return_indices=True)[1:]] = HIDDEN
        shares = scores.softmax(1)
        shares *= torch.from_numpy(np.bincount(rows, minlength=len(chunk)).clip(min=1))[:, None]
        shares[rows, columns] = 0
        best, places = (part.numpy() for part in shares.topk(min(PER_ENTITY, len(ends))))
        row, place = np.nonzero(best >= MIN_SHARE)
        low, high = proposed.searchsorted([chunk[0] * size, (chunk[-1] + 1) * size])
        codes = sorted_set(np.concatenate([chunk[row] * size + ends[places[row, place]], proposed[low:high]]))
        all_codes.append(codes)
        all_shares.append(shares.numpy()[chunk.searchsorted(codes // size), ends.searchsorted(codes % size)])
    return np.concatenate(all_codes), np.concatenate(all_shares).clip(max=1).astype(float)


def _affordable(graph: Graph, most_pairs: float) -> Iterator[tuple[Step, Ints, Ints]]:
    """Yield each relation's step, with the entities to predict from and to. Past `most_pairs`, skip the costliest."""

    def sides(step: int) -> tuple[Ints, Ints]:
        edges = graph.along[step]
        ends = _like(graph, edges.end, USUAL_END) | graph.unplaced[graph.kind_of]
        return np.flatnonzero(_like(graph, edges.start, USUAL_START)), np.flatnonzero(ends)

    both = ((there, graph.opposite(there)) for there in range(0, graph.num_steps, 2) if len(graph.along[there]))
    steps = np.array([max(pair, key=lambda step: len(graph.partners(step))) for pair in both], np.int64)
    pairs = np.array([math.prod(map(len, sides(step))) for step in steps])
    cheapest = pairs.argsort(kind="stable")
    chosen = np.sort(steps[cheapest[pairs[cheapest].cumsum() <= most_pairs]])
    return ((Step(step), *sides(step)) for step in chosen.tolist())


def _like(graph: Graph, members: Ints, share: float) -> NDArray[np.bool_]:
    """Mark `members`, and every entity of a kind of which they make up at least that share."""
    chosen = np.zeros(len(graph.entities), bool)
    chosen[members] = True
    return chosen | (np.bincount(graph.kind_of, chosen) >= share * np.bincount(graph.kind_of))[graph.kind_of]
