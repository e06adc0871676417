import pytest

from kgqa.formats.read_graph import inspect


@pytest.fixture
def read(tmp_path):
    """Write a file and read it."""

    def read(content, name="graph.csv", columns=(), mapping=None):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return inspect(tmp_path / name, columns, mapping)

    return read


@pytest.fixture
def read_folder(tmp_path):
    """Write a CSV file for each keyword, and read their folder."""

    def read_folder(mapping=None, **tables):
        for name, content in tables.items():
            (tmp_path / f"{name}.csv").write_text(content, encoding="utf-8")
        return inspect(tmp_path, mapping=mapping)

    return read_folder
