"""The shipped weights, on a table that they were not trained on."""

import pytest

import kgqa
from kgqa.paths import ROOT


@pytest.fixture(scope="module")
def staff():
    return kgqa.from_graph(ROOT / "tests/formats/samples/staff.xlsx")


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("who has the highest salary in sales", {("Anton Berg",)}),
        ("who earns the most in sales", {("Anton Berg",)}),
        ("who earns more than 1m", set()),
        ("Which office is Maya Patel in?", {("Berlin",)}),
        ("who is Liam Murphy's manager", {("Bruno Keller",)}),
        ("how many people work in Toronto", {(5,)}),
        ("who earns more than 77,000", {("Carlos Mendez",), ("Dina Katz",)}),
        ("designers who are not in Berlin", {("Umar Bello",), ("Carlos Mendez",)}),
        ("average salary in engineering", {(62500,)}),
        ("who started in 2022", {("Hugo Silva",), ("Pablo Ortega",), ("Xenia Pappas",)}),
    ],
)
def test_everyday_questions_are_answered(staff, question, rows):
    explanation = staff.ask(question)
    assert explanation.status == "answered"
    assert {tuple(row[:1]) for row in explanation.table.rows} == rows


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("who in Sales speaks Portuguese", "portuguese"),
        ("which engineers are vegetarian", "vegetarian"),
    ],
)
def test_a_fact_that_the_table_lacks_is_declined_with_the_word_at_fault(staff, question, word):
    explanation = staff.ask(question)
    assert (explanation.status, explanation.answers) == ("unsure", ())
    assert word in map(str.lower, explanation.unused_words)


@pytest.mark.parametrize(
    ("question", "right"),
    [
        ("Where is Maya Patel based?", ("Berlin",)),
        ("what is Maya Patel's phone number", ()),
    ],
)
def test_a_question_that_names_no_column_gets_the_right_answer_or_none(staff, question, right):
    assert staff.ask(question).answers in (right, ())
