"""Corrections, from Python and the command line. No weights could know that "payload" is the column kv2."""

import json

import pytest

import kgqa
from kgqa.cli.main import main
from kgqa.formats.questions import Question
from kgqa.query.executor import run
from kgqa.query.sketch.chain_sketches import sketch_of_chain
from kgqa.query.sketch.compile import compile_sketch
from kgqa.teaching import preview

DRONES = """name,kv1,kv2,maker
Falcon,59,930,Orbex
Heron,75,997,Talon Works
Kestrel,71,866,Orbex
Merlin,22,1133,Talon Works
"""
QUESTION = "what is the payload of Heron"


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "drones.csv").write_text(DRONES)
    return path


@pytest.fixture
def drones(file):
    return kgqa.from_graph(file)


@pytest.fixture
def taught_atlas(atlas):
    """The atlas with corrections of its own, which no other test sees."""
    return atlas.with_corrections(atlas.corrections.trial())


def test_an_answer_alone_teaches_a_word_and_the_answers_say_so(drones):
    saved = drones.teach(QUESTION, answers=997)
    assert (saved.number, saved.sketch) == (1, 'drone("Heron") show kv2')
    explanation = drones.ask("which drone has the highest payload")
    assert (explanation.answers, explanation.corrections) == (("Merlin",), (1,))
    assert explanation.notes[0] == "This answer rests on correction 1: “payload” means kv2."
    assert drones.ask("who is the maker of Heron").corrections == ()


def test_a_workspace_that_is_open_follows_what_another_saves_and_forgets(file, drones):
    before, stamp = drones.ask(QUESTION), drones.stamp
    kgqa.from_graph(file).teach(QUESTION, sketch='drone("Heron") show kv1', learn_words=False)
    assert (drones.ask(QUESTION).answers, [each.synonyms for each in drones.corrections]) == (("75",), [()])
    assert drones.stamp != stamp
    kgqa.from_graph(file).corrections.forget(1)
    assert (drones.ask(QUESTION).status, drones.ask(QUESTION).corrections, drones.stamp) == (before.status, (), stamp)


def test_files_keep_their_corrections_with_new_rows_and_share_them_with_no_others(file, drones, tmp_path):
    drones.teach(words="big bird", means="merlin")
    file.write_text(DRONES + "Tern,17,1061,Orbex\n")
    assert [each.title for each in kgqa.from_graph(file).corrections] == ["“big bird” means Merlin"]
    (other := tmp_path / "other").mkdir()
    (other / file.name).write_text(DRONES)
    assert not kgqa.from_graph(other / file.name).corrections


def test_correcting_again_replaces_and_numbers_are_never_given_twice(drones):
    drones.teach(QUESTION, answers=75)
    assert preview(drones, "What is the payload of Heron?", answers=997).replaces == (1,)
    drones.teach("What is the payload of Heron?", answers=997)
    assert [(each.number, each.read_as) for each in drones.corrections] == [(2, "the kv2 of Heron")]
    drones.corrections.forget(2)
    assert drones.teach(words="payload", means="KV2").number == 3


def test_a_preview_names_what_would_be_fixed_and_broken_and_saves_nothing(drones):
    drones.teach(QUESTION, sketch='drone("Heron") show kv1', learn_words=False)
    tests = [
        Question(f"what is the payload of {name}", (answer,)) for name, answer in (("Falcon", "930"), ("Merlin", "22"))
    ]
    tests.append(Question("who is the maker of Heron", ("Talon Works",)))
    shown = preview(drones, "what is the payload of Kestrel", answers=[866], learn_words=False, questions=tests)
    assert {(change.question.split()[-1], change.verdict, change.before, change.after) for change in shown.changes} == {
        ("Heron", "broken", ("75",), ("997",)),
        ("Merlin", "broken", ("22",), ("1133",)),
        ("Falcon", "fixed", ("59",), ("930",)),
    }
    assert (shown.asked, shown.answers, len(drones.corrections)) == (3, ("866",), 1)


@pytest.mark.parametrize(
    ("lesson", "message"),
    [
        ({"question": QUESTION}, "Give a question with its right answers"),
        ({"question": " ", "answers": "997"}, "is empty"),
        ({"question": QUESTION, "answers": []}, "Give the right answer"),
        ({"question": QUESTION, "answers": "Orbx"}, "Near names: Orbex"),
        ({"question": QUESTION, "reading": 8}, "There is no reading 8"),
        ({"question": QUESTION, "sketch": 'drone("Auk")'}, "Auk"),
        ({"question": QUESTION, "sketch": "drone(" + "not " * 1200}, "cannot be read"),
        ({"question": QUESTION, "answer": "997"}, "There is no option 'answer'. The options are: question, answers"),
        ({"words": "payload", "means": "kv3"}, "Near: kv1; kv2"),
        ({"words": "?", "means": "kv2"}, "between 1 and 8 words"),
        ({"words": "payload"}, "what they mean"),
    ],
)
def test_a_lesson_that_cannot_be_followed_is_refused_and_not_saved(drones, lesson, message):
    with pytest.raises(kgqa.KgqaError, match=message):
        drones.teach(**lesson)
    assert not drones.corrections


def test_the_command_line_previews_saves_lists_exports_and_forgets(file, tmp_path, capsys):
    def teach(*arguments, status=0):
        assert main(["teach", *map(str, arguments), "--graph", str(file)]) == status
        return "".join(capsys.readouterr())

    assert "Nothing was saved." in teach(QUESTION, "--answer", "997", "--preview")
    assert "There are no corrections." in teach("--list")
    assert "Read as: the kv2 of Heron" in teach(QUESTION, "--answer", "997")
    assert json.loads(teach("--synonym", "firm", "maker", "--json"))["number"] == 2
    assert "Give one of" in teach(QUESTION, status=1)
    assert "There is no correction 9" in teach("--forget", 1, 9, status=1)
    teach("--export", tmp_path / "taught.json")
    assert len(json.loads((tmp_path / "taught.json").read_bytes())["corrections"]) == 2
    assert "Forgot correction 1" in teach("--forget", 1)
    assert teach("--list").startswith("2. “firm” means maker")


def test_a_correction_overrules_a_hop_head_that_is_sure(taught_atlas, atlas):
    taught_atlas.teach("What is the capital of Peru?", sketch='country("Peru") show currency', learn_words=False)
    explanation = taught_atlas.ask("What is the capital of Japan?")
    assert (explanation.answers, explanation.corrections) == (("Japanese Yen",), (1,))
    assert taught_atlas.ask("What is the capital of Japan?", reader=False).answers == ("Tokyo",)
    assert atlas.ask("What is the capital of Japan?").answers == ("Tokyo",)


def test_a_hop_heads_reading_can_be_picked_by_its_number(taught_atlas):
    listed = taught_atlas.ask("ccy for Japan").readings
    assert taught_atlas.teach("ccy for Japan", reading=len(listed)).read_as == listed[-1].text


def test_every_chain_of_the_hop_head_has_a_sketch_with_the_same_rows(atlas):
    questions, catalog = [each.text for each in atlas.questions("test") if each.answers][::80], atlas.reader.catalog
    predictions = atlas.predict(questions, atlas.switches(reader=False))
    queries = [reading.query for prediction in predictions for reading in atlas.readings_of(prediction)[:1]]
    assert len(queries) > 20
    for query in queries:
        written = compile_sketch(sketch_of_chain(query, catalog), catalog)
        assert set(run(written, catalog.graph).answers) == set(run(query, catalog.graph).answers)
