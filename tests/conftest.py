import functools
import http.server
import os
import random
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import hypothesis
import pytest
from huggingface_hub.constants import HF_HOME

import kgqa
from kgqa.cli.main import main
from kgqa.datasets.catalogue import NEEDS, absent
from kgqa.graph.graph import Entity, Graph, Triple
from kgqa.text.phrasing.phrase_files import parse_chain
from kgqa.workspace.checkpoint import read_manifest
from tests import exam
from tests import zoo as zoo_files
from tests.answer.reader.shop import products, reader, shop  # noqa: F401

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
hypothesis.settings.load_profile("seeded")

REAL_DATA = os.environ.get("KGQA_DATA")
SLOW_FILES = (
    *("test_upload_tab", "test_walkthrough", "test_training", "test_train_recipe", "test_public", "test_errors_tab"),
    *("test_choice", "test_benchmark", "test_source_rows", "test_package", "test_hosting", "test_fetching"),
)


def pytest_collection_modifyitems(items):
    """The slow files and the other browser tests go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: (item.path.stem not in SLOW_FILES, item.path.parent.name != "ui"))


@pytest.fixture(autouse=True, scope="session")
def state_folder(tmp_path_factory):
    """Keeps the tests away from the user's own records of output files, corrections and workspaces."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("user-data")))
        yield


@pytest.fixture
def data(tmp_path, monkeypatch):
    """An empty KGQA_DATA."""
    monkeypatch.setenv("KGQA_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def real_data():
    if not REAL_DATA or any(map(absent, NEEDS)):
        pytest.skip("needs the benchmarks' data in KGQA_DATA")


@pytest.fixture
def films(data):
    """A made-up graph with questions, in MetaQA's layout. It returns the graph's rows."""
    rng, rows = random.Random(0), set()
    for film in (f"Film {i}" for i in range(150)):
        rows.add((film, "directed_by", f"Director {rng.randrange(40)}"))
        rows.add((film, "written_by", f"Writer {rng.randrange(40)}"))
        rows.add((film, "release_year", str(rng.randrange(1990, 2000))))
        rows.update((film, "starred_actors", f"Actor {i}") for i in rng.sample(range(60), 3))
    for relation in ("has_genre", "in_language", "has_tags", "has_imdb_rating", "has_imdb_votes"):
        rows.update((f"Film {i}", relation, f"{relation[-4:]} {i % 3}") for i in rng.sample(range(150), 30))
    graph = Graph.build(Triple(*row) for row in rows)
    texts = {
        "who directed [{}]": "directed_by",
        "which films did [{}] direct": "~directed_by",
        "when were the films directed by [{}] released": "~directed_by>release_year",
        "when did the films starring [{}] come out": "~starred_actors>release_year",
        "who wrote the films that share a director with [{}]": "directed_by>~directed_by>written_by",
    }
    for text, chain in ((text, parse_chain(graph, steps)) for text, steps in texts.items()):
        folder = data / f"metaqa/{len(chain)}-hop/vanilla"
        folder.mkdir(parents=True, exist_ok=True)
        for topic, name in enumerate(graph.names):
            if answers := [graph.names[i] for i in graph.follow(topic, chain)]:
                split = rng.choices(("train", "dev", "test"), (6, 1, 1))[0]
                with (folder / f"qa_{split}.txt").open("a") as file:
                    print(text.format(name), "|".join(answers), sep="\t", file=file)
    (data / "metaqa/kb.txt").write_text("".join("|".join(row) + "\n" for row in sorted(rows)))
    return sorted(rows)


@pytest.fixture
def publisher(tmp_path):
    """A folder, and the loopback address that serves it. `cut-off` promises more bytes than it sends."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.path != "/cut-off":
                return super().do_GET()
            return self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 1000\r\n\r\nFilm 1|")

    (folder := tmp_path / "published").mkdir()
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def with_torchrun():
    """Trains a recipe under torchrun, with a thread for each process and a cache of its own; gives the manifest."""

    def train(processes, recipe, out):
        torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
        env = os.environ | {
            "OMP_NUM_THREADS": "1",
            "GLOO_SOCKET_IFNAME": "lo",
            "XDG_CACHE_HOME": f"{out}-cache",
            "HF_HOME": HF_HOME,
        }
        command = [*torchrun, f"--nproc-per-node={processes}", "-m", "kgqa", "train", recipe, "--out", out]
        subprocess.run(command, env=env, check=True)
        return read_manifest(out)

    return train


@pytest.fixture
def old_workspace(tmp_path):
    """A copy of a tiny workspace of books that version 0.4.0 trained. It needs no training, and opens quickly."""
    return shutil.copytree(Path(__file__).parent / "workspace/old_formats/format-3", tmp_path / "library")


@pytest.fixture(scope="session")
def zoo(tmp_path_factory):
    """A user's workspace, trained briefly from `tests/zoo.py`: what `kgqa.train` returned."""
    folder = tmp_path_factory.mktemp("zoo")
    with zoo_files.briefly():
        given = {"questions": zoo_files.write_questions(folder), "phrases": zoo_files.write_phrases(folder)}
        return kgqa.train(zoo_files.write_graph(folder), folder / "zoo", **given)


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


@pytest.fixture(scope="session")
def exam_folder(tmp_path_factory):
    """Holds `data`, `encoder`, the recipes csqa.toml and obqa.toml, and the workspace `obqa` trained from its own."""
    folder = tmp_path_factory.mktemp("exam")
    exam.write_data(folder / "data")
    exam.write_encoder(folder / "encoder")
    for name in ("csqa", "obqa"):
        (folder / f"{name}.toml").write_text(exam.RECIPE.format(benchmark=name, encoder=folder / "encoder"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KGQA_DATA", str(folder / "data"))
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        assert main(["train", str(folder / "obqa.toml"), "--out", str(folder / "obqa")]) == 0
    return folder


@pytest.fixture
def exam_data(exam_folder, data, tmp_path, monkeypatch):
    """A KGQA_DATA with a copy of the made-up exam, and an empty cache folder."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return shutil.copytree(exam_folder / "data", data)


@pytest.fixture(scope="session")
def quiz(exam_folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KGQA_DATA", str(exam_folder / "data"))
        return kgqa.load(exam_folder / "obqa")
