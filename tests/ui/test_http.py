import json
import re
import socket
import subprocess
import sys
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from kgqa.cli.main import main
from kgqa.workbench import smallest_cut, why_not, word_effects


def post(address, body, route="ask"):
    """Send JSON under the content type of a form, as `curl -d` does."""
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    try:
        with urlopen(f"{address}/api/{route}", content) as response:
            return response.status, json.load(response)
    except HTTPError as error:
        return error.code, json.load(error)


def test_it_listens_on_loopback_with_analytics_off(address):
    assert address.startswith("http://127.0.0.1:")
    with urlopen(f"{address}/config") as response:
        assert json.load(response)["analytics_enabled"] is False


def test_http_gives_the_python_explanation(address, half):
    options = {"variant": "no-gcn", "alpha": 0.2, "learned": True}
    status, body = post(address, {"question": "Which countries border Germany?", "workspace": "atlas-half", **options})
    expected = half.ask("Which countries border Germany?", **options).to_json()

    def rounded(text):
        return json.loads(text, parse_float=lambda number: pytest.approx(float(number), abs=1e-3))

    assert (status, body) == (200, rounded(expected))


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (b"not json", 400, "Invalid JSON"),
        (b"[" * 50_000, 400, "Invalid JSON"),
        (b"[1]", 400, "one object"),
        (b"", 400, "body is missing"),
        ({"question": 5}, 400, "question must be"),
        ({"question": "Peru", "questions": ["Peru"]}, 400, "not both"),
        ({"question": "Peru", "top": 101}, 400, "top must be"),
        ({}, 400, "question: Field required"),
        ({"question": "Peru", "alfa": 1}, 400, "alfa"),
        ({"question": "Peru", "alpha": 7}, 400, "between 0 and 1"),
        ({"question": "Peru", "workspace": "checkpoints/atlas"}, 400, "no workspace"),
        ({"question": "Heat", "workspace": "metaqa"}, 503, "kgqa data fetch metaqa"),
        ({"question": "a" * 100_001}, 413, "larger than"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_explained(address, body, status, message):
    code, reply = post(address, body)
    assert code == status
    assert message in reply["error"]


def test_the_probes_give_what_python_gives(address, half):
    asked = {"question": "What is the capital of Peru?", "workspace": "atlas-half"}
    cut, effects = smallest_cut(half, asked["question"]), word_effects(half, asked["question"])
    assert post(address, asked, "smallest-cut")[1]["edges"] == list(map(list, cut.edges))
    assert post(address, asked, "word-effects") == (200, pytest.approx(effects, abs=1e-3))
    status, found = post(address, asked | {"name": "Quito"}, "why-not")
    assert (status, found["message"]) == (200, why_not(half, asked["question"], "Quito").message)
    assert post(address, asked, "why-not") == (400, {"error": "name is missing."})


def test_the_description_covers_every_route_and_loads_nothing(address):
    with urlopen(f"{address}/openapi.json") as response:
        description = json.load(response)
    with urlopen(f"{address}/docs") as response:
        page = response.read().decode()
    assert {"/api/ask", "/api/why-not", "/api/smallest-cut", "/api/word-effects"} <= description["paths"].keys()
    assert "answers" in description["components"]["schemas"]["Explanation"]["properties"]
    assert all(path in page for path in description["paths"]) and not re.search("<script|<link|//", page)
    with urlopen(f"{address}/api/workspaces") as response:
        assert {served["name"]: served["has_data"] for served in json.load(response)}.items() >= {
            ("atlas", True),
            ("metaqa", False),
        }


def test_the_page_is_built_without_pytorch():
    code = "import sys, kgqa.cli.main, kgqa.ui.server.listening, kgqa.ui.server.app; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("port", ["99999", "-1", "in use"])
def test_a_port_that_cannot_be_used_is_explained(port, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", f"--port={taken.getsockname()[1] if port == 'in use' else port}"]) == 1
    assert ("Try another --port" if port == "in use" else "from 0 to 65535") in capsys.readouterr().err


def test_an_analysis_of_given_questions_is_compared_with_a_baseline(address):
    gold = {"capital of Peru": "Lima", "capital of Kenya": "Mombasa"}
    questions = [{"question": question, "answers": [answer]} for question, answer in gold.items()]
    status, found = post(address, {"questions": questions, "against": {"alpha": 0.1}}, "analyse")
    assert (status, found["questions"], found["accuracy"], found["against"]["broken"]) == (200, 2, 0.5, 0)
    assert [record["best"] for record in found["records"]] == ["Nairobi"]
    assert post(address, {"split": "../test"}, "analyse")[0] == post(address, {"questions": []}, "analyse")[0] == 400


def test_a_stranger_can_neither_save_nor_read_corrections(address):
    assert post(address, {"words": "ccy", "means": "currency"}, "teach")[0] == 403
    assert post(address, {"number": 1}, "forget")[0] == 403
    for path, body, status in (("api/corrections", None, 403), ("kgqa/call/teach_save", b"{}", 404)):
        with pytest.raises(HTTPError) as refusal:
            urlopen(f"{address}/{path}", body)
        assert refusal.value.code == status
