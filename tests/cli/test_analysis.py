import json
from xml.etree import ElementTree

import pytest

import kgqa
from kgqa.cli.main import main

QUESTIONS = "Which countries border Peru?\tBolivia\ncapital of Peru\tLima\n=<b>capital</b> of Chile\x01\tQuito\n"


@pytest.fixture(autouse=True)
def folder(atlas, tmp_path, monkeypatch):
    monkeypatch.setattr(kgqa, "load", lambda *_, **__: atlas)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KGQA_NOTES", str(tmp_path / "notes.sqlite"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    (tmp_path / "q.tsv").write_text(QUESTIONS)
    return tmp_path


def run(capsys, *arguments):
    assert main(arguments) == 0
    return capsys.readouterr().out


def test_analyse_filters_compares_and_writes_a_sheet(capsys, folder):
    assert "supported by the graph" in run(capsys, "analyse", "--questions", "q.tsv")
    options = ["--against", "full --force 1|currency", "--show", "fixed", "--json"]
    figures = json.loads(run(capsys, "analyse", "--questions", "q.tsv", *options))
    assert (figures["against"]["fixed"], [row["best"] for row in figures["records"]]) == (1, ["Lima"])
    run(capsys, "analyse", "--questions", "q.tsv", "--search", "chile", "--csv", "out.csv")
    assert (folder / "out.csv").read_text().splitlines()[1].startswith("\"'=<b>")
    assert main(["analyse", "--questions", "q.tsv", "--cause", "fate"]) == 1


def test_predictions_are_compared_with_kgqa_or_with_a_second_file(capsys, folder):
    (folder / "a.csv").write_text(
        "question,answers,prediction,Topic\ncapital of Peru,Lima,Cusco,a\ncapital of Chile,Santiago,santiago,b\n"
    )
    (folder / "b.tsv").write_text("question\tprediction\nCapital of Chile?\tArica\nCapital of Peru?\tGotham\n")

    def changes(*options):
        against = json.loads(run(capsys, "analyse", *options, "--json"))["against"]
        return against["fixed"], against["broken"], [side["title"] for side in against["side_by_side"]]

    assert changes("--predictions", "a.csv", "--against", "b.tsv") == (1, 0, ["a.csv", "b.tsv"])
    assert changes("--predictions", "a.csv", "--against", "full") == (0, 1, ["a.csv", "full"])
    assert changes("--against", "a.csv") == (1, 0, ["full", "a.csv"])
    shown = run(capsys, "analyse", "--predictions", "a.csv", "--slice", "Topic=a", "--csv", "out.csv")
    assert "0.0%" in shown and "“~located in” in place of “capital”" in shown and "calibration" not in shown
    assert [line.split(",")[-1] for line in (folder / "out.csv").read_text().splitlines()] == ['"topic"', '"a"']
    run(capsys, "report", "--predictions", "a.csv", "--against", "b.tsv")
    assert "Side by side" in (folder / "atlas-report.html").read_text()
    for options, message in (
        (["--predictions", "a.csv", "--no-graph"], "Switches change kgqa's answers"),
        (["--predictions", "b.tsv"], "line 2: “Capital of Chile?” is not in the test split"),
        (["--predictions", "a.csv", "--csv", "a.csv"], "a.csv"),
        (["--against", "lost.jsonl"], "lost.jsonl"),
    ):
        assert main(["analyse", *options]) == 1 and message in capsys.readouterr().err


def test_a_report_is_one_file_with_notes_only_if_asked(capsys, folder):
    assert "secret" in run(capsys, "notes", "which countries border peru", "--tags", "a,b", "--text", "secret")
    assert json.loads(run(capsys, "notes", "--json"))["tags"] == ["a", "b"]
    for more in ([], ["--notes"]):
        run(capsys, "report", "--questions", "q.tsv", "--against", "bsem", *more)
        html = (folder / "atlas-report.html").read_text()
        assert ("secret" in html) == bool(more)
    assert all(part in html for part in ("Against bsem", "Reliability", "no-syntax", "=&lt;b&gt;capital"))
    assert not any(part in html for part in ("<script", "src=", "href=", "<button"))


def test_probes_and_exports(capsys, folder):
    question = "What is the capital of Peru? \x01"
    assert "Missing: Peru|capital|Quito" in run(capsys, "probe", question, "--why-not", "quito")
    assert json.loads(run(capsys, "probe", question, "--smallest-cut", "--json"))["edges"] == [
        ["Peru", "capital", "Lima"]
    ]
    assert "0.00  of" in run(capsys, "probe", question, "--words")
    for form in ("json", "svg", "HTML"):
        run(capsys, "probe", question, "--export", f"e.{form}")
    assert json.loads((folder / "e.json").read_text())["answers"] == ["Lima"]
    assert "Lima" in "".join(ElementTree.parse(folder / "e.svg").getroot().itertext())
    run(capsys, "probe", "capital of <x> Peru", "--export", "e.HTML")
    assert "<x>" not in (folder / "e.HTML").read_text()
    assert main(["probe", question, "--export", "e.png"]) == 1 and not (folder / "e.png").exists()
    run(capsys, "probe", question, "--export", "e.HTML", "--why-not", "Quito", "--smallest-cut")
    assert all(part in (folder / "e.HTML").read_text() for part in ("Why not Quito?", "Smallest cut."))


@pytest.mark.parametrize(
    "command",
    [
        ["analyse", "--questions", "q.tsv", "--csv", "q.tsv"],
        ["report", "--questions", "q.tsv", "--out", "./q.tsv"],
        ["analyse", "--questions", "q.tsv", "--csv", "mine.json"],
        ["report", "--questions", "q.tsv", "--out", "mine.json"],
        ["probe", "capital of Peru", "--export", "mine.json"],
    ],
)
def test_no_output_replaces_an_input_or_a_users_file(capsys, folder, command):
    (folder / "mine.json").write_text("mine")
    assert main(command) == 1 and "Give another name" in capsys.readouterr().err
    assert ((folder / "q.tsv").read_text(), (folder / "mine.json").read_text()) == (QUESTIONS, "mine")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--against", '"x'], "no closing quotation"),
        (["--against", "nothing"], "no variant 'nothing'"),
        (["--against", "full --workspace metaqa"], "cannot differ"),
        (["--search", "x" * 301], "search"),
        (["--limit", "-1"], "0 or more"),
    ],
)
def test_a_wrong_option_is_a_message(capsys, options, message):
    assert main(["analyse", "--questions", "q.tsv", *options]) == 1 and message in capsys.readouterr().err


def test_eval_and_analyse_agree_on_namesakes_and_absent_gold(capsys, folder):
    (folder / "q.tsv").write_text("capital of Costa Rica\tSan Jose\ncapital of Peru\tGotham\n")
    for command in ("eval", "analyse"):
        assert main([command, "--questions", "q.tsv", "--json"]) == 0
        printed = capsys.readouterr()
        assert json.loads(printed.out)["hits@1"] == 0.5 and "Gotham" in printed.err
