import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgqa.graph.graph import Entity, Graph, Triple
from kgqa.text.encoder import SMALL, SMALL_REVISION, load_encoder
from kgqa.text.phrasing.kind_names import with_named_kinds
from kgqa.text.phrasing.kind_words import kind_words
from kgqa.text.phrasing.kinds import with_kinds
from kgqa.text.phrasing.label_phrases import phrasebook
from kgqa.text.phrasing.labels import Sense, meaning_of
from kgqa.text.phrasing.samples import meanings_of
from kgqa.training.search import Case
from kgqa.training.user_graph.paths import joining


@pytest.mark.parametrize(
    ("label", "senses"),
    [
        ("plays_in_club", {Sense("verb", "play in"), Sense("noun", "club")}),
        ("hasManager", {Sense("noun", "manager"), Sense("verb", "report to")}),
        ("PAINTED_BY", {Sense("verb", "paint", True), Sense("noun", "painter")}),
        ("isTributaryOf", {Sense("noun", "tributary", True), Sense("state", "tributary of")}),
        ("geo.river.mouths", {Sense("noun", "mouth")}),
        ("numberOfBeds", {Sense("noun", "bed")}),
        ("eligible for", {Sense("state", "eligible for")}),
    ],
)
def test_a_label_is_read_as_nouns_verbs_and_states(label, senses):
    meaning = meaning_of(label)
    assert senses <= {*meaning.own, *meaning.others}


@given(
    st.lists(
        st.sampled_from(["has", "is", "a", "of", "by", "in", "been", "made", "parts", "7", "é", "[", "{x}", ".."]),
        max_size=5,
    ),
    st.sampled_from("_ "),
)
def test_any_label_gets_phrases_both_ways(words, separator):
    graph = Graph.build([Triple("a", label := separator.join(words) or "=", "b")])
    graph = with_kinds(graph, meanings := [meaning_of(label)])
    book = phrasebook(graph, meanings, {kind: ["thing"] for kind in graph.kinds}, None)
    assert book.steps[0,] and book.steps[1,]
    assert all(own.text.count("[") == own.text.count("]") for phrases in book.steps.values() for own in phrases)


@pytest.mark.parametrize(
    ("label", "tail", "asks", "sense"),
    [
        ("founded", "1922", "time", Sense("state", "founded in")),
        ("founded", "Voltex", "", Sense("noun", "founder", True)),
        ("born", "1987-03-04", "time", Sense("noun", "birthday")),
        ("born_in", "1987", "time", Sense("noun", "birthday")),
        ("born_in", "Leeds", "place", Sense("noun", "birthplace")),
        ("year_opened", "1910", "time", Sense("verb", "open in")),
        ("price", "1500", "number", Sense("noun", "cost")),
    ],
)
def test_a_label_is_read_by_what_it_leads_to(label, tail, asks, sense):
    (meaning,) = meanings_of(Graph.build([Triple("a", label, tail)]))
    assert meaning.tail == asks
    assert sense in (*meaning.own, *meaning.others)


def test_untyped_things_are_called_after_their_names():
    people, places = ("Marie Curie", "Louis Pasteur", "Joseph Lister"), ("Lakeview", "Mercy", "Hillcrest")
    rows = [Triple(who, "attends", f"{place} Hospital") for who, place in zip(people, places, strict=True)]
    graph = Graph.build(rows)
    graph = with_kinds(graph, meanings := meanings_of(graph))
    graph = with_named_kinds(graph, meanings, encoder := load_encoder(SMALL, SMALL_REVISION))
    assert kind_words(graph, encoder) == {"hospital": ["hospital", "clinic"], "person": ["person"]}


def test_a_place_is_also_asked_for_by_what_holds_it():
    graph = Graph.build([Triple("Voltaire", "born_in", "Paris"), Triple("Paris", "country", "France")])
    graph = with_kinds(graph, meanings := meanings_of(graph))
    book = phrasebook(graph, meanings, {kind: [kind] for kind in graph.kinds}, None)
    assert any("{x} born in" in phrase.text for phrase in book.steps[0, 2])
    assert any("born in {x}" in phrase.text for phrase in book.steps[3, 1])


def test_kinds_are_found_where_the_file_gives_none(library):
    bare = library.with_entities(tuple(Entity(name) for name in library.names))
    found = with_kinds(bare, list(map(meaning_of, bare.relations)))
    assert [found.entities[found.ids[name]].kind for name in ("Emma", "Voltaire", "horror")] == [
        "thing",
        "person",
        "genre",
    ]


@given(
    st.sets(
        st.tuples(st.sampled_from("abcde"), st.sampled_from("rs"), st.sampled_from("abcde")), min_size=2, max_size=9
    )
)
def test_searching_from_both_ends_finds_every_chain(rows):
    graph = Graph.build(Triple(*row) for row in rows)
    answer, found, paths = len(graph.names) - 1, set(), {((), 0)}
    for _ in range(3):
        paths = {((*chain, s), e) for chain, at in paths for a, s, e in graph.edges.stacked().T.tolist() if a == at}
        found |= {chain for chain, end in paths if end == answer}
    assert set(joining(graph, Case(0, (answer,)))) == found
