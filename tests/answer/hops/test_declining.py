import pytest


@pytest.mark.parametrize(
    ("question", "unused"),
    [
        ("which countries dont use the euro", ["dont"]),
        ("What countries use the euro outside of Europe?", ["outside"]),
        ("What languages besides English are spoken in Canada?", ["besides"]),
        ("non-Spanish-speaking countries that border Brazil", ["non"]),
        ("Which landlocked countries border Germany?", ["landlocked"]),
        ("coastal cities in Spain", ["coastal"]),
        ("top 3 cities in Japan", ["top", "3"]),
        ("Which countries border Spain or Italy?", ["or"]),
        ("What is the capital and currency of Peru?", ["and"]),
        ("capital and time zone of Peru", ["and"]),
        ("currency symbol of Japan", ["symbol"]),
        ("area code for Chicago", ["area"]),
        ("how many countries border China", ["how", "many"]),
        ("when did Peru get its currency", ["when"]),
        ("Which countries border Germany? Only the warm ones.", ["only", "warm"]),
        ("In 1900, what was the capital of Brazil?", ["1900"]),
        ("which four countries border Mexico", ["four"]),
    ],
)
def test_the_hop_head_drops_no_word(atlas, question, unused):
    explanation = atlas.ask(question, reader=False)
    assert (explanation.status, explanation.answers, explanation.confidence) == ("unsure", (), 0)
    assert set(unused) <= set(explanation.unused_words)
    assert {token.text.lower() for token in explanation.tokens if token.unused} == set(explanation.unused_words)
    assert f"“{unused[0]}”" in explanation.message


def test_the_answer_without_the_unused_words_is_a_separate_choice(atlas):
    question = "Which landlocked countries border Germany?"
    explanation = atlas.ask(question)
    assert (explanation.answers, len(explanation.without_unused)) == ((), 9)
    assert atlas.ask(question, omit=explanation.unused_words).answers == explanation.without_unused


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("My son has a test tomorrow, what is the capital of Slovenia?", "Ljubljana"),
        ("Off to Morocco next week! What money do they use?", "Moroccan Dirham"),
        ("which three countries border Mexico", "United States"),
        ("what time zone is London in right now", "Europe/London"),
        ("what currency is used in Bali", "Indonesian Rupiah"),
        ("what country is Virginia in", "United States"),
        ("which country is Scotland part of", "United Kingdom"),
    ],
)
def test_harmless_words_and_regions_get_an_answer(atlas, question, first):
    assert atlas.ask(question).answers[0] == first


@pytest.mark.parametrize(
    "question",
    [
        "what is the capital of Washington state",
        "capital of Texas",
        "what time zone is Virginia in",
        "population of Texas",
        "how many people live in Virginia",
        "how big is Scotland",
        "biggest city in Texas",
        "how many cities are in Bavaria",
    ],
)
def test_neither_a_namesake_nor_the_country_stands_in_for_a_region(atlas, question):
    assert atlas.ask(question).status == "unsure"


def test_a_chip_says_which_namesake_the_topic_is(atlas):
    (topic,) = atlas.ask("what currency is used in Bali").topics
    assert topic.description == "region of Indonesia"
    assert "city, located in India" in [other.description for other in topic.alternatives]


def test_corrected_typos_are_shown(atlas):
    explanation = atlas.ask("captial of germnay")
    assert explanation.answers == ("Berlin",)
    assert {(typo.typed, typo.corrected) for typo in explanation.typos} == {
        ("captial", "capital"),
        ("germnay", "Germany"),
    }


def test_nothing_under_half_sure_is_an_answer(half):
    explanations = list(half.ask_many((question.text for question in half.questions("dev")[::25]), top=1))
    assert min(e.confidence for e in explanations if e.status == "answered") >= 0.5
    assert any(0 < e.confidence < 0.5 for e in explanations)


def test_a_workspace_stored_earlier_drops_no_word_either(old_workspace):
    import kgqa

    workspace = kgqa.load(old_workspace)
    assert workspace.ask("What is the author of Salt Road?").answers == ("Mira Okonde",)
    assert workspace.ask("What is the translated author of Salt Road?", reader=False).unused_words == ("translated",)


def test_a_word_is_not_used_up_by_going_out_and_straight_back(atlas):
    assert atlas.ask("capital of country with code +254").answers in ((), ("Nairobi",))


@pytest.mark.parametrize("question", ["population of Tokyo in 1900", "area of Germany 1937"])
def test_a_year_is_no_number_of_rows(atlas, question):
    assert atlas.ask(question).status == "unsure"


def test_on_a_whole_graph_no_answer_comes_from_a_rival_reading(atlas):
    asked = ["peru neighbours", *(question.text for question in atlas.questions("dev")[:600])]
    explanations = list(atlas.ask_many(asked, reader=False, top=1))
    assert set(explanations[0].answers) == {"Bolivia", "Brazil", "Chile", "Colombia", "Ecuador"}
    assert [explanation.question for explanation in explanations if explanation.guessed] == []
