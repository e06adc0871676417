"""A question of another form is never answered as if it were a path, though the hop head knows all its words."""

import pytest


@pytest.mark.parametrize(
    "question",
    [
        "african countries that border exactly one country",
        "countries in Africa starting with M",
        "Which country in Africa has the most languages?",
        "List the countries of South America with their capitals.",
        "dutch speaking countries + their domains",
        "languages per country for the neighbours of India",
        "Which countries in Asia border a European country?",
    ],
)
def test_the_hop_head_declines_it(atlas, question):
    assert atlas.ask(question, reader=False).status == "unsure"


@pytest.mark.parametrize(
    "question",
    [
        "things to do in budapest",
        "what to see outside of paris?",
        "capitals of the OPEC members in Africa",
        "which countries use the us dollar unofficially",
        "What is the capital of Peru? Also give me its mayor.",
    ],
)
def test_neither_model_answers_what_the_atlas_does_not_hold(atlas, question):
    assert atlas.ask(question).status == "unsure"
