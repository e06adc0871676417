"""The ten variants: which parts each has, and how it is trained."""

from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class Variant:
    name: str = field(compare=False)
    summary: str = field(compare=False)
    syntax: bool = True
    gcn: bool = True
    complex_scorer: bool = True
    backward: bool = True
    graph: bool = True
    joint: bool = True
    contrast: bool = True
    weights: bool = True

    @property
    def before_contrast(self) -> "Variant":
        """The variant as the first phase of training sees it. That phase is run once for all that agree on this."""
        return replace(self, contrast=False, weights=False)


FORWARD_ONLY: dict[str, Any] = {"backward": False, "graph": False, "joint": False, "contrast": False, "weights": False}

VARIANTS = {
    variant.name: variant
    for variant in (
        Variant("full", "Both papers, and the graph stage."),
        Variant("bsem", "No syntax, word GCN or graph stage.", syntax=False, gcn=False, graph=False),
        Variant("dssagn", "No backward score or graph stage.", **FORWARD_ONLY),
        Variant("embedkgqa", "The baseline: the forward score only.", syntax=False, gcn=False, **FORWARD_ONLY),
        Variant("no-joint", "The two directions learn apart.", joint=False),
        Variant("no-contrast", "No contrast learning for the backward score.", contrast=False, weights=False),
        Variant("no-weights", "Contrast learning without the weights γ.", weights=False),
        Variant("no-syntax", "No dependency tree in the question encoder.", syntax=False),
        Variant("no-gcn", "No word GCN in the question encoder.", gcn=False),
        Variant("linear-scorer", "A linear layer in place of ComplEx.", complex_scorer=False),
    )
}
BASELINE = "embedkgqa"  # the variant that tunes the entity table
