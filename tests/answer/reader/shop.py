"""Fixtures for a table of six products, whose questions a fake reader is taught to read."""

import pytest

import kgqa
from tests.answer.reader.fake_reader import FakeReader

PRODUCTS = """name,price,discount,colour,weight
Kettle,24.5,10%,red,1200
Mug,4,5%,blue,300
Teapot,18,15%,red,800
Spoon,2,5%,blue,40
Tray,12,10%,red,1500
Jug,9,20%,blue,600
"""


@pytest.fixture
def reader(monkeypatch):
    return FakeReader(monkeypatch)


@pytest.fixture
def products(tmp_path):
    (tmp_path / "products.csv").write_text(PRODUCTS)
    return tmp_path / "products.csv"


@pytest.fixture
def shop(products, reader):
    return kgqa.from_graph(products)
