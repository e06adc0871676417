"""Downloads, from a server on loopback."""

import gzip
import hashlib
import socket
import zipfile
from dataclasses import replace

import pytest

from kgqa.cli.main import main
from kgqa.datasets.catalogue import ASSERTIONS, DATA_SETS, Download

HELLO = "git:ce013625030ba8dba906f756967f9e9ca394464a"  # what `git hash-object` gives for "hello\n"


@pytest.fixture
def offer(publisher, data, monkeypatch):
    """Makes `metaqa` a set of a sound file and the given download."""
    folder, address = publisher
    (folder / "hello").write_bytes(b"hello\n")

    def offer(source, *rest, **changes):
        downloads = (Download(f"{address}/hello", "1-hop/a.txt", HELLO), Download(f"{address}/{source}", *rest))
        monkeypatch.setitem(DATA_SETS, "metaqa", replace(DATA_SETS["metaqa"], downloads=downloads, **changes))

    return offer


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_files_arrive_checked_with_their_licence_and_a_progress_bar(offer, publisher, data, capsys):
    with zipfile.ZipFile(archive := publisher[0] / "all.zip", "w") as file:
        file.writestr("deep/inside/b.txt", "b")
        file.writestr("../unwanted.txt", "c")
    offer("all.zip", "all.zip", f"sha256:{hashlib.sha256(archive.read_bytes()).hexdigest()}", ("b.txt",))
    assert main(["data", "list"]) == 0
    assert "metaqa      missing" in capsys.readouterr().out
    assert main(["data", "fetch", "metaqa-half"]) == 0
    printed = capsys.readouterr()
    assert "CC BY 3.0" in printed.out and "100%" in printed.err
    assert files(data) == {"metaqa/1-hop/a.txt": "hello\n", "metaqa/b.txt": "b"}
    assert main(["data", "list"]) == 0
    assert "metaqa      present" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("download", "changes", "cause"),
    [
        (("absent", "b.txt"), {}, "404"),
        (("cut-off", "b.txt"), {}, "Connection broken"),
        (("hello", "b.txt", "sha256:00"), {}, "expected checksum"),
        (("hello", "b.zip", None, ("b.txt",)), {}, "not a zip"),
        (("hello", "b.txt"), {"content": "00"}, "entity2id.txt"),
    ],
)
def test_a_failure_leaves_nothing_and_says_where_the_files_go(offer, data, capsys, download, changes, cause):
    offer(*download, **changes)
    assert main(["data", "fetch", "metaqa"]) == 1
    error = capsys.readouterr().err
    assert cause in error and f"put 1-hop/a.txt, b.txt in {data / 'metaqa'}" in error
    assert list(data.iterdir()) == []


def test_a_server_that_does_not_answer_is_named(data, monkeypatch, capsys):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        download = Download(f"http://127.0.0.1:{silent.getsockname()[1]}/a", "a.txt")
        monkeypatch.setitem(DATA_SETS, "metaqa", replace(DATA_SETS["metaqa"], downloads=(download,)))
        monkeypatch.setattr("kgqa.datasets.fetch.TIMEOUT", 0.05)
        assert main(["data", "fetch", "metaqa"]) == 1
    assert "does not answer; check the network" in capsys.readouterr().err


def test_an_interruption_leaves_nothing(offer, data, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    offer("hello", "b.txt")
    monkeypatch.setattr("kgqa.datasets.fetch._checksums", interrupt)
    assert main(["data", "fetch", "metaqa"]) == 130
    assert list(data.iterdir()) == []


def test_a_file_put_there_by_hand_is_kept(offer, data):
    offer("absent", "b.txt")
    (data / "metaqa").mkdir(parents=True)
    (data / "metaqa/b.txt").write_text("mine")
    assert main(["data", "fetch", "metaqa"]) == 0
    assert files(data) == {"metaqa/1-hop/a.txt": "hello\n", "metaqa/b.txt": "mine"}


def test_an_unknown_name_lists_the_known_ones(capsys):
    assert main(["data", "fetch", "imdb"]) == 1
    assert "metaqa, webqsp, fb15k" in capsys.readouterr().err


@pytest.mark.parametrize("whole", [True, False])
def test_conceptnet_has_no_checksum_so_it_is_read_through(publisher, data, monkeypatch, capsys, whole):
    dump = gzip.compress(b"/a/[x]\t/r/IsA\t/c/en/cat\t/c/en/pet\t{}\n")
    (publisher[0] / "dump").write_bytes(dump if whole else dump[:-4])
    downloads = (Download(f"{publisher[1]}/dump", ASSERTIONS),)
    monkeypatch.setitem(DATA_SETS, "conceptnet", replace(DATA_SETS["conceptnet"], downloads=downloads))
    assert main(["data", "fetch", "conceptnet"]) == (not whole)
    assert [path.name for path in data.rglob("*.gz")] == [ASSERTIONS] * whole
    assert ("could not be fetched" in capsys.readouterr().err) != whole
