"""Answers that come from running the reader's queries."""

import json

import pytest

import kgqa
from kgqa.cli.main import main
from kgqa.query.tree import Column, Node, Query


@pytest.mark.parametrize(
    ("sketch", "form", "answers"),
    [
        ('product("Mug") show price', "path", ["4"]),
        ("product(price < 5)", "list", ["Mug", "Spoon"]),
        ('product(colour = "red") show count(self)', "count", ["3"]),
        ("product show max(price)", "aggregate", ["24.5"]),
        ("product sort price desc top 1", "superlative", ["Kettle"]),
        ("product sort weight desc top 2", "ranking", ["Kettle", "Tray"]),
        ("product show colour, sum(price)", "group", ["blue", "red"]),
        ('product("Mug"|"Jug") sort price desc top 1', "comparison", ["Jug"]),
        ('product(price > of "Teapot")', "comparison", ["Kettle"]),
        ('product("Mug", colour = "red") yesno', "yes or no", ["no"]),
        ('product("Mug") show price, colour', "columns", ["4"]),
        ("product(price > 100)", "list", []),
    ],
)
def test_each_form_is_answered(shop, reader, sketch, form, answers):
    result = json.loads(shop.ask(reader.teach("a question", sketch)).to_json())
    assert (result["status"], result["form"], sorted(result["answers"])) == ("answered", form, answers)
    assert len(result["table"]["rows"]) == len(answers)
    assert result["query"]["text"] == result["readings"][0]["text"] and not result["query"]["caveat"]


def test_values_of_several_things_come_with_their_names(shop, reader):
    table = shop.ask(reader.teach("discounts", 'product("Mug"|"Jug") show discount')).table
    assert sorted(table.texts) == [("20%", "Jug"), ("5%", "Mug")]


def test_a_close_rival_is_noted_and_can_be_run_without_reading_again(shop, reader):
    question = reader.teach("biggest", "product sort weight desc top 1", "product sort price desc top 1")
    first, second = shop.ask(question), shop.ask(question, reading=2)
    assert (first.answers, second.answers, len(reader.calls)) == (("Tray",), ("Kettle",), 1)
    assert "highest weight" in first.notes[0] and "highest price" in first.notes[0]
    assert [reading.taken for reading in second.readings] == [False, True]
    with pytest.raises(kgqa.KgqaError, match="no reading 3"):
        shop.ask(question, reading=3)


def test_an_unused_word_withholds_the_answer_and_offers_it_apart(shop, reader):
    explanation = shop.ask(reader.teach("cheapest wooden one", "product sort price top 1", unused=["wooden"]))
    assert (explanation.status, explanation.answers, explanation.table) == ("unsure", (), None)
    assert (explanation.unused_words, explanation.without_unused) == (("wooden",), ("Spoon",))
    assert [token.text for token in explanation.tokens if token.unused] == ["wooden"]


def test_a_doubtful_reading_is_answered_only_when_it_is_chosen(shop, reader):
    question = reader.teach("stuff", "product show count(self)", confidence=0.3)
    assert (shop.ask(question).status, shop.ask(question, reading=1).answers) == ("unsure", ("6",))
    assert shop.ask("anything else").status == "unsure"


def test_edits_change_a_count_and_the_query_says_so(shop, reader):
    question = reader.teach("how many red", 'product(colour = "red") show count(self)')
    cut, added = shop.ask(question, cut="Tray|colour|red"), shop.ask(question, add="Mug|colour|red")
    assert (cut.answers, added.answers) == (("2",), ("4",))
    assert "other rows" in cut.query.caveat and "stated facts only" in cut.query.text
    assert not shop.ask(question, cut="Mug|colour|blue").query.caveat


def test_the_rows_come_with_their_facts_and_the_near_misses_with_what_they_fail(shop, reader):
    explanation = shop.ask(reader.teach("cheap red ones", 'product(colour = "red", price < 15)'))
    best, *misses = explanation.candidates
    assert (best.name, best.failed) == ("Tray", "")
    assert {edge.relation for path in best.paths for edge in path.edges} == {"colour", "price"}
    failed = {miss.name: miss.failed for miss in misses}
    assert "less than 15" in failed["Teapot"] and "red" in failed["Mug"]
    assert ("Teapot", False) in {(condition.name, condition.met) for condition in explanation.conditions}


def test_a_yes_or_a_no_comes_with_the_fact_that_decides_it(shop, reader):
    question = reader.teach("is the mug red", 'product("Mug", colour = "red") yesno')
    assert "Mug → colour → blue" in shop.ask(question).deciding_fact
    added = shop.ask(question, add="Mug|colour|red")
    assert (added.answers, added.deciding_fact) == (("yes",), "Mug → colour (added) → red")


def test_the_switches_reach_the_reader(shop, reader):
    for options in ({"variant": "no-syntax"}, {"variant": "no-gcn"}, {"backward": False}):
        shop.ask("anything", **options)
    assert [[name for name, on in call.items() if not on] for call in reader.calls] == [["syntax"], ["gcn"], ["check"]]


def test_switching_the_backward_check_does_not_run_the_network_again(shop, reader):
    for backward in (True, False):
        shop.ask("anything", backward=backward)
    assert ([call["check"] for call in reader.calls], reader.searches) == ([True, False], 1)


@pytest.mark.parametrize(
    "options", [{"graph": False}, {"force": "1|colour"}, {"topic": "Mug"}, {"choices": ["a", "b"]}]
)
def test_what_needs_training_says_so(shop, options):
    with pytest.raises(kgqa.KgqaError, match="needs a trained workspace"):
        shop.ask("anything", **options)


def test_only_examples_that_are_read_rightly_are_offered(shop, reader):
    right = reader.teach("Which product has the highest price?", "product sort price desc top 1")
    reader.teach("Top 5 products by price", "product sort price top 5")
    assert [example.question for example in shop.examples] == [right]


def test_the_command_line_answers_from_files_and_prints_a_table(products, reader, capsys):
    question = reader.teach("total price by colour", "product show colour, sum(price)")
    assert main(["ask", "--graph", str(products), question]) == 0
    assert capsys.readouterr().out.endswith("colour  total price\nblue             15\nred            54.5\n")


def test_a_trained_workspace_gives_the_reader_what_its_hop_head_declines(old_workspace, reader):
    library = kgqa.load(old_workspace)
    question = reader.teach("How many books are there?", "thing(author) show count(self)")
    assert library.ask("What is the author of Salt Road?").answers == ("Mira Okonde",) and not reader.calls
    assert (library.ask(question).answers, library.ask(question, reader=False).answers) == (("8",), ())
    declined = library.ask("Which award did Salt Road win?")
    assert (declined.status, declined.exact) == ("unsure", False) and declined.candidates


def test_the_numbers_of_the_atlas_can_be_queried_and_cut(atlas):
    query = Query(Node(names=("Peru",)), (Column(relation="population"),))
    graph, result = atlas.queried_graph, atlas.run(query)
    cut = ("Peru", "population", graph.names[result.nodes()[0]])
    assert result.rows[0][0] > 20_000_000
    assert atlas.switches(cut=[cut]).cut == (cut,)
    assert atlas.ask("What is the capital of Peru?", cut=[cut]).answers == ("Lima",)


def test_a_rival_chain_can_be_run(atlas):
    explanations = atlas.ask_many(["Peru", "Kenya info", "Lyon what", "things of Spain"], reader=False)
    first = next(explanation for explanation in explanations if len(explanation.readings) > 1)
    chosen = atlas.ask(first.question, reading=2, reader=False)
    assert (chosen.status, chosen.query.text) == ("answered", first.readings[1].text)
    assert chosen.tokens == first.tokens
