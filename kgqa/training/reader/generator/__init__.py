"""Questions with their sketches for any catalog, composed from the model-written wordings in this package."""

from kgqa.training.reader.generator.domains import generate
from kgqa.training.reader.generator.invented import invented_catalogs
from kgqa.training.reader.generator.vocabulary import wikidata_aliases

__all__ = ["generate", "invented_catalogs", "wikidata_aliases"]
