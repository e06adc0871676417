"""Where the reader's training questions come from. No question that it is measured on is among them."""

import random
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from kgqa.datasets.catalogue import data_folder
from kgqa.errors import KgqaError
from kgqa.training.reader.corpus import Domain, read_domains
from kgqa.training.reader.generator import generate, invented_catalogs, wikidata_aliases
from kgqa.training.reader.recipe import Phase

_PER_CATALOG = 80  # generated questions
_PUBLIC = ("spider", "grailqa", "overnight", "schema2qa")


def domains_of(phase: Phase, corpus: Path, seed: int) -> Iterator[tuple[str, float, list[Domain]]]:
    """Yield each source of a phase: its name, how many variations of each question are wanted, and its domains."""
    folders = {"corpus": corpus} | {folder.name: folder for folder in corpus.iterdir() if folder.is_dir()}
    if unknown := phase.copies.keys() - {*folders, *_PUBLIC}:
        raise KgqaError(f"There is no source '{min(unknown)}'. There are: {', '.join([*sorted(folders), *_PUBLIC])}.")
    catalogs = []
    for name, copies in phase.copies.items():
        domains = _corpus(folders[name]) if name in folders else _public(name)
        catalogs += [domain.catalog for domain in domains] * (name in folders or name == "spider")
        yield name, copies, domains
    if phase.generated:
        half = phase.generated // _PER_CATALOG // 2 + 1
        catalogs = [*random.Random(seed).sample(catalogs, min(half, len(catalogs))), *invented_catalogs(half, seed)]
        properties = data_folder() / "wikidata" / "properties.jsonl"
        aliases = wikidata_aliases(properties) if "spider" in phase.copies else {}
        yield "generated", 1, generate(catalogs, phase.generated, seed, aliases)


def _corpus(folder: Path) -> list[Domain]:
    return [domain for path in sorted(folder.glob("*.txt")) for domain in read_domains(path)]


def _public(name: str) -> list[Domain]:
    """The converters are imported only when they are needed, because Spider's needs sqlglot."""
    converter = import_module(f"kgqa.training.reader.public.{name}")
    held_out = getattr(converter, "HELD_OUT", ())
    return [domain for domain in converter.domains(data_folder() / name) if domain.name not in held_out]
