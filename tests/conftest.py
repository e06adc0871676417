import hypothesis
import pytest

import kgqa
from kgqa.graph.graph import Entity, Graph, Triple

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def atlas():
    return kgqa.load("atlas")


@pytest.fixture(scope="session")
def half():
    return kgqa.load("atlas-half")


@pytest.fixture(scope="session")
def library():
    """A small graph that has nothing to do with geography."""
    books = {
        "Emma": ("Jane Austen", "romance"),
        "Persuasion": ("Jane Austen", "romance"),
        "1984": ("George Orwell", "dystopia"),
        "Animal Farm": ("George Orwell", "satire"),
        "Brave New World": ("Aldous Huxley", "dystopia"),
        "Dracula": ("Bram Stoker", "horror"),
        "Frankenstein": ("Mary Shelley", "horror"),
        "Candide": ("Voltaire", "satire"),
    }
    triples, entities = [], []
    for book, (author, genre) in books.items():
        triples += [Triple(book, "author", author), Triple(book, "hasGenre", genre)]
        entities += [Entity(book, "book"), Entity(author, "person"), Entity(genre, "genre")]
    return Graph.build(triples, entities)
