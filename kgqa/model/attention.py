"""The graph layer of stage 5, which moves weight along edges and does nothing else to it."""

from torch import Tensor
from torch_geometric.nn import MessagePassing


class Uncompiled:
    """A mixin that stops PyTorch Geometric from leaving a module for each kind of layer in the temporary folder."""

    def _set_jittable_templates(self, raise_on_error: bool = False) -> None:
        pass


class HopConv(Uncompiled, MessagePassing):
    """One hop: x'ᵢ = Σⱼ aⱼᵢ xⱼ, where an edge's attention a is its step's fit times its confidence.

    The layer is linear in x, so a node's weight after any number of hops is the sum over its paths.
    """

    def __init__(self) -> None:
        super().__init__(aggr="sum", node_dim=0)

    def forward(self, x: Tensor, edge_index: Tensor, attention: Tensor, num_reached: int) -> Tensor:
        """Move x [frontier] along edge_index [2, edges], by attention [edges], to the `num_reached` next nodes."""
        return self.propagate(edge_index, x=x, attention=attention, size=(len(x), num_reached))

    def message(self, x_j: Tensor, attention: Tensor) -> Tensor:
        return attention * x_j
