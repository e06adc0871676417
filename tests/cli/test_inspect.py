import json

import pytest

from kgqa.cli.main import main


@pytest.fixture
def staff(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    path = tmp_path / "staff.csv"
    path.write_text("name,manager,pay\nIlka,,5\nTam,Ilka,n/a\n")
    return str(path)


def test_the_schema_is_drawn_and_each_column_is_explained(staff, capsys):
    assert main(["inspect", staff]) == 0
    printed = capsys.readouterr().out
    assert "staff (2)\n  ├─ manager ─▶ staff (2)\n  └─ pay ────── number\n" in printed
    assert "  manager  link → staff" in printed
    assert main(["inspect", staff, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["schema"]["links"] == [{"head": "staff", "relation": "manager", "tail": "staff", "edges": 1}]
    assert [column["role"] for column in found["tables"][0]["columns"]] == ["name", "link", "value"]


def test_a_written_mapping_can_be_edited_and_given_back(staff, tmp_path, capsys):
    mapping = tmp_path / "mapping.toml"
    assert main(["inspect", staff, "--triples", "--write-mapping", str(mapping)]) == 0
    printed = capsys.readouterr()
    assert (printed.out, "read as empty: n/a" in printed.err) == ("Ilka\tpay\t5\nTam\tmanager\tIlka\n", True)
    mapping.write_text(edited := mapping.read_text().replace('type = "number"', 'label = "salary"'))
    assert main(["inspect", staff, "--triples", "--mapping", str(mapping)]) == 0
    assert "Ilka\tsalary\t5\n" in capsys.readouterr().out
    for kept in (staff, str(mapping)):
        assert main(["inspect", staff, "--write-mapping", kept]) != 0
    assert mapping.read_text() == edited
