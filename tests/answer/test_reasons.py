import numpy as np
import pytest

import kgqa
from kgqa.answer.plain_text import plain_text
from kgqa.ui.hosting.redaction import Redactor
from kgqa.workspace.checkpoint import Example

FLOORS = {"Sales": "Harbour House", "Legal": "Mill Court", "Design": "Old Foundry", "Support": "Glass Wing"}
ASKED = "What is the building of Sample Ada?"
GUESS = ("Sample Ada", "building", "Harbour House")


@pytest.fixture(scope="module")
def staff(tmp_path_factory):
    """Each department sits in one building, and the building of one person in Sales is left empty."""
    rows = [f"Sample {team[0]}{letter * 3},{team},{place}" for team, place in FLOORS.items() for letter in "bcdfg"]
    path = tmp_path_factory.mktemp("staff") / "staff.csv"
    path.write_text("\n".join(["name,department,building", "Sample Ada,Sales,", *rows]))
    return kgqa.from_graph(path)


def test_an_untrained_graph_guesses_only_when_asked_to_and_says_so(staff):
    assert (staff.ask(ASKED).answers, staff.ask(ASKED).guessed) == ((), ())
    explanation = staff.ask(ASKED, predicted=True)
    assert explanation.answers == explanation.guessed == ("Harbour House",)
    assert explanation.confidence < staff.ask(ASKED).confidence
    assert "predicted edges" in explanation.query.caveat
    (edge,) = explanation.first_guesses
    assert (edge.triple, edge.reason.kind, edge.reason.holds, edge.reason.cases) == (GUESS, "rule", 20, 20)
    assert "all 5" in edge.reason.text
    assert "Guessed: Harbour House" in plain_text(explanation)
    assert explanation.to_dict()["guessed"] == ["Harbour House"]


def test_only_the_answers_that_need_a_guess_are_marked(staff):
    explanation = staff.ask("Who is in Harbour House?", predicted=True)
    assert (len(explanation.answers), explanation.guessed) == (6, ("Sample Ada",))


@pytest.mark.parametrize("question", ["How many people are in Harbour House?", "Who is not in Harbour House?"])
def test_counts_and_negations_keep_to_the_stated_facts(staff, question):
    stated, guessing = staff.ask(question), staff.ask(question, predicted=True)
    assert stated.answers and (guessing.answers, guessing.guessed) == (stated.answers, ())


def test_cutting_a_fact_of_the_reason_weakens_the_guess_and_cutting_the_guess_removes_it(staff):
    (edge,) = staff.ask(ASKED, predicted=True).first_guesses
    first, *_, last = ((fact.head, fact.relation, fact.tail) for fact in edge.reason.edges)
    (weaker,) = staff.ask(ASKED, predicted=True, cut=[last]).first_guesses
    assert weaker.confidence < edge.confidence
    assert "all 4" in weaker.reason.text
    assert last not in {(fact.head, fact.relation, fact.tail) for fact in weaker.reason.edges}
    assert staff.ask(ASKED, predicted=True, cut=[first]).answers == ()
    assert staff.ask(ASKED, predicted=True, cut=[GUESS]).answers == ()


def test_every_unstated_edge_has_a_reason_whose_facts_are_stated_and_matter(half):
    stated, kinds, weakened = half.edited_graph(half.switches(predicted=False, learned=False)), set(), 0
    for explanation in half.ask_many([q.text for q in half.questions("dev")[:300]], learned=True, reader=False, top=2):
        for edge in (edge for candidate in explanation.candidates for path in candidate.paths for edge in path.edges):
            assert (edge.reason is None) == (edge.source == "stated")
            if edge.reason:
                kinds.add((edge.source, edge.reason.kind))
                assert all(stated.has(fact.head, fact.relation, fact.tail) for fact in edge.reason.edges)
        for edge in [edge for edge in explanation.first_guesses if edge.reason.edges][:1]:
            fact = edge.reason.edges[-1]
            after = half.edited_graph(half.switches(cut=[(fact.head, fact.relation, fact.tail)]))
            leaving = after.leaving(np.array([half.graph.ids[edge.head]]))
            same = (leaving.end == half.graph.ids[edge.tail]) & (
                leaving.step == 2 * half.graph.relation_ids[edge.relation]
            )
            assert all(leaving.confidence[same] < edge.confidence)
            weakened += 1
    assert kinds == {("learned", "training"), ("predicted", "rule"), ("predicted", "training")}
    assert weakened > 5


def test_an_answer_is_marked_as_a_guess_exactly_when_the_stated_facts_do_not_give_it(half):
    marked = 0
    for question in half.questions("dev")[:200]:
        explanation = half.ask(question.text, reader=False)
        if explanation.answers:
            facts = set(half.ask(question.text, predicted=False, reader=False, reading=1).answers)
            assert set(explanation.answers) - set(explanation.guessed) <= facts
            assert bool(explanation.guessed) == ("The query does not give" in explanation.query.caveat)
            marked += bool(explanation.guessed)
    assert marked > 10


def test_a_private_gallery_keeps_the_mark_of_a_guess_and_withholds_its_reason(half):
    question = "Which country is Lyon in?"
    explanation = half.ask(question)
    redacted = Redactor(half, Example(question))(explanation)
    assert "Strasbourg" in explanation.to_json()
    assert "Strasbourg" not in redacted.to_json()
    assert redacted.guessed == ("France",)
