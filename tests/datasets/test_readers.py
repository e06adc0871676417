"""The publishers' layouts, on made-up content."""

import json
import random

import pytest

from kgqa import KgqaError
from kgqa.datasets.benchmark import Benchmark
from kgqa.formats.questions import Question

STARRING = "film.film.starring..film.performance.actor"
TRIPLES = [("m.f", STARRING, "m.a"), ("m.f", STARRING, "m.b"), ("m.a", "people.person.place_of_birth", "m.c")]
NAMES = {"m.f": "The Film", "m.a": "Actor One", "m.b": "Twin", "m.c": "Twin"}


def parse(topic, mention, chain, *answers):
    given = [{"AnswerArgument": answer} for answer in answers]
    return {
        "TopicEntityMid": topic,
        "PotentialTopicEntityMention": mention,
        "InferentialChain": chain,
        "Answers": given,
    }


@pytest.fixture
def freebase(data):
    (data / "fb15k").mkdir(parents=True)
    (data / "fb15k/triples.tsv").write_text("".join("\t".join(row) + "\n" for row in TRIPLES))
    (data / "fb15k/names.tsv").write_text("".join(f"{mid}\t{name}\n" for mid, name in NAMES.items()))
    parses = {
        "who is in that film": [parse(None, None, None), parse("m.f", "that film", STARRING.split(".."), "m.b", "m.z")],
        "where was he born": [parse("m.a", "actor one", ["people.person.place_of_birth"], "m.c")],
        "who is he married to": [parse("m.a", "he", ["people.person.spouse"], "m.b")],
        "where was a stranger born": [parse("m.z", "a stranger", ["people.person.place_of_birth"], "m.c")],
    }
    entries = [{"QuestionId": text, "ProcessedQuestion": text, "Parses": own} for text, own in parses.items()]
    (data / "webqsp").mkdir()
    for split in ("train", "test"):
        (data / f"webqsp/WebQSP.{split}.json").write_text(json.dumps({"Questions": entries}))
    return data / "fb15k"


@pytest.mark.parametrize("half", [False, True])
@pytest.mark.parametrize(("separator", "newline", "encoding"), [("|", "\n", "utf-8"), ("\t", "\r\n", "utf-8-sig")])
def test_repeated_rows_in_another_order_are_the_same_graph(data, films, half, separator, newline, encoding):
    before, rows = Benchmark("metaqa", half).graph, films + films[::7]
    random.Random(1).shuffle(rows)
    (data / "metaqa/kb.txt").write_bytes(newline.join(map(separator.join, rows)).encode(encoding))
    after = Benchmark("metaqa", half).graph
    assert (after.fingerprint, after.entities) == (before.fingerprint, before.entities)


def test_questions_keep_their_hop_count_and_can_be_cut_to_one(films):
    assert {question.hops for question in Benchmark("metaqa", False).questions("test")} == {1, 2, 3}
    assert {question.hops for question in Benchmark("metaqa", False, only_hops=2).questions("test")} == {2}


def test_what_is_missing_or_broken_is_named(data, films):
    with pytest.raises(KgqaError, match=r"ntm/qa_test\.txt is missing.*Google Drive"):
        list(Benchmark("metaqa", False).questions("ntm-test"))
    with pytest.raises(KgqaError, match="no split 'valid'"):
        Benchmark("metaqa", False).questions("valid")
    (data / "metaqa/kb.txt").write_text("Film 1|directed_by|Director 1\n<html>\n")
    with pytest.raises(KgqaError, match=r"kb\.txt, line 2: expected head\|relation\|tail"):
        Benchmark("metaqa", False)
    (data / "metaqa/kb.txt").unlink()
    with pytest.raises(KgqaError, match=r"kgqa data fetch metaqa.*put kb\.txt in"):
        Benchmark("metaqa", False)


def test_webqsp_is_cut_to_what_the_graph_can_answer(freebase):
    assert list(Benchmark("webqsp", False).questions("test")) == [
        Question("who is in [The Film]", ("Twin (m.b)",), 1, "who is in that film"),
        Question("where was he born [Actor One]", ("Twin (m.c)",), 1, "where was he born"),
    ]


def test_the_numbered_layout_of_fb15k_is_the_same_graph_whatever_its_names(freebase):
    before = Benchmark("webqsp", False).graph
    (freebase / "triples.tsv").unlink()
    entities, relations = list(NAMES), sorted({row[1] for row in TRIPLES}, reverse=True)

    def slashed(key):
        return "/" + key.replace(".", "/").replace("//", "./")

    numbered = [f"{entities.index(h)} {entities.index(t)} {relations.index(r)}" for h, r, t in TRIPLES]
    files = {part: [row] for part, row in zip(("train", "valid", "test"), numbered, strict=True)}
    for part, keys in (("entity", entities), ("relation", relations)):
        files[part] = [f"{slashed(key)}\t{i}" for i, key in enumerate(keys)]
    for part, rows in files.items():
        (freebase / f"{part}2id.txt").write_text("\n".join([str(len(rows)), *rows]))
    (freebase / "FB15k_mid2name.txt").write_text("/m/f\tAnother_Title\n")
    after = Benchmark("webqsp", False).graph
    assert after.fingerprint == before.fingerprint
    assert after.names == ("m.a", "m.b", "m.c", "Another Title")
