import json
import subprocess
import sys

import pytest

import kgqa
from kgqa.cli.main import main


@pytest.fixture(autouse=True)
def _reuse_the_loaded_workspace(monkeypatch, atlas):
    monkeypatch.setattr(kgqa, "load", lambda *_, **__: atlas)


def test_ask_prints_the_answer_and_its_path(capsys):
    assert main(["ask", "what money do they use in lyon"]) == 0
    printed = capsys.readouterr().out
    assert "Answer:  Euro\nBecause: Lyon → located in → France → currency → Euro\n" in printed
    assert "\nRead as: the currency of the countries that Lyon is located in\n" in printed


def test_help_imports_no_slow_library():
    code = "import sys; from kgqa.cli.main import _parser; _parser().format_help(); print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "numpy", "torch"} & set(imported)


def test_a_wrong_option_is_one_line(capsys):
    assert main(["ask", "capital of Peru", "--alpha", "x"]) == 1
    assert capsys.readouterr().err == "kgqa: alpha must be between 0 and 1, not 'x'.\n"


def test_json_is_the_python_explanation(atlas, capsys):
    question, cut = "Which countries border Peru?", "Peru|borders|Chile"
    assert main(["ask", question, "--json", "--variant", "no-gcn", "--alpha", "0.2", "--cut", cut]) == 0
    assert json.loads(capsys.readouterr().out) == atlas.ask(question, variant="no-gcn", alpha=0.2, cut=[cut]).to_dict()


def test_a_file_gives_one_object_a_line_in_order(tmp_path, capsys):
    (tmp_path / "q.txt").write_text("capital of Peru\nhello\nWho is the president of France?\n")
    assert main(["ask", "--file", str(tmp_path / "q.txt"), "--json"]) == 0
    results = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [result["status"] for result in results] == ["answered", "no_entity", "unsure"]


def test_eval_reads_gold_names_as_typed_and_reports_those_that_the_graph_lacks(tmp_path, capsys):
    (tmp_path / "q.tsv").write_text("capital of Colombia\tbogota\ncapital of Peru\tQwxzzy\n")
    assert main(["eval", "--questions", str(tmp_path / "q.tsv"), "--json"]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["hits@1"] == 0.5
    assert "Qwxzzy" in printed.err


def test_an_error_is_one_line_and_exit_status_1(capsys):
    assert main(["ask", "--file", "no-such-file"]) == 1
    assert capsys.readouterr().err == "kgqa: no-such-file cannot be read: No such file or directory.\n"


def test_local_is_refused_off_loopback(monkeypatch, capsys):
    monkeypatch.setenv("GRADIO_SERVER_NAME", "0.0.0.0")
    assert main(["serve", "--local"]) == 1
    assert "loopback only" in capsys.readouterr().err
