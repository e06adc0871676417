import pytest

from kgqa.answer.coverage.check import CoverageCheck
from kgqa.graph.graph import Entity, Graph, Triple
from kgqa.text.encoder import SMALL, SMALL_REVISION, load_encoder
from kgqa.text.lexicon import Lexicon, taught_words
from kgqa.text.phrasing.phrase_files import parse_chain

KINDS = {"Ada Quill": "person", "Bo Lenn": "person", "Acme": "supplier", "Zed Ltd": "customer", "Leeds": "city"}
KINDS |= {"Tarn": "book", "1999": "year", "15": "price", "Mill": "company"}
FACTS = """Ada Quill|city|Leeds; Acme|city|Leeds; Zed Ltd|city|Leeds; Ada Quill|manager|Bo Lenn; Bo Lenn|works_at|Mill;
Bo Lenn|manager|Ada Quill; Ada Quill|sibling|Bo Lenn; Tarn|author|Ada Quill; Tarn|published|1999;
Tarn|price|15; Tarn|kv2|Mill"""
GRAPH = Graph.build(
    [Triple(*fact.strip().split("|")) for fact in FACTS.split(";")], [Entity(*pair) for pair in KINDS.items()]
)


@pytest.fixture(scope="module")
def check():
    taught = taught_words(None, [(("who", "prints", "<topic>"), parse_chain(GRAPH, "kv2"))])
    lexicon = Lexicon(GRAPH, load_encoder(SMALL, SMALL_REVISION), None, taught)

    def run(question, kind, chain):
        words = question.split()
        topic = next(place for place, word in enumerate(words) if word in ("X", "15"))
        found = CoverageCheck(lexicon, words, [topic], [GRAPH.kinds.index(kind)]).check([parse_chain(GRAPH, chain)])
        return [words[place] for place in found.unused], found

    return run


@pytest.mark.parametrize(
    ("question", "kind", "chain", "unused"),
    [
        ("who wrote X", "book", "author", []),
        ("who prints X", "book", "kv2", []),
        ("when was X published", "book", "published", []),
        ("where was X published", "book", "published", ["where"]),
        ("who published X", "book", "author", ["published"]),
        ("how much does X cost", "book", "price", []),
        ("what is the price of smoked X", "book", "price", ["smoked"]),
        ("books with a price under 15", "price", "~price", ["under"]),
        ("how many books did X write", "person", "~author", ["how", "many"]),
        ("X with their manager", "person", "manager", ["their"]),
        ("who is the sister of X", "person", "sibling", ["sister"]),
        ("who is the manager of X 's manager", "person", "manager", ["manager"]),
        ("who is the manager of X 's manager", "person", "manager>manager", []),
        ("does X have a manager", "person", "manager", ["does"]),
        ("i like thrillers , which books did X write", "person", "~author", ["thrillers"]),
    ],
)
def test_each_word_needs_a_topic_a_relation_or_a_kind(check, question, kind, chain, unused):
    assert check(question, kind, chain)[0] == unused


def test_each_step_needs_a_word(check):
    assert check("who is X 's employer", "person", "works_at")[1].asked_for
    assert not check("who is X 's employer", "person", "works_at>~works_at")[1].asked_for
    assert check("who works with X", "person", "works_at>~works_at")[1].asked_for


def test_the_kind_asked_for_restricts_the_answers(check):
    assert check("which suppliers are in X", "city", "~city")[1].kinds == (((GRAPH.kinds.index("supplier"),),),)
    assert check("what is in X", "city", "~city")[1].kinds == ((None,),)


def test_a_name_shared_by_two_kinds_does_not_restrict_the_answers():
    kinds = {"Tarn": "movie", "Mill": "movie", "Ada Quill": "person", "Cher": "movie or person"}
    facts = [Triple("Tarn", "starred", "Ada Quill"), Triple("Tarn", "starred", "Cher")]
    graph = Graph.build(facts, [Entity(*pair) for pair in kinds.items()])
    lexicon = Lexicon(graph, load_encoder(SMALL, SMALL_REVISION), None, {})
    words = ["who", "starred", "in", "the", "movie", "X"]
    found = CoverageCheck(lexicon, words, [5], [graph.kinds.index("movie")]).check([parse_chain(graph, "starred")])
    assert found.complete
    assert found.kinds == ((None,),)
