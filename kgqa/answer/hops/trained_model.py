"""What training made of a graph: the entity table, each variant's network, and the edges that are not stated."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import torch
from torch import Tensor

from kgqa.answer.hops.network_inputs import describe_graph
from kgqa.graph.edges import Edges
from kgqa.model.inputs import GraphFeatures
from kgqa.model.network import Network
from kgqa.model.predicted_edges import predict_edges
from kgqa.text.encoder import load_encoder
from kgqa.workspace.checkpoint import Manifest, load_weights
from kgqa.workspace.disk_cache import Arrays
from kgqa.workspace.workspace_data import WorkspaceData


class TrainedModel:
    """A variant's network and the predicted edges are loaded when first asked for, and then kept."""

    def __init__(self, folder: Path, manifest: Manifest, tables: Mapping[str, Tensor], data: WorkspaceData) -> None:
        self._folder, self._manifest, self._data = folder, manifest, data
        self.tables = tables
        self.entity_columns = tables["entities"].T.contiguous()  # one question reads the table twice as fast this way
        self.encoder = load_encoder(manifest.encoder, manifest.encoder_revision)
        self.graph_features = GraphFeatures(*map(torch.from_numpy, data.derive("schema", self._describe_graph)))
        self.network, self.edges = cache(self._load_network), cache(self._join_edges)

    def _describe_graph(self) -> Arrays:
        return [tensor.numpy() for tensor in describe_graph(self._data.graph, self.encoder, self._manifest.shape)]

    def _load_network(self, variant: str) -> Network:
        shape = self._manifest.shape
        network = Network(shape.parts(variant), shape, self.encoder.width, self.tables["entities"].shape[1])
        return load_weights(network, self._folder, self._manifest, variant)

    def _join_edges(self, learned: bool, predicted: bool) -> Edges:
        """Join the stated edges with the learned and the predicted ones, as asked."""
        graph = self._data.graph
        if learned:
            return Edges.join([graph.edges, self._data.learned, self.edges(False, predicted)])
        if predicted:
            vectors = (self.tables["entities"], self.tables["relations"])
            guessed = self._data.derive("predicted", lambda: predict_edges(graph, *vectors).columns)
            return Edges.join([graph.edges, Edges(*guessed)])
        return graph.edges
