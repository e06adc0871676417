"""A workspace without embeddings."""

import pytest

import kgqa
from kgqa.query.serialization import to_json
from kgqa.query.tree import Compare, Node, Query

DEAR = Query(Node(conditions=(Compare("price", "greater", 10),)))


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "products.csv").write_text("name,price\nKettle,24.5\nMug,4\nTeapot,18\n")
    return kgqa.from_graph(tmp_path / "products.csv", name="shop")


def test_it_finds_names_and_runs_queries(shop):
    assert shop.graph.names[shop.named("teapot")[0]] == "Teapot"
    assert shop.run(DEAR).answers == shop.run(to_json(DEAR)).answers == ("Kettle", "Teapot")


def test_it_is_saved_and_opened_whole(shop, tmp_path):
    shop.save(tmp_path / "shop")
    opened = kgqa.load(tmp_path / "shop")
    assert (opened.name, opened.run(DEAR).answers) == ("shop", ("Kettle", "Teapot"))


def test_saving_leaves_a_folder_with_other_files_alone(shop, tmp_path):
    with pytest.raises(kgqa.KgqaError, match="not empty"):
        shop.save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["products.csv"]
