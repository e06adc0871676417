"""The tables' LaTeX and CSV, and saving figures from Python and the command line."""

import csv
import random
import re
import subprocess
import sys
from dataclasses import replace

import pypdfium2
import pytest

from kgqa import KgqaError, figures
from kgqa.answer.explanation import Table
from kgqa.cli.main import main
from kgqa.ui.figures.latex import MAX_FLOATING_ROWS, escape
from kgqa.ui.figures.names import TABLES
from tests.ui.figures import random_sources


@pytest.fixture
def explanation():
    return random_sources.explanation(random.Random(0), "chain")


def pdf_text(path):
    return pypdfium2.PdfDocument(path.read_bytes())[0].get_textpage().get_text_range()


def test_a_table_of_answers_in_latex(explanation):
    table = Table(("name", "change"), (("R&D_1", -1234567.891), ("[x]", None), ("*50%", 0.5)))
    assert figures.export(replace(explanation, question="Up #1?", table=table), "answers", "tex").splitlines() == [
        r"% Needs \usepackage{booktabs,longtable,tabularx}",
        r"\begin{table}",
        r"\centering\small\setlength{\tabcolsep}{4pt}",
        r"\caption{Up \#1?}\smallskip",
        r"\begin{tabular}{@{}lr@{}}",
        r"\toprule",
        r"name & change \\",
        r"\midrule",
        r"R\&D\_1 & $-$1,234,567.89 \\",
        r"{[}x{]} & – \\",
        r"{*}50\% & 0.5 \\",
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]


def test_a_long_table_keeps_every_row(explanation):
    rows = tuple((f"row {number}",) for number in range(MAX_FLOATING_ROWS + 200))
    latex = figures.export(replace(explanation, table=Table(("name",), rows)), "answers", "tex")
    assert r"\begin{longtable}" in latex and latex.count("row ") == len(rows)


def test_no_text_becomes_a_latex_command():
    chance = random.Random(0)
    escapes = r"""\\[&%$#_{}]|\\text(backslash|ascii\w+)\{\}|\$[<>|]\$|\{[][*]?\}|\\texttt\{\\char34\}"""
    for _ in range(300):
        text = "".join(chance.choices("\\{}$&#^_~%[]*<>|\"`'-\n\r ab\x00", k=12))
        assert re.fullmatch(r"[ab '-]*", re.sub(escapes, "", escape(text))), text
    assert escape("a--b\n\n10²") == "a-{}-b 10²"


def test_the_tables_of_an_analysis_agree_with_it():
    selection = random_sources.selection(random.Random(0))
    analysis, baseline = selection.whole, selection.baseline

    def rows(name):
        content = figures.export(analysis, name, "csv", baseline=baseline)
        return list(csv.reader(content.removeprefix("\ufeff").splitlines()))[1:]

    assert [int(row[1]) for row in rows("causes")] == list(analysis.causes().values())
    assert [float(row[2]) for row in rows("slices")] == pytest.approx(
        [100 * part.accuracy for part in analysis.slices()]
    )
    *_, alone, p = rows("comparison")
    difference = analysis.against(baseline)
    assert alone[1:] == [str(len(difference.fixed)), str(len(difference.broken))] and float(p[1]) == difference.p
    for name in set(TABLES["analysis"]) - {"variants"}:
        latex = figures.export(analysis, name, "tex", baseline=baseline)
        assert latex.count(" \\\\\n") == len(rows(name)) + 1 > 1


@pytest.mark.parametrize(
    ("name", "file", "options", "message"),
    [
        ("subgraph", "a.png", {}, "not as 'png'"),
        ("tree", "a.tex", {}, "no table 'tree' of this question. There is: answers, scores"),
        ("slices", "a.pdf", {}, "no figure 'slices'"),
        ("tree", "a.pdf", {"width": float("nan")}, "7 to 40 centimetres"),
        ("tree", "a.pdf", {}, "not parsed"),
        ("answers", "a.svg", {}, "has a bar chart"),
        ("answers", "a.csv", {}, "no answer"),
        ("scores", "a.tex", {}, "no scores"),
        ("ranks", "a.svg", {}, "no ranks"),
    ],
)
def test_what_cannot_be_made_is_refused_with_the_reason(explanation, tmp_path, name, file, options, message):
    declined = replace(explanation, status="no_entity", tokens=(), table=None, candidates=(), readings=())
    with pytest.raises(KgqaError, match=message):
        figures.save(declined, name, tmp_path / file, **options)
    assert not (tmp_path / file).exists()


def test_the_command_line_saves_several_files_or_none(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    ask = ["ask", "What is the capital of Peru?", "--figure", "subgraph", "a.pdf"]
    assert main([*ask, "--figure", "answers", "b.pdf"]) == 1 and not (tmp_path / "a.pdf").exists()
    assert main([*ask, "--figure", "tree", "b.PDF", "--table", "scores", "c.tex"]) == 0
    assert all(part in pdf_text(tmp_path / "a.pdf") for part in ("Answer: Lima", "capital", "stated edge"))
    assert "effect" in pdf_text(tmp_path / "b.PDF")
    assert re.search(r"^Lima & .* & yes", (tmp_path / "c.tex").read_text(encoding="utf-8"), re.MULTILINE)
    (tmp_path / "a.pdf").write_text("mine")
    assert main(ask) == 1 and "kgqa did not write it" in capsys.readouterr().err


def test_the_command_line_draws_a_schema_and_another_systems_errors(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pets.csv").write_text("name,weight\nRex,30\nTom,4\n")
    assert main(["inspect", "pets.csv", "--figure", "schema", "schema.pdf"]) == 0
    assert "number: weight" in pdf_text(tmp_path / "schema.pdf")

    (tmp_path / "p.csv").write_text(
        "question,answers,prediction\ncapital of Peru,Lima,Qzx\ncapital of Mali,Bamako,Bamako"
    )
    analyse = ["analyse", "--predictions", "p.csv"]
    assert main([*analyse, "--figure", "causes", "causes.pdf", "--table", "variants", "variants.csv"]) == 0
    assert "not in the graph" in pdf_text(tmp_path / "causes.pdf")
    assert main([*analyse, "--figure", "reliability", "r.pdf"]) == 1 and "no confidences" in capsys.readouterr().err


def test_the_command_line_starts_without_matplotlib():
    code = "import sys, kgqa.cli.main; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
