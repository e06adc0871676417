"""Where the reader's training questions come from. No question that it is measured on is among them."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path

from kgqa.datasets.catalogue import data_folder
from kgqa.errors import KgqaError
from kgqa.training.reader.corpus import Domain, read_domains
from kgqa.training.reader.generator import generate, invented_catalogs, wikidata_aliases
from kgqa.training.reader.recipe import Phase

_PER_CATALOG = 80  # generated questions


def domains_of(phase: Phase, corpus: Path, seed: int) -> Iterator[tuple[str, float, list[Domain]]]:
    """Yield each source of a phase: its name, how many variations of each question are wanted, and its domains."""
    readers: dict[str, Callable[[], list[Domain]]] = {
        "corpus": lambda: _corpus(corpus),
        "atlas": lambda: _corpus(corpus / "atlas"),
        "spider": _spider,
    }
    if unknown := phase.copies.keys() - readers.keys():
        raise KgqaError(f"There is no source '{min(unknown)}'. There are: {', '.join(readers)}.")
    catalogs = []
    for name, copies in phase.copies.items():
        domains = readers[name]()
        catalogs += [domain.catalog for domain in domains]
        yield name, copies, domains
    if phase.generated:
        half = phase.generated // _PER_CATALOG // 2 + 1
        catalogs = [*random.Random(seed).sample(catalogs, min(half, len(catalogs))), *invented_catalogs(half, seed)]
        properties = data_folder() / "wikidata" / "properties.jsonl"
        aliases = wikidata_aliases(properties) if "spider" in phase.copies else {}
        yield "generated", 1, generate(catalogs, phase.generated, seed, aliases)


def _corpus(folder: Path) -> list[Domain]:
    return [domain for path in sorted(folder.glob("*.txt")) for domain in read_domains(path)]


def _spider() -> list[Domain]:
    from kgqa.training.reader.public import spider

    return [domain for domain in spider.domains(data_folder() / "spider") if domain.name not in spider.HELD_OUT]
