"""The ways in which workspaces differ, as data, so that no other code needs to know which kind it has."""

from dataclasses import dataclass

from kgqa.answer.options import MAX_TOP_K
from kgqa.workspace.checkpoint import Manifest

OPTIONAL_SWITCHES = ("learned", "predicted", "text", "book", "reader")


@dataclass(frozen=True)
class Traits:
    """The defaults are those of a workspace that finds its answers in the graph."""

    max_hops: int
    switches: tuple[str, ...] = ("learned", "predicted", "reader")  # those of OPTIONAL_SWITCHES that it has
    max_top_k: int = MAX_TOP_K
    stages: tuple[str, ...] = ("forward", "backward", "graph")  # fields of Ranks and Leaders, in the order applied
    topic_noun: str = "topic"  # what the page calls an entity that the question names
    masks_topics: bool = True  # the network never sees a topic's words, so they cannot be left out
    sums_scores: bool = False  # a score is a weighted sum of `Candidate.parts`, so any path may tip an answer
    large_encoder: bool = False  # a new question takes a tenth of a second or more, and gains from every thread
    has_embeddings: bool = True  # without them the reader alone answers, and there are no scores, hops or choices

    @property
    def absent_switches(self) -> tuple[str, ...]:
        """The switches that are always off in this workspace."""
        return tuple(name for name in OPTIONAL_SWITCHES if name not in self.switches)


def graph_traits(manifest: Manifest) -> Traits:
    """Return the traits of a workspace that finds its answers in the graph."""
    if not manifest.sha256:
        return Traits(manifest.shape.max_hops, ("predicted",), stages=(), masks_topics=False, has_embeddings=False)
    return Traits(manifest.shape.max_hops)
