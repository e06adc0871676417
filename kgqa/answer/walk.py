"""Stage 5 on the frontier: moving weight out from a topic, and listing the paths that it took."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from kgqa.answer.edited_graph import EditedGraph
from kgqa.answer.hop_prediction import HopPrediction
from kgqa.graph.edges import Edges, Floats, Ints, spans
from kgqa.model.attention import HopConv

MAX_EDGES = 50_000  # for one hop; past it, only the edges that carry the most weight are followed

_CONVOLUTION = HopConv()


class Layer(NamedTuple):
    edges: Edges  # sorted by start
    attention: Floats
    stop: float


@dataclass(frozen=True)
class Walk:
    layers: list[Layer]
    entities: Ints  # sorted; those at which some weight stops
    scores: NDArray[np.float64]  # the sum over each one's paths
    heaviest: Floats  # the weight of its heaviest path
    order: NDArray[np.float64]  # the `order` of its last edges, averaged by weight


class WeightedPath(NamedTuple):
    """A path: its weight, and its edge's row in each layer."""

    weight: float
    rows: list[int]


def walk(edited_graph: EditedGraph, topics: Ints, predictions: Sequence[HopPrediction]) -> list[Walk]:
    """Many walks at once. The frontier is a sorted list of codes, each for one walk's owner at one entity."""
    size, owners = len(edited_graph.graph.entities), np.arange(len(topics) + 1)
    stops, gates = (
        np.stack([hops.stop for hops in predictions]),
        np.array([hops.gate for hops in predictions], np.float32),
    )
    onward = stops[:, ::-1].cumsum(1)[:, ::-1] > 0
    frontier, weight = owners[:-1] * size + topics, np.ones(len(topics), np.float32)
    best = weight  # of the heaviest path to each
    layers: list[list[Layer]] = [[] for _ in predictions]
    ends, stopped, ordered, peaks = [], [], [], []
    for hop in range(int(onward.any(0).sum())):
        fit = np.stack([hops.fit[hop] for hops in predictions]) * onward[:, [hop]]
        taker, step = fit.nonzero()
        low, high = (taker.searchsorted(frontier // size, side) for side in ("left", "right"))
        origin = np.arange(len(frontier)).repeat(high - low)
        pair, edges = edited_graph.find(frontier[origin] % size, step[spans(low, high)])
        origin = origin[pair]
        owner = frontier[origin] // size
        attention = fit[owner, edges.step] * edges.confidence * np.where(edges.end == topics[owner], gates[owner], 1)
        flow = attention * weight[origin]
        if len(kept := _heaviest(flow, owner)) < len(flow):
            edges, attention, origin, owner, flow = edges[kept], attention[kept], origin[kept], owner[kept], flow[kept]
        frontier, target = np.unique(owner * size + edges.end, return_inverse=True)
        edge_index = torch.from_numpy(np.stack([origin, target]))
        weight = _CONVOLUTION(torch.from_numpy(weight), edge_index, torch.from_numpy(attention), len(frontier)).numpy()
        best = _greatest(target, attention * best[origin], len(frontier))
        for i, rows in enumerate(starmap(slice, pairwise(owner.searchsorted(owners).tolist()))):
            if onward[i, hop]:
                layers[i].append(Layer(edges[rows], attention[rows], stops.item(i, hop)))
        stop = stops[frontier // size, hop]
        ends.append(frontier[stop > 0])
        stopped.append((stop * weight)[stop > 0])
        peaks.append((stop * best)[stop > 0])
        ordered.append((stop * np.bincount(target, flow * edges.order, len(frontier)))[stop > 0])
    codes, place = np.unique(np.concatenate(ends), return_inverse=True)
    scores, orders = (np.bincount(place, np.concatenate(part), len(codes)).astype(float) for part in (stopped, ordered))
    entities, order = codes % size, orders / scores.clip(min=1e-30)
    heaviest = _greatest(place, np.concatenate(peaks), len(codes))
    by_walk = zip(layers, starmap(slice, pairwise(codes.searchsorted(owners * size).tolist())), strict=True)
    return [Walk(own, entities[rows], scores[rows], heaviest[rows], order[rows]) for own, rows in by_walk]


def _greatest(groups: Ints, values: Floats, count: int) -> Floats:
    greatest = np.zeros(count, np.float32)
    np.maximum.at(greatest, groups, values)
    return greatest


def _heaviest(flow: Floats, owner: Ints) -> Ints:
    """The rows that carry any weight, and at most MAX_EDGES of each owner's."""
    kept = flow > 0
    for crowded in np.flatnonzero(np.bincount(owner) > MAX_EDGES):
        rows = np.flatnonzero(owner == crowded)
        kept[rows[np.argpartition(-flow[rows], MAX_EDGES)[MAX_EDGES:]]] = False
    return kept.nonzero()[0]


def connect(edited_graph: EditedGraph, topic: int, targets: Ints) -> list[Layer]:
    """Layers whose heaviest path to each target is a shortest one, for a model that used no paths."""
    before_last = np.union1d(targets, edited_graph.leaving(targets).end)
    nodes, layers = np.array([topic]), []
    for hop, allowed in enumerate((None, before_last, targets)):
        edges = edited_graph.leaving(nodes)
        edges = edges[(edges.end != topic) & (allowed is None or np.isin(edges.end, allowed))]
        layers.append(Layer(edges, edges.confidence, 1e-6**hop))
        nodes = np.unique(edges.end)
    return layers


def heaviest_paths(
    topic: int, layers: Sequence[Layer], targets: Ints, limit: int, prominence: NDArray[np.float64]
) -> dict[int, list[WeightedPath]]:
    """Each target's `limit` heaviest paths, exactly: a heaviest path continues one of its last node's heaviest.

    Of equal paths, the one that comes from the more prominent entity is first.
    """
    useful, wanted = [], np.sort(targets)
    for layer in reversed(layers):
        useful.append(_among(layer.edges.end, wanted).nonzero()[0])
        wanted = np.sort(np.concatenate([targets, layer.edges.start[useful[-1]]]))

    trails: dict[int, list[WeightedPath]] = {target: [] for target in targets.tolist()}
    at, weight, rows = np.array([topic]), np.ones(1), np.zeros((1, 0), np.int64)
    for layer, usable in zip(layers, reversed(useful), strict=True):
        starts = layer.edges.start[usable]
        low, high = starts.searchsorted(at), starts.searchsorted(at, "right")
        parent, row = np.arange(len(at)).repeat(high - low), usable[spans(low, high)]
        at, weight = layer.edges.end[row], weight[parent] * layer.attention[row]
        order = np.lexsort((-prominence[layer.edges.start[row]], -weight, at))
        order = order[np.arange(len(order)) - at[order].searchsorted(at[order]) < limit]
        at, weight, rows = at[order], weight[order], np.column_stack([rows[parent[order]], row[order]])
        if layer.stop:
            for node, carried, path in zip(at.tolist(), weight.tolist(), rows.tolist(), strict=True):
                if node in trails:
                    trails[node].append(WeightedPath(carried * layer.stop, path))
    return {target: sorted(found, key=lambda trail: -trail.weight)[:limit] for target, found in trails.items()}


def _among(values: Ints, ordered: Ints) -> NDArray[np.bool_]:
    return ordered.take(ordered.searchsorted(values), mode="clip") == values
