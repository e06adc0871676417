"""The sizes and wiring that all of a workspace's variants share. The papers' own networks are settings of these."""

from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from kgqa.graph.graph import MAX_HOPS
from kgqa.model.variants import FORWARD_ONLY, VARIANTS, Variant

Width = Annotated[int, Field(ge=2, le=2048, multiple_of=2)]


@dataclass(frozen=True)
class Shape:
    width: Width = 128  # of a word in the question encoder
    head_width: Width = 80  # between a head's two fully connected layers
    lstm: bool = True
    separate: bool = False  # a question encoder for each direction, as in BSEM 3.3
    max_hops: Annotated[int, Field(ge=1, le=MAX_HOPS)] = MAX_HOPS
    lexical: bool = False  # a hop also compares words and labels in the encoder's own space, which needs no examples
    bsem_only: bool = False  # no variant has syntax, the word GCN or the graph stage, so `full` is BSEM
    dssagn_only: bool = False  # no variant has the backward score or the graph stage, so `full` is DSSAGN

    def parts(self, variant: str) -> Variant:
        """Return the parts that a variant has in a workspace of this shape."""
        whole = replace(VARIANTS[variant], **FORWARD_ONLY) if self.dssagn_only else VARIANTS[variant]
        return replace(whole, syntax=False, gcn=False, graph=False) if self.bsem_only else whole
