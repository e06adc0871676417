import pytest

from kgqa.graph.graph import Graph, Triple
from kgqa.text.linker import Linker
from kgqa.text.words import OTHER, TOPIC


@pytest.mark.parametrize(
    ("question", "topics"),
    [
        ("CAPITAL OF SOUTH KOREA", ["South Korea"]),
        ("what time zone is sao paulo in", ["São Paulo"]),
        ("which cities are in america/new york", ["America/New_York"]),
        ("capital of south_africa", ["South Africa"]),
        ("currency of the UK", ["United Kingdom"]),
        ("what is the capital of the U.S.?", ["United States"]),
        ("holland’s neighbours", ["Netherlands"]),
        ("what do Jamaican people speak", ["Jamaica"]),
        ('<b>capital</b> of "Trinidad & Tobago" 🙂', ["Trinidad and Tobago"]),
        ("capital of germnay", ["Germany"]),
        ("capital of papua new guinae", ["Papua New Guinea"]),
        ("currency of newzealand", ["New Zealand"]),
        ("tell us the capital of peru", ["Peru"]),
        ("i want to go to chile, what money do i need", ["Chile"]),
        ("which country has the code 44", ["+44"]),
        ("which country uses .de", [".de"]),
        ("which countries speak french", ["French"]),
        ("what do french people speak", ["France"]),
        ("what do the french speak in france", ["France"]),
        ("what is the capital of Singapore", ["Singapore"]),
        ("Victoria is the capital of which country?", ["Victoria, Seychelles"]),
        ("time zone of london", ["London"]),
        ("time zone of london, canada", ["London, Canada"]),
        ("time zone of hyderabad pakistan", ["Hyderabad, Pakistan"]),
        ("what time zone is springfield illinois in", ["Springfield, Illinois"]),
        ("is it nice in [Lyon]", ["Lyon"]),
        ("which countries border both the us and guatemala", ["United States", "Guatemala"]),
    ],
)
def test_the_topic_is_found(atlas, question, topics):
    assert [topic.name for topic in atlas.ask(question).topics] == topics


def test_namesakes_are_offered_and_can_be_chosen(atlas):
    question = "What time zone is Hyderabad in?"
    assert [other.name for other in atlas.ask(question).topics[0].alternatives] == ["Hyderabad, Pakistan"]
    assert atlas.ask(question, topic="Hyderabad, Pakistan").answers == ("Asia/Karachi",)


@pytest.mark.parametrize("question", ["capital of Peru", "capital of Qwxzzy", "capital of [Qwxzzy]", "the capital of"])
def test_a_chosen_topic_takes_the_place_of_whatever_stood_there(atlas, question):
    assert atlas.ask(question, topic="chile").answers == ("Santiago",)


def test_topics_are_masked_and_typos_corrected(atlas):
    (linking,) = atlas.linker.link("Which contries border both Costa Rica and Colombia?")
    words = ("which", "countries", "border", "both")
    assert linking.masked == [(*words, TOPIC, "and", OTHER), (*words, OTHER, "and", TOPIC)]


@pytest.mark.parametrize(("question", "near"), [("capital of hungry", "Hungary"), ("capital of [Fraaaance]", "France")])
def test_an_unknown_name_gets_near_names(atlas, question, near):
    assert atlas.ask(question, reader=False).status == "no_entity"
    explanation = atlas.ask(question)
    assert not explanation.answers
    assert near in explanation.suggestions


def test_an_everyday_word_is_a_code_only_in_capitals():
    linker = Linker(Graph.build([Triple("Malaysia", "code", "MY")]), ["is", "my", "what"], ())
    assert [len(linker.link(text)) for text in ("what is my code", "what is MY")] == [0, 1]


def topics(names, question):
    graph = Graph.build([Triple(name, "r", "other") for name in names])
    linkings = Linker(graph, ["who", "has", "the"], ()).link(question)
    return [graph.names[mention.matches[0].entity] for linking in linkings[:1] for mention in linking.mentions]


@pytest.mark.parametrize("name", ["C", "C++", "C#", "AB-", "AB", "-5", "5"])
def test_signs_are_part_of_a_name(name):
    assert topics(["C", "C++", "C#", "AB-", "AB", "-5", "5"], f"who has {name}?") == [name]


def test_a_camel_case_name_links_by_its_words():
    assert topics(["NorwickBlueDairy", "Norwick"], "who has Norwick Blue Dairy") == ["NorwickBlueDairy"]


def test_another_number_is_no_typo():
    assert topics(["invoice 1042"], "who has invoise 1043") == []
    assert topics(["invoice 1042"], "who has invoise 1042") == ["invoice 1042"]


@pytest.mark.parametrize("word", ["dont", "cant", "isnt", "unlisted", "landlocked"])
def test_a_typo_is_never_corrected_into_another_meaning(atlas, word):
    assert word in atlas.linker.link(f"which countries {word} use the euro")[0].words


def test_a_qualified_name_resolves(atlas):
    assert atlas.ask("what time zone is it in", topic="Paris, France").answers == ("Europe/Paris",)
