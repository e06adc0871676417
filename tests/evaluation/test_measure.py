import pytest
from pytest import approx

from kgqa.evaluation.comparison import mcnemar
from kgqa.evaluation.measure import grade, summarise, wilson
from kgqa.evaluation.natural_examples import BACKWARD_NOTE, find_repairs
from kgqa.evaluation.question_set import QuestionSet
from kgqa.formats.questions import Question
from kgqa.workspace.results_file import read_results


def test_figures_worked_out_by_hand(atlas):
    questions = [
        Question("capital of Peru", ("Lima",), 1),
        Question("languages of Peru", ("Quechua",), 1),  # second of three answers
        Question("capital of Qwxzzy", ("Lima",), 2),  # no topic, and still in the denominator
        Question("Who is the president of France?", ()),
    ]
    summary = summarise(list(grade(atlas, questions, reader=False)))
    assert (summary["hits@1"], summary["mrr"], summary["f1"]) == approx((1 / 3, 1.5 / 3, 1.5 / 3), abs=1e-4)
    assert {hops: figures["hits@1"] for hops, figures in summary["by_hops"].items()} == {"1": 0.5, "2": 0}
    assert summary["unanswerable"] == {"questions": 1, "refused": 1}


def test_the_wilson_interval():
    assert wilson(0.5, 100) == approx((0.4038, 0.5962), abs=1e-4)


@pytest.mark.parametrize("name", ["atlas", "half"])
def test_the_shipped_figures_come_from_the_shipped_weights(request, name):
    workspace = request.getfixturevalue(name)
    default = QuestionSet.held_out(workspace, "test")
    longest = [question for question in default.questions if question.hops == 3 and question.answers]
    measured = summarise(list(grade(workspace, longest, default.link, reader=False)))
    shipped = read_results(workspace.folder)["full"]["by_hops"]["3"]
    for key in ("questions", "hits@1", "f1", "mrr", "answered"):
        assert measured[key] == approx(shipped[key], abs=0.005)


def test_a_question_that_ask_finds_no_topic_in_has_no_candidates_here_either(atlas):
    question = "what is the meaning of all this"  # ALL is a currency's code
    assert atlas.linker.link(question)
    assert atlas.ask(question, reader=False).status == "no_entity"
    (outcome,) = grade(atlas, [Question(question, ("Albania",))], reader=False)
    assert (outcome.best, outcome.gold_rank) == (None, None)


def test_the_paired_test_counts_only_the_questions_that_differ():
    assert mcnemar([True] * 105, [True] * 100 + [False] * 5) == approx(2 / 2**5)
    assert mcnemar([True, False], [True, False]) == 1


def test_an_example_of_a_repair_has_few_answers_and_shows_the_repair(half):
    examples = list(find_repairs(half))
    assert examples
    for example in examples:
        explanation = half.ask(example.question)
        assert 1 <= len(explanation.answers) <= 5
        if example.note == BACKWARD_NOTE:
            assert explanation.leaders.forward not in explanation.answers
            assert explanation.leaders.backward in explanation.answers
        else:
            assert half.ask(example.question, predicted=False).answers != explanation.answers
