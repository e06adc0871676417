"""What training made of a graph: the entity table, each variant's network, and the edges that are not stated."""

from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path

import torch
from torch import Tensor

from kgqa.answer.hops.network_inputs import describe_graph
from kgqa.graph.edges import Edges
from kgqa.graph.rules import Rule
from kgqa.model.guesses import Guesses, find_guesses, rules_as_array, rules_of_array
from kgqa.model.inputs import GraphFeatures
from kgqa.model.network import Network
from kgqa.model.predicted_edges import USUAL_WEIGHTS, WEIGHTS_WITH_MEMORY, PredictedEdges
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
            return Edges.join([graph.edges, self.predicted.edges])
        return graph.edges

    @cached_property
    def guesses(self) -> tuple[list[Rule], Guesses]:
        """The rules, and every edge that they or ComplEx propose."""

        def find() -> Arrays:
            rules, guesses = find_guesses(self._data.graph, self.tables)
            return rules_as_array(rules), *guesses

        rules, *columns = self._data.derive("predicted", find)
        return rules_of_array(rules), Guesses._make(columns)

    @cached_property
    def predicted(self) -> PredictedEdges:
        usual = WEIGHTS_WITH_MEMORY if self._manifest.half and self.is_tuned else USUAL_WEIGHTS
        return PredictedEdges(self._data.graph, *self.guesses, self._manifest.edge_weights or usual)

    @property
    def is_tuned(self) -> bool:
        """Whether training questions tuned the entity table."""
        return self._manifest.recipe.get("table_steps") != 0
