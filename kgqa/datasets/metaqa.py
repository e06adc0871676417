"""MetaQA (Zhang et al. 2018) in its official layout: `kb.txt`, and `N-hop/{vanilla,ntm}/qa_SPLIT.txt`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from kgqa.datasets.rows import read_rows, read_triples
from kgqa.errors import KgqaError
from kgqa.formats.questions import Question
from kgqa.graph.graph import MAX_HOPS, Entity, Graph

_TAIL_KINDS = {
    **dict.fromkeys(("directed_by", "written_by", "starred_actors"), "person"),
    "has_genre": "genre",
    "in_language": "language",
    "release_year": "year",
    "has_imdb_rating": "rating",
    "has_imdb_votes": "rating",
    "has_tags": "tag",
}


class MetaQA:
    splits = ("train", "dev", "test", "ntm-dev", "ntm-test")

    def __init__(self, data: Path) -> None:
        self._folder = data / "metaqa"

    def graph(self, half: bool) -> Graph:
        """Read the graph, with kinds and prominence from the triples that are kept.

        An entity that has two roles gets a main kind such as "movie or year", and each role as a further kind.
        """
        whole = read_triples(self._folder / "kb.txt", "|")
        graph = whole.half() if half else whole
        head, relation, tail = graph.triples[:, :3].T
        roles = sorted({"movie", *_TAIL_KINDS.values()})
        plays = np.zeros((len(graph.names), len(roles)), bool)
        plays[head, roles.index("movie")] = True
        tail_role = np.array([roles.index(_TAIL_KINDS.get(label, "tag")) for label in graph.relations])
        plays[tail, tail_role[relation]] = True
        mixes, mix_of = np.unique(plays, axis=0, return_inverse=True)
        kinds = [" or ".join(np.array(roles)[mix]) or Entity.kind for mix in mixes]
        parts = pa.array([kind.split(" or ") if " or " in kind else [] for kind in kinds], pa.list_(pa.string()))
        described = graph.entities.with_columns(
            kind=pa.array(kinds).take(mix_of), other_kinds=parts.take(mix_of), prominence=graph.degrees
        )
        return graph.with_entities(described)

    def questions(self, split: str) -> Iterator[Question]:
        wording, _, part = split.rpartition("-")
        for hops in range(1, MAX_HOPS + 1):
            path = self._folder / f"{hops}-hop" / (wording or "vanilla") / f"qa_{part}.txt"
            if wording and not path.exists():
                raise KgqaError(
                    f"metaqa/{path.relative_to(self._folder).as_posix()} is missing from the data folder. "
                    "The paraphrased questions cannot be fetched: copy the `ntm` folders from the "
                    "Google Drive folder linked from github.com/yuyuz/MetaQA."
                )
            for text, answers in read_rows(path, "\t", ("question", "answer|answer")):
                # The paraphrases kept their translator's escapes.
                yield Question(text.replace("&apos;", "'").replace("&quot;", '"'), tuple(answers.split("|")), hops)
