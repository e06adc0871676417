"""Measuring, analysing and probing answers that are the results of queries, on a graph that was never trained."""

import json

import pytest

import kgqa
from kgqa import workbench
from kgqa.cli.main import main
from kgqa.workbench import Question
from tests.answer.reader.shop import PRODUCTS

CHEAP, COUNT = 'product(price < 10, colour = "blue")', 'product(colour = "red") show count(self)'


@pytest.fixture
def atlas(reader):
    """Not the session's atlas, because a workspace keeps the reader that it first used."""
    return kgqa.load("atlas")


@pytest.mark.parametrize(
    ("sketch", "gold", "reading", "cause"),
    [
        (CHEAP, ("mug", "Jug", "Spoon"), {}, ""),
        (CHEAP, ("Jug",), {}, "condition"),  # the first name alone is not the whole answer
        (COUNT, ("3.0",), {}, ""),
        (COUNT, ("4",), {}, "value"),
        (COUNT, ("Mug",), {}, "wrong-kind"),
        ('product(colour = "red") show avg(price)', ("18.17",), {}, ""),
        ('product("Mug", colour = "red") yesno', ("No",), {}, ""),
        ('product("Mug", colour = "red") yesno', ("yes",), {}, "value"),
        ("product(price > 100)", ("none",), {}, ""),
        ("product(price > 100)", (), {}, ""),
        ("product(price > 100)", ("Mug",), {}, "reading"),
        (CHEAP, ("none",), {}, "condition"),
        (COUNT, (), {}, "unanswerable"),
        (COUNT, ("3",), {"confidence": 0.1}, "withheld"),
        (COUNT, ("3",), {"unused": ("old",)}, "unused-words"),
        (None, ("3",), {}, "no-reading"),
    ],
)
def test_a_result_is_right_only_as_a_whole(shop, reader, sketch, gold, reading, cause):
    text = reader.teach("an old question", *filter(None, [sketch]), **reading)
    analysis = workbench.analyse(shop, questions=[Question(text, gold)], cache=False)
    assert (analysis.records[0].cause, analysis.accuracy, analysis.absent_gold) == (cause, int(not cause), ())


def test_the_reader_changes_what_is_right_but_not_the_hits(atlas, reader):
    count = reader.teach("How many countries border Peru?", 'country("Peru") show count(borders)')
    questions = [Question(count, ("5",)), Question("capital of Peru", ("Lima",))]
    on, off = (workbench.analyse(atlas, questions=questions, cache=False, reader=reads) for reads in (True, False))
    assert (on.accuracy, off.accuracy, on.hits, off.hits) == (1, 0.5, 0.5, 0.5)


def test_the_numbers_that_only_queries_see_are_graded_and_probed(atlas, reader):
    text = reader.teach("Which countries have more than a billion people?", "country(population > 1000000000)")
    analysis = workbench.analyse(atlas, questions=[Question(text, ("China", "India"))], cache=False)
    why = workbench.why_not(atlas, text, "Peru")
    assert analysis.accuracy == 1 and "population" in why.message


def test_eval_and_the_report_slice_by_form_and_show_no_hits(reader, products, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "q.tsv").write_text(f"{reader.teach('cheap', CHEAP)}\tMug\n{reader.teach('reds', COUNT)}\t3\n")
    options = ["--graph", str(products), "--questions", "q.tsv"]
    assert main(["eval", *options, "--json"]) == 0
    by_form = json.loads(capsys.readouterr().out)["by_form"]
    assert {form: figures["whole"] for form, figures in by_form.items()} == {"count": 1, "list": 0}
    for command in (["eval"], ["analyse", "--form", "list"], ["report"]):
        assert main([*command, *options]) == 0
    shown = capsys.readouterr().out + (tmp_path / "products-report.html").read_text()
    assert "hits@1" not in shown and "form list" in shown and "a condition is ignored" in shown
    assert main(["analyse", *options, "--csv", str(products)]) == 1 and products.read_text() == PRODUCTS
    assert main(["eval", "--graph", str(products)]) == 1 and "Give a file" in capsys.readouterr().err


def test_why_not_names_the_condition_that_fails(shop, reader):
    cheap, count = reader.teach("cheap", CHEAP), reader.teach("reds", COUNT)
    assert len(workbench.why_not(shop, cheap, "tray").failed) == 2
    (failed,) = workbench.why_not(shop, count, "Mug").failed
    assert "red" in failed and workbench.why_not(shop, cheap, "Mug").message == "Mug is an answer."
    assert "gives 3" in workbench.why_not(shop, count, "17").message
    cuts = ["Mug|colour|blue", "Jug|colour|blue"]
    assert workbench.why_not(shop, cheap, "Mug", cut=cuts).undo == (("Mug", "colour", "blue"),)
    assert workbench.why_not(shop, cheap, "Tray", cut=cuts).undo == ()


def test_the_other_probes_and_the_export_take_a_result(shop, reader):
    count = reader.teach("how many reds", COUNT)
    found = workbench.smallest_cut(shop, count)
    assert (len(found.edges), found.answers) == (1, ("2",))
    assert workbench.word_effects(shop, count) == {"how": 0, "many": 0, "reds": 0}
    assert "Mug is not among those" in workbench.export(shop, count, "html", why_not="Mug", find_cut=True)
