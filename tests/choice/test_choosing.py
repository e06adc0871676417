"""A multiple-choice workspace, trained on a made-up exam."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgqa
from kgqa import KgqaError
from kgqa.cli.main import main
from kgqa.workspace.results_file import read_results
from tests.exam import EDGES, PLACES, THINGS

QUESTION, CHOICES = "Where do you keep computer speakers?", ["desk", "garage", "the attic", "a zorblax"]
TEXTS = st.sampled_from([*PLACES, *THINGS[:4], "house", "devices", "old tools", "nowhere at all", "?", "<mask>"])
ASKED = st.lists(TEXTS, min_size=1, max_size=6).map(lambda words: f"Where is {' and '.join(words)}")
OFFERED = st.lists(TEXTS, min_size=2, max_size=8, unique=True)


def by_name(explanation):
    return {candidate.name: candidate for candidate in explanation.candidates}


def test_the_graph_answers_what_the_encoder_cannot_know(quiz):
    results = read_results(quiz.folder)["full"]
    assert results["hits@1"] >= 0.9
    assert results["text_hits@1"] <= 0.6


def test_concepts_are_linked_in_the_question_and_in_each_choice(quiz):
    explanation = quiz.ask(QUESTION, choices=CHOICES)
    assert [topic.name for topic in explanation.topics] == ["computer speaker", "computer", "speaker"]
    found = {name: (c.concepts, c.in_graph) for name, c in by_name(explanation).items()}
    assert (found["the attic"], found["a zorblax"]) == ((("attic",), True), ((), False))
    assert str(by_name(explanation)["desk"].paths[0]) == "computer speaker → AtLocation → desk"
    absent = by_name(explanation)["a zorblax"]
    assert (absent.graph, absent.paths) == (0, ())
    assert 0 < absent.probability < 1 and absent.text and absent.forward and absent.backward


@given(ASKED, OFFERED, st.randoms())
def test_the_order_of_the_choices_changes_nothing(quiz, question, choices, rng):
    first = quiz.ask(question, choices=choices)
    quiz.forget()
    assert quiz.ask(question, choices=rng.sample(choices, len(choices))) == first


@given(ASKED, OFFERED)
def test_paths_add_up_to_the_graph_score_and_parts_to_the_score(quiz, question, choices):
    explanation, weight = quiz.ask(question, choices=choices), quiz.manifest.variants["full"].path_weight
    for c in explanation.candidates:
        assert sum(path.weight for path in c.paths) + c.remainder == pytest.approx(c.graph, abs=1e-4)
        assert len(c.paths) == 8 or c.remainder == pytest.approx(0, abs=1e-4)
        assert sum(vars(c.parts).values()) == pytest.approx(c.score)
        assert c.parts.graph == pytest.approx(weight * c.graph)
    best, rival = explanation.candidates[:2]
    assert sum(vars(explanation.decision.lead).values()) == pytest.approx(best.score - rival.score)
    assert sum(c.probability for c in explanation.candidates) == pytest.approx(1)


def test_a_cut_removes_exactly_the_paths_over_that_edge(quiz):
    before = by_name(quiz.ask(QUESTION, choices=CHOICES))
    after = by_name(quiz.ask(QUESTION, choices=CHOICES, cut=["Speaker|isa|device"]))
    lost = sum(path.weight for path in before["garage"].paths if path.topic == "speaker")
    assert lost > 0
    assert after["garage"].graph == pytest.approx(before["garage"].graph - lost, abs=1e-5)
    assert after["desk"].graph == pytest.approx(before["desk"].graph)
    added = by_name(quiz.ask(QUESTION, choices=CHOICES, add=["computer_speaker|AtLocation|attic"]))["the attic"]
    assert added.paths[0].edges[0].source == "added" and added.graph > before["the attic"].graph


@pytest.mark.parametrize("choices", [CHOICES, []])
def test_every_switch_acts_without_a_new_pass(quiz, monkeypatch, choices):
    def scores(**switches):
        return {c.name: c.score for c in quiz.ask(QUESTION, choices=choices, **switches).candidates}

    usual = scores()
    monkeypatch.setattr(quiz.encoder, "read", lambda *_: pytest.fail("a new pass"))
    for name in ("text", "book", "graph"):
        assert scores(**{name: False}) != usual
    assert scores(variant="dssagn") != usual != scores(variant="linear-scorer")
    assert scores(alpha=0.2) != scores(alpha=0.8)
    assert scores(alpha=0.8, backward=False) == pytest.approx(scores(alpha=0.0))


def test_without_the_book_its_facts_have_no_say(quiz, exam_data):
    (exam_data / "obqa/openbook.txt").write_text("keep a speaker in the garage\nwhere you keep a desk\n")
    ours, theirs = (own.ask(QUESTION, choices=CHOICES) for own in (quiz, kgqa.load(quiz.folder)))
    assert len(ours.book) == 2 and set(ours.book).isdisjoint(theirs.book)
    assert by_name(ours)["desk"].parts.book != pytest.approx(by_name(theirs)["desk"].parts.book, abs=1e-4)
    assert by_name(ours)["desk"].parts.text == pytest.approx(by_name(theirs)["desk"].parts.text, abs=0.02)
    assert quiz.ask(QUESTION, choices=CHOICES, book=False).book == ()


def test_without_choices_the_graph_proposes_candidates(quiz):
    explanation = quiz.ask(QUESTION)
    assert explanation.proposed and set(by_name(explanation)) == {"desk", "device"}
    assert len(quiz.ask(QUESTION, top_k=1).candidates) == 1
    assert quiz.ask("What is a zorblax?").status == "no_entity"
    assert "no say" in quiz.ask("What is a zorblax?", choices=["desk", "barn"]).notes[0]


def test_brackets_or_a_topic_choose_the_concepts(quiz):
    for question, topic in (("Where do you keep computer [speakers]?", None), (QUESTION, "Speakers")):
        assert [own.name for own in quiz.ask(question, choices=CHOICES, topic=topic).topics] == ["speaker"]
    with pytest.raises(KgqaError, match="Near names: speaker"):
        quiz.ask(QUESTION, topic="speeker")


def test_equal_choices_are_merged_and_empty_ones_dropped(quiz):
    explanation = quiz.ask(QUESTION, choices=["desk", "", "Desk ", "barn", " \u200b"])
    assert set(by_name(explanation)) == {"desk", "barn"}
    assert explanation.notes == ("“desk” was given 2 times, and counts once.",)


@pytest.mark.parametrize(
    ("choices", "message"),
    [(["a", "A"], "at least two"), (THINGS[:9], "at most 8"), (["a", "b" * 301], "limit is 300"), ("ab", "a list")],
)
def test_unusable_choices_are_refused(quiz, choices, message):
    with pytest.raises(KgqaError, match=message):
        quiz.ask(QUESTION, choices=choices)


@pytest.mark.parametrize("question", ["", "???", "[]", "🙂", "x" * 1001, "a " * 500, "[ " * 300 + "desk", "é" * 1000])
def test_any_question_gets_a_result(quiz, question):
    assert json.loads(quiz.ask(question, choices=["🙂", "x" * 300]).to_json())["status"] in ("answered", "no_entity")


def test_the_weights_work_on_the_official_dump_with_more_in_it(quiz, exam_data):
    rows = [(f"en/{head}/n", label, f"en/{tail}") for head, label, tail in [*EDGES, ("cow", "dbpedia/field", "barn")]]
    lines = (f"/a/[/r/{r}/,/c/{h}/,/c/{t}/]\t/r/{r}\t/c/{h}\t/c/{t}\t{{}}\n" for h, r, t in rows)
    (exam_data / "conceptnet/edges.tsv").unlink()
    (exam_data / "conceptnet/conceptnet-assertions-5.6.0.csv.gz").write_bytes(gzip.compress("".join(lines).encode()))
    whole = kgqa.load(quiz.folder)
    ours, theirs = (by_name(own.ask(QUESTION, choices=CHOICES))["desk"] for own in (quiz, whole))
    assert theirs.score == pytest.approx(ours.score, abs=1e-4)
    assert whole.ask("Where is a cow?", choices=["barn", "zorblax"]).answers == ("barn",)


def test_the_command_line_takes_choices_and_files_of_them(quiz, exam_data, tmp_path, capsys):
    command = ["ask", "--workspace", str(quiz.folder)]
    assert main([*command, QUESTION, "--choice", "desk", "--choice", "zorblax"]) == 0
    out = capsys.readouterr().out
    assert all(part in out for part in ("Answer:  desk", "(not in the graph)", "language model", "Fact:"))
    rows = [{"question": QUESTION, "choices": ["barn", "desk"]}, {"question": ""}, {"question": QUESTION}]
    (tmp_path / "asked.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert main([*command, "--file", str(tmp_path / "asked.jsonl"), "--json"]) == 0
    printed = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert [(row["status"], row["proposed"]) for row in printed] == [
        ("answered", False),
        ("no_entity", False),
        ("answered", True),
    ]
    assert main(["eval", *command[1:], "--questions", str(exam_data / "obqa/test.jsonl"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["hits@1"] == read_results(quiz.folder)["full"]["hits@1"]
