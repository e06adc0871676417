"""Corrections generalise. These tests use the shipped weights, on labels that no model could understand."""

import pyarrow as pa
import pytest

import kgqa
from kgqa.answer.prediction import QuestionInput
from kgqa.answer.reader.taught import Correction, Synonym
from kgqa.query.sketch.notation import parse_sketch, write_sketch

VANS = {
    "name": ["Falcon", "Heron", "Osprey", "Plover", "Swift", "Wren"],
    "kv1": [310, 120, 450, 275, 90, 505],
    "kv2": [900, 1200, 700, 980, 640, 830],
    "kv3": [21, 35, 18, 42, 27, 33],
    "depot": ["Leeds", "York", "Leeds", "York", "Hull", "Hull"],
}


@pytest.fixture(scope="module")
def vans():
    return kgqa.from_graph(pa.table(VANS), name="vans")


def predict(vans, reader, question):
    return reader.predict(QuestionInput(question), vans.switches())


def corrected(reader, question, answers):
    sketch = reader.readings_giving(question, answers)[0].sketch
    return reader.with_corrections([Correction(7, question, sketch, reader.learn(question, sketch))])


def test_the_reading_that_gives_an_answer_is_found(vans):
    found = vans.reader.readings_giving("what is the payload of Falcon", ["900"])
    assert write_sketch(found[0].sketch, vans.reader.catalog).endswith('("Falcon") show kv2')
    assert not vans.reader.readings_giving("what is the payload of Falcon", ["901"])
    assert not vans.reader.readings_giving("what is the depot of Zebedee", ["York"])


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("what is the payload of Wren", {"830"}),
        ("what is the highest payload", {"1200"}),
        ("which has the lowest payload", {"Swift"}),
        ("payload over 950", {"Heron", "Plover"}),
        ("total of the payloads in Leeds", {"1600"}),
    ],
)
def test_one_correction_teaches_a_word_for_other_questions(vans, question, answers):
    prediction = predict(vans, corrected(vans.reader, "what is the payload of Falcon", ["900"]), question)
    assert (set(prediction.answers), prediction.corrections) == (answers, (7,))
    assert not predict(vans, vans.reader, question).corrections


def test_a_correction_leaves_other_questions_alone(vans):
    reader = corrected(vans.reader, "what is the payload of Falcon", ["900"])
    question = "what is the depot of Swift"
    assert not reader.is_corrected(question) and reader.is_corrected("average payload")
    assert (predict(vans, reader, question).answers, predict(vans, reader, question).corrections) == (("Hull",), ())


def test_a_corrected_question_also_fits_other_names_and_numbers(vans):
    reader, kind = vans.reader, vans.reader.catalog.kinds[0]
    sketch = parse_sketch(f'{kind}(depot = "York", kv3 > 40)', reader.catalog)
    reader = reader.with_corrections([Correction(1, "York 40 report", sketch)])
    assert predict(vans, reader, "york 40 report").answers == ("Plover",)
    assert predict(vans, reader, "Hull 30 report").answers == ("Wren",)
    assert not reader.is_corrected("Hull 30 report without Wren")


def test_a_synonym_for_a_name_is_given_or_learned(vans):
    sketch = parse_sketch(f'{vans.reader.catalog.kinds[0]}("Heron") show depot', vans.reader.catalog)
    (synonym,) = vans.reader.learn("what is the depot of big bertha", sketch)
    assert synonym == Synonym("big bertha", name="Heron")
    reader = vans.reader.with_corrections([Correction(2, synonyms=(synonym,))])
    assert predict(vans, reader, "what is the kv3 of Big Bertha").answers == ("35",)


def test_a_condition_that_happens_to_change_nothing_is_not_learned_as_harmless(vans):
    reader = corrected(vans.reader, "which refrigerated ones are in Leeds", ["Falcon", "Osprey"])
    assert predict(vans, reader, "how many refrigerated ones are there").status != "answered"


def test_a_batch_is_read_as_its_questions_are_alone(vans):
    questions = ["highest kv1", "how many are in York or in Hull and have a kv2 over 700", "?", "depot of Wren"]
    vans.forget()
    together = list(vans.ask_many(questions))
    vans.forget()
    for batched, alone in zip(together, map(vans.ask, questions), strict=True):
        assert (batched.answers, batched.confidence) == (alone.answers, pytest.approx(alone.confidence, abs=1e-3))


def test_a_label_with_a_digit_is_told_from_its_siblings(vans):
    assert [vans.ask(f"what is the kv{number} of Heron").answers for number in (1, 2, 3)] == [
        ("120",),
        ("1200",),
        ("35",),
    ]
