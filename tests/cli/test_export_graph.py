import pyoxigraph as ox

import kgqa
from kgqa.cli.main import main


def test_an_answers_sparql_runs_on_the_exported_graph(old_workspace, tmp_path):
    command, store = ["export-graph", "--workspace", str(old_workspace), str(tmp_path / "books.ttl")], ox.Store()
    assert (main(command), main(command)) == (0, 0)  # its own output may be replaced
    store.load(path=tmp_path / "books.ttl")
    explanation = kgqa.load(old_workspace).ask("What is the author of Salt Road?")
    assert [row[0].value for row in store.query(explanation.query.sparql)] == ["urn:kgqa:thing:Mira-Okonde"]


def test_another_programs_file_and_an_unknown_ending_are_refused(tmp_path, capsys):
    (tmp_path / "mine.csv").write_text("precious")
    assert main(["export-graph", str(tmp_path / "mine.csv")]) == 1
    assert main(["export-graph", str(tmp_path / "graph.xlsx")]) == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]
    assert ".nt, .ttl, .graphml, .csv" in capsys.readouterr().err
