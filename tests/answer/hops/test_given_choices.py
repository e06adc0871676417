"""Choices in a workspace that finds its answers in the graph."""

from hypothesis import given
from hypothesis import strategies as st

QUESTION = "What is the capital of Peru?"


def test_only_the_choices_are_ranked_under_their_own_names(atlas):
    explanation = atlas.ask(QUESTION, choices=["Quito", "Gotham", "lima ", "the Euro"])
    assert (explanation.status, explanation.answers, explanation.leaders.graph) == ("answered", ("lima ",), "lima ")
    best, *_, absent = explanation.candidates
    assert {c.name: c.concepts for c in explanation.candidates[1:3]} == {"Quito": ("Quito",), "the Euro": ("Euro",)}
    assert (best.concepts, best.score) == (("Lima",), atlas.ask(QUESTION).candidates[0].score)
    assert (absent.name, absent.in_graph, absent.score, absent.forward) == ("Gotham", False, 0, None)


def test_it_is_unsure_where_no_choice_is_supported(atlas):
    wrong = atlas.ask(QUESTION, choices=["Paris", "Rome"])
    assert (wrong.status, wrong.answers) == ("unsure", ()) and "none of the choices" in wrong.message
    absent = atlas.ask(QUESTION, choices=["Gotham", "Qwxz"])
    assert absent.status == "unsure" and [c.in_graph for c in absent.candidates] == [False, False]


def test_every_supported_choice_is_an_answer(atlas):
    answers = atlas.ask("Which countries border Peru?", choices=["Chile", "Spain", "Brasil"]).answers
    assert set(answers) == {"Chile", "Brasil"}


def test_a_typo_does_not_borrow_another_choice(atlas):
    explanation = atlas.ask(QUESTION, choices=["Lima", "Limo"])
    assert explanation.answers == ("Lima",)


@given(
    st.permutations(["Lima", "Peru", "Gotham", "USA", "United States", "Singapore", "Qwxz"]),
    st.sampled_from([{}, {"graph": False}, {"variant": "embedkgqa"}]),
)
def test_the_order_of_the_choices_changes_nothing(atlas, choices, switches):
    explanation = atlas.ask(QUESTION, choices=choices, **switches)
    assert explanation == atlas.ask(QUESTION, choices=sorted(choices), **switches)
    assert sorted(c.name for c in explanation.candidates) == sorted(choices)
    scores = [c.score for c in explanation.candidates]
    assert scores == sorted(scores, reverse=True)
