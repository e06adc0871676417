"""The ten variants: which parts each has, and how it is trained."""

from dataclasses import dataclass, field, replace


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
        """Variants that agree on this get the same weights from the first phase of training, which is run once."""
        return replace(self, contrast=False, weights=False)


_FORWARD_ONLY = {"backward": False, "graph": False, "joint": False, "contrast": False, "weights": False}

VARIANTS = {
    variant.name: variant
    for variant in (
        Variant("full", "Everything: both papers and the graph stage."),
        Variant("bsem", "BSEM alone: no syntax, word GCN or graph stage.", syntax=False, gcn=False, graph=False),
        Variant("dssagn", "DSSAGN alone: no backward score or graph stage.", **_FORWARD_ONLY),
        Variant("embedkgqa", "The papers' baseline: the forward score only.", syntax=False, gcn=False, **_FORWARD_ONLY),
        Variant("no-joint", "Removes joint learning: each direction learns apart.", joint=False),
        Variant("no-contrast", "Removes contrast learning of the backward score.", contrast=False, weights=False),
        Variant("no-weights", "Removes γ: contrast learning weighs answers equally.", weights=False),
        Variant("no-syntax", "Removes the dependency tree from the reader.", syntax=False),
        Variant("no-gcn", "Removes the word GCN from the reader.", gcn=False),
        Variant("linear-scorer", "Replaces the ComplEx product with a linear layer.", complex_scorer=False),
    )
}
BASELINE = "embedkgqa"  # the variant that tunes the entity table
