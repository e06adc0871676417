import pyarrow as pa
import pytest

import kgqa
from kgqa.answer.prediction import QuestionInput
from kgqa.answer.reader.graph_reader import GraphReader
from kgqa.answer.reader.sketch_reader import Reader
from kgqa.formats.questions import Question
from kgqa.training.reader import adaptation

NAMES = ["Falcon", "Heron", "Osprey", "Plover", "Swift", "Wren", "Kestrel", "Dunlin"]
AMBER, OLIVE = [900, 1200, 700, 980, 640, 830, 1110, 760], [310, 120, 450, 275, 90, 505, 55, 620]


def test_the_reader_is_fitted_to_several_forms_from_answers_alone_and_stored_whole(monkeypatch, tmp_path):
    monkeypatch.setattr(adaptation, "_ROUNDS", ((1.0, 24),))
    monkeypatch.setattr(adaptation, "_RATE", 1.0)
    vans = kgqa.from_graph(pa.table({"name": NAMES, "amber": AMBER, "olive": OLIVE}))
    questions = [
        Question(f"what can {name} haul", (str(load),)) for name, load in zip(NAMES[1:], AMBER[1:], strict=True)
    ]
    for least in (650, 750, 850, 950, 1000):
        questions.append(Question(f"how many can haul more than {least}", (str(sum(n > least for n in AMBER)),)))
    fitting = adaptation.Adaptation(vans.graph, vans.switches())
    assert not fitting.learn([Question("what can Falcon haul", ("901",))])
    assert fitting.learn(questions) and len(fitting.write(tmp_path)) == 3

    stored = GraphReader(vans.graph, Reader(tmp_path))
    for question, answer in (("what can Falcon haul", "900"), ("how many can haul more than 1150", "1")):
        assert stored.predict(QuestionInput(question), vans.switches()).answers == (answer,)
        assert not vans.ask(question).answers


def test_held_out_errors_lower_the_confidence_and_right_answers_never_raise_it():
    vans = kgqa.from_graph(pa.table({"name": NAMES, "weight": AMBER}))

    def confidence_after(loads):
        fitting = adaptation.Adaptation(vans.graph, vans.switches())
        fitting.calibrate([Question(f"weight of {name}", (str(n),)) for name, n in zip(NAMES, loads, strict=True)])
        return fitting.graph_reader.predict(QuestionInput("weight of Wren"), vans.switches()).confidence

    usual = vans.ask("weight of Wren").confidence
    assert confidence_after(OLIVE) < 0.75 < confidence_after(AMBER) == pytest.approx(usual, abs=1e-3)
