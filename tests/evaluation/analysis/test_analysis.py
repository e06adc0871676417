"""Planted errors, filters, comparisons and the cache."""

import csv
import io
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgqa import KgqaError
from kgqa.answer.explanation import FORMS
from kgqa.answer.graph_workspace import GraphWorkspace
from kgqa.evaluation.analysis import run
from kgqa.evaluation.analysis.csv_export import as_csv
from kgqa.evaluation.analysis.listing import Filters, select
from kgqa.evaluation.analysis.notes import Note
from kgqa.evaluation.analysis.records import Record
from kgqa.evaluation.gold import GoldNames
from kgqa.evaluation.measure import grade, summarise
from kgqa.evaluation.question_set import QuestionSet
from kgqa.graph.builder import GraphBuilder
from kgqa.workbench import Analysis, Question, analyse, records_csv
from kgqa.workspace import disk_cache
from kgqa.workspace.checkpoint import read_manifest
from kgqa.workspace.locations import find_workspace

CAPITAL = "What is the capital of [Peru]"


def record(right, confidence=1.0, chain="a", **more):
    return Record("q", ("x",), (), "x", True, 1 if right else None, confidence, 1, chain, 0, 0, 0)._replace(**more)


@pytest.mark.parametrize(
    ("cause", "question", "options"),
    [
        ("", Question(CAPITAL, ("lima",)), {}),
        ("entity", Question(CAPITAL, ("Lima",), typed="what is the capital of chile"), {"link": True}),
        ("entity", Question("What is the capital of Qwxzzy", ("Lima",)), {}),
        ("relation", Question(CAPITAL, ("Peruvian Sol",)), {}),
        ("relation", Question(CAPITAL, ("Quito", "Bogotá", "Santiago", "Brasília", "Sucre")), {"top_k": 1}),
        ("missing-edge", Question(CAPITAL, ("Cusco",)), {}),
        ("no-path", Question(CAPITAL, ("Ulan Bator",)), {}),
        ("withheld", Question(CAPITAL, ("Lima",)), {"cut": ["Peru|capital|Lima"], "predicted": False}),
        ("no-path", Question(CAPITAL, ("Gotham",)), {}),
        ("top-k", Question("Which cities are in [Peru]", ("Oslo",)), {"graph": False, "top_k": 1}),
        ("overturned", Question(CAPITAL, ("Lima",)), {"cut": ["Peru|capital|Lima"], "add": ["Peru|capital|Quito"]}),
        ("gold", Question("Which countries border [Peru]", ("Bolivia",)), {}),
        ("unanswerable", Question(CAPITAL, ()), {}),
        ("", Question("Who is the president of [Peru]", ()), {}),
    ],
)
def test_a_planted_error_gets_its_cause(atlas, cause, question, options):
    (found,) = analyse(atlas, questions=[question], cache=False, reader=False, **options)
    assert (found.cause, found.right) == (cause, not cause)


def test_a_wording_whose_chain_works_elsewhere_was_not_misread(atlas):
    """Alone, a gold that another chain explains looks like a misreading. Among its like, an edge is missing."""
    odd, switches = (
        Question(CAPITAL, ("Cusco",)),
        {
            "add": ["Peru|borders|Cusco"],
            "cut": [f"Peru|borders|{c}" for c in ("Chile", "Brazil", "Bolivia", "Ecuador")],
        },
    )
    others = [Question(CAPITAL.replace("Peru", a), (b,)) for a, b in (("Chile", "Santiago"), ("Cuba", "Havana"))]
    assert analyse(atlas, questions=[odd], cache=False, **switches).causes() == {"relation": 1}
    assert analyse(atlas, questions=[odd, *others], cache=False, **switches).causes() == {"missing-edge": 1}


@pytest.mark.parametrize(
    ("question", "gold", "meant"),
    [
        ("capital of Costa Rica", "San Jose", "San José"),
        ("capital of Singapore", "Singapore", "Singapore (city)"),
        ("capital of Monaco", "monaco", "Monaco (city)"),
        ("currency of Japan", "JPY", "Japanese Yen"),
    ],
)
def test_a_users_gold_answer_means_any_entity_of_that_name(atlas, question, gold, meant):
    (found,) = analyse(atlas, questions=[Question(question, (gold,))], cache=False)
    assert (found.right, found.gold) == (True, (meant,))


def test_an_alias_is_no_namesake_and_a_stored_split_is_graded_exactly(atlas):
    assert not analyse(atlas, questions=[Question("Which country is Madrid in?", ("Spanish",))], cache=False).accuracy
    stored = QuestionSet([Question("capital of Singapore", ("Singapore",))], exact_gold=True)
    assert not run.run_analysis(atlas, stored, atlas.switches(), lambda _: None, cache=False).accuracy


def test_gold_that_the_graph_lacks_is_listed(atlas):
    analysis = analyse(atlas, questions=[Question(CAPITAL, ("Gotham", "lima"))], cache=False)
    assert (analysis.absent_gold, analysis.accuracy) == (("Gotham",), 1)


def test_a_row_with_choices_changes_no_other_row(atlas):
    golds = ("Peruvian Sol", "Cusco", "Ulan Bator", "Lima")
    plain = [Question(CAPITAL, (gold,)) for gold in golds]
    with_choices = Question("capital of Chile", ("Santiago",), choices=("Santiago", "Quito"))
    *others, last = analyse(atlas, questions=[*plain, with_choices], cache=False)
    assert others == analyse(atlas, questions=plain, cache=False).records and last.right


def test_part_of_a_chains_ends_is_a_condition_where_questions_can_have_one(atlas, monkeypatch):
    """Only questions of the same wording whose gold is complete show that gold lacks an answer."""
    monkeypatch.setattr(run, "learned_from_people", lambda _: True)
    text = "Which countries border [{}]"
    partial = Question(text.format("Peru"), ("Bolivia",))
    complete = [Question(text.format(name), atlas.ask(text.format(name)).answers) for name in ("Chad", "Laos", "Mali")]
    assert analyse(atlas, questions=[partial], cache=False).causes() == {"condition": 1}
    assert analyse(atlas, questions=[partial, *complete], cache=False).causes() == {"gold": 1}
    assert analyse(atlas, questions=[Question(CAPITAL, ("Cusco",))], cache=False).causes() == {"relation": 1}


def test_words_that_were_not_used_are_a_cause_of_their_own(atlas, monkeypatch):
    (answered,) = atlas.predict([CAPITAL], atlas.switches())
    declined = replace(answered, status="unsure", answers=(), unused_words=("old",))
    monkeypatch.setattr(atlas, "predict", lambda *_: iter([declined]))
    (found,) = analyse(atlas, questions=[Question(CAPITAL, ("Lima",))], cache=False)
    assert (found.cause, found.unused_words, found.hit, found.right) == ("unused-words", ("old",), True, False)


def test_gold_matches_a_typed_value_by_its_shown_text():
    builder = GraphBuilder()
    book = builder.add_things(["Emma"], "book")
    for relation, value in ("price", 1999), ("year", 1999), ("change", -5):
        builder.add_edges(book, relation, builder.add_values(pa.array([value])))
    graph = builder.build()
    workspace = GraphWorkspace(Path(), read_manifest(find_workspace("atlas")), graph)
    gold_names = GoldNames(workspace, QuestionSet([Question("q", ("1999", "-5", "5"))]))
    assert [graph.texts[graph.ids[name]] for name in gold_names.meanings("1999")] == ["1999", "1999"]
    assert (gold_names.meanings("-5"), gold_names.meanings("5")) == (("-5",), ("5",))


def test_a_declined_question_is_a_hit_but_is_not_right():
    analysis = Analysis([record(True), record(True, answered=False), record(False, gold=(), answered=False)])
    assert (analysis.accuracy, analysis.hits) == (pytest.approx(2 / 3), 1)


def test_filters_narrow_the_figures_and_search_the_notes():
    now = Analysis([record(i < 4, question=f"q{i}", chain="ab"[i % 2], best="new") for i in range(6)])
    before = Analysis([record(i > 4, question=f"q{i}", best="old") for i in range(6)])
    selection = select(now, Filters(chain="b", show="fixed"), before)
    assert [row.record.question for row in selection.rows] == ["q1", "q3"]
    assert (len(selection.difference.broken), selection.difference.questions, len(selection.whole)) == (1, 3, 6)
    first = next(csv.DictReader(io.StringIO(records_csv(selection.rows))))
    assert (first["best"], first["baseline_best"]) == ("new", "old")
    notes = [Note("w", "Q4?", ("Bad Gold",), "ask Maya", "")]
    for filters in (Filters(search="bad maya q4"), Filters(show="noted")):
        assert [row.record.question for row in select(now, filters, notes=notes).rows] == ["q4"]
    with pytest.raises(KgqaError, match="needs a baseline"):
        select(now, Filters(show="broken"))


def test_causes_among_choices(atlas, quiz):
    asked = Question("Which countries border Peru?", ("Bolivia",), choices=("Bolivia", "Brazil"))
    assert analyse(atlas, questions=[asked], cache=False).causes() == {"gold": 1}
    asked = [
        Question("Where is a computer speaker?", (gold,), choices=("desk", "barn", "attic"))
        for gold in ("desk", "barn", "attic")
    ]
    leader = quiz.ask(asked[0].text, choices=asked[0].choices).leaders.text
    for question, found in zip(asked, analyse(quiz, questions=asked, cache=False), strict=True):
        expected = {"desk": {""}}.get(
            question.answers[0], {"overturned"} if question.answers == (leader,) else {"text", "overturned"}
        )
        assert found.cause in expected


def test_it_counts_as_eval_does_and_its_confidence_is_calibrated(half):
    questions = half.questions("test")[::4]
    asked = QuestionSet(questions, exact_gold=True)
    analysis = run.run_analysis(half, asked, half.switches(alpha=0.3, reader=False), lambda _: None, cache=False)
    measured, answerable = (
        summarise(list(grade(half, questions, alpha=0.3, reader=False))),
        Analysis([r for r in analysis if r.gold]),
    )
    assert analysis.hits == measured["hits@1"]
    assert answerable.accuracy == pytest.approx(measured["answered_right"], abs=1e-4)
    assert analysis.by_alpha()[0.3] == pytest.approx(measured["embedding_hits@1"], abs=2e-3)
    assert analysis.by_alpha()[0.0] == pytest.approx(measured["forward_hits@1"], abs=2e-3)
    assert sum(analysis.causes().values()) == len(analysis.where(right=False))
    assert analysis.calibration_error <= 0.06


def test_the_cache_follows_the_settings_and_the_checkpoint(atlas, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(disk_cache, "WORTH_KEEPING", 0)

    def runs(**switches):
        shares = []
        found = analyse(atlas, questions=[Question(CAPITAL, ("Lima",))], progress=shares.append, **switches)
        assert found.records[0].gold == ("Lima",)
        return bool(shares)

    assert [runs(), runs(), runs(alpha=0.123)] == [True, False, True]
    monkeypatch.setattr(atlas, "manifest", replace(atlas.manifest, sha256=atlas.manifest.sha256 | {"other": "0"}))
    assert runs()


def test_slices_put_the_surely_worst_first():
    analysis = Analysis(
        [record(False, chain="rare"), *[record(i % 2, chain="common") for i in range(200)], *[record(True)] * 50]
    )
    assert [part.value for part in analysis.slices()] == ["common", 1, "rare", "a"]
    assert len(analysis.where(chain="common", right=False)) == 100


def test_calibration_error_by_hand():
    analysis = Analysis([record(True, 1.0), record(False, 0.9), record(False, 0.1), record(False, 0.1)])
    assert analysis.calibration_error == pytest.approx(0.5 * 0.45 + 0.5 * 0.1)
    unclaimed = record(True, 0.0, answered=False, unused_words=("old",))
    assert Analysis([*analysis, unclaimed]).calibration_error == analysis.calibration_error
    assert len(analysis.where(min_confidence=0.5, search="X q")) == 2


def test_a_comparison_lists_what_changed():
    now, before = (Analysis([record(int(bit)) for bit in bits]) for bits in ("1111111100", "0000000110"))
    difference = now.against(before)
    assert (len(difference.fixed), len(difference.broken), difference.gain) == (7, 1, 0.6)
    assert difference.p == pytest.approx(18 / 256)
    with pytest.raises(KgqaError, match="no question in common"):
        now.against(Analysis([record(True, question="another")]))


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=2, max_size=12), st.randoms())
def test_a_comparison_pairs_the_questions_in_any_order(rights, random):
    now = Analysis([record(right, question=f"Who is [P{i}]?") for i, (right, _) in enumerate(rights)])
    before = [record(right, question=f"who is p{i}") for i, (_, right) in enumerate(rights)][1:]
    random.shuffle(before)
    difference = now.against(Analysis(before))
    expected = (rights[1:].count((True, False)), rights[1:].count((False, True)), len(rights) - 1, 1)
    assert (len(difference.fixed), len(difference.broken), difference.questions, difference.unpaired) == expected


def test_a_wrong_chain_is_the_cause_even_if_an_earlier_stage_had_gold_first(atlas):
    (found,) = analyse(atlas, questions=[Question(CAPITAL, ("Lima",))], force=["1|currency"], cache=False)
    assert (found.cause, found.misreading) == ("relation", "“currency” in place of “capital”")


def test_the_natural_questions_are_of_every_form_and_have_their_answers_in_the_atlas(atlas):
    natural = QuestionSet.held_out(atlas, "natural")
    types = {dict(question.columns)["type"] for question in natural.questions}
    assert (len(natural.questions), natural.link, GoldNames(atlas, natural).absent) == (300, False, ())
    assert types == {*FORMS, "chain", "no answer"}


@given(st.text('=+-@＝ \t\r\n;,"aé1', max_size=8))
def test_no_cell_can_run_as_a_formula(text):
    sheet = as_csv(["a", "b"], [[text, -1.5]])
    assert next(csv.reader(io.StringIO(sheet.split("\r\n")[1])))[1] == "-1.5"
    for delimiter in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(sheet), delimiter=delimiter) for cell in row if cell != "-1.5"]
        assert not any(cell.lstrip().startswith(tuple("=+-@＝")) for cell in cells)
