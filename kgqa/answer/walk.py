"""Stage 5 on the frontier: moving weight out from a topic, and listing the paths that it took."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from kgqa.answer.reading import Route
from kgqa.answer.terrain import Terrain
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
    topic: int
    layers: list[Layer]
    entities: Ints  # sorted; those at which some weight stops
    scores: NDArray[np.float64]  # the sum over each one's paths
    order: NDArray[np.float64]  # the `order` of its last edges, averaged by weight


class Trail(NamedTuple):
    """A path: its weight, and its edge's row in each layer."""

    weight: float
    rows: list[int]


def walk(terrain: Terrain, topic: int, route: Route) -> Walk:
    nodes, weight = np.array([topic]), np.ones(1, np.float32)
    layers, ends, stopped, ordered = [], [], [], []
    for fit, stop in zip(route.fit, np.trim_zeros(route.stop, "b").tolist(), strict=False):
        edges = terrain.leaving(nodes, fit.nonzero()[0])
        attention = fit[edges.step] * edges.confidence
        attention[edges.end == topic] *= route.gate
        origin = nodes.searchsorted(edges.start)
        flow = attention * weight[origin]
        kept = flow.nonzero()[0] if len(flow) <= MAX_EDGES else np.sort(np.argpartition(-flow, MAX_EDGES)[:MAX_EDGES])
        if len(kept) < len(flow):
            edges, attention, origin, flow = edges[kept], attention[kept], origin[kept], flow[kept]
        nodes, target = np.unique(edges.end, return_inverse=True)
        edge_index = torch.from_numpy(np.stack([origin, target]))
        weight = _CONVOLUTION(torch.from_numpy(weight), edge_index, torch.from_numpy(attention), len(nodes)).numpy()
        layers.append(Layer(edges, attention, stop))
        if stop:
            ends.append(nodes)
            stopped.append(stop * weight)
            ordered.append(stop * np.bincount(target, flow * edges.order, len(nodes)))
    entities, place = np.unique(np.concatenate(ends), return_inverse=True)
    scores, orders = (np.bincount(place, np.concatenate(part), len(entities)) for part in (stopped, ordered))
    return Walk(topic, layers, entities, np.asarray(scores, np.float64), orders / scores.clip(min=1e-30))


def connect(terrain: Terrain, topic: int, targets: Ints) -> list[Layer]:
    """Layers whose heaviest path to each target is a shortest one, for a model that used no paths."""
    before_last = np.union1d(targets, terrain.leaving(targets).end)
    nodes, layers = np.array([topic]), []
    for hop, allowed in enumerate((None, before_last, targets)):
        edges = terrain.leaving(nodes)
        edges = edges[(edges.end != topic) & (allowed is None or np.isin(edges.end, allowed))]
        layers.append(Layer(edges, edges.confidence, 1e-6**hop))
        nodes = np.unique(edges.end)
    return layers


def heaviest_paths(
    topic: int, layers: Sequence[Layer], targets: Ints, limit: int, prominence: NDArray[np.float64]
) -> dict[int, list[Trail]]:
    """Each target's `limit` heaviest paths, exactly: a heaviest path continues one of its last node's heaviest.

    Of equal paths, the one that comes from the more prominent entity is first.
    """
    useful, wanted = [], np.sort(targets)
    for layer in reversed(layers):
        useful.append(_among(layer.edges.end, wanted).nonzero()[0])
        wanted = np.sort(np.concatenate([targets, layer.edges.start[useful[-1]]]))

    trails: dict[int, list[Trail]] = {target: [] for target in targets.tolist()}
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
                    trails[node].append(Trail(carried * layer.stop, path))
    return {target: sorted(found, key=lambda trail: -trail.weight)[:limit] for target, found in trails.items()}


def _among(values: Ints, ordered: Ints) -> NDArray[np.bool_]:
    return ordered.take(ordered.searchsorted(values), mode="clip") == values
