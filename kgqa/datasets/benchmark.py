"""A benchmark by its name: a graph and its questions, read from the user's copy of the data."""

from collections.abc import Iterator

from kgqa.datasets.catalogue import DATA_SETS, NEEDS, data_folder, require
from kgqa.datasets.metaqa import MetaQA
from kgqa.datasets.webqsp import WebQSP
from kgqa.errors import KgqaError
from kgqa.formats.questions import Question

BENCHMARKS: dict[str, type[MetaQA | WebQSP]] = {"metaqa": MetaQA, "webqsp": WebQSP}


class Benchmark:
    def __init__(self, name: str, half: bool, only_hops: int = 0) -> None:
        """Read a benchmark's graph. If `only_hops` is set, only the questions with that many hops are given."""
        require(name)
        self.name, self.folder, self._only_hops = name, data_folder(), only_hops
        self.reader = BENCHMARKS[name](self.folder)
        self.graph = self.reader.graph(half)

    @property
    def stamp(self) -> object:
        """A value that changes when any of the benchmark's files does, for use as a cache key."""
        sets = [DATA_SETS[name] for name in NEEDS[self.name]]
        paths = [
            self.folder / data_set.name / file for data_set in sets for file in (*data_set.files, *data_set.instead)
        ]
        return self.graph.fingerprint, [(path.stat().st_size, path.stat().st_mtime) for path in paths if path.exists()]

    def questions(self, split: str) -> Iterator[Question]:
        if split not in self.reader.splits:
            raise KgqaError(f"{self.name} has no split '{split}'. It has: {', '.join(self.reader.splits)}.")
        return (question for question in self.reader.questions(split) if self._only_hops in (0, question.hops))
