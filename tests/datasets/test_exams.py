import gzip

import pytest

from kgqa import KgqaError
from kgqa.datasets.catalogue import ASSERTIONS
from kgqa.datasets.conceptnet import read_conceptnet
from kgqa.datasets.exams import read_book, read_exam
from tests.exam import write_data

DUMP = [
    ("IsA", "/c/en/ice_cream/n/wn/food", "/c/en/dessert/n"),
    ("IsA", "/c/en/ice_cream", "/c/en/dessert"),
    ("Synonym", "/c/en/café", "/c/fr/café"),
    ("Synonym", "/c/fr/glace", "/c/en/ice_cream"),
    ("Synonym", "/c/enm/iis", "/c/en/ice"),
    ("RelatedTo", "/c/en/ice/v", "/c/en/ice/n"),
    ("ExternalURL", "/c/en/ice", "http://example.invalid/ice"),
    ("dbpedia/product", "/c/en/café", "/c/en/dessert"),
]


def write_dump(folder):
    lines = (f'/a/[/r/{r}/,{h}/,{t}/]\t/r/{r}\t{h}\t{t}\t{{"weight": 1.0}}\n' for r, h, t in DUMP)
    (folder / ASSERTIONS).write_bytes(gzip.compress("".join(lines).encode()))


def test_the_dump_is_cut_to_english_and_reads_as_its_edge_list(tmp_path):
    write_dump(tmp_path)
    graph = read_conceptnet(tmp_path)
    assert graph.names == ("café", "dessert", "ice cream")
    edges = "\ufeffHead\tRelation\tTail\r\nice_cream\tIsA\tdessert\r\n\r\ncafé\tdbpedia/product\tdessert \r\n"
    (tmp_path / "edges.tsv").write_text(edges, encoding="utf-8")
    assert read_conceptnet(tmp_path).fingerprint == graph.fingerprint


@pytest.mark.parametrize("damage", [lambda data: data[:-20], lambda _: b"<html>", lambda _: gzip.compress(b"no")])
def test_a_damaged_dump_is_named(tmp_path, damage):
    write_dump(tmp_path)
    (tmp_path / ASSERTIONS).write_bytes(damage((tmp_path / ASSERTIONS).read_bytes()))
    with pytest.raises(KgqaError, match=f"{ASSERTIONS}.*Restore"):
        read_conceptnet(tmp_path)


def test_the_in_house_test_split_is_the_rest_of_the_training_file(data):
    write_data(data)
    train, test = (read_exam("csqa", split) for split in ("train", "test"))
    assert (len(train), len(test)) == (80, 20) and not {q.text for q in train} & {q.text for q in test}
    assert all(question.answers[0] in question.choices for question in train)
    assert read_book()[0] == "a attic is a part of a house"


def test_a_broken_row_is_named(data):
    write_data(data)
    with (data / "obqa/dev.jsonl").open("a") as file:
        file.write('{"id": 1}\n')
    with pytest.raises(KgqaError, match=r"dev\.jsonl, line 21"):
        read_exam("obqa", "dev")
