"""Stage 5 on the frontier: moving weight out from a topic, and listing the paths that it took."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from kgqa.answer.edited_graph import EditedGraph
from kgqa.answer.hops.hop_prediction import HopPrediction
from kgqa.graph.edges import Edges, Floats, Ints, spans
from kgqa.model.attention import HopConv

BATCH_EDGES = 2_000_000  # a batch of walks that may cross more than this in one hop is split, to bound the memory

_CONVOLUTION = HopConv()


class Layer(NamedTuple):
    """The edges that one hop crossed."""

    edges: Edges  # sorted by start
    attention: Floats
    stop: float  # the share of the weight that stops after this hop


@dataclass(frozen=True)
class Walk:
    """Where the weight went from one topic. It holds every edge that carried any, however many there are."""

    layers: list[Layer]
    entities: Ints  # sorted; those at which some weight stops
    scores: NDArray[np.float64]  # the sum over each one's paths
    heaviest: Floats  # the weight of its heaviest path
    order: NDArray[np.float64]  # the `order` of its last edges, averaged by weight

    def ends_along(self, chain: Sequence[int]) -> Ints:
        """Return the entities that the walked edges reach by exactly these steps."""
        reached = self.layers[0].edges.start[:1]
        for (edges, _, _), step in zip(self.layers, chain, strict=False):
            reached = edges.end[(edges.step == step) & np.isin(edges.start, reached)]
        return reached


class WeightedPath(NamedTuple):
    """A path, given by its edge's row in each layer."""

    weight: float
    rows: list[int]


def walk(edited_graph: EditedGraph, topics: Ints, predictions: Sequence[HopPrediction]) -> Iterator[Walk]:
    """Walk from each topic along its predicted hops, and yield the walks in order."""
    if walks := _walk_together(edited_graph, topics, predictions):
        yield from walks
    else:
        for half in (slice(len(topics) // 2), slice(len(topics) // 2, None)):
            yield from walk(edited_graph, topics[half], predictions[half])


def _walk_together(edited_graph: EditedGraph, topics: Ints, predictions: Sequence[HopPrediction]) -> list[Walk] | None:
    """Do many walks in the same arrays, or return None if together they are too large.

    The frontier is a sorted list of codes. Each stands for one walk, its `owner`, being at one entity.
    """
    size, owners = len(edited_graph.graph.entities), np.arange(len(topics) + 1)
    stops = np.stack([hops.stop for hops in predictions])
    gates = np.array([hops.gate for hops in predictions], np.float32)
    onward = stops[:, ::-1].cumsum(1)[:, ::-1] > 0
    frontier, weight = owners[:-1] * size + topics, np.ones(len(topics), np.float32)
    best = weight  # the weight of the heaviest path to each code
    layers: list[list[Layer]] = [[] for _ in predictions]
    ends, stopped, ordered, peaks = [], [], [], []
    for hop in range(int(onward.any(0).sum())):
        if (
            len(topics) > 1
            and edited_graph.graph.degrees[frontier % size] @ onward[frontier // size, hop] > BATCH_EDGES
        ):
            return None
        fit = np.stack([hops.fit[hop] for hops in predictions]) * onward[:, [hop]]
        taker, step = fit.nonzero()
        low, high = (taker.searchsorted(frontier // size, side) for side in ("left", "right"))
        origin = np.arange(len(frontier)).repeat(high - low)
        pair, edges = edited_graph.find(frontier[origin] % size, step[spans(low, high)])
        origin = origin[pair]
        owner = frontier[origin] // size
        attention = fit[owner, edges.step] * edges.confidence * np.where(edges.end == topics[owner], gates[owner], 1)
        for i, hops in enumerate(predictions):
            if kinds := hops.kinds[hop] if hop < len(hops.kinds) else None:
                attention[(owner == i) & ~np.isin(edited_graph.graph.kind_of[edges.end], kinds)] = 0
        flow = attention * weight[origin]
        if len(kept := np.flatnonzero(flow > 0)) < len(flow):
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
    return [Walk(crossed, entities[rows], scores[rows], heaviest[rows], order[rows]) for crossed, rows in by_walk]


def _greatest(groups: Ints, values: Floats, count: int) -> Floats:
    greatest = np.zeros(count, np.float32)
    np.maximum.at(greatest, groups, values)
    return greatest


def connect(edited_graph: EditedGraph, topic: int, targets: Ints) -> list[Layer]:
    """Build layers whose heaviest path to each target is a shortest one, for a model that used no paths."""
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
    """Find each target's `limit` heaviest paths, exactly: a heaviest path continues one of its last node's heaviest.

    Of equal paths, the one that comes from the more prominent entity is first.
    """
    useful, wanted = [], np.sort(targets)
    for layer in reversed(layers):
        useful.append(_among(layer.edges.end, wanted).nonzero()[0])
        wanted = np.sort(np.concatenate([targets, layer.edges.start[useful[-1]]]))

    paths: dict[int, list[WeightedPath]] = {target: [] for target in targets.tolist()}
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
            for node, carried, crossed in zip(at.tolist(), weight.tolist(), rows.tolist(), strict=True):
                if node in paths:
                    paths[node].append(WeightedPath(carried * layer.stop, crossed))
    return {target: sorted(found, key=lambda path: -path.weight)[:limit] for target, found in paths.items()}


def _among(values: Ints, ordered: Ints) -> NDArray[np.bool_]:
    """Do what `np.isin` does, faster, given that `ordered` is sorted."""
    return ordered.take(ordered.searchsorted(values), mode="clip") == values
